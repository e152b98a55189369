// Decides whether a line, once split into cells, is a row of its table.
import { isDigit } from '../../../signals/numbers.js';
import { extractNumber } from '../../../signals/values.js';
import type { Cells } from './cells.js';
import type { Grid } from './grid.js';

/** As in "not ok". */
const MIN_MESSAGE_CHARS = 6;

export function hasNumbers(cells: Cells, { numericColumns }: Grid): boolean {
  const { text, starts, ends } = cells;
  for (let index = 0; index < numericColumns.length; index++) {
    const at = numericColumns[index]!;
    if (!cells.isFilled(at)) continue;
    if (isDigit(text.charCodeAt(starts[at]!)) || !Number.isNaN(extractNumber(text, starts[at], ends[at]))) return true;
  }
  return false;
}

/** Whether a cell runs into the next, or has several words. */
export function mayHoldMessage({ text, starts, ends, length, overflows }: Cells): boolean {
  for (let at = 0; at < length; at++) {
    const space = ends[at]! - starts[at]! < MIN_MESSAGE_CHARS ? -1 : text.indexOf(' ', starts[at]);
    if (space >= 0 && space < ends[at]!) return true;
  }
  return overflows > 0;
}

/** Whether the cells fit the grid. After a program has reported a failure, the test is stricter. */
export function fitsGrid(cells: Cells, grid: Grid, hasSeenFailure: boolean): boolean {
  const { style, columns, numericColumns, keyColumn } = grid;
  if (style === 'bars') return cells.length >= columns;
  if (style === 'delimited') {
    // Rows may lack empty cells at their end, or have more of them.
    for (let at = columns; at < cells.length; at++) if (cells.isFilled(at)) return false;
    return cells.length >= columns || cells.length > Math.max(2, columns / 2);
  }
  const isRegular = style === 'aligned' && cells.overflows === 0 && cells.isFilled(1);
  if (numericColumns.length === 0) return isRegular || !hasSeenFailure;
  return (
    hasNumbers(cells, grid) || (!hasSeenFailure && (isRegular || (style === 'aligned' && !cells.isFilled(keyColumn))))
  );
}

/** For a line that fits the grid: whether it continues the row above. */
export const isWrapped = (cells: Cells, grid: Grid): boolean =>
  grid.style !== 'delimited' && !cells.isFilled(grid.keyColumn) && !hasNumbers(cells, grid);

/** For a line that fits the grid: whether it fits too well to be a program's message. */
export const isSurelyRow = (cells: Cells, grid: Grid): boolean =>
  grid.style === 'bars' || grid.style === 'delimited' || hasNumbers(cells, grid);
