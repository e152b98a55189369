import { type Cells, endOfWord, startOfWord } from './cells.js';
import { hasNumbers } from './fit.js';
import type { Grid } from './grid.js';

/** What database shells print below a result: `(300 rows)`, `300 rows in set (0.01 sec)`. */
const FOOTER = /^\(?\d[\d,]{0,20} rows?\b|^Total [a-z ]{1,40}: {1,8}\d{1,20}$/;
const LOWER_A = 'a'.charCodeAt(0);
/** If a larger share of the lines do not align with the line above, a row may span several lines, as in `readelf -S`. */
const MAX_MISALIGNED_SHARE = 1 / 3;

/**
 * Tracks whether a table's row count is exact. A guess is enough to show a line as a row. To state a count, each line
 * from the header to the last row must clearly be one row, or a part of the frame.
 */
export class RowCount {
  private isUncertain = false;
  private rows = 0;
  /** The last row, where its first word starts, and how many rows did not line up with the one above. */
  private lastText = '';
  private lastStart = 0;
  private misaligned = 0;
  /** Set by a line that may follow a table, but cannot occur between its rows. */
  private hasEnded = false;
  /** How many cells the last row had, if it lacked some. */
  private shortCells = 0;

  constructor(private readonly grid: Grid) {}

  get isExact(): boolean {
    return !this.isUncertain && this.misaligned <= this.rows * MAX_MISALIGNED_SHARE;
  }

  markUncertain(): void {
    this.isUncertain = true;
  }

  /** A line that was read as a row. */
  noteRow(cells: Cells): void {
    const { style, columns } = this.grid;
    const isShort = style === 'delimited' && cells.length < columns;
    // A line break in an unquoted cell gives two short lines, which together have one cell more than a row.
    const isSecondHalf = isShort && this.shortCells + cells.length === columns + 1;
    this.shortCells = isShort ? cells.length : 0;
    if (this.hasEnded || isSecondHalf || !this.isWholeRow(cells)) this.markUncertain();
    if (style === 'aligned' || style === 'words') this.noteIndent(cells.text);
    this.rows++;
  }

  /** A line without cells. Between aligned rows it may start another table. */
  noteBlank(): void {
    this.hasEnded ||= this.rows > 0 && this.grid.style !== 'delimited';
  }

  /** A line that was not read as a row. It may be a broken row, unless it has no delimiter or is a program's message. */
  noteOther(cells: Cells, isMessage: boolean): void {
    const hasDelimiters = this.grid.style === 'delimited' || this.grid.style === 'bars';
    if (isMessage || isFooter(cells.text) || (hasDelimiters ? cells.length === 1 : this.hasEnded)) this.hasEnded = true;
    else this.markUncertain();
  }

  private noteIndent(text: string): void {
    const { lastText, lastStart } = this;
    const start = startOfWord(text, 0);
    if (start !== lastStart && endOfWord(text, start) !== endOfWord(lastText, lastStart)) this.misaligned++;
    this.lastText = text;
    this.lastStart = start;
  }

  private isWholeRow(cells: Cells): boolean {
    const { grid } = this;
    if (grid.style === 'delimited') return true;
    const hasKey = cells.isFilled(grid.keyColumn);
    if (grid.style === 'bars')
      return hasKey || (grid.numericColumns.length > 0 && grid.numericColumns.every((at) => cells.isFilled(at)));
    if (!hasKey) return false;
    if (grid.style === 'words')
      return cells.length >= grid.columns && (grid.numericColumns.length === 0 || hasNumbers(cells, grid));
    if (grid.numericColumns.length === 0)
      return cells.reliableCells > grid.keyColumn && cells.isFilled(grid.keyColumn + 1);
    // A word such as "unlimited" may take the place of a number.
    return hasNumbers(cells, grid) || (cells.overflows === 0 && grid.numericColumns.every((at) => cells.isFilled(at)));
  }
}

/** This runs for every row, and no footer starts with a small letter. */
export const isFooter = (text: string): boolean => text.charCodeAt(0) < LOWER_A && FOOTER.test(text);
