// The lines of a source file for its map: those that the host gave, and the rest from the disk where that is safe.
import { GUTTER } from '../../readers/document/numbering.js';
import { readTextFile } from '../guard/disk.js';
import { isPartial } from '../plan/hints.js';
import { findHostCut } from '../plan/notices.js';
import type { CallPlan } from '../plan/plan.js';

export interface SourcePage {
  /** The host's lines, with its numbers before them. No other text is ever shown. */
  rows: string[];
  /** The same lines without numbers, and then any from the disk. */
  code: string[];
  /** The file's number for the first line. */
  firstLine: number;
  /** A definition that reaches past this many lines may go on after them. */
  completeLines: number;
}

/** The host may have masked or clipped the other lines. */
const MIN_MATCHING_SHARE = 0.95;
const MAX_MAPPED_CHARS = 5e6;
const CONFLICT = /^<{7} /;

const linesOf = (text: string): string[] => text.replace(/^\uFEFF|\r?\n$/g, '').split(/\r?\n/);

/** The lines after a page, if the file on this machine starts with that page. */
function linesAfter(page: string[], path: string): string[] | undefined {
  const lines = linesOf(readTextFile(path)?.toString() ?? '');
  const matching = page.filter((line, index) => line.trimEnd() === (lines[index] ?? '').trimEnd());
  return matching.length >= page.length * MIN_MATCHING_SHARE ? lines.slice(page.length) : undefined;
}

/** Undefined if the lines have no known place in the file, or hold a merge conflict, which matters more than a map. */
export function sourcePageOf(plan: CallPlan, firstLine: number): SourcePage | undefined {
  const { text, gutter = GUTTER, localPath, read } = plan;
  if (text.length > MAX_MAPPED_CHARS || findHostCut(text, plan.profile)) return undefined;
  const lines = linesOf(text);
  const isNumbered = gutter.test(lines[0]!);
  if (isNumbered && lines.some((line, index) => Number(gutter.exec(line)?.[1]) !== firstLine + index)) return undefined;
  const code = isNumbered ? lines.map((line) => line.replace(gutter, '')) : lines;
  if (code.some((line) => CONFLICT.test(line))) return undefined;
  const rows = isNumbered ? lines.map((line) => line.trimStart()) : lines;
  const rest = localPath && firstLine === 1 ? linesAfter(code, localPath) : undefined;
  if (rest) return { rows, code: code.concat(rest), firstLine, completeLines: Infinity };
  const mayGoOn = isPartial(plan) || lines.length >= (read?.askedLines ?? Infinity);
  const lastCode = code.findLastIndex((line) => /\w/.test(line) && !/^\s*(?:#|\/[/*]|\*)/.test(line));
  return { rows, code, firstLine, completeLines: mayGoOn ? lastCode : Infinity };
}
