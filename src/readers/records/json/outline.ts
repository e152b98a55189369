// The pieces of a tree from the top down. Each member has a share of what holds it, and competes once that has had its turn.
import type { ClippedString, JsonContent } from '../../../digest/json-parts.js';
import { MARKER_CHARS } from '../../../digest/measure.js';
import type { Piece } from '../../../select/piece.js';
import type { Features } from '../../../select/weights.js';
import { KeyRole } from '../../../signals/keys.js';
import type { RenderRequest } from '../../reader.js';
import { type Column, isOpaque, nameOf, namingColumns, recordOf, rowsOf } from './columns.js';
import { countsIn, countsJson } from './counts.js';
import type { JsonField } from './fields.js';
import type { NestedReaders } from './long-text.js';
import { type Branch, isUrl, type Leaf, leastCharsOf, type Node, saysNothing, type Trail } from './nodes.js';
import { cutsOf } from './strings.js';
import { JsonType } from './type.js';

export interface JsonPiece extends Piece<JsonPiece>, JsonContent {
  trail: Trail;
}

/** A string's first room, which is less if nothing speaks for it. Each larger size has so many times as much. */
const FIRST_WIDTH = { plain: 80, telling: 200 };
const WIDTH_GROWTH = 1.7;
/** Scalars, such as versions and dates, are often in order, and a few at each end say most. */
const LAST_SCALARS = 4;
/** In an object with more keys, the last is often the newest. */
const MANY_KEYS = 50;

/** The members of the root have nothing to take a share of. */
const standingIn = ({ up }: Trail): Features => (up ? { member: 1 } : { header: 1 });

/** Makes the pieces of one digest. */
export class Outline {
  private readonly rows = new Map<Node, (record: Trail) => JsonContent['row']>();
  private readonly cuts = new Map<Node, (width: number) => ClippedString>();
  private readonly names = new Map<Node, JsonPiece | undefined>();
  private readonly namings = new Map<JsonField, Column[]>();
  private places = 0;

  constructor(
    private readonly nester: NestedReaders,
    private readonly view: RenderRequest,
  ) {}

  /** A scalar, a string at its first size, or a branch with nothing in it yet. */
  of(trail: Trail, features: Features, isTelling = trail.node.field.role !== KeyRole.None): JsonPiece {
    const { node } = trail;
    const piece = this.piece(trail, features);
    piece.owner = this.nameAbove(trail);
    if (node.members) piece.parts = () => [...this.within(trail), this.piece(trail, { member: 1, plainItem: 1 })];
    // Deep down, a count of what is left out is worth less than the values beside it.
    piece.isSilent = Boolean(node.members?.length) && trail.up!.up !== undefined && Boolean(features.member);
    if (node.members || node.type !== JsonType.String) return piece;
    const { text } = node;
    const { chars } = this.view;
    // Reporters often give one failure under several keys.
    if (text.length > MARKER_CHARS) piece.words = () => [text.slice(0, FIRST_WIDTH.plain)];
    const width = Math.min(isTelling ? FIRST_WIDTH.telling : FIRST_WIDTH.plain, Math.ceil(chars / 4));
    return this.atWidth(piece, text.length > width && text.length < chars && isUrl(node) ? text.length : width);
  }

  /** A record as a row, if its list is a table and it has all the cells. */
  rowOf(record: Trail, features: Features): JsonPiece | undefined {
    const list = record.up!.node as Branch;
    if (!this.rows.has(list)) this.rows.set(list, rowsOf(list, this.view.chars));
    const row = this.rows.get(list)!(record);
    return row && Object.assign(this.piece(record, features, row), { owner: this.nameAbove(record) });
  }

  within(trail: Trail): JsonPiece[] {
    return (trail.node as Branch).isList ? [...this.counts(trail), ...this.items(trail)] : this.members(trail);
  }

  /** The name of the nearest record around a node, which has that of the next for its owner. */
  private nameAbove({ up }: Trail): JsonPiece | undefined {
    if (!up?.up) return undefined;
    if (!(up.up.node as Branch).isArray) return this.nameAbove(up);
    if (!this.names.has(up.node)) {
      // While the name's own piece is made, it finds the next record's here.
      this.names.set(up.node, this.nameAbove(up));
      const { field } = up.node;
      if (!this.namings.has(field)) this.namings.set(field, namingColumns(field));
      const name = nameOf(up, this.namings.get(field)!);
      if (name) this.names.set(up.node, this.of(name, {}, true));
    }
    return this.names.get(up.node);
  }

