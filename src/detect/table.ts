// Whether the first lines of some output are CSV, a table in columns, or other data.
import { isLogLine, reportsProblem } from './log-signs.js';
import { PASSED_FIRST } from '../signals/patterns.js';
import { lettersOf, differOnlyInNumbers, shareOf, topShare } from '../readers/shares.js';
import { byDelimiter, Cells, cellsOf } from '../readers/records/table/cells.js';
import { dialectOf } from '../readers/records/table/dialect.js';
import { type Grid, gridOf, isCapitals } from '../readers/records/table/grid.js';
import { isNumeric, isRule, isText, wordsOf } from '../readers/records/table/column-layout.js';

const MIN_ROWS = 5;
/** This many lines decide whether output is a table. A quick check of their last rows comes first. */
const SAMPLED_LINES = 80;
const QUICK_CHECK_ROWS = 24;
/** Keys and their values seldom line up in this many columns. */
export const WIDE_COLUMNS = 4;
/** The share of rows that must fit the columns. It is high for unnamed CSV, since logs and code have commas too. */
const MIN_FITTING_SHARE = { namedCsv: 0.5, csv: 0.9, table: 0.8 };
/** The share of rows that may look like lines of a log, in a table without a header and in other data. */
const MAX_LOG_SHARE = { table: 0.1, data: 0.03 };
/** The share of rows that must differ in their letters, for rows to count as varied or as nearly all distinct. */
const MIN_DISTINCT_SHARE = { varied: 0.1, distinct: 0.8 };
/** Results of tests line up in columns too, and are a log. */
const MAX_TEST_SHARE = 0.5;
const MIN_SAME_START_SHARE = 0.3;
const MIN_NUMERIC_ROW_SHARE = 0.8;
const BASE64_LINE = /^[\w+/]{60,}$/;
/** What a header of a table seldom has, and a line of a log or of code often does. */
const NOT_A_NAME = /: |[;<>"]|^\W{2}|(?:\S{1,60} ){6}|^[^(]*\)|\([^()]*$/;

/** For output whose file name or flag says CSV or TSV. */
export const isDelimited = (lines: string[]): boolean => (dialectOf(lines)?.share ?? 0) >= MIN_FITTING_SHARE.namedCsv;

export function isCsv(lines: string[]): boolean {
  const dialect = dialectOf(lines);
  if (!dialect) return false;
  const { delimiter, columns, start, hasHeader, rows, share } = dialect;
  if (!hasHeader || rows < MIN_ROWS || share < MIN_FITTING_SHARE.csv || delimiter === '|') return false;
  // Two columns of words are more often a sentence with a comma.
  if (columns <= 2 && lines[start]!.includes(' ')) return false;
  const cells = cellsOf(lines[start]!, byDelimiter(delimiter)) ?? [];
  const names = cells.map((cell) => cell.trim()).filter((name) => name !== '');
  return names.length >= Math.max(2, columns / 2) && !names.some((name) => NOT_A_NAME.test(name));
}

const firstWordOf = (line: string): string => /[^\s|│*•+\\`├└─┬-]\S*/.exec(line)?.[0].replace(/\d+/g, '') ?? '';
const hasColumnGap = (row: string): boolean => /\S(?: {2}|\t| [|│])|^ {2,12}\d/.test(row.trimEnd());
const distinctShare = (lines: string[]): number => new Set(lines.map(lettersOf)).size / lines.length;

/** A log often starts each line with the same verb or program. */
const startAlike = (lines: string[]): boolean => topShare(lines.map(firstWordOf)) >= MIN_SAME_START_SHARE;

function mostRowsFit(rows: string[], { split, columns }: Grid): boolean {
  const cells = new Cells();
  const fits = (row: string): boolean => {
    cells.reset(row);
    return split(cells) && cells.length >= columns && cells.overflows <= (columns - 1) / 3;
  };
  return columns > 1 && rows.length >= MIN_ROWS && shareOf(rows, fits) >= MIN_FITTING_SHARE.table;
}

/** Saves most logs the search for a grid: their lines have single spaces, and differ only in numbers. */
function mayBeTable(lines: string[]): boolean {
  const rows = lines.slice(-QUICK_CHECK_ROWS).filter(isText);
  const mayBeHeader = (line: string): boolean => line !== '' && (isCapitals(line) || isRule(line));
  if (shareOf(rows, hasColumnGap) >= 0.5 || lines.slice(0, 3).some(mayBeHeader)) return true;
  return (
    shareOf(rows, (row) => wordsOf(row).filter(isNumeric).length > 1) >= MIN_NUMERIC_ROW_SHARE &&
    !differOnlyInNumbers(rows) &&
    shareOf(rows, isLogLine) < MAX_LOG_SHARE.table
  );
}

export interface TableShape {
  /** 0 if the lines are not a table. */
  columns: number;
  /** Set under a clear header, which leaves little doubt that this is a table. */
  hasHeader: boolean;
}

export const NO_TABLE: TableShape = { columns: 0, hasHeader: false };

function hasClearHeader(lines: string[], rows: string[], grid: Grid, hasGaps: boolean): boolean {
  const { style, header, start, numericColumns } = grid;
  if (header === undefined) return false;
  // Any text splits into words, so without numbers a separator may only belong to a small table in a document.
  if (isRule(lines[start]!) && (style !== 'words' || numericColumns.length > 0)) return true;
  const isHeader = isCapitals(lines[header]!) ? !isLogLine(lines[header]!) : hasGaps && shareOf(rows, isLogLine) < 0.5;
  return isHeader && (numericColumns.length > 0 || (hasGaps && style !== 'words'));
}

function isTableWithoutHeader(rows: string[], grid: Grid, hasGaps: boolean, isListCommand: boolean): boolean {
  const { style, columns, numericColumns } = grid;
  const hasColumns = (style !== 'words' && hasGaps) || numericColumns.length > (hasGaps ? 0 : 1);
  if (hasColumns && hasGaps && isListCommand) return true;
  if (!hasColumns || shareOf(rows, isLogLine) >= MAX_LOG_SHARE.table) return false;
  // Wide rows may all start with the same type or state. In narrow rows, that is more likely the verb of a log.
  if (hasGaps && columns >= WIDE_COLUMNS && distinctShare(rows) >= MIN_DISTINCT_SHARE.distinct) return true;
  if (numericColumns.length === columns) return !differOnlyInNumbers(rows);
  return !startAlike(rows) && distinctShare(rows) >= MIN_DISTINCT_SHARE.varied;
}

export function measureTable(sample: string[], isListCommand: boolean): TableShape {
  const lines = sample.slice(0, SAMPLED_LINES);
  if (!mayBeTable(lines)) return NO_TABLE;
  const grid = gridOf(lines);
  const rows = lines.slice(grid.start).filter(isText);
  if (rows.length < grid.start || !mostRowsFit(rows, grid)) return NO_TABLE;
  if (shareOf(rows, (row) => PASSED_FIRST.test(row)) > MAX_TEST_SHARE) return NO_TABLE;
  const hasGaps = shareOf(rows, hasColumnGap) >= 0.5;
  const hasHeader = hasClearHeader(lines, rows, grid, hasGaps);
  const isBoxed = grid.style === 'bars' && lines.some(isRule);
  const isTable = hasHeader || isBoxed || isTableWithoutHeader(rows, grid, hasGaps, isListCommand);
  return isTable ? { columns: grid.columns, hasHeader } : NO_TABLE;
}

/** Whether lines of no known kind are data, and not a log or base64. */
export function looksLikeData(lines: string[]): boolean {
  if (lines.length < MIN_ROWS || startAlike(lines) || distinctShare(lines) < MIN_DISTINCT_SHARE.distinct) return false;
  return (
    shareOf(lines, (line) => BASE64_LINE.test(line)) < 0.5 &&
    shareOf(lines, isLogLine) < MAX_LOG_SHARE.data &&
    lines.filter(reportsProblem).length <= 1
  );
}

/** A count as `uniq -c` prints it. */
const COUNTED_LINE = /^ {0,6}\d{1,12} /;
const MIN_RANKED_LINES = 8;

/** Whether lines start with counts in descending order, as after `sort | uniq -c | sort -nr`. */
export function isRanking(lines: string[]): boolean {
  const counts = lines.map((line) => (COUNTED_LINE.test(line) ? parseInt(line) : NaN));
  return (
    counts.length >= MIN_RANKED_LINES &&
    counts[0]! > counts.at(-1)! &&
    lines.at(-1)!.startsWith(' ') &&
    counts.every((count, at) => count <= (counts[at - 1] ?? count))
  );
}
