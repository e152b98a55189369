// The pieces of a tree: its outline from the top down, and its findings with their records.
import type { Showing } from '../../digest/json.js';
import { MARKER_CHARS } from '../../digest/measure.js';
import type { Piece } from '../../select/piece.js';
import type { Features } from '../../select/weights.js';
import { Role } from '../../signals/keys.js';
import type { View } from '../reader.js';
import { isOpaque, nameOf, recordOf, rowsOf } from './columns.js';
import { countsIn, countsJson } from './counts.js';
import { type Finding, repeated } from './findings.js';
import type { Nester } from './long-text.js';
import { type Branch, isUrl, type Leaf, type Node, saysNothing, type Trail } from './nodes.js';
import { Type } from './type.js';
import { cutsOf } from './strings.js';

export interface JsonPiece extends Piece<JsonPiece>, Showing {
  trail: Trail;
}

/** A string's first room, which is less if nothing speaks for it. Each larger size has so many times as much. */
const FIRST_WIDTH = { plain: 80, telling: 200 };
const WIDTH_GROWTH = 1.7;
/** Scalars, such as versions and dates, are often in order, and a few at each end say most. */
const LAST_SCALARS = 4;
/** In an object with more keys, the last is often the newest. */
const MANY_KEYS = 50;

/** Makes the pieces for one digest. */
export class Pieces {
  private readonly rows = new Map<Node, ReturnType<typeof rowsOf>>();
  private readonly names = new Map<Node, JsonPiece | undefined>();
  private readonly cuts = new Map<Node, ReturnType<typeof cutsOf>>();
  private places = 0;

  constructor(
    private readonly nester: Nester,
    private readonly view: View,
  ) {}

  all(root: Branch, findings: Finding[]): JsonPiece[] {
    const top = { node: root, up: undefined };
    // In a record that has failed, the item that stands out most is the likely cause.
    const causes = new Map<Node, Finding>();
    for (const finding of findings.toReversed()) {
      const around = finding.record.up?.up;
      if (around && !finding.features.message) causes.set(around.node, finding);
    }
    let news = 0;
    const found = findings.flatMap((finding) =>
      this.forFinding(finding, finding.rank + finding.repeats === 0 ? news++ : news, causes),
    );
    return [...(root.isArray ? this.inList(top, { header: 1 }) : this.inObject(top, { header: 1 })), ...found];
  }

  /** Each record that stands out is named before one gets its details. */
  private forFinding(finding: Finding, turn: number, causes: Map<Node, Finding>): JsonPiece[] {
    const { trail, record, features, tier, repeats, rank } = finding;
    const detail = this.of(trail, { ...features, copies: repeats, alike: rank, crowded: record.up ? turn : 0 }, true);
    detail.owner = this.nameAbove(trail);
    if (rank > 0 || !record.up) return [detail];
    const around = [...new Set([trail.up!, record])].filter(
      ({ node }) => node.members && !node.isList && !features.message,
    );
    const sizes = detail.parts;
    detail.parts = () => [...(sizes?.() ?? []), ...around.flatMap((object) => this.inObject(object, { member: 1 }))];
    const named = this.naming(finding, { ...repeated(features, tier, repeats), downTheList: turn });
    const cause = tier === 'failure' ? causes.get(record.node) : undefined;
    if (cause) named.parts = () => [this.naming(cause, { member: 1 })];
    // The first needs no row, nor the names of its fields.
    if (turn === 0 && !features.message) return [detail, { ...detail, parts: named.parts }];
    if (named.row) detail.features.alike = 1;
    return named.row && features.message ? [named] : [named, detail];
  }

  private naming({ trail, record }: Finding, features: Features): JsonPiece {
    const row = this.rowOf(record);
    if (row) return { place: this.places++, features, trail: record, row, owner: this.nameAbove(record) };
    return { ...this.of(trail, features, true), parts: undefined, owner: this.nameAbove(trail) };
  }

  /** The name of the nearest record around a node, which has that of the next for its owner. */
  private nameAbove({ up }: Trail): JsonPiece | undefined {
    if (!up?.up) return undefined;
    if (!(up.up.node as Branch).isArray) return this.nameAbove(up);
    if (!this.names.has(up.node)) {
      const name = nameOf(up);
      this.names.set(up.node, name ? { ...this.of(name, {}, true), owner: this.nameAbove(up) } : this.nameAbove(up));
    }
    return this.names.get(up.node);
  }

