import { type Gutter, MAX_COLUMNS } from './cells.js';

/** Columns are sought in so much of each row. */
const MAX_WIDTH = 600;
/** This share of the rows may run across a gutter, as totals, notes and long values do. */
const MAX_CROSSING_SHARE = 0.06;

const hasCharAt = (line: string, at: number): boolean => at < line.length && line[at] !== ' ';

/** The blank stripes that run down the rows. */
export function guttersOf(rows: string[], header?: string): Gutter[] {
  const width = Math.min(MAX_WIDTH, Math.max(0, header?.length ?? 0, ...rows.map(({ length }) => length)));
  const charCounts = new Int32Array(width);
  for (const row of rows) for (let at = Math.min(width, row.length); at-- > 0;) if (row[at] !== ' ') charCounts[at]!++;
  const isGutter = (at: number): boolean =>
    charCounts[at]! <= rows.length * MAX_CROSSING_SHARE && !hasCharAt(header ?? '', at);
  const gutters: Gutter[] = [];
  for (let start = 0, end; start < width; start = end + 1) {
    for (end = start; end < width && isGutter(end);) end++;
    if (end === start || end === width) continue;
    const least = Math.min(...charCounts.subarray(start, end));
    // A margin is a column only if a few rows have a mark in it, as the current branch has.
    if (start === 0 && charCounts.subarray(0, end).every((count) => count === 0)) continue;
    gutters.push([charCounts.indexOf(least, start), charCounts.lastIndexOf(least, end - 1)]);
  }
  // Under a header, what has no name of its own is more of the column before it, as in `3 days ago`.
  const isNamed = ([first]: Gutter, at: number): boolean => header?.slice(first, gutters[at + 1]?.[0]).trim() !== '';
  return gutters.filter(isNamed).slice(0, MAX_COLUMNS - 1);
}
