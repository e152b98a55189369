// Lines that matter by where they stand, or by what is known of them, whatever they say themselves.
import type { Feature, Features } from '../../select/weights.js';
import type { LinePiece } from '../draft.js';
import type { Hints } from '../reader.js';
import { findOutliers } from './outliers.js';
import type { Pieces } from './pieces.js';
import type { LogRow } from './rows.js';
import { CLOSING_LINES, type RunOutcome } from './outcome.js';
import { DOZEN } from './tallies.js';
import type { Trends } from './trends.js';

interface Knowledge {
  story: RunOutcome;
  hints: Hints;
  trends: Trends;
  /** Finds the names that the command was given. */
  asked: RegExp | undefined;
}

function endsOf(rows: LogRow[], pieces: Pieces, story: RunOutcome): LinePiece[] {
  const { end, hasFailed } = story;
  const last = rows.indexOf(end);
  const isTelling = ({ role, group, isFailure, number }: LogRow): boolean =>
    role !== 'passed' &&
    role !== 'started' &&
    (group.count <= 3 || (isFailure && (hasFailed || number === group.lastLine)));
  const closing = rows.slice(Math.max(0, last + 1 - CLOSING_LINES), last).reverse();
  const found = closing.flatMap((row, back) =>
    isTelling(row) ? pieces.of(row, { nearEnd: 1, linesFromEnd: back }) : [],
  );
  found.push(pieces.of(end, { lastLine: 1 }));
  // A progress bar on one stream must not hide what the other said last.
  const other = rows.slice(0, last).findLast(({ line }) => line.stderr !== end.line.stderr);
  if (other && end.number - other.number <= CLOSING_LINES) found.push(pieces.of(other, { nearEnd: 1 }));
  // A run can fail without saying so. Then the reason is most likely at its end.
  if (hasFailed) found.push(pieces.withBlock(end, { [story.showsCause ? 'endAfterCause' : 'failedEnd']: 1 }));
  const [first] = rows;
  // A CI log opens with the runner's own chatter.
  if (first!.number <= 3 && first!.start === 0 && first!.role !== 'passed')
    found.push(pieces.of(first!, { firstLine: 1 }));
  return found;
}

/** For each name that the command was given, the last line of each group that holds it, since results come last. */
function askedFor(rows: LogRow[], pieces: Pieces, asked: RegExp): LinePiece[] {
  const seen = new Map<string, Set<unknown>>();
  return rows.toReversed().flatMap((row) => {
    const name = row.role === 'text' && !row.isTimed && asked.exec(row.body)?.[0];
    const groups = name && seen.set(name, seen.get(name) ?? new Set()).get(name)!;
    if (!groups || groups.has(row.group) || row.group.count <= 3) return [];
    groups.add(row.group);
    return pieces.of(row, { commandTarget: 1, sameTarget: groups.size - 1 });
  });
}

/** What sets a row apart from the many lines that look like it. */
function exceptionIn({ role, alike, group, entry: { shape } }: LogRow): Feature | undefined {
  if (shape.outcome) return role !== 'started' && shape.outcome !== 'passed' ? 'skippedAmongPassed' : undefined;
  if (role !== 'text' && role !== 'summary') return undefined;
  return group.hasRareCode ? 'otherCode' : alike.departs ? 'changedConstant' : undefined;
}

/** A line for each other verdict, code or figure. The first few of a kind of line are not left out while there is room. */
function exceptionsAmong(rows: LogRow[], pieces: Pieces): LinePiece[] {
  const counts = new Map<number | string, number>();
  return rows.flatMap((row) => {
    const feature = pieces.leads(row) && exceptionIn(row);
    if (!feature) return [];
    const family = feature === 'skippedAmongPassed' ? row.role : row.entry.shape.crowd;
    const before = counts.get(family) ?? 0;
    counts.set(family, before + 1);
    return Object.assign(pieces.of(row, { [feature]: 1, laterException: before }), { isEvidence: before < DOZEN });
  });
}

export function landmarksOf(rows: LogRow[], pieces: Pieces, { story, hints, trends, asked }: Knowledge): LinePiece[] {
  const turns = new Set(trends.turns());
  const outlier = findOutliers(rows, trends.keyedNumbers);
  const found = [
    ...endsOf(rows, pieces, story),
    ...exceptionsAmong(rows, pieces),
    ...(asked ? askedFor(rows, pieces, asked) : []),
  ];
  const add = (row: LogRow, features: Features, family: object | string = row.group): number =>
    found.push(Object.assign(pieces.of(row, features), { family }));
  for (const row of rows) {
    const { entry, role, group } = row;
    const isTotal = role === 'summary' && (group.count <= DOZEN || row.number === group.lastLine);
    const total = isTotal && { ...story.placeOf(row), [row.isFailure ? 'failedSummary' : 'summary']: 1 };
    if (total)
      found.push(
        Object.assign(pieces.of(row, total), { key: row.body.trim(), family: story.hasFailed ? group : undefined }),
      );
    if (role === 'job') add(row, { jobName: 1 });
    if (role === 'text' && outlier.has(row)) add(row, { largeNumber: 1, ...story.stepFeatures(row) }, 'far out');
    if (turns.has(entry) && group.count > 3 && role === 'text')
      found.push(pieces.of(row, { ...story.placeOf(row), turningPoint: 1, distanceFromEnd: undefined }));
    if (entry.isKept) found.push(pieces.of(row, { keepPattern: 1 }));
    const match = hints.terms?.match(entry.hits);
    if (match?.focus || match?.intent) add(row, { focus: match.focus, intent: match.intent });
    // Settings are many and all differ, so even a weak match says which to show first.
    else if (match?.mention && entry.shape.isSetting) add(row, { mention: match.mention, plain: 1 });
  }
  return found;
}
