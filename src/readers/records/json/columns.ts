// Treats a list of similar records as a table: finds its columns, and chooses those that a row shows.
import type { JsonContent } from '../../../digest/json-parts.js';
import { marker } from '../../../digest/markers.js';
import { MARKER_CHARS } from '../../../digest/measure.js';
import { isNameKey, isSecretKey, KeyRole } from '../../../signals/keys.js';
import { type JsonField, JsonType } from './fields.js';
import { type Branch, type Leaf, quoteMarkerLines, type ValuePath } from './nodes.js';

/** A list with fewer records is not shown as rows. */
const MIN_RECORDS = 6;
const MAX_COLUMN_DEPTH = 3;
/** The approximate width of a row, in characters. A record narrower than `whole` keeps all its columns. */
const ROW_CHARS = { min: 50, whole: 70, max: 120 };
const MIN_COLUMNS = 3;
/** The characters reserved for a record's key, when the records are the members of an object. */
const KEY_CHARS = 25;
export const MAX_CELL_CHARS = 120;
export const SAMPLED_RECORDS = 20;
/** Two quotes and a comma. */
const CELL_PUNCTUATION_CHARS = 3;
/** A row has only the columns that this share of the records have. */
const MIN_FILLED_SHARE = 0.9;
/** Rows are made narrow only if at least this share of the records could then be shown. */
const MIN_FITTING_SHARE = 0.1;
/** Records are sized to fit in this share of the budget together, since the first one and the counts take the rest. */
const MAX_RECORDS_SHARE = 0.7;

/** Matches a value such as a checksum, which is long and says nothing unless its key makes it an id. */
const OPAQUE = /^[\w-]{0,10}[:-]?(?=[a-z+/]{0,20}\d)[a-z\d+/]{40,200}={0,2}$/i;

export const isOpaque = ({ field, text }: Leaf): boolean => field.role === KeyRole.None && OPAQUE.test(text);

export interface JsonColumn {
  /** The keys on the way to the field, joined by dots. */
  name: string;
  path: JsonField[];
  field: JsonField;
}

/** Whether a field's values are lists of about one string, from a few, as `"actions":["create"]` is. */
function holdsOneLabel(field: JsonField): boolean {
  if (field.types[JsonType.Array] !== field.count || field.role === KeyRole.Identity || isSecretKey(field.key!))
    return false;
  const items = field.items(false);
  return (
    items.types[JsonType.String] === items.count && items.count < 2 * field.count && Boolean(items.stats?.isCategory)
  );
}

/** The scalar fields of a list's records, those in nested objects too. */
export function columnsOf(record: JsonField, above: JsonField[] = []): JsonColumn[] {
  return [...(record.keys?.values() ?? [])].flatMap((field) => {
    const { types } = field;
    const path = [...above, field];
    if (types[JsonType.Object]! > 0)
      return path.length < MAX_COLUMN_DEPTH && field.regularity === 1 ? columnsOf(field, path) : [];
    const name = quoteMarkerLines(path.map(({ key }) => key).join('.'));
    if (holdsOneLabel(field))
      return [{ name: `${name}[]`, path: [...path, field.items(false)], field: field.items(false) }];
    const isCell =
      types[JsonType.Array]! + types[JsonType.Empty]! === 0 && !(types[JsonType.String] && isSecretKey(field.key!));
    return isCell ? [{ name, path, field }] : [];
  });
}

function cellOf(record: ValuePath, column: JsonColumn): (ValuePath & { node: Leaf }) | undefined {
  let path = record;
  for (const field of column.path) {
    const node = path.node.members?.find((member) => member.field === field);
    if (!node || (field.key === undefined && (path.node as Branch).count > 1)) return undefined;
    path = { node, parent: path };
  }
  return path.node.members ? undefined : (path as ValuePath & { node: Leaf });
}

/** Whether a field holds a state, as `status` and `State.Name` do. */
export const isState = ({ role, parent, key }: JsonField): boolean =>
  role >= KeyRole.Status || (parent?.role === KeyRole.Status && /^(?:name|code|value)$/i.test(key ?? ''));

/** Whether a field identifies the record itself, and not something nested in it. */
const isOwnId = ({ role, parent }: JsonField): boolean =>
  role === KeyRole.Identity && (parent?.key === undefined || parent.role === KeyRole.Identity);

/** Tests for a field that names its record, the best first. */
const NAME_TESTS: ((field: JsonField) => boolean)[] = [
  (field) => isOwnId(field) && isNameKey(field.key!),
  (field) =>
    isOwnId(field) && field.types[JsonType.String]! > field.count / 2 && !/(?:ur[il]|version)$/i.test(field.key!),
  (field) => isOwnId(field) && /^(?:line|lineno|row|version)$/i.test(field.key!),
];
/**
 * The classes of column, the most useful first. A row prefers a column of a new class to a second one of the same
 * class.
 */
