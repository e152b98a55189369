// Finds what comes before a line's message: a CI runner's time, the program's own time, and a tag.
import { LEVEL_NAMES } from './levels.js';
import { anyOf } from './patterns.js';

/** What a CI runner puts before every line. */
const RUNNER_TIME = /\ufeff?\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6,9}Z(?: |$)/y;

/** A time at the start of a line, as programs write it. */
const TIME = anyOf(
  'y',
  /\[?(?:\d{1,4}[-/.]\d\d(?:[-/.]\d{1,4})?[T -]|(?:[A-Z][a-z]{2} ){1,2} ?\d\d? )?\d\d?:\d\d?:\d\d?(?:[.,:]\d{1,9})?(?:Z| ?[+-]\d\d:?\d\d| [AP]M| UTC| \d{4}(?=\]))?\]?(?: - |[,:|] ?| )/,
  /\[ {0,8}\d{1,8}\.\d{3,6}\] |\d{6} [0-2]\d[0-5]\d[0-5]\d /,
);

/** A tag: what a tool that runs several programs puts before each line, to name the program that printed it. */
const TAG = anyOf(
  'y',
  // BuildKit, and Compose or Foreman.
  /(?:#\d{1,3} \d{1,5}\.\d{1,3}|[a-z][\w.-]{0,60} {1,40}\|)(?: |$)/,
  // Turborepo, and pnpm.
  /(?:(?:@[\w-]{1,40}\/)?[a-z][\w-]{0,40}:|[a-z]{1,20}\/[\w/-]{1,60} )[a-z][a-z\d:-]{0,40}:(?: |$)/,
  // concurrently or kubectl, and syslog.
  /(?:\[[a-z\d][\w/.-]{0,80}\]|[\w.-]{1,60} [\w./()-]{1,60}\[\d{1,8}\]:)(?: |$)/,
);
/** What looks like a tag may be the line's level. */
const LEVEL = new RegExp(String.raw`\b(?:${LEVEL_NAMES.toLowerCase()}|note|fail(?:ed)?)\b`);

function endOfRunnerTime(text: string, from: number): number {
  RUNNER_TIME.lastIndex = from;
  return RUNNER_TIME.test(text) ? RUNNER_TIME.lastIndex : 0;
}

export function runnerPrefixLength(text: string): number {
  // `gh run view --log` puts the job and the step first, each ended by a tab.
  return (
    endOfRunnerTime(text, 0) ||
    (text.includes('\t') ? endOfRunnerTime(text, text.indexOf('\t', text.indexOf('\t') + 1) + 1) : 0)
  );
}

/** The offset after a time at `from`, or `from` if there is none. */
export function endOfTime(text: string, from: number): number {
  TIME.lastIndex = from;
  return TIME.test(text) ? TIME.lastIndex : from;
}

/** The offset after a tag at `from` and the tagged program's own time, or `from` if there is no tag. */
export function endOfTag(text: string, from: number): number {
  TAG.lastIndex = from;
  const tag = TAG.exec(text)?.[0];
  return tag === undefined || LEVEL.test(tag) ? from : endOfTime(text, from + tag.length);
}

export const withoutTimes = (text: string): string => text.slice(endOfTime(text, runnerPrefixLength(text)));

export const withoutTag = (text: string): string => text.slice(endOfTag(text, 0));

/** The line as its program would print it by itself, and without a time. */
export const bodyOf = (text: string): string => withoutTag(withoutTimes(text));

/** Leading columns of times, ids and hosts, of which one is a time. The first may be a tag. */
const STAMP = /(?:\S{1,12} )?(?:[^\s\d]{0,40}\d\S{0,60} {1,6}){1,8}/y;
const CLOCK = /\d\d[:.]\d\d[:.]\d\d|\d{6} \d{6}/;

/** The earliest offset at which a line's message may begin: `timeEnd`, or after further columns of numbers. */
export function endOfStamp(text: string, start: number, timeEnd: number): number {
  STAMP.lastIndex = start;
  const stamp = STAMP.exec(text)?.[0] ?? '';
  // A word before the numbers may be the level, unless the time is in one of the later columns.
  const isStamp =
    CLOCK.test(stamp) && (timeEnd > start ? /^\S{0,12}\d/ : /^(?:\S{1,60} ){2,4}\S{0,40}\d[:.]\d/).test(stamp);
  return isStamp ? Math.max(timeEnd, start + stamp.length) : timeEnd;
}
