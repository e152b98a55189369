// What Weir says of a running process in its own words.
import { abridge } from '../../digest/markers.js';
import type { Room } from '../../digest/measure.js';
import { type Findings, leading } from '../../signals/findings.js';
import { namingLine } from '../against.js';
import { areSame, type Cycles } from './cycles.js';

/** Hosts find loops by hashing results, so two polls of a silent process should mostly read the same. */
const SILENCES: [seconds: number, words: string][] = [
  [3600, 'an hour'],
  [900, '15 minutes'],
  [300, '5 minutes'],
  [60, 'a minute'],
  [10, '10 seconds'],
];
const MAX_STANDING = 3;
const STANDING_CHARS = 200;

/** For a header: one note, or none. */
export function silenceNote(seconds = 0): string[] {
  const words = SILENCES.find(([least]) => seconds >= least)?.[1];
  return words ? [`silent for ${words} or more`] : [];
}

/** What the reader was last told: how many cycles there had been, and the failures of the last. */
export interface Told {
  count: number;
  findings: Findings | undefined;
}

/** The failures that are new from `firstLine` on, and those that have ended since the reader was last told. */
export function changeLines(cycles: Cycles, told: Told, firstLine: number, room: Room): string[] {
  const { findings, previous, count, streak } = cycles;
  if (!previous) return [];
  const now = leading(findings.values());
  const isClear = !findings.hasOverflowed && !previous.hasOverflowed;
  const fresh = now.filter(({ key, line }) => line.number >= firstLine && !previous.has(key));
  const gone = [...cycles.earlier.values()].filter(({ key, cycle }) => cycle >= told.count && !findings.has(key));
  const since = gone.every(({ cycle }) => cycle === count - 1) ? 'the cycle before' : 'earlier cycles';
  const repeats = isClear && count > told.count && now.length > 0 && areSame(now, previous);
  return [
    isClear ? namingLine('against the cycle before, new', fresh, previous.values(), room) : '',
    findings.hasOverflowed ? '' : namingLine(`against ${since}, no longer printed`, gone.reverse(), now, room),
    repeats ? `[weir: ${streak + 1} cycles in a row have had the same failures]\n` : '',
  ];
}

export function addressLine({ address }: Cycles, before: number): string {
  return address && address.line < before
    ? `[weir: line ${address.line} said that it listens on ${address.text}]\n`
    : '';
}

/** The latest of the failures that were printed before a line, and that no cycle has ended. */
export function standingLines({ findings }: Cycles, before: number, room: Room): string[] {
  const standing = leading(findings.values()).filter(({ line }) => line.number < before);
  const byName = [...new Map(standing.map((finding) => [finding.name, finding])).values()];
  const more = byName.length - MAX_STANDING;
  return byName.slice(-MAX_STANDING).map(({ line, heading }, at) => {
    const text = abridge([heading?.text, line.text].join(' '), Math.min(STANDING_CHARS, Math.floor(room.chars / 4)));
    const others = at === 0 && more > 0 ? `at least ${more} earlier failures and ` : '';
    return `[weir: not known to be over, ${others}line ${line.number}: ${text}]\n`;
  });
}