const COLUMN_PRIORITIES: ((field: JsonField) => boolean)[] = [
  ({ key }) => /^(?:message|msg)$/i.test(key!),
  ...NAME_TESTS,
  (field) => isState(field) || field.role === KeyRole.Message || field.key === undefined,
  isOwnId,
];

export function nameColumns(record: JsonField): JsonColumn[] {
  const columns = columnsOf(record).filter(({ field }) => !field.isConstant);
  return NAME_TESTS.flatMap((names) => columns.filter(({ field }) => names(field)));
}

/** The value that names a record. Without a name column, that is the record's first value. */
export function findRecordName(record: ValuePath, names: JsonColumn[]): ValuePath | undefined {
  const [first] = record.node.members ?? [];
  const named = names.map((column) => cellOf(record, column)).find(Boolean);
  return (
    named ??
    (first && !first.members && first.text.length <= MAX_CELL_CHARS ? { node: first, parent: record } : undefined)
  );
}

/** The most informative columns that fit a row, in the order in which the records have them. */
function chooseRowColumns(list: Branch, record: JsonField, budget: number): JsonColumn[] {
  const sample = list.members.slice(0, SAMPLED_RECORDS).map((node) => ({ node, parent: undefined }));
  const classCounts = new Map<number, number>();
  const candidates = columnsOf(record).flatMap((column) => {
    const cells = sample.flatMap((path) => cellOf(path, column)?.node ?? []);
    if (column.field.count < MIN_FILLED_SHARE * record.count || cells.some(isOpaque)) return [];
    if (column.field.key === undefined && cells.length < MIN_FILLED_SHARE * sample.length) return [];
    const width = cells.reduce((sum, { text }) => sum + text.length + CELL_PUNCTUATION_CHARS, 0) / sample.length;
    const columnClass = [...COLUMN_PRIORITIES, () => true].findIndex((matches) => matches(column.field));
    const earlierInClass = classCounts.get(columnClass) ?? 0;
    classCounts.set(columnClass, earlierInClass + 1);
    const order = column.field.isConstant ? Infinity : columnClass + 2 * earlierInClass;
    return width > MAX_CELL_CHARS ? [] : [{ column, width, order }];
  });
  const columns = candidates.map(({ column }) => column);
  if (candidates.reduce((sum, { width }) => sum + width, 0) < ROW_CHARS.whole) return columns;
  // Narrow rows let more records be shown, which matters only if a good part of them would then fit.
  const isFarTooLong = record.count * ROW_CHARS.min * MIN_FITTING_SHARE > budget;
  const rowChars = isFarTooLong
    ? ROW_CHARS.max
    : Math.min(Math.max((MAX_RECORDS_SHARE * budget) / record.count, ROW_CHARS.min), ROW_CHARS.max);
  let remaining = rowChars - (list.isArray ? 0 : KEY_CHARS);
  const chosen = new Set<JsonColumn>();
  candidates.sort((a, b) => a.order - b.order || a.width - b.width);
  for (const [at, { column, width, order }] of candidates.entries()) {
    if ((at > 0 && order === Infinity) || (at >= MIN_COLUMNS && width > remaining)) continue;
    chosen.add(column);
    remaining -= width;
  }
  return columns.filter((column) => chosen.has(column));
}

/** The field of a list's records, if there are enough records for a table. */
export function recordFieldOf({ members: [first], count }: Branch): JsonField | undefined {
  return count >= MIN_RECORDS && first?.field.key === undefined ? first?.field : undefined;
}

/** Returns a function that makes a record's row, or gives undefined if a cell is missing or too long. */
export function rowFactory(list: Branch, budget: number): (record: ValuePath) => JsonContent['row'] {
  const record = recordFieldOf(list);
  const columns = record ? chooseRowColumns(list, record, budget) : [];
  if (!record || columns.length === 0) return () => undefined;
  const isPartial =
    columnsOf(record).length > columns.length || new Set(columns.map(({ path }) => path[0])).size < record.keys!.size;
  const fields = JSON.stringify([...columns.map(({ name }) => name), ...(isPartial ? [marker('other fields')] : [])]);
  const keyChars = columns.reduce((sum, { name }) => sum + name.length + CELL_PUNCTUATION_CHARS, MARKER_CHARS);
  const isObject = list.count * (keyChars + ROW_CHARS.min) <= budget * MAX_RECORDS_SHARE;
  return (path) => {
    const cells = columns.map((column) => cellOf(path, column));
    return cells.every((cell) => cell && cell.node.text.length <= MAX_CELL_CHARS)
      ? { cells: cells as ValuePath[], fields, isObject }
      : undefined;
  };
}
