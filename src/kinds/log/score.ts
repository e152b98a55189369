// Score = severity × novelty × nearness, worked out when a digest is asked for and the counts are known.
import { scoreBlocks } from './blocks.js';
import { FEW, noveltiesOf } from './novelty.js';
import type { Role } from './roles.js';
import { FAILED_TEST } from '../../signals/failure.js';
import { type Group, raise, type Row } from './rows.js';
import { discountEchoes, foldFamiliar, limitBackground } from './trim.js';

interface Situation {
  exitCode: number | undefined;
  /** The characters that there are to fill. */
  room: number;
  /** Whether earlier lines have been shown in an earlier update. */
  isUpdate: boolean;
}

/** On the scale of `Severity.weight`. */
const WORTH = {
  event: 6,
  stderr: 8,
  firstLine: 12,
  blockHead: 20,
  job: 20,
  summary: 45,
  silentFailure: 90,
  focus: 150,
  keepPattern: 1000,
};
/** Parts of a block say little by themselves. */
const WORTH_ALONE: Partial<Record<Role, number>> = {
  frame: 0.4,
  detail: 0.4,
  'faulty code': 0.4,
  code: 0,
  'library frame': 0,
};
/** The last lines, from the end backwards. */
const CLOSING_WORTH = [130, 30, 18, 12, 8];
/** The last failure is the one that ended the run. In a CI job, only the steps that failed are of interest. */
function nearnessTo(end: Row, rows: Row[]): (row: Row) => number {
  const steps = rows
    .filter(({ severity }) => severity.failsStep)
    .map(({ entry, number }) => ({ from: entry.section?.line.number ?? 0, to: number }));
  const isInStep = ({ number }: Row): boolean =>
    steps.length === 0 || steps.some(({ from, to }) => from <= number && number <= to);
  // A step may also fail for what an earlier one did. Then it shows no failure of its own.
  const showsCause = rows.some((row) => row.severity.weight >= FAILED_TEST.weight && isInStep(row));
  return (row) => {
    const distance = end.number - row.number;
    if (distance < 0) return showsCause ? 0.06 : 0.2;

    return (
      (0.65 + 0.35 * Math.exp(-distance / 40) + 0.3 * Math.exp(-distance / 600)) *
      (isInStep(row) ? 1 : showsCause ? 0.12 : 0.5)
    );
  };
}

const pointsAtCode = (row: Row, next: Row | undefined): boolean =>
  next?.role === 'frame' && next.number === row.number + 1 && next.indent > row.indent;

/** Gives a row the score that it has by itself. Returns what it has to pass on to its block. */
function scoreAlone(row: Row, next: Row | undefined, novelty: number, near: number, wasShown: boolean): number {
  const { severity, group, entry, role, line } = row;
  if (role === 'summary' && (group.count <= FEW || row.number === group.lastLine)) {
    raise(row, (row.isFailure ? 2.2 : 1) * WORTH.summary * near ** 2, 'summary');
  }
  if (role === 'job') raise(row, WORTH.job, 'names the job');
  const isOld = wasShown && group.count > FEW;
  if (severity.weight > 0) {
    const worth = severity.weight * novelty * near * (line.stderr ? 1.15 : 1) * (0.7 + 0.3 * entry.shape.surprise);
    const isRepeat = wasShown && entry.shape.shown;
    if (!isRepeat || entry.repeat === 0) raise(row, worth, severity.name);
    return isRepeat && isOld ? 0 : worth * (row.isFailure || pointsAtCode(row, next) ? 1 : 0.5);
  }
  const namesPassedTests = next?.role === 'passed' && next.indent > row.indent;
  if (role === 'passed' || namesPassedTests || isOld) return 0;
  const fit = row.isTimed ? 1 : (WORTH_ALONE[role] ?? 1);
  const worth = (line.stderr ? WORTH.stderr : WORTH.event) * novelty * near * fit * (0.5 + entry.shape.surprise / 2);
  raise(row, worth, group.count > FEW ? 'kind of event' : 'rare line');
  if (role !== 'text' || !pointsAtCode(row, next)) return 0;
  // A line with a place in the code below it heads a trace or a diagnostic, in whatever words or language.
  raise(row, WORTH.blockHead * novelty * near, 'heads a block');
  return WORTH.blockHead * novelty * near;
}

