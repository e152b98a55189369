// Names the failed tests whose cause has been shown for another test.
import type { LinePiece } from '../draft.js';
import type { LogBlocks } from './blocks.js';
import type { LogPieces } from './pieces.js';
import type { LogRow } from './rows.js';

const isName = (row: LogRow | undefined): boolean =>
  row?.severity.name === 'failedTest' && row.entry.template.classification.heading !== 'title';

/**
 * If many tests fail from few causes, and the runner lists them, the rows of that list. It names them in less room than
 * their titles do, and without gaps.
 */
export function listedTests(rows: LogRow[], { repeatedFailures }: LogBlocks): Set<LogRow> {
  const listed =
    repeatedFailures > 0 ? rows.filter((row) => isName(row) && (isName(row.above) || isName(row.below))) : [];
  return new Set(2 * listed.length >= repeatedFailures ? listed : []);
}

/** A piece for each row of such a list, to be taken from the top. */
export function listPieces(listed: Set<LogRow>, pieces: LogPieces): LinePiece[] {
  return [...listed].map((row, listPosition) =>
    Object.assign(pieces.of(row, { listedTest: 1, listPosition }), { size: undefined, isEvidence: true }),
  );
}
