import type { ShownLine } from '../digest/digest.js';
import type { Args, Range } from './call.js';
import type { ToolPolicy } from './policy.js';

/** A call whose output is stored text that the agent asked for. */
export interface Reading {
  /** The files, where they are known. */
  paths: string[];
  /** The file's own number for the output's first line, if the output is a stretch of one file. */
  firstLine?: number | undefined;
  /** How many lines were asked for, if a range was. */
  askedLines?: number | undefined;
}

const GUTTER = /^ {0,8}(\d{1,9})\|/;

/** The lines of a text. A last line end starts no further one. */
export const linesOf = (text: string): string[] => (text.endsWith('\n') ? text.slice(0, -1) : text).split('\n');

export function readingOf(role: ToolPolicy['role'], args: Args, text: string): Reading | undefined {
  const offset = args.count('offset');
  const limit = args.count('limit');
  if (role === 'process') {
    const isPage = args.text('action') === 'log' && (offset ?? limit) !== undefined;
    return isPage ? { paths: [], askedLines: 0 } : undefined;
  }
  if (role !== 'read') return undefined;
  const firstLine = Number(GUTTER.exec(text)?.[1]) || (offset ?? 1);
  const askedLines = limit ?? (firstLine > 1 ? linesOf(text).length : undefined);
  return { paths: args.path ? [args.path] : [], firstLine, askedLines };
}

/** The lines of `text` that are missing from `shown`, or cut there. */
export function unseenRanges(text: string, firstLine: number, shown: ShownLine[]): Range[] {
  const texts = new Map(shown.map((row) => [row.line, row.text]));
  const ranges: Range[] = [];
  for (const [index, line] of linesOf(text).entries()) {
    const number = firstLine + index;
    if (texts.get(number)?.includes(line.replace(GUTTER, '').trim())) continue;
    const last = ranges.at(-1);
    if (last?.[1] === number - 1) last[1] = number;
    else ranges.push([number, number]);
  }
  return ranges;
}
