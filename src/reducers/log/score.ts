// Score = severity × novelty × nearness, worked out when a digest is asked for and the counts are known.
import { scoreBlocks } from './blocks.js';
import { raise, type Row } from './rows.js';
import { STEP_VERDICT } from './severity.js';

export interface Situation {
  exitCode: number | undefined;
  /** The characters that there are to fill. */
  room: number;
  /** Whether earlier lines have been shown in an earlier update. */
  isUpdate: boolean;
}

const WORTH = { event: 6, stderr: 8, summary: 45, firstLine: 12, focus: 150, keepPattern: 1000 };
/** The last lines, from the end backwards. */
const CLOSING_WORTH = [110, 30, 18, 12, 8];
/** Below this a line is not worth reading, however much room is left. */
const LEAST_SCORE = 1.5;
/** A line that scores less is background: it shows what else went on. */
const BACKGROUND_SCORE = 8;
/** Up to this many lines alike are each worth a look. More are a pattern, which one line and a count describe. */
const FEW = 3;
/** Only so many of the best lines are compared with each other. */
const MAX_COMPARED = 800;

/** From 1 for the first line of its kind down towards 0. */
function noveltyOf({ entry: { variant, repeat }, group, wording, severity }: Row): number {
  const isFew = group.count <= FEW;
  if (severity.level !== 'failure') {
    if (isFew) return wording + variant + repeat === 0 ? 1 : 0.55;
    return variant + repeat > 0 ? 0 : 1 / (1 + 1.5 * wording ** 2);
  }
  return (
    (repeat === 0 ? 1 : isFew ? 0.45 : 0.1 / repeat) / ((1 + 0.25 * wording) * (1 + (isFew ? 0.15 : 0.9) * variant))
  );
}

/** The last failure is the one that ended the run. In a CI job, that is the failed step, and clean-up follows it. */
function nearnessTo(end: Row): (row: Row) => number {
  const isStep = end.severity === STEP_VERDICT;
  const stepStart = (isStep && end.entry.section?.line.number) || 0;
  return ({ number }) => {
    const distance = end.number - number;
    if (distance < 0) return isStep ? 0.25 : 1;
    return (0.75 + 0.35 * Math.exp(-distance / 40) + 0.2 * Math.exp(-distance / 600)) * (number < stepStart ? 0.55 : 1);
  };
}

/** Lowers lines whose words have all been said by better lines, and drops exact repeats. */
function discountEchoes(rows: Row[]): void {
  const said = new Set<string>();
  const ranked = rows.filter(({ score }) => score >= LEAST_SCORE).sort((a, b) => b.score - a.score);
  for (const row of ranked.splice(MAX_COMPARED)) row.score = 0;
  for (const row of ranked) {
    if (row.entry.wanted === Infinity) continue;
    const text = row.body.trim();
    let chars = 0;
    let newChars = 0;
    for (const word of text.slice(0, 300).match(/[\w\u0080-\uffff]+/g) ?? []) {
      chars += word.length;
      if (!said.has(word)) newChars += word.length;
      said.add(word);
    }
    // Expected and received values differ in very little, and a closing line is the tool's own verdict.
    if (row.why === 'closing line') row.score *= 1;
    else if (said.has(`\n${text}`)) row.score = 0;
    else if (row.role !== 'detail') row.score *= Math.min(1, 0.3 + 1.1 * Math.sqrt(newChars / (chars || 1)));
    said.add(`\n${text}`);
  }
}

/** The budget is a ceiling: where failures or passing tests are the story, little else is needed. */
function limitBackground(rows: Row[], chars: number): void {
  const background = rows
    .filter(({ score }) => score > 0 && score < BACKGROUND_SCORE)
    .sort((a, b) => b.score - a.score);
  for (const row of background) {
    if (row.score < LEAST_SCORE || (chars -= Math.min(row.body.length, 160) + 20) < 0) row.score = 0;
  }
}

function scoreEnds(rows: Row[], end: Row, failed: boolean): void {
  const [first] = rows;
  if (first && first.number <= 3 && first.role !== 'passed')
    raise(first, WORTH.firstLine * (first.start > 0 ? 0.2 : 1), 'first line');
  const closing = rows
    .filter(({ number }) => number <= end.number)
    .slice(-CLOSING_WORTH.length)
    .reverse();
  closing.forEach((row, back) => {
    const isRoutine = row.role === 'passed' || (row.group.count > FEW && !row.isFailure);
    if (back === 0) row.score = 0;
    if (back === 0 || !isRoutine)
      raise(row, CLOSING_WORTH[back]! * (failed || back === 0 ? 1 : 0.7), back === 0 ? 'closing line' : 'near the end');
  });
}

/** Sets each row's score, and the reason for it. */
export function score(all: Row[], { exitCode, room, isUpdate }: Situation): void {
  const visible = all.filter(({ body }) => body !== '');
  const worded = visible.filter(({ role }) => role !== 'blank');
  const rows = worded.length > 0 ? worded : visible;
  if (rows.length === 0) return;
  const end = rows.findLast(({ severity }) => severity === STEP_VERDICT) ?? rows.at(-1)!;
  const failed = end.severity === STEP_VERDICT || (exitCode ?? 0) !== 0;
  const nearness = nearnessTo(end);
  const passedOn = new Map<Row, number>();
  rows.forEach((row, at) => {
    const { severity, group, entry } = row;
    const novelty = noveltyOf(row);
    const near = nearness(row);
    const isOld = isUpdate && group.wasShown;
    const isSuiteName = rows[at + 1]?.role === 'passed' && rows[at + 1]!.indent > row.indent;
    if (severity.weight > 0) {
      const worth = severity.weight * novelty * near * (row.line.stderr ? 1.15 : 1);
      const isRepeated = isOld && entry.shape.shown && entry.repeat > 0;
      raise(row, isRepeated ? 0 : worth, severity.label);
      if (!(isOld && entry.shape.shown && group.count > FEW)) passedOn.set(row, row.isFailure ? worth : worth / 2);
    } else if (row.role !== 'passed' && !isSuiteName && !(isOld && group.count > FEW)) {
      const worth = row.line.stderr ? WORTH.stderr : WORTH.event;
      const fit = row.role === 'text' || row.role === 'summary' ? 1 : 0.3;
      raise(
        row,
        worth * novelty * near * fit * (0.5 + entry.shape.surprise / 2),
        group.count > FEW ? 'kind of event' : 'rare line',
      );
    }
    if (row.role === 'summary' && (group.count <= FEW || row.number === group.lastLine)) {
      raise(row, (row.isFailure ? 2.2 : 1) * WORTH.summary * near ** 2, 'summary');
    }
  });
  // A run can fail without saying so. Then the reason is most likely at its end.
  if (failed) passedOn.set(end, Math.max(passedOn.get(end) ?? 0, rows.some(({ isFailure }) => isFailure) ? 35 : 90));
  scoreBlocks(all, passedOn);
  scoreEnds(rows, end, failed);
  for (const row of visible) {
    const { wanted, shape } = row.entry;
    if (wanted === Infinity) raise(row, WORTH.keepPattern, 'keep pattern');
    else if (wanted > 0) raise(row, (WORTH.focus * wanted) / Math.sqrt(shape.count) + row.score, 'focus');
  }
  discountEchoes(visible);
  const isTestRun = rows.filter(({ role }) => role === 'passed').length > rows.length / 4;
  limitBackground(visible, isTestRun ? Math.min(room / 8, 500) : failed ? room / 3 : Infinity);
}