  private piece(trail: Trail, features: Features, row?: JsonContent['row']): JsonPiece {
    return {
      place: this.places++,
      features,
      trail,
      row,
      owner: undefined,
      parts: undefined,
      string: undefined,
      words: undefined,
    };
  }

  private atWidth(piece: JsonPiece, width: number): JsonPiece {
    const { trail } = piece;
    const { text, overflow } = trail.node as Leaf;
    const cut = (chars: number): ClippedString => {
      if (!this.cuts.has(trail.node)) this.cuts.set(trail.node, cutsOf(trail, this.nester, this.view));
      return this.cuts.get(trail.node)!(chars);
    };
    piece.string = { width, cut };
    const longer = (): JsonPiece => ({ ...this.piece(trail, { longerString: 1 }), owner: piece.owner });
    // The escapes of a text of several lines take room too.
    if (width < this.view.chars && (overflow?.reader || width < (text.includes('\n') ? 2 : 1) * text.length))
      piece.parts = () => [this.atWidth(longer(), Math.ceil(width * WIDTH_GROWTH))];
    return piece;
  }

  private members(up: Trail): JsonPiece[] {
    const { members, count } = up.node as Branch;
    const seen = new Map<KeyRole, number>();
    return members.map((node) => {
      const { field, place } = node;
      const role = field.key === undefined ? KeyRole.None : field.role;
      seen.set(role, (seen.get(role) ?? -1) + 1);
      const isIdle =
        field.isConstant || (saysNothing(node) && role !== KeyRole.Exit) || (!node.members && isOpaque(node));
      const features = standingIn(up);
      features.plainKey = role !== KeyRole.None ? 0 : node.members || !up.up ? 1 : 2;
      features.incidental = Number(isIdle);
      features[up.up ? 'earlierInGroup' : 'listPosition'] =
        place === count - 1 && place > MANY_KEYS ? 0 : seen.get(role);
      return this.of({ node, up }, features);
    });
  }

  /** Fields count by path, so their figures are a list's own only if no other list shares the path. */
  private counts(trail: Trail): JsonPiece[] {
    const record = recordOf(trail.node as Branch);
    return (record?.count === (trail.node as Branch).count ? countsIn(record) : []).map((column, at) => {
      const tally = countsJson(column);
      return {
        ...this.piece(trail, { ...standingIn(trail), ...column.features, earlierInGroup: at }),
        tally,
        size: tally.length,
      };
    });
  }

  /** The first and the last, and then the rest in order. */
  private items(up: Trail): JsonPiece[] {
    const { members, count } = up.node as Branch;
    let left = this.view.chars;
    return members.flatMap((node, at) => {
      const isLast = at > 0 && node.place >= count - (node.members ? 1 : LAST_SCALARS);
      if (left < 0 && !isLast) return [];
      const features = standingIn(up);
      features.plainKey = Number(at > 0 && (isLast || count < 2 * LAST_SCALARS));
      features.plainItem = Number(at > 0 && !isLast && count >= 2 * LAST_SCALARS);
      features[node.members ? 'listPosition' : 'earlierInGroup'] = isLast ? 0 : node.place;
      const trail = { node, up };
      const piece = this.rowOf(trail, features);
      for (const cell of piece?.row?.cells ?? [trail]) left -= leastCharsOf(cell.node as Node);
      if (piece) piece.parts = () => this.opening(piece, at === 0);
      return piece ?? this.of(trail, features);
    });
  }

  /** A row says enough of an ordinary record, but for the first, which shows what else they hold. */
  private opening({ trail, row }: JsonPiece, isFirst: boolean): JsonPiece[] {
    if (row!.cells.filter(({ up }) => up === trail).length === (trail.node as Branch).count) return [];
    const piece = this.piece(trail, { member: 1, plainItem: isFirst ? 0 : 2 });
    piece.isSilent = true;
    piece.parts = () => this.members(trail).filter((part) => !row!.cells.some(({ node }) => node === part.trail.node));
    return [piece];
  }
}
