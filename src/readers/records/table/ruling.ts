// Finds what sets the columns of some rows apart.
import { extractNumber } from '../../../signals/values.js';
import { quantile, shareOf } from '../../shares.js';
import { byDelimiter, byGutters, byWords, cellsOf, type RowSplitter, MAX_COLUMNS } from './cells.js';
import { guttersOf } from './gutters.js';

/** Further words of a row are one cell. */
const MAX_WORDS = 24;
const BARS = ['|', '│', '┃', '║'];
const RULE = /^[\s|+:=~_\u2500-\u257f-]{3,}$/;
const TWO_NUMBERS = /^(?!\d{4}-)\d\S{0,20} {1,20}\d/;

export interface ColumnLayout {
  style: 'delimited' | 'bars' | 'aligned' | 'words';
  split: RowSplitter;
  columns: number;
  /** The columns that hold a figure in nearly every row. */
  numericColumns: number[];
  /** The first column that many rows fill. A line that leaves it empty may be the wrapped rest of a row. */
  keyColumn: number;
  hasDecimalComma?: boolean;
}

/** A line of a table's frame. */
export const isRule = (text: string): boolean => RULE.test(text) && /[=~_─━═-]{3}/.test(text);
export const isText = (line: string): boolean => line.trim() !== '' && !isRule(line);
export const isFigure = (cell = ''): boolean => !Number.isNaN(extractNumber(cell));
export const wordsOf = (line: string): string[] => cellsOf(line, byWords(MAX_WORDS))!;

/** Whether figures are written as `12,5` and not as `12.5`. */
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
  const numericColumns = all.filter((at) => shareOf(rows, (cells) => isFigure(cells[at])) >= 0.8);
  const keyColumn = all.find((at) => shareOf(rows, (cells) => cells[at]) > 0.3) ?? 0;
  return { style, split, columns, numericColumns, keyColumn, hasDecimalComma: usesDecimalComma(rows.slice(0, 20)) };
}

export function layoutByBars(lines: string[]): ColumnLayout | undefined {
  const bar = BARS.find((mark) => shareOf(lines, (line) => line.includes(mark)) >= 0.8);
  if (!bar) return undefined;
  const counts = lines.map((line) => Math.min(line.split(bar).length, MAX_COLUMNS));
  const columns = quantile(counts, 0.5);
  if (shareOf(counts, (count) => count === columns) < 0.7) return undefined;
  return describeLayout('bars', byDelimiter(bar, false), columns, lines);
}

export function layoutByAlignment(lines: string[], header?: string): ColumnLayout | undefined {
  const gutters = lines.some((line) => line.includes('\t')) ? [] : guttersOf(lines, header);
  if (gutters.length < Math.max(1, header?.trim().match(/ {2,}/g)?.length ?? 0)) return undefined;
  const split = byGutters(gutters);
  const rows = lines.map((line) => cellsOf(line, split)!);
  // Figures that are too wide for their columns push the others along, as in `ps`. Words still tell them apart.
  const isMerged = rows[0]?.some((_, at) => shareOf(rows, (cells) => TWO_NUMBERS.test(cells[at]!)) > 0.5);
  return isMerged ? undefined : describeLayout('aligned', split, gutters.length + 1, lines);
}

/** As many columns as nearly every line has words. */
export function layoutByWords(lines: string[]): ColumnLayout {
  const counts = lines.map((line) => wordsOf(line).length);
  const columns = Math.max(1, quantile(counts, 0.15));
  return describeLayout('words', byWords(columns), columns, lines);
}
