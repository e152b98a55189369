import type { Line } from '../../../input/line.js';
import { cellsOf } from './cells.js';
import type { Grid } from './grid.js';

/** A quoted cell may span at most this many lines and characters. */
const MAX_LINES = 500;
const MAX_CHARS = 100_000;
/** An open quote is a stray one if it spans more than this many lines that are complete rows by themselves. */
const MAX_WHOLE_ROWS = 8;

/** The lines of a row that is still inside quotes. Each is scanned once as it comes, so that time stays linear. */
export class OpenRow {
  readonly lines: Line[];
  /** Set once the last quote has been closed. */
  isClosed = false;
  private chars = 0;
  private wholeRows = 0;

  constructor(
    first: Line,
    private readonly grid: Grid,
  ) {
    this.lines = [first];
  }

  get hasStrayQuote(): boolean {
    return this.lines.length > MAX_LINES || this.chars > MAX_CHARS || this.wholeRows > MAX_WHOLE_ROWS;
  }

  add(line: Line): void {
    const { split, columns } = this.grid;
    this.lines.push(line);
    this.chars += line.text.length;
    if (columns > 2 && cellsOf(line.text, split)?.length === columns) this.wholeRows++;
    this.isClosed = cellsOf(`"${line.text}`, split) !== undefined;
  }
}
