import { repeatMarker } from '../../digest/markers.js';
import { lineOf } from '../../input/lines.js';
import { LAST_LINE_WITH_VALUES, valueAt } from '../../input/scan.js';
import { mayNameOtherFiles } from './files.js';
import type { LogRow } from './rows.js';

/** Whether some lines of a row's group have figures that were not compared. Those of a test are its duration. */
function hasUncomparedFigures({ group, line, body, entry }: LogRow): boolean {
  if (line.figures === 0 || entry.shape.outcome) return false;
  // A message that fills every slot may have more figures before those.
  if (valueAt(lineOf(0, body).values, 0) !== 0) return true;
  return group.lastLine > LAST_LINE_WITH_VALUES || group.members.some(({ values }) => values?.isPartial);
}

/** What a count must admit about the lines that it covers. `file` is the heading that names the row's file. */
function reservationOf(row: LogRow, file: LogRow | undefined): string {
  const { group, alike } = row;
  if (file && alike.lastLine > file.entry.headsUpTo) return ' in several files';
  if (mayNameOtherFiles(group.members)) return ' but for names';
  return !alike.departs && hasUncomparedFigures(row) ? ' but for numbers' : '';
}

/** The count of the lines that are alike to a row. `isPlaced` has it say where the last is. */
export function alikeMarker(row: LogRow, file: LogRow | undefined, isPlaced: boolean, isPartial: boolean): string {
  const { count, lastLine, departs } = row.alike;
  const mayBeMore = isPartial || (departs && hasUncomparedFigures(row));
  return repeatMarker(count, isPlaced ? lastLine : undefined, mayBeMore, reservationOf(row, file));
}
