// Detects the dialect of CSV or TSV: its delimiter, its number of columns and its header.
import { byDelimiter, cellsOf } from './cells.js';

/** This many lines are sampled to detect the dialect. */
const SAMPLED_LINES = 40;
const DELIMITERS = ['\t', ';', ',', '|'];
/** At most this many titles and notes may precede the header. */
const MAX_TITLE_ROWS = 8;
const MAX_NAME_CHARS = 60;
/** In a header, these shares of the cells look like names, and differ from each other. */
const MIN_NAMED_SHARE = 0.5;
const MIN_DISTINCT_SHARE = 0.75;
/** A dialect's score is the share of the rows that fit, plus these bonuses. Each column adds a hundredth. */
const HEADER_BONUS = 0.3;
const MAX_COLUMNS_BONUS = 0.1;

export interface Dialect {
  delimiter: string;
  columns: number;
  /** The index of the table's first line, and whether that names the columns. */
  start: number;
  hasHeader: boolean;
  /** How many of the sampled rows fit the table, and their share of all. */
  rows: number;
  share: number;
}

interface SampledRow {
  cells: string[];
  at: number;
}

const isBlank = (cells: string[]): boolean => cells.every((cell) => cell.trim() === '');

function parseRows(lines: string[], delimiter: string): SampledRow[] {
  const rows: SampledRow[] = [];
  for (let at = 0, end; at < lines.length; at = end) {
    let cells;
    for (end = at; !cells && end < lines.length;)
      cells = cellsOf(lines.slice(at, ++end).join('\n'), byDelimiter(delimiter));
    if (cells && !isBlank(cells)) rows.push({ cells, at });
  }
  return rows;
}

/** A column's name has a letter, and does not look like a date, an id or a sentence. */
const isName = (cell: string): boolean =>
  cell.length <= MAX_NAME_CHARS && /\p{L}|^#$/u.test(cell) && !/\d{5}|\d[:-]\d\d[:-]|[{}=]/.test(cell);

const nonEmptyCells = (cells: string[]): string[] => cells.map((cell) => cell.trim()).filter((cell) => cell !== '');

export function isHeader(cells: string[], next: string[]): boolean {
  const names = nonEmptyCells(cells);
  const shapeOf = (cell = ''): string => cell.replace(/\d+/g, '0');
  const isLikeNext = cells.some((cell, at) => isName(cell) && shapeOf(cell) === shapeOf(next[at]));
  // Some columns may be named by a year or a month, but not the first.
  const named = names.filter(isName).length;
  return (
    !isLikeNext &&
    isName(names[0] ?? '') &&
    named >= MIN_NAMED_SHARE * names.length &&
    new Set(names).size >= MIN_DISTINCT_SHARE * names.length
  );
}

function dialectWith(lines: string[], delimiter: string): Dialect | undefined {
  const rows = parseRows(lines, delimiter);
  const votes = new Map<number, number>();
  for (const { cells } of rows) votes.set(cells.length, (votes.get(cells.length) ?? 0) + 1);
  const [columns = 0] = [...votes].sort((a, b) => b[1] - a[1])[0] ?? [];
  if (columns < 2) return undefined;

  // A spreadsheet pads a title with empty cells.
  const top = rows.slice(0, MAX_TITLE_ROWS + 1).filter(({ cells }) => cells.length >= columns - 1);
  const first =
    top.find((row) => nonEmptyCells(row.cells).length > Math.max(1, columns / 2)) ??
    rows.find(({ cells }) => cells.length === columns)!;
  const below = rows.filter(({ at }) => at > first.at);
  const hasHeader = isHeader(first.cells, below[0]?.cells ?? []);
  // Rows may lack their empty last cells.
  const width = hasHeader ? Math.max(columns, first.cells.length) : columns;
  const fitting = below.filter(({ cells }) => cells.length >= columns && cells.length <= width).length;
  return { delimiter, columns: width, start: first.at, hasHeader, rows: fitting, share: fitting / (below.length || 1) };
}

/** The dialect under which the most of these first lines are rows of one table. */
export function dialectOf(lines: string[]): Dialect | undefined {
  const score = ({ share, hasHeader, columns }: Dialect): number =>
    share + (hasHeader ? HEADER_BONUS : 0) + Math.min(columns / 100, MAX_COLUMNS_BONUS);
  return DELIMITERS.flatMap((delimiter) => dialectWith(lines.slice(0, SAMPLED_LINES), delimiter) ?? []).sort(
    (a, b) => score(b) - score(a),
  )[0];
}
