// Makes the pieces of a JSON tree from the top down. A member gets a share of its parent's score, and competes only
// after the selector has reached the parent.
import type { ClippedString, JsonContent } from '../../../digest/json-parts.js';
import { MARKER_CHARS } from '../../../digest/measure.js';
import type { Piece } from '../../../select/piece.js';
import type { Features } from '../../../select/weights.js';
import { KeyRole } from '../../../signals/keys.js';
import type { RenderRequest } from '../../reader.js';
import { type JsonColumn, isOpaque, findRecordName, nameColumns, recordFieldOf, rowFactory } from './columns.js';
import { countColumns, countsJson } from './counts.js';
import { type JsonField, JsonType } from './fields.js';
import type { NestedReaders } from './long-text.js';
import {
  type Branch,
  isUrl,
  type Leaf,
  minShownChars,
  type TreeValue,
  isEmptyOrZero,
  type ValuePath,
} from './nodes.js';
import { examplesOfKeys } from './shape.js';
import { stringClipper } from './strings.js';

export interface JsonPiece extends Piece<JsonPiece>, JsonContent {
  path: ValuePath;
}

/** The characters that a string is first offered at. Each longer version grows by `WIDTH_GROWTH`. */
const FIRST_WIDTH = { plain: 80, important: 200 };
const WIDTH_GROWTH = 1.7;
/** How many scalars at the end of a list are preferred. Versions and dates are often sorted, so both ends matter. */
const LAST_SCALARS = 4;
/** In an object with more keys than this, the last key is often the newest. */
const MANY_KEYS = 50;

/** The features of a branch's members. Those of the root have no parent's score to share. */
const baseFeatures = ({ parent }: ValuePath): Features => (parent ? { member: 1 } : { header: 1 });

/** Makes the pieces of one digest. */
export class JsonPieces {
  private readonly rows = new Map<TreeValue, (record: ValuePath) => JsonContent['row']>();
  private readonly clippers = new Map<TreeValue, (width: number) => ClippedString>();
  private readonly names = new Map<TreeValue, JsonPiece | undefined>();
  private readonly nameColumnsByField = new Map<JsonField, JsonColumn[]>();
  private nextPlace = 0;

  constructor(
    private readonly readers: NestedReaders,
    private readonly request: RenderRequest,
  ) {}

  /** The piece for a scalar, a string at its first width, or a branch without its members. */
  valuePiece(path: ValuePath, features: Features, isImportant = path.node.field.role !== KeyRole.None): JsonPiece {
    const { node } = path;
    const piece = this.newPiece(path, features);
    piece.owner = this.ownerOf(path);
    if (node.members) piece.parts = () => [...this.childPieces(path), this.newPiece(path, { member: 1, plainItem: 1 })];
    // Below the top level, a branch that would show only a count of omitted members is not worth its characters.
    piece.isInvisible = Boolean(node.members?.length) && path.parent!.parent !== undefined && Boolean(features.member);
    if (node.members || node.type !== JsonType.String) return piece;
    const { text } = node;
    const { chars } = this.request;
    // Reporters often give one failure under several keys.
    if (text.length > MARKER_CHARS) piece.words = () => [text.slice(0, FIRST_WIDTH.plain)];
    const width = Math.min(isImportant ? FIRST_WIDTH.important : FIRST_WIDTH.plain, Math.ceil(chars / 4));
    return this.atWidth(piece, text.length > width && text.length < chars && isUrl(node) ? text.length : width);
  }

  /** A record as a row, if its list is a table and it has all the cells. */
  rowPiece(record: ValuePath, features: Features): JsonPiece | undefined {
    const list = record.parent!.node as Branch;
    if (!this.rows.has(list)) this.rows.set(list, rowFactory(list, this.request.chars));
    const row = this.rows.get(list)!(record);
    return row && Object.assign(this.newPiece(record, features, row), { owner: this.ownerOf(record) });
  }

  childPieces(path: ValuePath): JsonPiece[] {
    return (path.node as Branch).isList
      ? [...this.countPieces(path), ...this.shapePieces(path), ...this.itemPieces(path)]
      : this.memberPieces(path);
  }

  /** A node's owner is the name of the nearest record around it. The name's owner is the name of the next record out. */
  private ownerOf({ parent }: ValuePath): JsonPiece | undefined {
    if (!parent?.parent) return undefined;
    if (!(parent.parent.node as Branch).isArray) return this.ownerOf(parent);
    if (!this.names.has(parent.node)) {
      // Making the name's piece calls `ownerOf` again, which must then find the outer record's name.
      this.names.set(parent.node, this.ownerOf(parent));
      const { field } = parent.node;
      if (!this.nameColumnsByField.has(field)) this.nameColumnsByField.set(field, nameColumns(field));
      const name = findRecordName(parent, this.nameColumnsByField.get(field)!);
      if (name) this.names.set(parent.node, this.valuePiece(name, {}, true));
    }
    return this.names.get(parent.node);
  }

