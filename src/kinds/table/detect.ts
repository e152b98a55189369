import type { Detection } from '../reader.js';
import { isOfRun } from '../text/run-signs.js';
import { byDelimiter, Cells, cellsOf } from './cells.js';
import { dialectOf } from './dialect.js';
import { gridOf, isRule } from './grid.js';

const MIN_ROWS = 5;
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

/** The share of the lines that have the commonest value of something. */
function topShare(lines: string[], valueOf: (line: string) => string): number {
  const counts = new Map<string, number>();
  for (const value of lines.map(valueOf)) counts.set(value, (counts.get(value) ?? 0) + 1);
  return Math.max(...counts.values()) / lines.length;
}

const lettersOf = (line: string): string => line.replace(/\P{L}+/gu, '');

/** A run says the same thing again and again, or starts each line with the same verb or program. */
function mostlyDiffer(lines: string[], share: number): boolean {
  const firstWord = (line: string): string => /[^\s|│*•-]\S*/.exec(line)?.[0].replace(/\d+/g, '') || line;
  return topShare(lines, firstWord) < 0.3 && new Set(lines.map(lettersOf)).size >= share * lines.length;
}

const runShare = (lines: string[]): number => lines.filter(isOfRun).length / lines.length;

/** Whether lines are rows in columns that are set apart by spaces, bars or box rules. */
export function isTable(lines: string[], shape: 'headed' | 'any'): boolean {
  const { style, cut, columns, header, start, figures } = gridOf(lines);
  const rows = lines.slice(start).filter((line) => line.trim() !== '' && !isRule(line));
  if (columns < 2 || (header === undefined && shape === 'headed') || rows.length < Math.max(MIN_ROWS, start))
    return false;
  const cells = new Cells();
  const isRegular = (row: string): boolean => {
    cells.reset(row);
    return cut(cells) && cells.length >= columns && cells.overflows <= (columns - 1) / 3;
  };
  if (rows.filter(isRegular).length < 0.8 * rows.length) return false;
  const isSpaced = rows.filter((row) => /\S(?: {2}|\t)|^ {2,12}\d/.test(row.trimEnd())).length >= rows.length / 2;
  if (header !== undefined) {
    const isMarked = isRule(lines[start]!) || !/\p{Ll}{2}/u.test(lines[header]!);
    if (isRule(lines[start]!) || (isSpaced && style !== 'words' && (isMarked || runShare(rows) < 0.5))) return true;
    if (figures.length > 0 && (isMarked || (isSpaced && runShare(rows) < 0.5))) return !isOfRun(lines[header]!);
    if (shape === 'headed') return false;
  }
  if (style === 'bars' && lines.some(isRule)) return true;
  const isRuled = style === 'bars' || (style === 'aligned' && isSpaced) || figures.length > (isSpaced ? 0 : 1);
  return isRuled && runShare(rows) < 0.1 && (figures.length === columns || mostlyDiffer(rows, 0.1));
}

/** Whether lines of no known kind are data, and not the story of a run. */
export const isAnswer = (lines: string[]): boolean =>
  lines.length >= MIN_ROWS && mostlyDiffer(lines, 0.8) && runShare(lines) < 0.03;
