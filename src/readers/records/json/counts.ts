import { OMITTED_KEY } from '../../../digest/json-parts.js';
import type { Features } from '../../../select/weights.js';
import { isSecretKey, KeyRole } from '../../../signals/keys.js';
import { type JsonColumn, columnsOf, isState } from './columns.js';
import type { JsonField } from './fields.js';
import { Leaf } from './nodes.js';

/** A field with more values than this has only its commonest and its failures counted out. */
const FEW_VALUES = 8;

/** What one column holds over all records: how often each value came, or the range of its figures. */
export interface ColumnCounts {
  name: string;
  /** Each value as JSON, or a range such as `3 to 12`, with its count. */
  values: [value: string, count: number][];
  /** How many values are not among those. */
  others: number;
  /** How it compares with the other columns. */
  features: Features;
}

function countsOf({ name, field }: JsonColumn): ColumnCounts[] {
  const { spread, count, role, least, most } = field;
  const sorted = [...(field.values?.values() ?? [])]
    .map((value) => ({ ...value, count: field.rarity.countOf(value.id) }))
    .filter((value) => value.count > 0)
    .sort((a, b) => b.count - a.count);
  const hasFew = sorted.length * 2 <= count && (sorted.length <= FEW_VALUES || isState(field));
  const topCount = sorted[0]?.count ?? 0;
  if (topCount > 1 && (hasFew || (topCount > count / 2 && !spread))) {
    const shown = sorted
      .filter(({ severity, count }, at) => (at < FEW_VALUES && (hasFew || count > 1)) || (hasFew && severity?.level))
      .slice(0, 2 * FEW_VALUES);
    const values = shown.map(({ type, text, count }): [string, number] => [
      new Leaf(field, '', type, text).json,
      count,
    ]);
    const others = shown.reduce((left, value) => left - value.count, count);
    return [
      { name, values, others, features: { plainKey: Number(!isState(field)), incidental: Number(field.isConstant) } },
    ];
  }
  if (!spread || spread.count < count / 2 || role === KeyRole.Identity || !field.hasRange) return [];
  return [
    { name, values: [[`${least} to ${most}`, spread.count]], others: count - spread.count, features: { plainKey: 2 } },
  ];
}

/** The counts of a list's columns. A list of scalars has one, with no name. */
export function countColumns(record: JsonField): ColumnCounts[] {
  const own = isSecretKey(record.parent?.key ?? '') ? [] : [{ name: '', path: [record], field: record }];
  const isCommon = ({ field }: JsonColumn): boolean =>
    field.count > record.count / 4 || (isState(field) && field.count > 2);
  return (record.keys ? columnsOf(record) : own).filter(isCommon).flatMap(countsOf);
}

/** Such as `status: "settled" ×1398, "failed" ×2`. */
export function countsText({ name, values, others }: ColumnCounts): string {
  const all = [...values, ...(others > 0 ? [['others', others]] : [])];
  return `${JSON.stringify(name).slice(1, -1)}: ${all.map(([value, count]) => `${value} ×${count}`).join(', ')}`;
}

/** Such as `"status":{"settled":1398,"failed":2}`. */
export function countsJson({ name, values, others }: ColumnCounts): string {
  // A key must be a string, so a string keeps its quotes where it could pass for another value.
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