function scoreEnds(rows: Row[], end: Row, failed: boolean): void {
  const first = rows[0]!;
  // A CI log opens with the runner's own chatter.
  if (first.number <= 3 && first.start === 0 && first.role !== 'passed') raise(first, WORTH.firstLine, 'first line');
  const closing = rows.slice(0, rows.indexOf(end) + 1).slice(-CLOSING_WORTH.length);
  closing.reverse().forEach((row, back) => {
    const isRoutine = row.role === 'passed' || (row.group.count > FEW && !(row.isFailure && failed));
    if (back === 0) raise(row, CLOSING_WORTH[0]!, 'closing line');
    else if (!isRoutine) raise(row, CLOSING_WORTH[back]! * (failed ? 1 : 0.7), 'near the end');
  });
}

/** Of lines that match the focus, those that hold most of it come first, and then those of different kinds. */
function scoreWanted(rows: Row[]): void {
  const best = Math.max(...rows.map(({ entry }) => (entry.wanted === Infinity ? 0 : entry.wanted)));
  const ranks = new Map<Group, number>();
  for (const row of rows.toSorted((a, b) => b.entry.wanted - a.entry.wanted || 0)) {
    const { wanted } = row.entry;
    const rank = ranks.get(row.group) ?? 0;
    ranks.set(row.group, rank + 1);
    if (wanted === Infinity) raise(row, WORTH.keepPattern, 'keep pattern');
    else raise(row, row.score + (WORTH.focus * (wanted / best) ** 3) / (1 + rank / 3), 'focus');
  }
}

/** Sets each row's score, and the reason for it. */
export function score(all: Row[], { exitCode, room, isUpdate }: Situation): void {
  const visible = all.filter(({ body }) => body !== '');
  const worded = visible.filter(({ role }) => role !== 'blank');
  const rows = worded.length > 0 ? worded : visible;
  if (rows.length === 0) return;
  const failedStep = rows.findLast(({ severity }) => severity.failsStep);
  const end = failedStep ?? rows.at(-1)!;
  // Without an exit code, the closing lines tell whether the run ended in its failure.
  const endsBadly = rows.slice(-CLOSING_WORTH.length).some(({ isFailure, isTimed }) => isFailure && !isTimed);
  const failed = failedStep !== undefined || (exitCode === undefined ? endsBadly : exitCode !== 0);
  const nearness = nearnessTo(end, rows);
  const novelties = noveltiesOf(rows, failed);
  const passedOn = new Map<Row, number>();
  rows.forEach((row, at) => {
    const worth = scoreAlone(row, rows[at + 1], novelties[at]!, nearness(row), isUpdate && row.group.wasShown);
    if (worth > 0) passedOn.set(row, worth);
  });
  // A run can fail without saying so. Then the reason is most likely at its end.
  const isSilent = !rows.some(({ isFailure }) => isFailure);
  if (failed) passedOn.set(end, Math.max(passedOn.get(end) ?? 0, WORTH.silentFailure / (isSilent ? 1 : 2.5)));
  scoreBlocks(all, passedOn);
  scoreEnds(rows, end, failed);
  if (isUpdate)
    foldFamiliar(
      visible.filter(({ group, entry }) => group.wasShown && group.count > FEW && entry.shape.shown),
      end,
    );
  scoreWanted(visible.filter(({ entry }) => entry.wanted > 0));
  discountEchoes(visible, room, new Set([end, ...visible.filter(({ entry }) => entry.wanted === Infinity)]), failed);
  const isTestRun = rows.filter(({ role }) => role === 'passed').length > rows.length / 4;
  const storyIsTold = isTestRun && !(failed && isSilent);
  limitBackground(visible, storyIsTold ? Math.min(room / 8, 500) : failed ? room / 3 : Infinity);
}
