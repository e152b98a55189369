// Finds the numbers that carry meaning: an HTTP status, an exit code, a count of failures, a log level. The words that
// mark them are listed in input/assembly/codes.ts.
import { type TextScanner, textScanner } from '../input/scan.js';
import type { ScannedLines } from '../input/scanned-lines.js';
import { PatternGroup } from './pattern-groups.js';

let loaded: TextScanner | undefined;

/** A hash of a text's codes, which differs for status 500 and 200, or for 3 failures and 0. It is 0 if there are none. */
export function codesOf(text: string, groups = PatternGroup.All): number {
  if (!(groups & (PatternGroup.Http | PatternGroup.Exit | PatternGroup.Count))) return 0;
  const { exports, setText } = (loaded ??= textScanner());
  return exports.hashCodesOfText(setText(text));
}

/** The same without decoding the line. Undefined if the line is not ASCII, or has left the scanner. */
export function codesOfBytes(batch: ScannedLines, index: number): number | undefined {
  if (!batch.isInScanner) return undefined;
  const codes = (loaded ??= textScanner()).exports.hashCodesOfBytes(batch.start(index), batch.start(index + 1) - 1);
  return codes < 0 ? undefined : codes;
}
