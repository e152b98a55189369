// Recovers the text around binary data in a log: NULs where a crash lost a page, or raw bytes that a program printed.
import { type Excerpt, keepRanges } from './text.js';

/** A few words in a row. Random bytes match this about once in ten gigabytes. */
export const WORDS =
  /[a-z]{2}[:,]? [a-z]{2,20}[:,]? [a-z]{2,20}[:,]? ?[a-z]{2}|[A-Z]{5}:? [a-z]{3,20} [a-z]{2}|[a-z]{5}: [a-z]{3,20} [a-z]{3}/;
/** More NULs in a row than text in UTF-16 or UTF-32 has. */
const NUL_RUN = /\0{8,}/g;
const RAW_BYTES = /[\0-\x06\x10-\x1a\x1c-\x1f]|\ufffd{2}/;
const READABLE = /[^\0-\x06\x10-\x1a\x1c-\x1f\ufffd]+(?:\ufffd[^\0-\x06\x10-\x1a\x1c-\x1f\ufffd]{4,})*/g;

export const hasHole = (text: string): boolean => text.includes('\0\0\0\0\0\0\0\0');

/** A line with its NULs and raw bytes cut out. Undefined if no readable text is left. */
export function textAmidData(line: Excerpt): Excerpt | undefined {
  const { text } = line;
  const isOnlyNuls = hasHole(text) && !RAW_BYTES.test(text.replace(NUL_RUN, ''));
  if (!isOnlyNuls && !WORDS.test(text)) return undefined;
  const readableRuns = [...text.matchAll(READABLE)].filter(([run]) => (isOnlyNuls ? /[a-z]{3}/i : WORDS).test(run));
  const ranges = readableRuns.map(({ 0: run, index }): [number, number] => [index, index + run.length]);
  return ranges.length > 0 ? keepRanges(line, ranges) : undefined;
}