  private rowOf(record: Trail): Showing['row'] {
    const list = record.up!.node as Branch;
    if (!this.rows.has(list)) this.rows.set(list, rowsOf(list, this.view.chars));
    return this.rows.get(list)!(record);
  }

  private of(trail: Trail, features: Features, isTelling = trail.node.field.role !== Role.None): JsonPiece {
    const { node } = trail;
    const piece: JsonPiece = { place: this.places++, features, trail };
    if (node.members)
      piece.parts = () => (node.isList ? this.inList(trail, { member: 1 }) : this.inObject(trail, { member: 1 }));
    if (node.type !== Type.String) return piece;
    const width = Math.min(isTelling ? FIRST_WIDTH.telling : FIRST_WIDTH.plain, Math.ceil(this.view.chars / 4));
    const { text } = node as Leaf;
    // Reporters often give one failure under several keys.
    if (text.length > MARKER_CHARS) piece.words = () => [text.slice(0, FIRST_WIDTH.plain)];
    return this.atWidth(
      piece,
      isUrl(node as Leaf) && text.length < this.view.chars ? Math.max(width, text.length) : width,
    );
  }

  private atWidth(piece: JsonPiece, width: number): JsonPiece {
    const { trail } = piece;
    const { text, overflow } = trail.node as Leaf;
    const cut = (chars: number): ReturnType<ReturnType<typeof cutsOf>> => {
      if (!this.cuts.has(trail.node)) this.cuts.set(trail.node, cutsOf(trail, this.nester, this.view));
      return this.cuts.get(trail.node)!(chars);
    };
    piece.string = { width, cut };
    // Escapes and markers take room too.
    if (width < this.view.chars && (overflow?.reader || width < (text.includes('\n') ? 2 : 1) * text.length)) {
      const longer = (): JsonPiece => ({
        place: this.places++,
        features: { longerString: 1 },
        trail,
        owner: piece.owner,
      });
      piece.parts = () => [this.atWidth(longer(), Math.ceil(width * WIDTH_GROWTH))];
    }
    return piece;
  }

  private inObject(up: Trail, base: Features): JsonPiece[] {
    const { members, count } = up.node as Branch;
    const seen = new Map<Role, number>();
    return members.map((node) => {
      const { field, place } = node;
      const role = field.key === undefined ? Role.None : field.role;
      seen.set(role, (seen.get(role) ?? -1) + 1);
      const isIdle = field.isConstant || (saysNothing(node) && role !== Role.Exit) || (!node.members && isOpaque(node));
      const features: Features = {
        ...base,
        plainKey: role !== Role.None ? 0 : node.members || !up.up ? 1 : 2,
        incidental: Number(isIdle),
        [up.up ? 'crowded' : 'downTheList']: place === count - 1 && place > MANY_KEYS ? 0 : seen.get(role),
      };
      return this.of({ node, up }, features);
    });
  }

  /** The counts, the first record in full and the last, and then the rest in order. */
  private inList(up: Trail, base: Features): JsonPiece[] {
    const list = up.node as Branch;
    const { members, count } = list;
    const record = recordOf(list);
    // Fields count by path, so their figures are this list's own only if no other list shares the path.
    const counts = (record?.count === count ? countsIn(record) : []).map((column, at): JsonPiece => {
      const tally = countsJson(column);
      return {
        place: this.places++,
        features: { ...base, ...column.features, crowded: at },
        size: tally.length,
        trail: up,
        tally,
      };
    });
    const items = members.flatMap((node, at) => {
      const trail = { node, up };
      const isLast = node.place >= count - (node.members ? 1 : LAST_SCALARS);
      const inOrder = {
        plainItem: Number(count >= 2 * LAST_SCALARS),
        [node.members ? 'downTheList' : 'crowded']: node.place,
      };
      const features = { ...base, ...(at === 0 ? {} : isLast ? { plainKey: 1 } : inOrder) };
      const row = this.rowOf(trail);
      if (!row) return [this.of(trail, features)];
      const piece: JsonPiece = { place: this.places++, features, trail, row };
      // A row says enough of an ordinary record, but for the first, which shows what else they hold.
      const isWhole = row.cells.length === (node as Branch).count && row.cells.every((cell) => cell.up === trail);
      if (!isWhole)
        piece.parts = () =>
          this.inObject(trail, { member: 1, plainItem: at === 0 ? 0 : 2 }).filter(
            (part) => !row.cells.some((cell) => cell.node === part.trail.node),
          );
      return [piece];
    });
    return [...counts, ...items];
  }
}
