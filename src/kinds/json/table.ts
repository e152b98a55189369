// A list of like records, seen as a table: its columns, and what each holds over all records.
import type { Field } from './fields.js';
import { type Branch, type Leaf, type Node, Type } from './nodes.js';
import { Role } from './roles.js';

/** A shorter list is shown as it is. */
export const MIN_RECORDS = 6;
const MAX_COLUMN_DEPTH = 3;
/** In a longer list, ordinary items after the first few say nothing more. */
export const MAX_LISTED = 1000;
/** About how wide a row may be. A record that is no wider than `whole` keeps all its columns. */
const ROW_CHARS = { least: 50, whole: 70, most: 120 };
const KEY_CHARS = 25;
export const MAX_CELL_CHARS = 120;
/** A field with more values than this has only its commonest and its failures counted out. */
const FEW_VALUES = 8;

/** Such as a checksum. It takes much room and says nothing, unless its key makes it an id. */
const OPAQUE = /^[\w-]{0,10}[:-]?(?=[a-z+/]{0,20}\d)[a-z\d+/]{40,200}={0,2}$/i;

export const isOpaque = ({ signal, field, text }: Leaf): boolean =>
  signal === 0 && field.role === Role.None && OPAQUE.test(text);

export interface Column {
  /** Its keys, joined by dots. */
  name: string;
  path: Field[];
  field: Field;
}

/** The scalar fields of a list's records, those in nested objects too. */
export function columnsOf(record: Field, above: Field[] = []): Column[] {
  return [...(record.keys?.values() ?? [])].flatMap((field) => {
    const path = [...above, field];
    if (field.types[Type.Object]! > 0)
      return path.length < MAX_COLUMN_DEPTH && field.regularity === 1 ? columnsOf(field, path) : [];
    return field.types[Type.Array]! + field.types[Type.Empty]! > 0
      ? []
      : [{ name: path.map(({ key }) => key).join('.'), path, field }];
  });
}

export function cellOf(record: Node, { path }: Column): Leaf | undefined {
  let node: Node | undefined = record;
  for (const field of path) node = node?.members?.find((member) => member.field === field);
  return node?.members ? undefined : node;
}

/** Such as `status`, and `State.Name`. */
const isTelling = ({ role, parent, key }: Field): boolean =>
  role >= Role.Status || (parent?.role === Role.Status && /^(?:name|code|value)$/i.test(key ?? ''));

function worthOf(field: Field): number {
  const { role, key = '', parent, types, count } = field;
  if (field.isConstant) return isTelling(field) ? 1 : 0.1;
  if (/^(?:message|msg)$/i.test(key)) return 20;
  if (isTelling(field) || role === Role.Message) return 6;
  if (role === Role.None || (parent?.key !== undefined && parent.role !== Role.Identity)) return 1;
  const isName = /^(?:names?|title|id|number|key)$/i.test(key);
  const isText = role === Role.Identity && types[Type.String]! > count / 2 && !/(?:ur[il]|version)$/i.test(key);
  return isName ? 20 : isText || /^(?:line|lineno|row|version)$/i.test(key) ? 12 : 3;
}

/** The columns that tell most about a record for their width, in the records' own order. */
export function rowColumns(list: Branch, room: number): Column[] {
  const record = list.members[0]!.field;
  const sample = list.members.slice(0, 20);
  const all = columnsOf(record).filter((column) => {
    const cell = cellOf(sample.at(-1)!, column);
    return column.field.count >= 0.9 * record.count && !(cell && isOpaque(cell));
  });
  const rated = all.map((column, at) => {
    const { field, path } = column;
    const width = sample.reduce((sum, node) => sum + (cellOf(node, column)?.text.length ?? 0) + 3, 0) / sample.length;
    return { column, width, worth: worthOf(field) / Math.sqrt(path.length * (width + 10) * (1 + at / 8)) };
  });
  // Narrow rows let more records be named, which matters where not all would fit.
  let left = Math.min(Math.max(room / record.count, ROW_CHARS.least), ROW_CHARS.most) - (list.isArray ? 0 : KEY_CHARS);
  const isNarrow = rated.reduce((sum, { width }) => sum + width, 0) < ROW_CHARS.whole;
  if (list.count > MAX_LISTED || isNarrow) left = ROW_CHARS.most;
  const chosen = rated
    .sort((a, b) => b.worth - a.worth)
    .filter(({ column }, at) => at === 0 || isNarrow || !column.field.isConstant)
    .filter(({ width }, at) => (at < 3 || width <= left) && (left -= width) > -2 * MAX_CELL_CHARS);
  return all.filter((column) => chosen.some((rating) => rating.column === column));
}

/** What one column holds: how often each value came, or the range of its numbers. */
export interface Tally {
  name: string;
  /** From 0 to 1. */
  worth: number;
  /** Each value as JSON, or a range such as `3 to 12`, with its count. */
  counts: [value: string, count: number][];
  /** How many values are not among those. */
  others: number;
}

function tallyOf({ name, field, path }: Column): Tally[] {
  const { values, spread, types, count, role } = field;
  const numbers = types[Type.Number]! + types[Type.Negative]!;
  const sorted = [...(values?.values() ?? [])].sort((a, b) => b.count - a.count);
  const hasFew = sorted.length > 0 && sorted.length * 2 <= count && (sorted.length <= FEW_VALUES || isTelling(field));
  if (hasFew || (field.topCount > count / 2 && count > 2 && numbers === 0)) {
    const shown = sorted
      .filter(({ trouble, count }, at) => (at < FEW_VALUES && (hasFew || count > 1)) || (hasFew && trouble))
      .slice(0, 2 * FEW_VALUES);
    const counts = shown.map(({ type, text, count }): [string, number] => [
      type === Type.String || type === Type.EmptyString ? JSON.stringify(text) : text,
      count,
    ]);
    const worth = (isTelling(field) ? 1 : 0.4) * (field.isConstant ? 0.5 : 1) * (field.topCount < 2 ? 0 : 1);
    return [
      {
        name,
        counts,
        worth: worth / Math.sqrt(path.length),
        others: shown.reduce((left, value) => left - value.count, count),
      },
    ];
  }
  if (numbers < count / 2 || spread.least === '' || role === Role.Identity) return [];
  return [{ name, worth: 0.25, counts: [[`${spread.least} to ${spread.most}`, numbers]], others: count - numbers }];
}

/** The tallies of a list's columns, the most telling first. A list of scalars has one, with no name. */
export function talliesOf(record: Field): Tally[] {
  const columns = record.keys ? columnsOf(record) : [{ name: '', path: [record], field: record }];
  const isCommon = ({ field }: Column): boolean =>
    field.count > record.count / 4 || (isTelling(field) && field.count > 2);
  return columns
    .filter(isCommon)
    .flatMap(tallyOf)
    .sort((a, b) => b.worth - a.worth);
}

/** Such as `"settled" ×1398, "failed" ×2`. */
export function tallyText({ counts, others }: Tally): string {
  return [...counts, ...(others > 0 ? [['others', others]] : [])]
    .map(([value, count]) => `${value} ×${count}`)
    .join(', ');
}
