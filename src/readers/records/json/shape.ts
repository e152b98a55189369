// Finds an example of each usual key of a list's records, so that a digest shows the form that a client must read.
import { isOpaque, MAX_CELL_CHARS, recordFieldOf, SAMPLED_RECORDS } from './columns.js';
import { type JsonField, JsonType } from './fields.js';
import type { Branch, TreeValue, ValuePath } from './nodes.js';

/** A key is usual if it occurs at least once for this many records. */
const RECORDS_PER_USUAL_KEY = 4;
/** The examples take at most this share of the budget. */
const MAX_SHARE = 0.25;
/** A colon, a comma, and the quotes of a key and a value. */
const PUNCTUATION_CHARS = 6;

/** The values of one record that show keys which no record before it shows. */
interface KeyExamples {
  record: ValuePath;
  values: ValuePath[];
}

/** A long text is left to a piece that can clip it. */
const isShortValue = (node: TreeValue): boolean =>
  node.members ? node.type === JsonType.Empty : node.text.length <= MAX_CELL_CHARS && !node.overflow && !isOpaque(node);

/** Statistics are kept by path, so a list has examples only if no other list has the same path. */
export function examplesOfKeys(list: ValuePath, budget: number): KeyExamples[] {
  const { members, count } = list.node as Branch;
  const recordField = recordFieldOf(list.node as Branch);
  if (recordField?.count !== count || recordField.types[JsonType.Object] === 0) return [];
  const seen = new Set<JsonField>();
  let remaining = MAX_SHARE * budget;
  const newValuesIn = (parent: ValuePath): ValuePath[] =>
    (parent.node.members ?? []).flatMap((node) => {
      if (remaining < 0 || RECORDS_PER_USUAL_KEY * node.field.count < count) return [];
      const path = { node, parent };
      // A null or an empty list does not show what a later record has inside that key.
      const values = isShortValue(node) && !seen.has(node.field) ? [path] : newValuesIn(path);
      seen.add(node.field);
      if (values.length > 0) remaining -= node.key.length + PUNCTUATION_CHARS + (node.members ? 0 : node.text.length);
      return values;
    });
  return members.slice(0, SAMPLED_RECORDS).flatMap((node) => {
    const record = { node, parent: list };
    const values = newValuesIn(record);
    return values.length > 0 ? { record, values } : [];
  });
}
