// Makes pieces for lines that matter for other reasons than their severity: position, rarity, or what the user asked for.
import type { Feature, Features } from '../../select/weights.js';
import type { LinePiece } from '../draft.js';
import type { Hints } from '../reader.js';
import type { LogBlocks } from './blocks.js';
import { findOutliers } from './outliers.js';
import type { LogPieces } from './pieces.js';
import type { LogRow } from './rows.js';
import { FINAL_LINES, type RunOutcome } from './outcome.js';
import { RARE_GROUP_SIZE, SMALL_GROUP_SIZE } from './template.js';
import type { Trends } from './trends.js';

/** A later line is not the start of the output, but of an update or a page. */
const MAX_FIRST_LINE_NUMBER = 3;

interface LogFacts {
  outcome: RunOutcome;
  blocks: LogBlocks;
  hints: Hints;
  trends: Trends;
  /** Finds the names that the command was given. */
  targets: RegExp | undefined;
}

function startAndEndPieces(rows: LogRow[], pieces: LogPieces, { outcome, blocks }: LogFacts): LinePiece[] {
  const { end, hasFailed } = outcome;
  const last = rows.indexOf(end);
  const isInformative = ({ role, group, isFailure, number }: LogRow): boolean =>
    role !== 'passed' &&
    role !== 'started' &&
    (group.count <= RARE_GROUP_SIZE || (isFailure && (hasFailed || number === group.lastLine)));
  const closing = rows.slice(Math.max(0, last + 1 - FINAL_LINES), last).reverse();
  const found = closing.flatMap((row, back) =>
    isInformative(row) && !blocks.isRepeatedBody(row) ? pieces.of(row, { nearEnd: 1, linesFromEnd: back }) : [],
  );
  found.push(pieces.of(end, { lastLine: 1 }));
  // A progress bar on one stream must not hide the last line of the other.
  const other = rows.slice(0, last).findLast(({ line }) => line.stderr !== end.line.stderr);
  if (other && end.number - other.number <= FINAL_LINES) found.push(pieces.of(other, { nearEnd: 1 }));
  // A run can fail without printing an error. The reason is then most likely at its end.
  if (hasFailed) found.push(pieces.withRelatedLines(end, { [outcome.showsCause ? 'endAfterCause' : 'failedEnd']: 1 }));
  const [first] = rows;
  // The first line of a CI log, which has a runner's prefix, is the runner's own and says nothing about the job.
  if (first!.number <= MAX_FIRST_LINE_NUMBER && first!.start === 0 && first!.role !== 'passed')
    found.push(pieces.of(first!, { firstLine: 1 }));
  return found;
}

/** For each name that the command was given, the last line of each group that mentions it, since results come last. */
function targetPieces(rows: LogRow[], pieces: LogPieces, targets: RegExp): LinePiece[] {
  const groupsByName = new Map<string, Set<unknown>>();
  return rows.toReversed().flatMap((row) => {
    const name = row.role === 'text' && !row.isTimed && targets.exec(row.body)?.[0];
    if (!name) return [];
    const groups = groupsByName.get(name) ?? new Set();
    if (groups.has(row.group) || row.group.count <= RARE_GROUP_SIZE) return [];
    groupsByName.set(name, groups.add(row.group));
    return pieces.of(row, { commandTarget: 1, sameTarget: groups.size - 1 });
  });
}

/** The feature that distinguishes a row from the many lines that look like it. */
function exceptionIn({ role, alike, group, entry: { template } }: LogRow): Feature | undefined {
  if (template.outcome) return role !== 'started' && template.outcome !== 'passed' ? 'skippedAmongPassed' : undefined;
  if (role !== 'text' && role !== 'summary') return undefined;
  return group.hasRareCode ? 'otherCode' : alike.deviates ? 'changedConstant' : undefined;
}

/**
 * A line for each unusual verdict, code or number. The first few among similar lines are never left out while there is
 * room.
 */
