// A list of like records, seen as a table: its columns, and those that make a record's row.
import type { JsonContent } from '../../../digest/json-parts.js';
import { marker } from '../../../digest/markers.js';
import { isNameKey, isSecretKey, KeyRole } from '../../../signals/keys.js';
import type { JsonField } from './fields.js';
import { type Branch, type Leaf, quoteMarkerLines, type ValuePath } from './nodes.js';
import { JsonType } from './type.js';

/** A shorter list is shown as it is. */
const MIN_RECORDS = 6;
const MAX_COLUMN_DEPTH = 3;
/** About how wide a row may be. A record that is no wider than `whole` keeps all its columns. */
const ROW_CHARS = { least: 50, whole: 70, most: 120 };
const MIN_COLUMNS = 3;
const KEY_CHARS = 25;
const MAX_CELL_CHARS = 120;
const SAMPLED_RECORDS = 20;

/** Such as a checksum. It takes much room and says nothing, unless its key makes it an id. */
const OPAQUE = /^[\w-]{0,10}[:-]?(?=[a-z+/]{0,20}\d)[a-z\d+/]{40,200}={0,2}$/i;

export const isOpaque = ({ field, text }: Leaf): boolean => field.role === KeyRole.None && OPAQUE.test(text);

export interface JsonColumn {
  /** Its keys, joined by dots. */
  name: string;
  path: JsonField[];
  field: JsonField;
}

/** The scalar fields of a list's records, those in nested objects too. */
export function columnsOf(record: JsonField, above: JsonField[] = []): JsonColumn[] {
  return [...(record.keys?.values() ?? [])].flatMap((field) => {
    const { types } = field;
    const path = [...above, field];
    if (types[JsonType.Object]! > 0)
      return path.length < MAX_COLUMN_DEPTH && field.regularity === 1 ? columnsOf(field, path) : [];
    const isCell =
      types[JsonType.Array]! + types[JsonType.Empty]! === 0 && !(types[JsonType.String] && isSecretKey(field.key!));
    return isCell ? [{ name: quoteMarkerLines(path.map(({ key }) => key).join('.')), path, field }] : [];
  });
}

function cellOf(record: ValuePath, column: JsonColumn): (ValuePath & { node: Leaf }) | undefined {
  let path = record;
  for (const field of column.path) {
    const node = path.node.members?.find((member) => member.field === field);
    if (!node) return undefined;
    path = { node, parent: path };
  }
  return path.node.members ? undefined : (path as ValuePath & { node: Leaf });
}

/** Such as `status`, and `State.Name`. */
export const isState = ({ role, parent, key }: JsonField): boolean =>
  role >= KeyRole.Status || (parent?.role === KeyRole.Status && /^(?:name|code|value)$/i.test(key ?? ''));

const isOwnId = ({ role, parent }: JsonField): boolean =>
  role === KeyRole.Identity && (parent?.key === undefined || parent.role === KeyRole.Identity);

/** What tells a record from the others, best first. */
const NAME_TESTS: ((field: JsonField) => boolean)[] = [
  (field) => isOwnId(field) && isNameKey(field.key!),
  (field) =>
    isOwnId(field) && field.types[JsonType.String]! > field.count / 2 && !/(?:ur[il]|version)$/i.test(field.key!),
  (field) => isOwnId(field) && /^(?:line|lineno|row|version)$/i.test(field.key!),
];
/** What a row has. It takes one of each sort before a second of any, more or less. */
const COLUMN_PRIORITIES: ((field: JsonField) => boolean)[] = [
  ({ key }) => /^(?:message|msg)$/i.test(key!),
  ...NAME_TESTS,
  (field) => isState(field) || field.role === KeyRole.Message,
  isOwnId,
];

export function nameColumns(record: JsonField): JsonColumn[] {
  const columns = columnsOf(record).filter(({ field }) => !field.isConstant);
  return NAME_TESTS.flatMap((names) => columns.filter(({ field }) => names(field)));
}

/** The value that names a record. Without a column that does, its first most often does. */
export function findRecordName(record: ValuePath, names: JsonColumn[]): ValuePath | undefined {
  const [first] = record.node.members ?? [];
  const named = names.map((column) => cellOf(record, column)).find(Boolean);
  return (
    named ??
    (first && !first.members && first.text.length <= MAX_CELL_CHARS ? { node: first, parent: record } : undefined)
  );
}

/** The columns that tell most about a record, in the records' own order. */
function chooseRowColumns(list: Branch, record: JsonField, budget: number): JsonColumn[] {
  const sample = list.members.slice(0, SAMPLED_RECORDS).map((node) => ({ node, parent: undefined }));
  const taken = new Map<number, number>();
  const rated = columnsOf(record).flatMap((column) => {
    const cells = sample.flatMap((path) => cellOf(path, column)?.node ?? []);
    if (column.field.count < 0.9 * record.count || cells.some(isOpaque)) return [];
    const width = cells.reduce((sum, { text }) => sum + text.length + 3, 0) / sample.length;
    const sort = [...COLUMN_PRIORITIES, () => true].findIndex((isOfSort) => isOfSort(column.field));
    taken.set(sort, (taken.get(sort) ?? -1) + 1);
    return width > MAX_CELL_CHARS
      ? []
      : [{ column, width, turn: column.field.isConstant ? Infinity : sort + 2 * taken.get(sort)! }];
  });
  if (rated.reduce((sum, { width }) => sum + width, 0) < ROW_CHARS.whole) return rated.map(({ column }) => column);
  // Narrow rows let more records be named, which matters where nearly all would fit.
  const share = record.count * ROW_CHARS.least > 10 * budget ? ROW_CHARS.most : budget / record.count;
  let left = Math.min(Math.max(share, ROW_CHARS.least), ROW_CHARS.most) - (list.isArray ? 0 : KEY_CHARS);
  const chosen = rated
    .toSorted((a, b) => a.turn - b.turn || a.width - b.width)
    .filter(
      ({ turn, width }, at) =>
        (at === 0 || turn < Infinity) && (at < MIN_COLUMNS || width <= left) && (left -= width) < Infinity,
    );
  return rated.filter((rating) => chosen.includes(rating)).map(({ column }) => column);
}

/** The field of a list's records, if they are enough for a table. */
export function recordFieldOf({ members: [first], count }: Branch): JsonField | undefined {
  return count >= MIN_RECORDS && first?.field.key === undefined ? first?.field : undefined;
}

/** Gives the row of each record of a list that has all its cells. */
export function rowFactory(list: Branch, budget: number): (record: ValuePath) => JsonContent['row'] {
  const record = recordFieldOf(list);
  const columns = record ? chooseRowColumns(list, record, budget) : [];
  if (!record || columns.length === 0) return () => undefined;
  const isPartial =
    columnsOf(record).length > columns.length || new Set(columns.map(({ path }) => path[0])).size < record.keys!.size;
  const fields = JSON.stringify([...columns.map(({ name }) => name), ...(isPartial ? [marker('other fields')] : [])]);
  return (path) => {
    const cells = columns.map((column) => cellOf(path, column));
    return cells.every((cell) => cell && cell.node.text.length <= MAX_CELL_CHARS)
      ? { cells: cells as ValuePath[], fields }
      : undefined;
  };
}
