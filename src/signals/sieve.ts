// A cheap keyword search that runs before the patterns of failure.ts. A property test shows that it passes every line
// that they flag.
import type { ScannedLines } from '../input/scanned-lines.js';
import { Result, type TextScanner, textScanner } from '../input/scan.js';
import { Gate, STEMS } from './gates.js';

/** How a failed test or a diagnostic may start if it has no error word. */
const FAILURE_MARK = /^\s{0,40}(?:\d{1,4}\) |[_!]|[A-Z]{1,4}\d{3}|[^\s:]{1,200}:\d{1,6}:\d{1,4}: )/;

let loaded: TextScanner | undefined;

function loadScanner(): TextScanner {
  const scanner = textScanner();
  for (const [gate, stems] of STEMS) scanner.exports.addStems(scanner.setText(stems), gate);
  return scanner;
}

export interface Sieved {
  /**
   * A hash of the error keywords in a text, or 0 if it has none. Lines with the same hash are likely to have the same
   * severity.
   */
  signs: number;
  /** The groups of patterns that may match the text. */
  gates: Gate;
}

export function sieve(text: string): Sieved {
  const { exports, results, setText } = (loaded ??= loadScanner());
  const length = setText(text);
  if (length < text.length) return { signs: 1, gates: Gate.All };
  const signs = exports.sieveText(length) || Number(hasMark(text));
  return { signs, gates: results[Result.Gates]! };
}

/** The keyword hash of a short line that still has its time and its tag. */
export function signsOfLine(text: string): number {
  const { exports, setText } = (loaded ??= loadScanner());
  return exports.sieveLineText(setText(text));
}

/** The same without decoding the line. Undefined if the line is not ASCII, or has left the scanner. */
export function signsOfBytes(block: ScannedLines, index: number): number | undefined {
  if (!block.isInScanner) return undefined;
  const { exports, results } = (loaded ??= loadScanner());
  const signs = exports.sieveLineBytes(block.start(index), block.start(index + 1) - 1);
  return results[Result.Gates]! & Gate.NotAscii ? undefined : signs;
}

export const hasMark = (text: string): boolean => FAILURE_MARK.test(text);

/** False only for a text that `severityOf` would call plain. */
export const mayAlarm = (text: string): boolean => sieve(text).signs !== 0;
