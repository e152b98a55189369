// A cheap keyword search that runs before the patterns of failure.ts. A property test shows that it passes every line
// that they flag.
import type { ScannedLines } from '../input/scanned-lines.js';
import { Result, type TextScanner, textScanner } from '../input/scan.js';
import { PatternGroup, STEMS } from './pattern-groups.js';

/** How a failed test or a diagnostic may start if it has no error word. */
const FAILURE_MARK = /^\s{0,40}(?:\d{1,4}\) |[_!]|[A-Z]{1,4}\d{3}|[^\s:]{1,200}:\d{1,6}:\d{1,4}: )/;

let loaded: TextScanner | undefined;

function loadScanner(): TextScanner {
  const scanner = textScanner();
  for (const [group, stems] of STEMS) scanner.exports.addStems(scanner.setText(stems), group);
  return scanner;
}

export interface PrefilterResult {
  /**
   * A hash of the error keywords in a text, or 0 if it has none. Lines with the same hash are likely to have the same
   * severity.
   */
  keywordHash: number;
  /** The groups of patterns that may match the text. */
  groups: PatternGroup;
}

export function prefilter(text: string): PrefilterResult {
  const { exports, results, setText } = (loaded ??= loadScanner());
  const length = setText(text);
  if (length < text.length) return { keywordHash: 1, groups: PatternGroup.All };
  const keywordHash = exports.prefilterText(length) || Number(hasMark(text));
  return { keywordHash, groups: results[Result.Groups]! };
}

/** The keyword hash of a short line that still has its time and its tag. */
export function keywordHashOfLine(text: string): number {
  const { exports, setText } = (loaded ??= loadScanner());
  return exports.prefilterLineText(setText(text));
}

/** The same without decoding the line. Undefined if the line is not ASCII, or has left the scanner. */
export function keywordHashOfBytes(block: ScannedLines, index: number): number | undefined {
  if (!block.isInScanner) return undefined;
  const { exports, results } = (loaded ??= loadScanner());
  const keywordHash = exports.prefilterLineBytes(block.start(index), block.start(index + 1) - 1);
  return results[Result.Groups]! & PatternGroup.NotAscii ? undefined : keywordHash;
}

export const hasMark = (text: string): boolean => FAILURE_MARK.test(text);

/** False only for a text that `severityOf` would call plain. */
export const mayBeFailure = (text: string): boolean => prefilter(text).keywordHash !== 0;
