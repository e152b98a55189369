import type { Detection } from '../readers/reader.js';
import { isLogLine, reportsProblem } from './log-signs.js';
import { lettersOf, sayTheSame, shareOf, topShare } from '../readers/shares.js';
import { byDelimiter, Cells, cellsOf } from '../readers/records/table/cells.js';
import { dialectOf } from '../readers/records/table/dialect.js';
import { type Grid, gridOf, isCapitals } from '../readers/records/table/grid.js';
import { isFigure, isRule, isText, wordsOf } from '../readers/records/table/ruling.js';

const MIN_ROWS = 5;
/** So many lines decide whether they are a table, and the last few of them whether to try. */
const JUDGED_LINES = 80;
const CHECKED_ROWS = 24;
/** Keys and their values seldom line up in so many columns. */
export const WIDE = 4;
/** Without a name to go by, nearly all rows must fit, since logs and code have commas too. */
const LEAST_SHARE = { named: 0.5, unnamed: 0.9 };
/** What a header of a table seldom has, and a line of a log or of code often does. */
const NOT_A_NAME = /: |[;<>"]|^\W{2}|(?:\S{1,60} ){6}|^[^(]*\)|\([^()]*$/;

/** `isNamed` is set when a file's name or a command's flag says CSV or TSV. */
export function detectCsv(lines: string[], isNamed: boolean): Detection | undefined {
  const dialect = dialectOf(lines);
  if (!dialect) return undefined;
  const { delimiter, columns, start, hasHeader, rows, share } = dialect;
  if (isNamed && share >= LEAST_SHARE.named)
    return { kind: 'csv', reason: 'it is named as a table, and its first rows are alike' };
  const names = cellsOf(lines[start]!, byDelimiter(delimiter)) ?? [];
  // Two columns of words are more often a sentence with a comma.
  const isWide = columns > 2 || !lines[start]!.includes(' ');
  const isTable = hasHeader && isWide && rows >= MIN_ROWS && share >= LEAST_SHARE.unnamed && delimiter !== '|';
  const isPlain =
    !names.some((name) => NOT_A_NAME.test(name.trim())) &&
    names.filter((name) => name.trim() !== '').length >= Math.max(2, columns / 2);
  return isTable && isPlain ? { kind: 'csv', reason: 'the first lines are rows under a header' } : undefined;
}

const firstWordOf = (line: string): string => /[^\s|│*•-]\S*/.exec(line)?.[0].replace(/\d+/g, '') ?? '';
const isSpaced = (row: string): boolean => /\S(?: {2}|\t| [|│])|^ {2,12}\d/.test(row.trimEnd());
const formsIn = (lines: string[]): number => new Set(lines.map(lettersOf)).size / lines.length;

/** A run starts each line with the same verb or program. */
const startAlike = (lines: string[]): boolean => topShare(lines.map(firstWordOf)) >= 0.3;

function fitsMost(rows: string[], { split: cut, columns }: Grid): boolean {
  const cells = new Cells();
  const fits = (row: string): boolean => {
    cells.reset(row);
    return cut(cells) && cells.length >= columns && cells.overflows <= (columns - 1) / 3;
  };
  return columns > 1 && rows.length >= MIN_ROWS && shareOf(rows, fits) >= 0.8;
}

/** Spares most logs the search for a grid: their lines have single spaces, and say the same with other numbers. */
function mayBeTable(lines: string[]): boolean {
  const rows = lines.slice(-CHECKED_ROWS).filter(isText);
  if (
    shareOf(rows, isSpaced) >= 0.5 ||
    lines.slice(0, 3).some((line) => line !== '' && (isCapitals(line) || isRule(line)))
  )
    return true;
  return (
    shareOf(rows, (row) => wordsOf(row).filter(isFigure).length > 1) >= 0.8 &&
    !sayTheSame(rows) &&
    shareOf(rows, isLogLine) < 0.1
  );
}

/** How surely lines are a table: 0 if they are none, Infinity under a header, and else its number of columns. */
export function tableConfidence(all: string[], isListed: boolean): number {
  const lines = all.slice(0, JUDGED_LINES);
  if (!mayBeTable(lines)) return 0;
  const grid = gridOf(lines);
  const { style, columns, header, start, numericColumns: figures } = grid;
  const rows = lines.slice(start).filter(isText);
  if (rows.length < start || !fitsMost(rows, grid)) return 0;
  const hasGaps = shareOf(rows, isSpaced) >= 0.5;
  if (header !== undefined) {
    // Any text has words, so a small table does not make one of the document that it is in.
    if (isRule(lines[start]!) && (style !== 'words' || figures.length > 0)) return Infinity;
    const isSure = isCapitals(lines[header]!) ? !isLogLine(lines[header]!) : hasGaps && shareOf(rows, isLogLine) < 0.5;
    if (isSure && (figures.length > 0 || (hasGaps && style !== 'words'))) return Infinity;
  }
  if (style === 'bars' && lines.some(isRule)) return columns;
  const isRuled = (style !== 'words' && hasGaps) || figures.length > (hasGaps ? 0 : 1);
  if (isRuled && hasGaps && isListed) return columns;
  if (!isRuled || shareOf(rows, isLogLine) >= 0.1) return 0;
  // Wide rows may start with a type or a state, which a narrow one's verb would pass for.
  const isWide = hasGaps && columns >= WIDE && formsIn(rows) >= 0.8;
  const differ = figures.length === columns ? !sayTheSame(rows) : !startAlike(rows) && formsIn(rows) >= 0.1;
  return differ || isWide ? columns : 0;
}

/** Whether lines of no known kind are data, and not the story of a run or the lines of a blob. */
export function looksLikeData(lines: string[]): boolean {
  if (lines.length < MIN_ROWS || startAlike(lines) || formsIn(lines) < 0.8) return false;
  return (
    shareOf(lines, (line) => /^[\w+/]{60,}$/.test(line)) < 0.5 &&
    shareOf(lines, isLogLine) < 0.03 &&
    lines.filter(reportsProblem).length <= 1
  );
}
