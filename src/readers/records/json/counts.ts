// Summarises the columns of a list of records, as value counts or as a range.
import { OMITTED_KEY } from '../../../digest/json-parts.js';
import type { Features } from '../../../select/weights.js';
import { isSecretKey } from '../../../signals/keys.js';
import { formatCounts, MAX_LISTED_VALUES, type ShownCount } from '../column-summary.js';
import { type JsonColumn, columnsOf, isState } from './columns.js';
import type { JsonField } from './fields.js';
import { quoteMarkerLines } from './nodes.js';

/** One column over all records: how often each value occurred, or the range of its numbers. */
export interface ColumnCounts {
  name: string;
  /** Each value as JSON, or a range such as `3 to 12`, with its count. */
  values: ShownCount[];
  /** How many values are not among those. */
  others: number;
  /** Ranks this column against the others. */
  features: Features;
}

/** How often each value came, if the column has few values or one that most records have. */
function countValues({ name, field }: JsonColumn): ColumnCounts | undefined {
  const { stats, count } = field;
  const sorted = stats?.valueCounts() ?? [];
  const hasFew = sorted.length * 2 <= count && (sorted.length <= MAX_LISTED_VALUES || isState(field));
  const topCount = sorted[0]?.count ?? 0;
  const hasMajority = topCount > count / 2 && stats!.numbers.count === 0;
  if (topCount <= 1 || !(hasFew || hasMajority)) return undefined;
  // Of many states, the commonest are listed, and those that report a failure.
  const listed = sorted
    .filter((value, at) =>
      hasFew ? at < MAX_LISTED_VALUES || value.severity?.level : at < MAX_LISTED_VALUES && value.count > 1,
    )
    .slice(0, 2 * MAX_LISTED_VALUES);
  return {
    name,
    values: listed.map((value) => [
      value.isLiteral ? value.text : JSON.stringify(quoteMarkerLines(value.text)),
      value.count,
    ]),
    others: listed.reduce((remaining, value) => remaining - value.count, count),
    features: { plainKey: Number(!isState(field)), incidental: Number(field.isConstant) },
  };
}

function countRange({ name, field }: JsonColumn): ColumnCounts | undefined {
  const numbers = field.stats?.numbers.count ?? 0;
  if (numbers === 0 || numbers < field.count / 2 || !field.hasRange) return undefined;
  const values: ShownCount[] = [[`${field.lowest} to ${field.highest}`, numbers]];
  return { name, values, others: field.count - numbers, features: { plainKey: 1, plainScalar: 1 } };
}

/** The counts of a list's columns. A list of scalars has one column, with no name. */
export function countColumns(record: JsonField): ColumnCounts[] {
  const own = isSecretKey(record.parent?.key ?? '') ? [] : [{ name: '', path: [record], field: record }];
  const isCommon = ({ field }: JsonColumn): boolean =>
    field.count > record.count / 4 || (isState(field) && field.count > 2);
  return (record.keys ? columnsOf(record) : own)
    .filter(isCommon)
    .flatMap((column) => countValues(column) ?? countRange(column) ?? []);
}

/** Such as `status: "settled" ×1398, "failed" ×2`. */
export function countsText({ name, values, others }: ColumnCounts): string {
  return formatCounts(JSON.stringify(name).slice(1, -1), others > 0 ? [...values, ['others', others]] : values);
}

/** Such as `"status":{"settled":1398,"failed":2}`. */
export function countsJson({ name, values, others }: ColumnCounts): string {
  // A JSON key must be a string, so a string value keeps its own quotes where it could be mistaken for another type.
  const keyOf = (value: string): string =>
    value.startsWith('"') && !/^"(?:null|true|false|-?\d+(?:\.\d+)?|…|_weir.*)"$/.test(value)
      ? value
      : JSON.stringify(value);
  const members = [
    ...values.map(([value, count]) => `${keyOf(value)}:${count}`),
    ...(others > 0 ? [`${OMITTED_KEY}:${others}`] : []),
  ];
  return `${JSON.stringify(name)}:{${members.join(',')}}`;
}
