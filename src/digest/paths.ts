import { counted, withCommas, marker, quoteImitation } from './markers.js';
import type { Measure } from './measure.js';
import type { Writer } from './writer.js';

/** A file or a folder. */
export interface PathNode {
  readonly name: string;
  readonly parent: PathNode | undefined;
  /** Its turn among the names of the input. */
  readonly order: number;
  /** Set on a folder. It may hold only some of what `count` counts. */
  children: Map<string, PathNode> | undefined;
  /** How many paths were listed at or under it, and how many of those are itself. */
  count: number;
  listed: number;
  /** Unset once `count` may be too low. */
  isExact: boolean;
  /** Two sums over those paths, such as lines added and removed. */
  plus: number;
  minus: number;
  /** What is said of a file, such as "deleted". For a root it is a line to stand above its paths. */
  note: string | undefined;
}

/** What is said after a name, or ''. */
export type PathLabel = (node: PathNode) => string;

/** What this writer needs of a piece. It ignores one without a `node`. */
export interface PathContent {
  place: number;
  node?: PathNode | undefined;
  /** Set to give it a line of its own, with its whole path. */
  isApart?: boolean | undefined;
  /** For a root, a text that stands in place of all that is folded. */
  whole?: string | undefined;
}

/** What is named in an open folder. */
interface Row {
  /** The names on its line, and what they cost there. */
  items: Set<PathNode>;
  itemsCost: number;
  /** Those on other lines: open folders, and files that stand apart. */
  below: Set<PathNode>;
  /** How many paths none of those covers. */
  more: number;
}

/** A folder with no more names than this has them written as whole paths. */
const FEW_NAMES = 3;
const SEPARATOR = ', ';

const countUnder = ({ count, listed }: PathNode): number => count - listed;
const bound = ({ isExact }: PathNode): string => (isExact ? '' : 'at least ');
const inOrder = (nodes: Iterable<PathNode>): PathNode[] => [...nodes].sort((a, b) => a.order - b.order);
const nameOf = ({ name, children }: PathNode): string => (children ? `${name}/` : name);

export const pathOf = (node: PathNode): string => (node.parent ? pathOf(node.parent) + nameOf(node) : '');

/** Such as "12 files", for the paths under a folder. */
export const fileCountText = (folder: PathNode, noun: string, plural?: string): string =>
  bound(folder) + counted(countUnder(folder), noun, plural);

export const labelled = (name: string, label: string, space = '  '): string =>
  quoteImitation(name) + (label && `${space}[${label}]`);

/** Writes paths by folder: `src/  [30 entries] a.ts, lib/ [9 entries], [… 19 more]`. */
export class PathsWriter implements Writer<PathContent> {
  cost = 0;
  private readonly rows = new Map<PathNode, Row>();
  private readonly wholes = new Map<PathNode, string>();
  private readonly history: { cost: number; reversals: (() => void)[] }[] = [];

  constructor(
    private readonly roots: PathNode[],
    private readonly label: PathLabel,
    private readonly measure: Measure,
    readonly isBelow = false,
  ) {}

  add({ node, isApart = false, whole }: PathContent): void {
    this.history.push({ cost: this.cost, reversals: [] });
    let root = node;
    while (root?.parent) root = root.parent;
    if (!root || this.wholes.has(root)) return;
    if (whole === undefined) return this.name(node!, isApart);
    const folded = this.textOf(root);
    this.wholes.set(root, whole);
    this.cost += this.measure(this.textOf(root)) - this.measure(folded);
    this.onUndo(() => this.wholes.delete(root));
  }

  undo(): void {
    const { cost, reversals } = this.history.pop()!;
    for (const reverse of reversals.reverse()) reverse();
    this.cost = cost;
  }

  toString(): string {
    return this.roots.map((root) => this.textOf(root)).join('');
  }

  private onUndo(reverse: () => void): void {
    this.history.at(-1)!.reversals.push(reverse);
  }

  private name(node: PathNode, isApart: boolean): void {
    const row = this.open(node.parent!);
    if (row.items.has(node) || row.below.has(node)) return;
    if (isApart) this.cost += this.measure(this.lineOf(node));
    this.enter(row, node, isApart ? row.below : row.items, 1);
  }

  private open(folder: PathNode): Row {
    let row = this.rows.get(folder);
    if (row) return row;
    const above = folder.parent && this.open(folder.parent);
    if (!above) this.cost += this.measure(folder.note ?? '');
    else if (above.below.has(folder)) this.cost -= this.measure(this.lineOf(folder));
    else {
      if (above.items.has(folder)) this.enter(above, folder, above.items, -1);
      this.enter(above, folder, above.below, 1);
    }
    this.rows.set(folder, (row = { items: new Set(), itemsCost: 0, below: new Set(), more: countUnder(folder) }));
    this.cost += this.costOf(folder, row);
    this.onUndo(() => this.rows.delete(folder));
    return row;
  }

  /** Puts a name into one of a row's sets, or takes it out. */
  private enter(row: Row, node: PathNode, set: Set<PathNode>, sign: 1 | -1): void {
    const change = (by: number): void => {
      set[by > 0 ? 'add' : 'delete'](node);
      row.more -= by * node.count;
      if (set === row.items) row.itemsCost += by * this.measure(this.itemOf(node) + SEPARATOR);
    };
    this.cost -= this.costOf(node.parent!, row);
    change(sign);
    this.cost += this.costOf(node.parent!, row);
    this.onUndo(() => change(-sign));
  }

  /** Of a long row's names, only their sum is needed. */
  private costOf(folder: PathNode, row: Row): number {
    if (row.items.size <= FEW_NAMES) return this.measure(this.rowText(folder, row.more, [...row.items]));
    return this.measure(this.foldedLine(folder, row.more, [''])) + row.itemsCost - SEPARATOR.length;
  }

  private textOf(folder: PathNode): string {
    const title = folder.parent ? '' : (folder.note ?? '');
    const row = this.rows.get(folder);
    if (this.wholes.has(folder)) return title + this.wholes.get(folder)!;
    if (!row) return folder.parent ? this.lineOf(folder) : '';
    const below = inOrder(row.below).map((node) => this.textOf(node));
    return title + this.rowText(folder, row.more, inOrder(row.items)) + below.join('');
  }

  private rowText(folder: PathNode, more: number, items: PathNode[]): string {
    const isFew = more === 0 && folder.isExact && items.length <= FEW_NAMES;
    const texts = items.map((node) => (isFew ? this.lineOf(node) : this.itemOf(node)));
    return isFew ? texts.join('') : this.foldedLine(folder, more, texts);
  }

  private foldedLine(folder: PathNode, more: number, items: string[]): string {
    const head = folder.parent ? labelled(pathOf(folder), this.label(folder)) : `[${this.label(folder)}]`;
    const rest = more > 0 || !folder.isExact ? [marker(`${bound(folder)}${withCommas(more)} more`)] : [];
    return `${head} ${[...items, ...rest].join(SEPARATOR)}\n`;
  }

  private itemOf(node: PathNode): string {
    return labelled(nameOf(node), this.labelOf(node), ' ');
  }

  private lineOf(node: PathNode): string {
    return `${labelled(pathOf(node), this.labelOf(node))}\n`;
  }

  private labelOf(node: PathNode): string {
    return node.children && countUnder(node) === 0 ? '' : this.label(node);
  }
}
