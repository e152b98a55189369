// Finds stretches of lines that are plainly of one kind, amid others.
import type { Kind } from '../../digest/digest.js';
import { firstMatch, type PatternTable } from '../../signals/patterns.js';
import { readCommandLine } from '../../readers/command-line.js';
import { detect, SAMPLE_BYTES } from '../detect.js';
import { isRule } from '../../readers/records/table/ruling.js';

/** Fewer lines than this are not worth a reader of their own. */
const LEAST_LINES = 12;
/** Output with more stretches than this is one thing that has parts, such as a report. */
const MAX_TRIED = 40;

export interface Stretch<Name = Kind> {
  /** The index of its first line, and of the one after its last. */
  from: number;
  to: number;
  kind: Name;
}

/** What starts a stretch, and what carries it on. */
const TEXTURES: PatternTable<RegExp> = [
  [
    /^diff --git /,
    /^(?:[ +@\\-]|$|diff |index |(?:new|deleted|old) (?:file )?mode |similarity |rename |Binary files )/,
  ],
  [/^[[{]$|^\[?\{"/, /^(?:[\s}\]]|\{")/],
  [/^[^\s:]{1,500}:\d{1,9}:/, /^[^\s:]{1,500}[:-]\d{1,9}[:-]|^--$/],
  [/^[\w.@~-]{0,200}[/.][^\s:]{1,1000}$/, /^[^\s:]{1,1000}$/],
];
const COLUMNS = /\S(?: {2}|\t| [|│])|^[|│]/;
const READ_APART: Kind[] = ['table', 'csv', 'diff', 'json', 'jsonl', 'search', 'listing', 'git-status'];

const isInColumns = (line: string): boolean => COLUMNS.test(line) || isRule(line);
const isCapitals = (line: string): boolean => /^\s{0,8}[A-Z][^a-z\d]{8,400}$/.test(line) && !isRule(line);

function endOfStretch(lines: string[], from: number, hasTablesOnly: boolean): number {
  const goesOn = hasTablesOnly ? undefined : firstMatch(TEXTURES, lines[from]!);
  let to = from + 1;
  if (goesOn) while (to < lines.length && goesOn.test(lines[to]!)) to++;
  else if (isInColumns(lines[from]!)) {
    // A row whose cells are all full has no padding, and a header in capitals starts another table.
    const isRow = (at: number): boolean =>
      lines[at] !== '' && (isInColumns(lines[at]!) || isInColumns(lines[at + 1] ?? ''));
    while (to < lines.length && isRow(to) && (to < from + 2 || !isCapitals(lines[to]!))) to++;
  }
  return to;
}

export function stretchesIn(lines: string[], hasTablesOnly: boolean): Stretch[] {
  const stretches: Stretch[] = [];
  for (let start = 0, end, tried = 0; start < lines.length; start = end) {
    end = endOfStretch(lines, start, hasTablesOnly);
    if (end - start < LEAST_LINES && (hasTablesOnly || !/^\[?\{".{400}/.test(lines[start]!))) continue;
    if (++tried > MAX_TRIED) return [];
    const sample = Buffer.from(`${lines.slice(start, end).join('\n')}\n`).subarray(0, SAMPLE_BYTES);
    const { kind } = detect(sample, { budget: 0, command: readCommandLine(), hasFailed: hasTablesOnly });
    if (hasTablesOnly ? kind === 'table' : READ_APART.includes(kind)) stretches.push({ from: start, to: end, kind });
  }
  return stretches;
}
