// Whether a line that has been cut is a row of its table.
import { isDigit } from '../../../signals/figures.js';
import { figureIn } from '../../../signals/values.js';
import type { Cells } from './cells.js';
import type { Grid } from './grid.js';

export function hasFigures(cells: Cells, { figures }: Grid): boolean {
  const { text, starts, ends } = cells;
  for (let index = 0; index < figures.length; index++) {
    const at = figures[index]!;
    if (!cells.isFilled(at)) continue;
    if (isDigit(text.charCodeAt(starts[at]!)) || !Number.isNaN(figureIn(text, starts[at], ends[at]))) return true;
  }
  return false;
}

/** `isDoubtful` is set once a program has reported a failure, after which a line must show that it is a row. */
export function fits(cells: Cells, grid: Grid, isDoubtful: boolean): boolean {
  const { style, columns, figures, key } = grid;
  if (style === 'bars') return cells.length >= columns;
  if (style === 'delimited') {
    // Rows may lack empty cells at their end, or have more of them.
    for (let at = columns; at < cells.length; at++) if (cells.isFilled(at)) return false;
    return cells.length >= columns || cells.length > Math.max(2, columns / 2);
  }
  const isRegular = style === 'aligned' && cells.overflows === 0 && cells.isFilled(1);
  if (figures.length === 0) return isRegular || !isDoubtful;
  return hasFigures(cells, grid) || (!isDoubtful && (isRegular || (style === 'aligned' && !cells.isFilled(key))));
}

/** For a line that fits: whether it is the rest of the row above. */
export const isWrapped = (cells: Cells, grid: Grid): boolean =>
  grid.style !== 'delimited' && !cells.isFilled(grid.key) && !hasFigures(cells, grid);

/** For a line that fits: whether a program's message could not have done so by chance. */
export const isSurelyRow = (cells: Cells, grid: Grid): boolean =>
  grid.style === 'bars' || grid.style === 'delimited' || hasFigures(cells, grid);
