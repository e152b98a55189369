// Finds what sets the columns of some rows apart.
import { figureIn } from '../../../signals/values.js';
import { quantile, shareOf } from '../../shares.js';
import { byDelimiter, byGutters, byWords, cellsOf, type Cutter, MAX_COLUMNS } from './cells.js';
import { guttersOf } from './gutters.js';

/** Further words of a row are one cell. */
const MAX_WORDS = 24;
const BARS = ['|', '│', '┃', '║'];
const RULE = /^[\s|+:=~_\u2500-\u257f-]{3,}$/;
const TWO_FIGURES = /^(?!\d{4}-)\d\S{0,20} {1,20}\d/;

export interface Ruling {
  style: 'delimited' | 'bars' | 'aligned' | 'words';
  cut: Cutter;
  columns: number;
  /** The columns that hold a figure in nearly every row. */
  figures: number[];
  /** The first column that many rows fill. A line that leaves it empty may be the wrapped rest of a row. */
  key: number;
  hasDecimalComma?: boolean;
}

/** A line of a table's frame. */
export const isRule = (text: string): boolean => RULE.test(text) && /[=~_─━═-]{3}/.test(text);
export const isText = (line: string): boolean => line.trim() !== '' && !isRule(line);
export const isFigure = (cell = ''): boolean => !Number.isNaN(figureIn(cell));
export const wordsOf = (line: string): string[] => cellsOf(line, byWords(MAX_WORDS))!;

/** Whether figures are written as `12,5` and not as `12.5`. */
export function usesDecimalComma(rows: string[][]): boolean {
  const marks = rows.flat().map((cell) => /^-?[\d.'’ \xa0\u202f]{0,20}\d([.,])\d\d?(?![\d.,])/.exec(cell)?.[1]);
  return marks.filter((mark) => mark === ',').length > marks.filter((mark) => mark === '.').length;
}

function rulingOf(style: Ruling['style'], cut: Cutter, columns: number, lines: string[]): Ruling {
  const rows = lines.map((line) => cellsOf(line, cut)!);
  const all = Array.from({ length: columns }, (_, at) => at);
  const figures = all.filter((at) => shareOf(rows, (cells) => isFigure(cells[at])) >= 0.8);
  const key = all.find((at) => shareOf(rows, (cells) => cells[at]) > 0.3) ?? 0;
  return { style, cut, columns, figures, key, hasDecimalComma: usesDecimalComma(rows.slice(0, 20)) };
}

export function barred(lines: string[]): Ruling | undefined {
  const bar = BARS.find((mark) => shareOf(lines, (line) => line.includes(mark)) >= 0.8);
  if (!bar) return undefined;
  const counts = lines.map((line) => Math.min(line.split(bar).length, MAX_COLUMNS));
  const columns = quantile(counts, 0.5);
  if (shareOf(counts, (count) => count === columns) < 0.7) return undefined;
  return rulingOf('bars', byDelimiter(bar, false), columns, lines);
}

export function aligned(lines: string[], header?: string): Ruling | undefined {
  const gutters = lines.some((line) => line.includes('\t')) ? [] : guttersOf(lines, header);
  if (gutters.length < Math.max(1, header?.trim().match(/ {2,}/g)?.length ?? 0)) return undefined;
  const cut = byGutters(gutters);
  const rows = lines.map((line) => cellsOf(line, cut)!);
  // Figures that are too wide for their columns push the others along, as in `ps`. Words still tell them apart.
  const isMerged = rows[0]?.some((_, at) => shareOf(rows, (cells) => TWO_FIGURES.test(cells[at]!)) > 0.5);
  return isMerged ? undefined : rulingOf('aligned', cut, gutters.length + 1, lines);
}

/** As many columns as nearly every line has words. */
export function worded(lines: string[]): Ruling {
  const counts = lines.map((line) => wordsOf(line).length);
  const columns = Math.max(1, quantile(counts, 0.15));
  return rulingOf('words', byWords(columns), columns, lines);
}
