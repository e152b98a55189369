import { remarksCost } from './digest.js';
import {
  gapMarker,
  type JsonNode,
  keyPrefix,
  branchNotes,
  type JsonContent,
  type ShownNode,
  type NodePath,
  ROWS_REMARK,
} from './json-parts.js';
import { MARKER_CHARS, type Measure } from './measure.js';
import type { Writer } from './writer.js';

/** About the fewest characters that a member takes, with its comma. */
const MIN_MEMBER_CHARS = 4;

/** Writes the chosen part of a tree as JSON, with a marker at each cut. */
export class JsonWriter<P extends JsonContent> implements Writer<P> {
  cost = 0;
  private readonly shown = new Map<JsonNode, ShownNode>();
  private readonly history: { cost: number; undoSteps: (() => void)[] }[] = [{ cost: 0, undoSteps: [] }];
  /** For each remark, how many shown strings cause it. */
  private readonly remarkCounts = new Map<string, number>();

  constructor(
    private readonly root: JsonNode,
    private readonly measure: Measure,
  ) {
    this.open({ node: root, parent: undefined });
  }

  get remarks(): string[] {
    return [...this.remarkCounts.keys()];
  }

  add({ path, string, row, values, columnCounts, isInvisible }: P): void {
    const { node, parent } = path;
    const shown = this.shown.get(node);
    this.history.push({ cost: this.cost, undoSteps: [] });
    if (isInvisible) return;
    if (row && !shown && !row.isObject) {
      const text = `[${row.cells.map((cell) => cell.node.json).join(',')}]`;
      this.register(path, { text, row, remarks: node.isArray ? undefined : [ROWS_REMARK] });
      this.change(parent!.node, { rows: this.shown.get(parent!.node)!.rows + 1, fields: row.fields });
    } else if (row) {
      if (!shown?.row) for (const cell of row.cells) this.show(cell);
    } else if (string) {
      const { json: text, remarks } = string.cut(string.width);
      const known = this.register(path, { text, remarks });
      if (text.length > known.text!.length) this.change(node, { text, remarks });
    } else for (const value of values ?? [path]) this.show(value);
    // A list that matches the intent is offered twice, so its counts may already be there.
    const known = this.shown.get(node)!.columnCounts;
    if (columnCounts && !known.includes(columnCounts)) this.change(node, { columnCounts: [...known, columnCounts] });
    if (parent) this.fillShortGaps(parent);
  }

  undo(): void {
    const { cost, undoSteps } = this.history.pop()!;
    for (const reverse of undoSteps.reverse()) reverse();
    this.cost = cost;
  }

  squeeze(piece: P, chars: number): P | undefined {
    const width = chars + (this.shown.get(piece.path.node)?.text?.length ?? 0);
    return piece.string && { ...piece, string: { ...piece.string, width } };
  }

  /** Whether a value is shown, under its key or as a cell of a row. */
  shows({ node, parent }: NodePath): boolean {
    for (let above = parent; above; above = above.parent)
      if (this.shown.get(above.node)?.row?.cells.some((cell) => cell.node === node)) return true;
    return this.shown.has(node);
  }

  toString(node = this.root): string {
    const shown = this.shown.get(node)!;
    if (shown.text !== undefined) return shown.text;
    const { members } = shown;
    const [before, after] = branchNotes(node, shown);
    const parts = members.map(
      (member, at) => `${gapMarker(node, members[at - 1], member)}${keyPrefix(node, member)}${this.toString(member)},`,
    );
    const inside = `${before}${parts.join('')}${gapMarker(node, members.at(-1), undefined)}${after}`.slice(0, -1);
    return node.isArray ? `[${inside}]` : `{${inside}}`;
  }

  private show(path: NodePath): void {
    if (path.node.members) this.open(path);
    else if (!this.shown.has(path.node)) this.register(path, { text: path.node.json });
  }

