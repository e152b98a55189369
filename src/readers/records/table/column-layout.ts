// Detects how the columns of some rows are separated: by bars, by alignment, or by spaces between words.
import { extractNumber } from '../../../signals/values.js';
import { quantile, shareOf } from '../../shares.js';
import { byDelimiter, byGutters, byWords, cellsOf, type Gutter, type RowSplitter, MAX_COLUMNS } from './cells.js';

/** Words past this count are one cell. */
const MAX_WORDS = 24;
const BARS = ['|', '│', '┃', '║'];
const RULE = /^[\s|+:=~_\u2500-\u257f-]{3,}$/;
const TWO_NUMBERS = /^(?!\d{4}-)\d\S{0,20} {1,20}\d/;
/** The shares of the rows that make a column numeric, and that make it the key column. */
const MIN_NUMERIC_SHARE = 0.8;
const MIN_KEY_SHARE = 0.3;
/** In a table with bars, these shares of the lines have a bar, and have the same number of bars. */
const MIN_BARRED_SHARE = 0.8;
const MIN_SAME_WIDTH_SHARE = 0.7;
/** This share of the lines may have fewer words than there are columns. */
const WORD_COUNT_QUANTILE = 0.15;
const DECIMAL_SAMPLE_ROWS = 20;
/** Only this many characters of each row are searched for gutters. */
const MAX_WIDTH = 600;
/** This share of the rows may cross a gutter, as totals, notes and long values do. */
const MAX_CROSSING_SHARE = 0.06;

export interface ColumnLayout {
  style: 'delimited' | 'bars' | 'aligned' | 'words';
  split: RowSplitter;
  columns: number;
  /** The columns that have a number in nearly every row. */
  numericColumns: number[];
  /** The first column that many rows fill. A line that leaves it empty may continue the row above. */
  keyColumn: number;
  hasDecimalComma?: boolean;
}

/** Whether a line is a horizontal separator, such as `+----+----+`. */
export const isRule = (text: string): boolean => RULE.test(text) && /[=~_─━═-]{3}/.test(text);
export const isText = (line: string): boolean => line.trim() !== '' && !isRule(line);
export const isNumeric = (cell = ''): boolean => !Number.isNaN(extractNumber(cell));
export const wordsOf = (line: string): string[] => cellsOf(line, byWords(MAX_WORDS))!;

/** Whether numbers are written as `12,5` and not as `12.5`. */
export function usesDecimalComma(rows: string[][]): boolean {
  const marks = rows.flat().map((cell) => /^-?[\d.'’ \xa0\u202f]{0,20}\d([.,])\d\d?(?![\d.,])/.exec(cell)?.[1]);
  return marks.filter((mark) => mark === ',').length > marks.filter((mark) => mark === '.').length;
}

function describeLayout(
  style: ColumnLayout['style'],
  split: RowSplitter,
  columns: number,
  lines: string[],
): ColumnLayout {
  const rows = lines.map((line) => cellsOf(line, split)!);
  const all = Array.from({ length: columns }, (_, at) => at);
  const numericColumns = all.filter((at) => shareOf(rows, (cells) => isNumeric(cells[at])) >= MIN_NUMERIC_SHARE);
  const keyColumn = all.find((at) => shareOf(rows, (cells) => cells[at]) > MIN_KEY_SHARE) ?? 0;
  return {
    style,
    split,
    columns,
    numericColumns,
    keyColumn,
    hasDecimalComma: usesDecimalComma(rows.slice(0, DECIMAL_SAMPLE_ROWS)),
  };
}

export function layoutByBars(lines: string[]): ColumnLayout | undefined {
  const bar = BARS.find((mark) => shareOf(lines, (line) => line.includes(mark)) >= MIN_BARRED_SHARE);
  if (!bar) return undefined;
  const counts = lines.map((line) => Math.min(line.split(bar).length, MAX_COLUMNS));
  const columns = quantile(counts, 0.5);
  if (shareOf(counts, (count) => count === columns) < MIN_SAME_WIDTH_SHARE) return undefined;
  return describeLayout('bars', byDelimiter(bar, false), columns, lines);
}

const hasCharAt = (line: string, at: number): boolean => at < line.length && line[at] !== ' ';

/** The vertical strips of blanks between the columns. */
function findGutters(rows: string[], header?: string): Gutter[] {
  const width = Math.min(MAX_WIDTH, Math.max(0, header?.length ?? 0, ...rows.map(({ length }) => length)));
  const charCounts = new Int32Array(width);
  for (const row of rows) for (let at = Math.min(width, row.length); at-- > 0;) if (row[at] !== ' ') charCounts[at]!++;
  const isGutter = (at: number): boolean =>
    charCounts[at]! <= rows.length * MAX_CROSSING_SHARE && !hasCharAt(header ?? '', at);
  const gutters: Gutter[] = [];
  for (let start = 0, end; start < width; start = end + 1) {
    for (end = start; end < width && isGutter(end);) end++;
    if (end === start || end === width) continue;
    const fewest = Math.min(...charCounts.subarray(start, end));
    // The left margin is a column only if a few rows have a mark there, such as the `*` of `git branch`.
    if (start === 0 && charCounts.subarray(0, end).every((count) => count === 0)) continue;
    gutters.push([charCounts.indexOf(fewest, start), charCounts.lastIndexOf(fewest, end - 1)]);
  }
  // A column without a name in the header belongs to the column before it, as in `3 days ago`.
  const isNamed = ([first]: Gutter, at: number): boolean => header?.slice(first, gutters[at + 1]?.[0]).trim() !== '';
  return gutters.filter(isNamed).slice(0, MAX_COLUMNS - 1);
}

export function layoutByAlignment(lines: string[], header?: string): ColumnLayout | undefined {
  const gutters = lines.some((line) => line.includes('\t')) ? [] : findGutters(lines, header);
  if (gutters.length < Math.max(1, header?.trim().match(/ {2,}/g)?.length ?? 0)) return undefined;
  const split = byGutters(gutters);
  const rows = lines.map((line) => cellsOf(line, split)!);
  // Numbers that are too wide for their columns shift the others, as in `ps`. Splitting by words still works then.
  const isMerged = rows[0]?.some((_, at) => shareOf(rows, (cells) => TWO_NUMBERS.test(cells[at]!)) > 0.5);
  return isMerged ? undefined : describeLayout('aligned', split, gutters.length + 1, lines);
}

/** A layout with as many columns as nearly every line has words. */
export function layoutByWords(lines: string[]): ColumnLayout {
  const counts = lines.map((line) => wordsOf(line).length);
  const columns = Math.max(1, quantile(counts, WORD_COUNT_QUANTILE));
  return describeLayout('words', byWords(columns), columns, lines);
}
