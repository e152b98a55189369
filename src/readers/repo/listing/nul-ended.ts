import { isUtf8 } from 'node:buffer';
import { LINE_FEED } from '../../../input/text.js';

/** UTF-16 has a NUL in every other byte, and paths are longer than this as a rule. */
const MIN_RECORD_BYTES = 4;
const MIN_RECORDS = 3;

/**
 * Whether each record of a sample ends with a NUL, as with `find -print0` and `git status -z`. A run of NULs is a hole
 * in a file and does not count.
 */
export function isNulEnded(sample: Buffer): boolean {
  const records = sample.subarray(0, sample.lastIndexOf(0) + 1);
  if (records.length < sample.length / 2 || !isUtf8(records)) return false;
  const text = records.toString('latin1');
  const count = text.split('\0').length - 1;
  const hasFewLines = text.split('\n').length <= count + 1;
  return (
    count >= MIN_RECORDS && text.length >= count * MIN_RECORD_BYTES && hasFewLines && !/\0\0|[\x01-\x06]/.test(text)
  );
}

/** A copy with a line for each record. */
export function withLineEnds(bytes: Buffer): Buffer {
  const copy = Buffer.from(bytes);
  for (let at = copy.indexOf(0); at >= 0; at = copy.indexOf(0, at + 1)) copy[at] = LINE_FEED;
  return copy;
}
