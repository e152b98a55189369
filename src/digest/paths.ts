// Writes paths folded by folder, for listings and for the files of a diff, a search or a status.
import { counted, withCommas, marker, quoteImitation } from './markers.js';
import type { Measure } from './measure.js';
import type { Writer } from './writer.js';

/** A file or a folder. */
export interface PathNode {
  readonly name: string;
  readonly parent: PathNode | undefined;
  /** The position of this name among the names of the input. */
  readonly order: number;
  /** Set on a folder. It may lack some of the paths that `count` counts. */
  children: Map<string, PathNode> | undefined;
  /** `count` is how many paths were listed at or under this node, and `listed` how many of those are the node itself. */
  count: number;
  listed: number;
  /** False once `count` may be too low. */
  isExact: boolean;
  /** Two sums over those paths, such as lines added and removed. */
  plus: number;
  minus: number;
  /** A note on a file, such as "deleted". For a root, it is a line to show above its paths. */
  note: string | undefined;
}

/** Gives the text in brackets after a name, or ''. */
export type PathLabel = (node: PathNode) => string;

/** What this writer needs of a piece. It ignores one without a `node`. */
export interface PathContent {
  place: number;
  node?: PathNode | undefined;
  /** Set to give the node a line of its own, with its whole path. */
  hasOwnLine?: boolean | undefined;
  /** For a root: a list of all its whole paths, which replaces the folded view. */
  unfoldedText?: string | undefined;
}

/** The names that are shown of one folder. */
interface FolderRow {
  /** The names on the folder's line. `itemsCost` is their size in characters. */
  items: Set<PathNode>;
  itemsCost: number;
  /** The names on other lines: open folders, and files that have a line of their own. */
  below: Set<PathNode>;
  /** How many of the folder's paths are covered by no name in `items` or `below`. */
  unnamed: number;
}

/** A folder with no more names than this has them written as whole paths. */
const MAX_UNFOLDED_NAMES = 3;
const SEPARATOR = ', ';

const countUnder = ({ count, listed }: PathNode): number => count - listed;
const atLeastPrefix = ({ isExact }: PathNode): string => (isExact ? '' : 'at least ');
const inOrder = (nodes: Iterable<PathNode>): PathNode[] => [...nodes].sort((a, b) => a.order - b.order);
const nameOf = ({ name, children }: PathNode): string => (children ? `${name}/` : name);

export const pathOf = (node: PathNode): string => (node.parent ? pathOf(node.parent) + nameOf(node) : '');

/** Such as "12 files", for the paths under a folder. */
export const fileCountText = (folder: PathNode, noun: string, plural?: string): string =>
  atLeastPrefix(folder) + counted(countUnder(folder), noun, plural);

export const labelled = (name: string, label: string, space = '  '): string =>
  quoteImitation(name) + (label && `${space}[${label}]`);

/** Writes paths by folder: `src/  [30 entries] a.ts, lib/ [9 entries], [… 19 more]`. */
export class PathsWriter implements Writer<PathContent> {
  cost = 0;
  private readonly rows = new Map<PathNode, FolderRow>();
  private readonly unfoldedTexts = new Map<PathNode, string>();
  private readonly history: { cost: number; undoSteps: (() => void)[] }[] = [];

  constructor(
    private readonly roots: PathNode[],
    private readonly label: PathLabel,
    private readonly measure: Measure,
    readonly isBelow = false,
  ) {}

  add({ node, hasOwnLine = false, unfoldedText }: PathContent): void {
    this.history.push({ cost: this.cost, undoSteps: [] });
    let root = node;
    while (root?.parent) root = root.parent;
    if (!root || this.unfoldedTexts.has(root)) return;
    if (unfoldedText === undefined) return this.addName(node!, hasOwnLine);
    const folded = this.textOf(root);
    this.unfoldedTexts.set(root, unfoldedText);
    this.cost += this.measure(this.textOf(root)) - this.measure(folded);
    this.onUndo(() => this.unfoldedTexts.delete(root));
  }

