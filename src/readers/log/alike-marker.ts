// Words the marker `[×N alike]`, with any caveat that the count needs to be true.
import { repeatMarker } from '../../digest/markers.js';
import { lineOf } from '../../input/lines.js';
import { LAST_LINE_WITH_VALUES, valueAt } from '../../input/scan.js';
import { mayNameOtherFiles } from './files.js';
import type { LogRow } from './rows.js';
import type { StoredLine } from './store.js';

/** Whether some lines of a row's group have numbers that were not compared. A test's numbers are only its duration. */
function hasUncomparedNumbers({ group, line, body, entry }: LogRow): boolean {
  if (line.magnitudes === 0 || entry.template.outcome) return false;
  // A message that fills every slot may have more numbers than the scanner records.
  if (valueAt(lineOf(0, body).values, 0) !== 0) return true;
  return group.lastLine > LAST_LINE_WITH_VALUES || group.members.some(({ values }) => values?.isPartial);
}

/** How the counted lines may differ. `file` is the heading that names the row's file. */
function caveatOf(row: LogRow, file: StoredLine | undefined): string {
  const { group, alike, entry, body } = row;
  if (file && alike.lastLine > file.lastLineBelow) return ' in several files';
  const hasOtherPaths = group.names > 1 && !entry.template.outcome && body.includes('/');
  if (hasOtherPaths || mayNameOtherFiles(group.members)) return ' but for names';
  return !alike.deviates && hasUncomparedNumbers(row) ? ' but for numbers' : '';
}

/** The marker for the lines that are alike to a row. With `showsLastLine` it says where the last of them is. */
export function alikeMarker(
  row: LogRow,
  file: StoredLine | undefined,
  showsLastLine: boolean,
  isPartial: boolean,
): string {
  const { count, lastLine, deviates } = row.alike;
  const mayBeMore = isPartial || (deviates && hasUncomparedNumbers(row));
  return repeatMarker(count, showsLastLine ? lastLine : undefined, mayBeMore, caveatOf(row, file));
}
