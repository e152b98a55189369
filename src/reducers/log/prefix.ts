import { anyOf } from './severity.js';

/** What a CI runner puts before every line: a time, and in `gh run view --log` the job and step before that. */
const RUNNER_PREFIX = /^(?:[^\t]{1,120}\t[^\t]{1,120}\t)?\ufeff?\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6,9}Z(?: |$)/;

/** A time at the start of a line, as programs write it. */
const TIME = anyOf(
  'y',
  /\[?(?:\d{1,4}[-/.]\d\d(?:[-/.]\d{1,4})?[T -]|(?:[A-Z][a-z]{2} ){1,2} ?\d\d? )?\d\d?:\d\d?:\d\d?(?:[.,:]\d{1,9})?(?:Z| ?[+-]\d\d:?\d\d| [AP]M| UTC| \d{4}(?=\]))?\]?(?: - |[ ,:|] ?)/,
  /\[ {0,8}\d{1,8}\.\d{3,6}\] /,
);

export function runnerPrefixLength(text: string): number {
  return RUNNER_PREFIX.exec(text)?.[0].length ?? 0;
}

/** Where the line goes on after a time at `from`, or `from` if there is none. */
export function endOfTime(text: string, from: number): number {
  TIME.lastIndex = from;
  return TIME.test(text) ? TIME.lastIndex : from;
}

/** The line without the times before it. */
export function bodyOf(text: string): string {
  return text.slice(endOfTime(text, runnerPrefixLength(text)));
}
