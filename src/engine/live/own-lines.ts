// Weir's own lines about a running process: what changed, what is unresolved, and where it listens.
import type { ShownLine } from '../../digest/digest.js';
import { clip, oneLineLabel, quoteImitation } from '../../digest/markers.js';
import type { Budget } from '../../digest/measure.js';
import { goneFailuresLine, newFailuresLine } from '../comparison/render.js';
import { failureDifferences, distinctFailures, PrintedFailures, sameFailuresText } from '../comparison/compare.js';
import type { Failure } from '../comparison/record.js';
import { templateOf } from '../../signals/identity.js';
import type { Cycles } from './cycles.js';
import type { EarlierFailure } from './earlier-failures.js';

/** Coarse steps: hosts detect loops by hashing results, so two polls of a silent process should mostly be equal. */
const SILENCE_STEPS: [seconds: number, words: string][] = [
  [3600, 'an hour'],
  [900, '15 minutes'],
  [300, '5 minutes'],
  [60, 'a minute'],
  [10, '10 seconds'],
];
const MAX_UNRESOLVED = 3;
/** An unresolved failure is quoted in at most this many characters, and this share of the room. */
const UNRESOLVED_CHARS = 200;
const UNRESOLVED_SHARE = 0.25;
/** A repeated last line may take this many characters, plus this share of the budget. */
const LAST_LINE_CHARS = 60;
const LAST_LINE_SHARE = 0.05;

/** For a header: one note, or none. */
export function silenceNote(seconds = 0): string[] {
  const words = SILENCE_STEPS.find(([minSeconds]) => seconds >= minSeconds)?.[1];
  return words ? [`silent for ${words} or more`] : [];
}

/** What has happened since the last update. */
export interface CycleChanges {
  firstLine: number;
  gone: EarlierFailure[];
  /** Whether a cycle has begun since. */
  isNewCycle: boolean;
}

/** The failures of the latest cycle that the previous one did not have. Empty if either is only partly known. */
function newFailures(cycles: Cycles): Failure[] {
  const { record, previous, count, isJoinedLate } = cycles;
  if (!previous || previous.hasOverflowed || record.hasOverflowed || (isJoinedLate && count === 2)) return [];
  const [before, now] = [[...previous.failures, ...cycles.unresolvedAtStart], record.failures];
  const { added } = failureDifferences(
    { failures: distinctFailures(before), printed: new PrintedFailures(before) },
    { failures: distinctFailures(now), printed: new PrintedFailures(now) },
  );
  return added;
}

/** Lines that name the failures that are new, those that are gone, and a run of cycles with the same failures. */
export function changeLines(cycles: Cycles, { firstLine, gone, isNewCycle }: CycleChanges, room: Budget): string[] {
  const { record, previous, count, streak } = cycles;
  if (!previous) return [];
  const now = distinctFailures(record.failures);
  const added = newFailures(cycles).filter(({ line }) => line.number >= firstLine);
  const baseline = gone.every(({ cycle }) => cycle === count - 1) ? 'the previous cycle' : 'earlier cycles';
  return [
    newFailuresLine(added, { baseline: 'the previous cycle', others: previous.failures }, room),
    goneFailuresLine(gone.toReversed(), { baseline, others: [...now, ...cycles.earlierFailures().unresolved] }, room),
    isNewCycle && cycles.isRepeat ? `[weir: ${streak + 1} cycles in a row have had ${sameFailuresText(now)}]\n` : '',
  ];
}

export function addressLine({ address }: Cycles, before: number): string {
  return address && address.line < before ? `[weir: line ${address.line} said: listening on ${address.text}]\n` : '';
}

/** Repeats the last line that was shown, for an update with no new output. */
export function lastOutputLines(last: ShownLine | undefined, budget: number): string {
  if (!last) return '';
  const text = quoteImitation(clip(last, LAST_LINE_CHARS + budget * LAST_LINE_SHARE));
  return `[weir: the last line printed was line ${last.line}]\n${text}\n`;
}

/** Names the last few unresolved failures. Many tools print no proof of a fix, so the wording allows for one. */
export function unresolvedLines(failures: Failure[], room: Budget): string[] {
  const byTemplate = new Map(failures.map((failure) => [failure.isTest ? failure.key : templateOf(failure), failure]));
  const distinct = [...byTemplate.values()];
  const lines = distinct.slice(-MAX_UNRESOLVED).map(({ line, heading, place, isTest }) => {
    const quote = [heading?.text, line.text].join(' ');
    const text = oneLineLabel(quote, Math.min(UNRESOLVED_CHARS, Math.floor(room.chars * UNRESOLVED_SHARE)));
    const where = isTest || quote.includes(place) ? '' : ` (${oneLineLabel(place, UNRESOLVED_CHARS)})`;
    return `[weir: earlier error, may still apply (line ${line.number}): ${text}${where}]\n`;
  });
  return distinct.length > MAX_UNRESOLVED ? [...lines, '[weir: more earlier errors may still apply]\n'] : lines;
}
