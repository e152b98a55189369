// Splits one long line of records at its top-level separators, and cuts it down to one record of each structure.
import { type Excerpt, keepRanges } from '../../input/text.js';
import type { Terms } from '../../signals/terms.js';
import { groupBy } from './group-by.js';

const MIN_RECORDS = 8;
/** More structures than this are too many to show one of each. */
const MAX_STRUCTURES = 6;
const TOKEN = /"(?:[^"\\]|\\.){0,400}"|'(?:[^'\\]|\\.){0,400}'|[[({]|[\])}],?/g;
const QUOTED = /"(?:[^"\\]|\\.){0,400}"|'(?:[^'\\]|\\.){0,400}'/g;
const NUMBER = /\d[\w.]*/g;

type Range = [number, number];

/** The ranges of the bracketed items in the outermost list that has enough of them. Each ends after its separator. */
function recordsIn(text: string): Range[] | undefined {
  const lists: Range[][] = [];
  /** For each depth, where its next item starts. */
  const starts = [0];
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    const end = index + token.length;
    if ('[({'.includes(token)) starts.push(end);
    else if ('])}'.includes(token[0]!) && starts.length > 1) {
      starts.pop();
      const depth = starts.length - 1;
      (lists[depth] ??= []).push([starts[depth]!, end]);
      starts[depth] = end;
    }
  }
  return lists.find((list) => list?.length >= MIN_RECORDS);
}

/**
 * A line of records, cut to its first record of each structure and the one that matches the terms best. Undefined if all
 * are alike, or too few are.
 */
export function distinctRecordsIn(line: Excerpt, terms: Terms | undefined): Excerpt | undefined {
  const { text } = line;
  const records = line.cuts ? undefined : recordsIn(text);
  if (!records) return undefined;
  const textOf = (range: Range): string => text.slice(...range).replace(/^\s+|,$/g, '');
  // Strings are compared too, unless they are names that make most records differ.
  const groups = [
    groupBy(records, (range) => textOf(range).replace(NUMBER, '0')),
    groupBy(records, (range) => textOf(range).replace(QUOTED, '""').replace(NUMBER, '0')),
  ].find(({ size }) => size <= Math.min(MAX_STRUCTURES, records.length / 2));
  if (!groups || groups.size === 1) return undefined;
  const matches = records.map((range) => terms?.strength(textOf(range)) ?? 0);
  const kept = new Set([...groups.values()].map(([range]) => range)).add(
    records[matches.indexOf(Math.max(...matches))],
  );
  const [first, ...others] = records.filter((range) => kept.has(range));
  return keepRanges(line, [[0, first![1]], ...others, [records.at(-1)![1], text.length]]);
}
