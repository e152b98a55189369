// Splits a row into cells. Rows come mixed with other text, so each line is split by itself, and a stray quote must
// affect only its own line. Papa Parse reads on past such a quote, and csv-parse takes over twenty times as long for a
// single row.
import { isDigit, isUnit } from '../../../signals/numbers.js';

const QUOTE = '"';
const SPACE = 32;
/** Two spaces between two characters. */
const MIN_CHARS_WITH_GAP = 4;
/** Cells past this count are ignored. */
export const MAX_COLUMNS = 256;

/**
 * The cells of one row, as offsets into its text. One object is reused for all rows, so that splitting allocates
 * nothing.
 */
export class Cells {
  text = '';
  length = 0;
  /** How many words crossed a gutter, and how many cells came before the first uncertain split. */
  overflows = 0;
  reliableCells = MAX_COLUMNS;
  readonly starts = new Int32Array(MAX_COLUMNS);
  readonly ends = new Int32Array(MAX_COLUMNS);

  reset(text: string): void {
    this.text = text;
    this.length = this.overflows = 0;
    this.reliableCells = MAX_COLUMNS;
  }

  /** Adds a cell, without its padding. */
  push(start: number, end: number): void {
    if (this.length === MAX_COLUMNS) return;
    const { text } = this;
    while (start < end && text.charCodeAt(start) <= SPACE) start++;
    while (end > start && text.charCodeAt(end - 1) <= SPACE) end--;
    this.starts[this.length] = start;
    this.ends[this.length++] = end;
  }

  isFilled(column: number): boolean {
    return column < this.length && this.ends[column]! > this.starts[column]!;
  }

  toArray(): string[] {
    return Array.from({ length: this.length }, (_, at) => this.text.slice(this.starts[at], this.ends[at]));
  }
}

/** Fills `cells` from their text. It returns false if the row ends inside quotes. */
export type RowSplitter = (cells: Cells) => boolean;

const scratch = new Cells();

export function cellsOf(row: string, split: RowSplitter): string[] | undefined {
  scratch.reset(row);
  return split(scratch) ? scratch.toArray() : undefined;
}

/** A quote in the middle of a cell is text, as in `3" nail`. */
export const byDelimiter =
  (delimiter: string, hasQuoting = true): RowSplitter =>
  (cells) => {
    const row = cells.text;
    for (let at = 0; at <= row.length;) {
      const start = row[at] === ' ' ? at + 1 : at;
      let close = -1;
      if (hasQuoting && row[start] === QUOTE) {
        close = row.indexOf(QUOTE, start + 1);
        while (close >= 0 && row[close + 1] === QUOTE) close = row.indexOf(QUOTE, close + 2);
        if (close < 0) return false;
      }
      const found = row.indexOf(delimiter, Math.max(at, close));
      const end = found < 0 ? row.length : found;
      if (close < 0) cells.push(at, end);
      else cells.push(start + 1, close);
      at = end + 1;
    }
    return true;
  };

export function startOfWord(row: string, at: number): number {
  while (at < row.length && row.charCodeAt(at) <= SPACE) at++;
  return at;
}

export function endOfWord(row: string, at: number): number {
  while (at < row.length && row.charCodeAt(at) > SPACE) at++;
  return at;
}

/** A gutter is a vertical strip of blanks between two columns. These are its first and last offsets. */
export type Gutter = [first: number, last: number];

/** Whether a cell that ends at a single space ends inside a number, going by a wider gap in it: `ready    1| 200,00`. */
function splitsValue(row: string, start: number, to: number): boolean {
  if (to - start < MIN_CHARS_WITH_GAP || to + 1 >= row.length) return false;
  if (!isDigit(row.charCodeAt(to - 1)) || !isDigit(row.charCodeAt(to + 1))) return false;
  for (let at = start + 1; at < to - 2; at++)
    if (row.charCodeAt(at) === SPACE && row.charCodeAt(at + 1) === SPACE) return true;
  return false;
}

/** Splits aligned columns. A word that crosses a gutter stays whole, on the side that has more of it. */
export const byGutters =
  (gutters: Gutter[]): RowSplitter =>
  (cells) => {
    const row = cells.text;
    let from = 0;
    for (let at = 0; at < gutters.length; at++) {
      const gutter = gutters[at]!;
      let to = Math.max(from, Math.min(gutter[1], row.length));
      while (to > from && to < row.length && row.charCodeAt(to) > SPACE) to--;
      if (to < gutter[0] && to < row.length) {
        cells.overflows++;
        cells.reliableCells = Math.min(cells.reliableCells, at);
        const end = endOfWord(row, gutter[1]);
        if (gutter[0] - to > end - gutter[1]) to = end;
      }
      cells.push(from, to);
      if (cells.ends[at] === to && splitsValue(row, cells.starts[at]!, to))
        cells.reliableCells = Math.min(cells.reliableCells, at);
      from = to;
    }
    cells.push(from, row.length);
    return true;
  };

/** Makes a cell of each word, and the last cell of all that is left. A number keeps its unit. */
export const byWords =
  (columns: number): RowSplitter =>
  (cells) => {
    const row = cells.text;
    for (let start, end = 0; (start = startOfWord(row, end)) < row.length;) {
      end = cells.length === columns - 1 ? row.length : endOfWord(row, start);
      if (row[end] === ' ' && isDigit(row.charCodeAt(end - 1)) && isDigit(row.charCodeAt(start))) {
        const after = endOfWord(row, end + 1);
        if (after > end + 2 && isUnit(row, end + 1, after)) end = after;
      }
      cells.push(start, end);
    }
    return true;
  };
