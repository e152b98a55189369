import { remarksCost } from './digest.js';
import {
  gapBetween,
  type JsonNode,
  keyOf,
  notesOf,
  type JsonContent,
  type Shown,
  type NodePath,
} from './json-parts.js';
import { MARKER_CHARS, type Measure } from './measure.js';
import type { Writer } from './writer.js';

/** Writes the chosen part of a tree as JSON, with a marker at each cut. */
export class JsonWriter<P extends JsonContent> implements Writer<P> {
  cost = 0;
  private readonly shown = new Map<JsonNode, Shown>();
  private readonly history: { cost: number; reversals: (() => void)[] }[] = [{ cost: 0, reversals: [] }];
  /** How many strings make each remark. */
  private readonly remarked = new Map<string, number>();

  constructor(
    private readonly root: JsonNode,
    private readonly measure: Measure,
  ) {
    this.open({ node: root, up: undefined });
  }

  get remarks(): string[] {
    return [...this.remarked.keys()];
  }

  add({ trail, string, row, tally, isSilent }: P): void {
    const { node, up } = trail;
    const shown = this.shown.get(node);
    this.history.push({ cost: this.cost, reversals: [] });
    if (isSilent) return;
    if (row && !shown) {
      this.enter(trail, { text: `[${row.cells.map((cell) => cell.node.json).join(',')}]`, row });
      this.change(up!.node, { rows: this.shown.get(up!.node)!.rows + 1, fields: row.fields });
    } else if (row) {
      if (!shown!.row) for (const cell of row.cells) this.reveal(cell);
    } else if (string) {
      const { json: text, remarks } = string.cut(string.width);
      const known = this.enter(trail, { text, remarks });
      if (text.length > known.text!.length) this.change(node, { text, remarks });
    } else this.reveal(trail);
    // A list that the intent names is outlined twice.
    const { tallies } = this.shown.get(node)!;
    if (tally && !tallies.includes(tally)) this.change(node, { tallies: [...tallies, tally] });
    if (up) this.closeGaps(up);
  }

  undo(): void {
    const { cost, reversals } = this.history.pop()!;
    for (const reverse of reversals.reverse()) reverse();
    this.cost = cost;
  }

  squeeze(piece: P, chars: number): P | undefined {
    const width = chars + (this.shown.get(piece.trail.node)?.text?.length ?? 0);
    return piece.string && { ...piece, string: { ...piece.string, width } };
  }

  toString(node = this.root): string {
    const shown = this.shown.get(node)!;
    if (shown.text !== undefined) return shown.text;
    const { members } = shown;
    const [before, after] = notesOf(node, shown);
    const parts = members.map(
      (member, at) => `${gapBetween(node, members[at - 1], member)}${keyOf(node, member)}${this.toString(member)},`,
    );
    const inside = `${before}${parts.join('')}${gapBetween(node, members.at(-1), undefined)}${after}`.slice(0, -1);
    return node.isArray ? `[${inside}]` : `{${inside}}`;
  }

  private reveal(trail: NodePath): void {
    if (trail.node.members) this.open(trail);
    else if (!this.shown.has(trail.node)) this.enter(trail, { text: trail.node.json });
  }

  /** Opening a record must not lose what its row showed. */
  private open(trail: NodePath): Shown {
    const shown = this.enter(trail, { text: trail.node.json });
    const { row } = shown;
    if (!row) return shown;
    this.change(trail.up!.node, { rows: this.shown.get(trail.up!.node)!.rows - 1 });
    this.change(trail.node, { text: undefined, row: undefined });
    for (const cell of row.cells) this.reveal(cell);
    return shown;
  }

  /** Gives a node its place in its parent, unless it has one. */
  private enter({ node, up }: NodePath, first: Partial<Shown>): Shown {
    const parent = up && (this.shown.has(node) ? undefined : this.open(up));
    const known = this.shown.get(node);
    if (known) return known;
    const shown = {
      text: undefined,
      row: undefined,
      remarks: undefined,
      members: [],
      tallies: [],
      rows: 0,
      fields: '',
      ...first,
    };
    this.shown.set(node, shown);
    this.remark(shown, 1);
    this.cost += this.costOf(node, shown);
    this.onUndo(() => this.shown.delete(node) && this.remark(shown, -1));
    if (parent) this.insert(up.node, parent, node);
    return shown;
  }

  private insert(branch: JsonNode, shown: Shown, node: JsonNode): void {
    const { members } = shown;
    let at = members.length;
    for (let low = 0; low < at;) {
      const middle = (low + at) >> 1;
      if (members[middle]!.place < node.place) low = middle + 1;
      else at = middle;
    }
    const [before, after] = [members[at - 1], members[at]];
    this.cost -= this.measure(notesOf(branch, shown).join('') + gapBetween(branch, before, after));
    members.splice(at, 0, node);
    const around = gapBetween(branch, before, node) + gapBetween(branch, node, after);
    this.cost += this.measure(`${notesOf(branch, shown).join('')}${around}${keyOf(branch, node)},`);
    this.onUndo(() => members.splice(at, 1));
  }

  private change(node: JsonNode, changes: Partial<Shown>): void {
    const shown = this.shown.get(node)!;
    const set = (values: Partial<Shown>): void => {
      this.cost -= this.costOf(node, shown);
      this.remark(shown, -1);
      this.remark(Object.assign(shown, values), 1);
      this.cost += this.costOf(node, shown);
    };
    const before = { ...shown };
    set(changes);
    this.onUndo(() => set(before));
  }

  /** Without its members, their keys and the gaps between them. The last comma pays for a bracket. */
  private costOf(node: JsonNode, shown: Shown): number {
    if (shown.text !== undefined) return this.measure(shown.text);
    const gap = shown.members.length === 0 ? gapBetween(node, undefined, undefined) : '';
    return this.measure(`[${notesOf(node, shown).join('')}${gap}`);
  }

  private remark({ remarks }: Shown, by: number): void {
    for (const remark of remarks ?? []) {
      const count = (this.remarked.get(remark) ?? 0) + by;
      if (count === (by > 0 ? 1 : 0)) this.cost += by * remarksCost([remark]);
      if (count > 0) this.remarked.set(remark, count);
      else this.remarked.delete(remark);
    }
  }

  /** Shows the rest of a branch if that is shorter than its marker. */
  private closeGaps(trail: NodePath): void {
    const { members = [], count = 0 } = trail.node;
    const missing = count - this.shown.get(trail.node)!.members.length;
    if (members.length < count || missing === 0 || missing > MARKER_CHARS / 4) return;
    const rest = members.filter((node) => !this.shown.has(node));
    const chars = rest.reduce(
      (sum, node) => sum + keyOf(trail.node, node).length + (node.json?.length ?? Infinity),
      missing,
    );
    if (chars <= MARKER_CHARS) for (const node of rest) this.reveal({ node, up: trail });
  }

  private onUndo(reverse: () => unknown): void {
    this.history.at(-1)!.reversals.push(reverse);
  }
}
