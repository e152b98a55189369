import type { Detection } from '../reader.js';
import { isOfRun, isReport } from '../text/run-signs.js';
import { shareOf, topShare } from '../text/shares.js';
import { byDelimiter, Cells, cellsOf } from './cells.js';
import { dialectOf } from './dialect.js';
import { type Grid, gridOf, isCapitals } from './grid.js';
import { isRule, isText } from './ruling.js';

const MIN_ROWS = 5;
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

const lettersOf = (line: string): string => line.replace(/\P{L}+/gu, '');
const firstWordOf = (line: string): string => /[^\s|│*•-]\S*/.exec(line)?.[0].replace(/\d+/g, '') ?? '';
const isSpaced = (row: string): boolean => /\S(?: {2}|\t| [|│])|^ {2,12}\d/.test(row.trimEnd());
const formsIn = (lines: string[]): number => new Set(lines.map(lettersOf)).size / lines.length;

/** A run starts each line with the same verb or program. */
const startAlike = (lines: string[]): boolean => topShare(lines.map(firstWordOf)) >= 0.3;

function fitsMost(rows: string[], { cut, columns }: Grid): boolean {
  const cells = new Cells();
  const fits = (row: string): boolean => {
    cells.reset(row);
    return cut(cells) && cells.length >= columns && cells.overflows <= (columns - 1) / 3;
  };
  return columns > 1 && rows.length >= MIN_ROWS && shareOf(rows, fits) >= 0.8;
}

/** Whether lines are rows in columns. Without a header they need so many columns, and no sign of a run. */
export function isTable(lines: string[], leastColumns: number): boolean {
  const grid = gridOf(lines);
  const { style, columns, header, start, figures } = grid;
  const rows = lines.slice(start).filter(isText);
  if (rows.length < start || !fitsMost(rows, grid)) return false;
  const hasGaps = shareOf(rows, isSpaced) >= 0.5;
  if (header !== undefined) {
    if (isRule(lines[start]!)) return true;
    const isSure = isCapitals(lines[header]!) ? !isOfRun(lines[header]!) : hasGaps && shareOf(rows, isOfRun) < 0.5;
    if (isSure && (figures.length > 0 || (hasGaps && style !== 'words'))) return true;
  }
  if (columns < leastColumns) return false;
  if (style === 'bars' && lines.some(isRule)) return true;
  const isRuled = (style !== 'words' && hasGaps) || figures.length > (hasGaps ? 0 : 1);
  if (!isRuled || shareOf(rows, isOfRun) >= 0.1) return false;
  // Wide rows may start with a type or a state, which a narrow one's verb would pass for.
  const isWide = hasGaps && columns >= WIDE && formsIn(rows) >= 0.8;
  return figures.length === columns || isWide || (!startAlike(rows) && formsIn(rows) >= 0.1);
}

/** Whether lines of no known kind are data, and not the story of a run. */
export const isAnswer = (lines: string[]): boolean =>
  lines.length >= MIN_ROWS &&
  !startAlike(lines) &&
  formsIn(lines) >= 0.8 &&
  shareOf(lines, isOfRun) < 0.03 &&
  lines.filter(isReport).length <= 1;
