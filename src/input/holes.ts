// A log may have holes: NULs where a crash lost a page, or raw bytes that a program printed. The text around them counts.
import { type Excerpt, keepRanges } from './text.js';

/** Random bytes spell so many words about once in ten gigabytes. */
export const WORDS =
  /[a-z]{2}[:,]? [a-z]{2,20}[:,]? [a-z]{2,20}[:,]? ?[a-z]{2}|[A-Z]{5}:? [a-z]{3,20} [a-z]{2}|[a-z]{5}: [a-z]{3,20} [a-z]{3}/;
/** More in a row than UTF-16 or UTF-32 has. */
const NULS = /\0{8,}/g;
const RAW = /[\0-\x06\x10-\x1a\x1c-\x1f]|\ufffd{2}/;
const READABLE = /[^\0-\x06\x10-\x1a\x1c-\x1f\ufffd]+(?:\ufffd[^\0-\x06\x10-\x1a\x1c-\x1f\ufffd]{4,})*/g;

export const hasHole = (text: string): boolean => text.includes('\0\0\0\0\0\0\0\0');

/** The text of a line that has NULs or raw bytes in it, with those cut. Undefined if it has none. */
export function textAmidData(line: Excerpt): Excerpt | undefined {
  const { text } = line;
  const isOnlyNuls = hasHole(text) && !RAW.test(text.replace(NULS, ''));
  if (!isOnlyNuls && !WORDS.test(text)) return undefined;
  const stretches = [...text.matchAll(READABLE)].filter(([run]) => (isOnlyNuls ? /[a-z]{3}/i : WORDS).test(run));
  const ranges = stretches.map(({ 0: run, index }): [number, number] => [index, index + run.length]);
  return ranges.length > 0 ? keepRanges(line, ranges) : undefined;
}
