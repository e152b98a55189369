// Finds how the first lines of a table are laid out: its columns, and where the header and the rows begin.
import { shareOf } from '../../shares.js';
import { byDelimiter, cellsOf } from './cells.js';
import { dialectOf, isHeader } from './dialect.js';
import { aligned, barred, isFigure, isRule, isText, type Ruling, usesDecimalComma, worded, wordsOf } from './ruling.js';

/** So many lines may stand above a table, such as a title or a run's summary. */
const MAX_LEADING_LINES = 30;
/** With more indents than this, the first column is aligned to the right. */
const MAX_INDENTS = 5;

export interface Grid extends Ruling {
  /** The indexes of the line that names the columns, if there is one, and of the first row. */
  header: number | undefined;
  start: number;
  /** Set if rows stand under others by their indent, as files do under their folder. */
  isNested?: boolean;
}

export const isCapitals = (line: string): boolean => !/\p{Ll}{2}/u.test(line);
export const indentOf = (row: string): number => row.search(/[^\s|│├└─]/);

/** Whether a line names the columns: over a rule, in capitals, or over the first figures. */
function namesColumns([line = '', ...below]: string[], { cut, style, columns, figures }: Ruling): boolean {
  const isOverRule = isRule(below[0] ?? '');
  const row = below[isOverRule ? 1 : 0] ?? '';
  if (!isText(line) || !isText(row) || /: \S|, /.test(style === 'bars' ? '' : line)) return false;
  const [own, next] = [cellsOf(line, cut)!, cellsOf(row, cut)!];
  const names = style === 'bars' ? own : wordsOf(line).filter((word) => /[\p{L}\d]/u.test(word));
  if (names.length < (style === 'bars' ? columns : Math.max(2, Math.min(columns, wordsOf(row).length) / 2)))
    return false;
  if (!isHeader(names, style === 'bars' ? next : wordsOf(row))) return false;
  if (isOverRule || isCapitals(line)) return true;
  if (figures.length > 0) return !figures.some((at) => isFigure(own[at])) && figures.some((at) => isFigure(next[at]));
  const isTitled = (text: string): boolean => /^\s{0,8}\p{Lu}/u.test(text);
  return !/\d/.test(line) && names.every(isTitled) && shareOf(below, isTitled) < 0.5;
}

/** The layout of a table for people. Any lines have one, since at worst their words are the cells. */
export function gridOf(lines: string[]): Grid {
  const texts = lines.filter(isText);
  const body = texts.slice(Math.min(Math.ceil(texts.length / 4), MAX_LEADING_LINES));
  const rough = barred(body) ?? aligned(body) ?? worded(body);
  const header = lines.slice(0, MAX_LEADING_LINES).findIndex((_, at) => namesColumns(lines.slice(at), rough));
  if (header < 0) return { ...rough, header: undefined, start: 0 };
  const rows = lines.slice(header + 1).filter(isText);
  const ruling = rough.style === 'bars' ? rough : (aligned(rows, lines[header]) ?? worded(rows));
  const indents = new Set(body.map(indentOf)).size;
  const isNamedFirst = shareOf(body, (row) => /\p{L}/u.test(row[indentOf(row)] ?? '')) > 0.9;
  return { ...ruling, header, start: header + 1, isNested: isNamedFirst && indents > 1 && indents <= MAX_INDENTS };
}

/** The layout of CSV or TSV, if the lines have one. */
export function delimitedGridOf(lines: string[]): Grid | undefined {
  const dialect = dialectOf(lines);
  if (!dialect) return undefined;
  const { delimiter, columns, start, hasHeader } = dialect;
  const rows = hasHeader ? { header: start, start: start + 1 } : { header: undefined, start };
  const cut = byDelimiter(delimiter);
  const hasDecimalComma = usesDecimalComma(lines.map((line) => cellsOf(line, cut) ?? []));
  return { style: 'delimited', cut, columns, figures: [], key: 0, hasDecimalComma, ...rows };
}

/** Lines of no known kind, as rows of words. */
export function wordsGridOf(lines: string[]): Grid {
  return { ...worded(lines.filter(isText)), header: undefined, start: 0, figures: [], key: 0 };
}