  private newPiece(path: ValuePath, features: Features, row?: JsonContent['row']): JsonPiece {
    return {
      place: this.nextPlace++,
      features,
      path,
      row,
      values: undefined,
      owner: undefined,
      parts: undefined,
      string: undefined,
      words: undefined,
    };
  }

  private atWidth(piece: JsonPiece, width: number): JsonPiece {
    const { path } = piece;
    const { text, overflow } = path.node as Leaf;
    const cut = (chars: number): ClippedString => {
      if (!this.clippers.has(path.node)) this.clippers.set(path.node, stringClipper(path, this.readers, this.request));
      return this.clippers.get(path.node)!(chars);
    };
    piece.string = { width, cut };
    const longer = (): JsonPiece => ({ ...this.newPiece(path, { longerString: 1 }), owner: piece.owner });
    // A text of several lines needs extra width for its escapes.
    if (width < this.request.chars && (overflow?.reader || width < (text.includes('\n') ? 2 : 1) * text.length))
      piece.parts = () => [this.atWidth(longer(), Math.ceil(width * WIDTH_GROWTH))];
    return piece;
  }

  private memberPieces(parent: ValuePath): JsonPiece[] {
    const { members, count } = parent.node as Branch;
    const seen = new Map<KeyRole, number>();
    return members.map((node) => {
      const { field, place } = node;
      const role = field.key === undefined ? KeyRole.None : field.role;
      seen.set(role, (seen.get(role) ?? -1) + 1);
      const isUninformative =
        field.isConstant || (isEmptyOrZero(node) && role !== KeyRole.Exit) || (!node.members && isOpaque(node));
      const features = baseFeatures(parent);
      features.plainKey = Number(role === KeyRole.None);
      features.plainScalar = Number(role === KeyRole.None && !node.members && parent.parent !== undefined);
      features.incidental = Number(isUninformative);
      features[parent.parent ? 'earlierInGroup' : 'listPosition'] =
        place === count - 1 && place > MANY_KEYS ? 0 : seen.get(role);
      return this.valuePiece({ node, parent }, features);
    });
  }

  /** Statistics are kept by path, so they describe one list only if no other list has the same path. */
  private countPieces(path: ValuePath): JsonPiece[] {
    const record = recordFieldOf(path.node as Branch);
    return (record?.count === (path.node as Branch).count ? countColumns(record) : []).map((column, at) => {
      const columnCounts = countsJson(column);
      return {
        ...this.newPiece(path, { ...baseFeatures(path), ...column.features, earlierInGroup: at }),
        columnCounts,
        size: columnCounts.length,
      };
    });
  }

  /** Shows each usual key of a list's records once where it really is, since rows hide nesting and leave keys out. */
  private shapePieces(list: ValuePath): JsonPiece[] {
    return examplesOfKeys(list, this.request.chars).map(({ record, values }) => ({
      ...this.newPiece(record, baseFeatures(list)),
      values,
      owner: this.ownerOf(values[0]!),
    }));
  }

  /** Prefers the first and the last items, then the rest in order. Items that cannot fit the budget get no piece. */
  private itemPieces(parent: ValuePath): JsonPiece[] {
    const { members, count } = parent.node as Branch;
    let remainingChars = this.request.chars;
    return members.flatMap((node, at) => {
      const isLast = at > 0 && node.place >= count - (node.members ? 1 : LAST_SCALARS);
      if (remainingChars < 0 && !isLast) return [];
      const features = baseFeatures(parent);
      features.plainKey = Number(at > 0 && (isLast || count < 2 * LAST_SCALARS));
      features.plainItem = Number(at > 0 && !isLast && count >= 2 * LAST_SCALARS);
      features[node.members ? 'listPosition' : 'earlierInGroup'] = isLast ? 0 : node.place;
      const path = { node, parent };
      const piece = this.rowPiece(path, features);
      for (const cell of piece?.row?.cells ?? [path]) remainingChars -= minShownChars(cell.node as TreeValue);
      if (piece) piece.parts = () => this.expandRow(piece, at === 0);
      return piece ?? this.valuePiece(path, features);
    });
  }

  /**
   * A piece for the fields that a row omits. It matters mostly for the first record, which shows what the others hold.
   */
  private expandRow({ path, row }: JsonPiece, isFirst: boolean): JsonPiece[] {
    if (row!.cells.filter(({ parent }) => parent === path).length === (path.node as Branch).count) return [];
    const piece = this.newPiece(path, { member: 1, restOfRecord: Number(!isFirst) });
    piece.isInvisible = true;
    piece.parts = () =>
      this.memberPieces(path).filter((part) => !row!.cells.some(({ node }) => node === part.path.node));
    return [piece];
  }
}