  undo(): void {
    const { cost, undoSteps } = this.history.pop()!;
    for (const undoStep of undoSteps.reverse()) undoStep();
    this.cost = cost;
  }

  toString(): string {
    return this.roots.map((root) => this.textOf(root)).join('');
  }

  private onUndo(undoStep: () => void): void {
    this.history.at(-1)!.undoSteps.push(undoStep);
  }

  private addName(node: PathNode, hasOwnLine: boolean): void {
    const row = this.openFolder(node.parent!);
    if (row.items.has(node) || row.below.has(node)) return;
    if (hasOwnLine) this.cost += this.measure(this.lineOf(node));
    this.updateRow(row, node, hasOwnLine ? row.below : row.items, 1);
  }

  private openFolder(folder: PathNode): FolderRow {
    let row = this.rows.get(folder);
    if (row) return row;
    const parentRow = folder.parent && this.openFolder(folder.parent);
    if (!parentRow) this.cost += this.measure(folder.note ?? '');
    else if (parentRow.below.has(folder)) this.cost -= this.measure(this.lineOf(folder));
    else {
      if (parentRow.items.has(folder)) this.updateRow(parentRow, folder, parentRow.items, -1);
      this.updateRow(parentRow, folder, parentRow.below, 1);
    }
    row = { items: new Set(), itemsCost: 0, below: new Set(), unnamed: countUnder(folder) };
    this.rows.set(folder, row);
    this.cost += this.costOf(folder, row);
    this.onUndo(() => this.rows.delete(folder));
    return row;
  }

  /** Adds a name to one of a row's sets, or removes it if `sign` is -1. */
  private updateRow(row: FolderRow, node: PathNode, set: Set<PathNode>, sign: 1 | -1): void {
    const change = (by: number): void => {
      set[by > 0 ? 'add' : 'delete'](node);
      row.unnamed -= by * node.count;
      if (set === row.items) row.itemsCost += by * this.measure(this.itemOf(node) + SEPARATOR);
    };
    this.cost -= this.costOf(node.parent!, row);
    change(sign);
    this.cost += this.costOf(node.parent!, row);
    this.onUndo(() => change(-sign));
  }

  /** The size of a folder's line. For a long line it uses the stored size of the names, so as not to rebuild the text. */
  private costOf(folder: PathNode, row: FolderRow): number {
    if (row.items.size <= MAX_UNFOLDED_NAMES) return this.measure(this.rowText(folder, row.unnamed, [...row.items]));
    return this.measure(this.foldedLine(folder, row.unnamed, [''])) + row.itemsCost - SEPARATOR.length;
  }

  private textOf(folder: PathNode): string {
    const title = folder.parent ? '' : (folder.note ?? '');
    const row = this.rows.get(folder);
    if (this.unfoldedTexts.has(folder)) return title + this.unfoldedTexts.get(folder)!;
    if (!row) return folder.parent ? this.lineOf(folder) : '';
    const below = inOrder(row.below).map((node) => this.textOf(node));
    return title + this.rowText(folder, row.unnamed, inOrder(row.items)) + below.join('');
  }

  private rowText(folder: PathNode, unnamed: number, items: PathNode[]): string {
    const isFew = unnamed === 0 && folder.isExact && items.length <= MAX_UNFOLDED_NAMES;
    const texts = items.map((node) => (isFew ? this.lineOf(node) : this.itemOf(node)));
    return isFew ? texts.join('') : this.foldedLine(folder, unnamed, texts);
  }

  private foldedLine(folder: PathNode, unnamed: number, items: string[]): string {
    const head = folder.parent ? labelled(pathOf(folder), this.label(folder)) : `[${this.label(folder)}]`;
    const rest = unnamed > 0 || !folder.isExact ? [marker(`${atLeastPrefix(folder)}${withCommas(unnamed)} more`)] : [];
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