  /** Expands a branch. A record that was a row keeps showing the row's cells. */
  private open(path: NodePath): ShownNode {
    const shown = this.register(path, { text: path.node.json });
    const { row } = shown;
    if (!row) return shown;
    this.change(path.parent!.node, { rows: this.shown.get(path.parent!.node)!.rows - 1 });
    this.change(path.node, { text: undefined, row: undefined, remarks: undefined });
    for (const cell of row.cells) this.show(cell);
    return shown;
  }

  /** Marks a node and its ancestors as shown, unless it already is. */
  private register({ node, parent }: NodePath, first: Partial<ShownNode>): ShownNode {
    const shownParent = parent && (this.shown.has(node) ? undefined : this.open(parent));
    const known = this.shown.get(node);
    if (known) return known;
    const shown = {
      text: undefined,
      row: undefined,
      remarks: undefined,
      members: [],
      columnCounts: [],
      rows: 0,
      fields: '',
      ...first,
    };
    this.shown.set(node, shown);
    this.countRemarks(shown, 1);
    this.cost += this.costOf(node, shown);
    this.onUndo(() => this.shown.delete(node) && this.countRemarks(shown, -1));
    if (shownParent) this.insert(parent.node, shownParent, node);
    return shown;
  }

  private insert(branch: JsonNode, shown: ShownNode, node: JsonNode): void {
    const { members } = shown;
    let at = members.length;
    for (let low = 0; low < at;) {
      const middle = (low + at) >> 1;
      if (members[middle]!.place < node.place) low = middle + 1;
      else at = middle;
    }
    const [before, after] = [members[at - 1], members[at]];
    this.cost -= this.measure(branchNotes(branch, shown).join('') + gapMarker(branch, before, after));
    members.splice(at, 0, node);
    const around = gapMarker(branch, before, node) + gapMarker(branch, node, after);
    this.cost += this.measure(`${branchNotes(branch, shown).join('')}${around}${keyPrefix(branch, node)},`);
    this.onUndo(() => members.splice(at, 1));
  }

  private change(node: JsonNode, changes: Partial<ShownNode>): void {
    const shown = this.shown.get(node)!;
    const set = (values: Partial<ShownNode>): void => {
      this.cost -= this.costOf(node, shown);
      this.countRemarks(shown, -1);
      this.countRemarks(Object.assign(shown, values), 1);
      this.cost += this.costOf(node, shown);
    };
    const before = { ...shown };
    set(changes);
    this.onUndo(() => set(before));
  }

  /**
   * The cost of a node without its members, their keys and the gap markers. The last comma stands for the closing
   * bracket.
   */
  private costOf(node: JsonNode, shown: ShownNode): number {
    if (shown.text !== undefined) return this.measure(shown.text);
    const gap = shown.members.length === 0 ? gapMarker(node, undefined, undefined) : '';
    return this.measure(`[${branchNotes(node, shown).join('')}${gap}`);
  }

  private countRemarks({ remarks }: ShownNode, delta: number): void {
    for (const remark of remarks ?? []) {
      const count = (this.remarkCounts.get(remark) ?? 0) + delta;
      if (count === (delta > 0 ? 1 : 0)) this.cost += delta * remarksCost([remark]);
      if (count > 0) this.remarkCounts.set(remark, count);
      else this.remarkCounts.delete(remark);
    }
  }

  /** Shows the rest of a branch if that is shorter than the marker for it. */
  private fillShortGaps(path: NodePath): void {
    const { members = [], count = 0 } = path.node;
    const missing = count - this.shown.get(path.node)!.members.length;
    if (members.length < count || missing === 0 || missing > MARKER_CHARS / MIN_MEMBER_CHARS) return;
    const rest = members.filter((node) => !this.shown.has(node));
    const chars = rest.reduce(
      (sum, node) => sum + keyPrefix(path.node, node).length + (node.json?.length ?? Infinity),
      missing,
    );
    if (chars <= MARKER_CHARS) for (const node of rest) this.show({ node, parent: path });
  }

  private onUndo(reverse: () => unknown): void {
    this.history.at(-1)!.undoSteps.push(reverse);
  }
}
