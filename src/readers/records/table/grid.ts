// Finds how the first lines of a table are laid out: its columns, and where the header and the rows begin.
import { shareOf } from '../../shares.js';
import { byDelimiter, cellsOf } from './cells.js';
import { dialectOf, isHeader } from './dialect.js';
import {
  layoutByAlignment,
  layoutByBars,
  isNumeric,
  isRule,
  isText,
  type ColumnLayout,
  usesDecimalComma,
  layoutByWords,
  wordsOf,
} from './column-layout.js';

/** At most this many lines may precede a table, such as a title or a run's summary. */
const MAX_LEADING_LINES = 30;
/** With more distinct indents than this, the first column is right-aligned, and not nested. */
const MAX_INDENTS = 5;
/** Rows count as nested only if this share of them start with a letter. */
const MIN_NAMED_ROWS_SHARE = 0.9;

export interface Grid extends ColumnLayout {
  /** The indexes of the line that names the columns, if there is one, and of the first row. */
  header: number | undefined;
  start: number;
  /** Set if rows are nested by their indent, as files are under their folder. */
  isNested?: boolean;
}

export const isCapitals = (line: string): boolean => !/\p{Ll}{2}/u.test(line);
export const indentOf = (row: string): number => row.search(/[^\s|│├└─]/);

/** Whether the first line is a header: it is above a separator line, in capitals, or above the first numbers. */
function startsWithHeader(
  [line = '', ...below]: string[],
  { split, style, columns, numericColumns }: ColumnLayout,
): boolean {
  const isOverRule = isRule(below[0] ?? '');
  const row = below[isOverRule ? 1 : 0] ?? '';
  if (!isText(line) || !isText(row) || /: \S|, /.test(style === 'bars' ? '' : line)) return false;
  const [own, next] = [cellsOf(line, split)!, cellsOf(row, split)!];
  const names = style === 'bars' ? own : wordsOf(line).filter((word) => /[\p{L}\d]/u.test(word));
  if (names.length < (style === 'bars' ? columns : Math.max(2, Math.min(columns, wordsOf(row).length) / 2)))
    return false;
  if (!isHeader(names, style === 'bars' ? next : wordsOf(row))) return false;
  if (isOverRule || isCapitals(line)) return true;
  if (numericColumns.length > 0)
    return !numericColumns.some((at) => isNumeric(own[at])) && numericColumns.some((at) => isNumeric(next[at]));
  const isCapitalised = (text: string): boolean => /^\s{0,8}\p{Lu}/u.test(text);
  return !/\d/.test(line) && names.every(isCapitalised) && shareOf(below, isCapitalised) < 0.5;
}

/** The grid of a human-readable table. This never fails, since at worst the words are the cells. */
export function gridOf(lines: string[]): Grid {
  const texts = lines.filter(isText);
  const body = texts.slice(Math.min(Math.ceil(texts.length / 4), MAX_LEADING_LINES));
  const estimate = layoutByBars(body) ?? layoutByAlignment(body) ?? layoutByWords(body);
  const header = lines.slice(0, MAX_LEADING_LINES).findIndex((_, at) => startsWithHeader(lines.slice(at), estimate));
  if (header < 0) return { ...estimate, header: undefined, start: 0 };
  const rows = lines.slice(header + 1).filter(isText);
  const layout = estimate.style === 'bars' ? estimate : (layoutByAlignment(rows, lines[header]) ?? layoutByWords(rows));
  const indents = new Set(body.map(indentOf)).size;
  const isNamedFirst = shareOf(body, (row) => /\p{L}/u.test(row[indentOf(row)] ?? '')) > MIN_NAMED_ROWS_SHARE;
  return { ...layout, header, start: header + 1, isNested: isNamedFirst && indents > 1 && indents <= MAX_INDENTS };
}

/** The layout of CSV or TSV, if the lines have one. */
export function delimitedGridOf(lines: string[]): Grid | undefined {
  const dialect = dialectOf(lines);
  if (!dialect) return undefined;
  const { delimiter, columns, start, hasHeader } = dialect;
  const rows = hasHeader ? { header: start, start: start + 1 } : { header: undefined, start };
  const split = byDelimiter(delimiter);
  const hasDecimalComma = usesDecimalComma(lines.map((line) => cellsOf(line, split) ?? []));
  return { style: 'delimited', split, columns, numericColumns: [], keyColumn: 0, hasDecimalComma, ...rows };
}

/** Lines of no known kind, as rows of words. */
export function wordsGridOf(lines: string[]): Grid {
  return { ...layoutByWords(lines.filter(isText)), header: undefined, start: 0, numericColumns: [], keyColumn: 0 };
}