function exceptionPieces(rows: LogRow[], pieces: LogPieces): LinePiece[] {
  const counts = new Map<number | string, number>();
  return rows.flatMap((row) => {
    const feature = pieces.represents(row) && exceptionIn(row);
    if (!feature) return [];
    const family = feature === 'skippedAmongPassed' ? row.role : row.entry.template.similarityKey;
    const before = counts.get(family) ?? 0;
    counts.set(family, before + 1);
    return Object.assign(pieces.of(row, { [feature]: 1, laterException: before }), {
      isEvidence: before < SMALL_GROUP_SIZE,
    });
  });
}

/** Once a run's cause is known, a routine line such as a download matches the intent only by chance. */
function matchPiece(row: LogRow, { focus, intent }: Features, pieces: LogPieces, outcome: RunOutcome): LinePiece {
  const { count } = row.group.widerGroup ?? row.group;
  const isRoutine =
    !focus && !row.severity.level && row.role === 'text' && (count > SMALL_GROUP_SIZE || row.body.includes('://'));
  const besideFailure = Number(isRoutine && outcome.hasFailed && outcome.showsCause);
  // Among many failures, those that the intent names come first.
  const failure = row.isFailure && outcome.hasFailed && outcome.isInRelevantStep(row) && { [row.severity.name]: 1 };
  const piece = pieces.withBlock(row, { focus, intent, besideFailure, ...failure });
  return Object.assign(piece, {
    family: row.group,
    key: row.isFailure || row.role !== 'text' ? row.body.trim() : undefined,
  });
}

export function notablePieces(rows: LogRow[], pieces: LogPieces, facts: LogFacts): LinePiece[] {
  const { outcome, hints, trends, targets } = facts;
  const turns = new Set(trends.turns());
  const outageEndings = new Set(trends.outages.endings());
  const outliers = findOutliers(rows, trends.keyedNumbers);
  const found = [
    ...startAndEndPieces(rows, pieces, facts),
    ...exceptionPieces(rows, pieces),
    ...(targets ? targetPieces(rows, pieces, targets) : []),
  ];
  const add = (row: LogRow, features: Features, family: object | string = row.group): LinePiece => {
    found.push(Object.assign(pieces.of(row, features), { family }));
    return found.at(-1)!;
  };
  for (const row of rows) {
    const { entry, role, group } = row;
    const isTotal = role === 'summary' && (group.count <= SMALL_GROUP_SIZE || row.number === group.lastLine);
    const repeat = row.isFailure || row.number === group.lastLine ? 0 : entry.repeat;
    const total = isTotal && {
      ...outcome.positionFeatures(row),
      [row.isFailure ? 'failedSummary' : 'summary']: 1,
      repeat,
    };
    if (total)
      found.push(
        Object.assign(pieces.of(row, total), { key: row.body.trim(), family: outcome.hasFailed ? group : undefined }),
      );
    if (role === 'job') add(row, { jobName: 1 });
    if (role === 'text' && outliers.has(row)) add(row, { largeNumber: 1, ...outcome.stepFeatures(row) }, 'outlier');
    if (turns.has(entry) && group.count > RARE_GROUP_SIZE && role === 'text')
      found.push(pieces.of(row, { ...outcome.positionFeatures(row), turningPoint: 1, distanceFromEnd: undefined }));
    if (outageEndings.has(entry)) found.push(pieces.of(row, { outageEnd: 1 }));
    if (entry.isKept) found.push(pieces.of(row, { keepPattern: 1 }));
    const match = hints.terms?.match(entry.hits);
    if (match?.focus || match?.intent) found.push(matchPiece(row, match, pieces, outcome));
    // Where no failure has the attention, even a weak match is a reason to show a line before other plain ones.
    else if (
      match?.mention &&
      (entry.template.isSetting || !((outcome.hasFailed && outcome.showsCause) || outcome.isTestRun))
    )
      add(row, { mention: match.mention, plain: 1 }).key = row.body.trim();
  }
  return found;
}
