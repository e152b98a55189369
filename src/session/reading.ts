import { posix } from 'node:path';
import type { ShownLine } from '../digest/digest.js';
import { operandsOf, readCommandLine, type Step, WHOLE_FILE_READERS } from '../reducers/command-line.js';
import { GUTTER } from '../reducers/text/numbering.js';
import type { Args, Range, SessionDigest } from './call.js';
import type { Plan } from './plan.js';
import type { ToolPolicy } from './policy.js';

/** A call whose output is stored text that the agent asked for. */
export interface Reading {
  /** The files, where they are known. */
  paths: string[];
  /** The file's own number for the output's first line, if the output is a known stretch of one file. */
  firstLine?: number | undefined;
  /** How many lines were asked for, if a range was. */
  askedLines?: number | undefined;
}

const PAGERS = new Set([...WHOLE_FILE_READERS, 'head', 'tail', 'sed']);
const SHOWERS = new Set(['git diff', 'git show', 'git help', 'man']);
/** These only put a title between reads. */
const TITLERS = new Set(['echo', 'printf']);
const LEADING_CD = /^cd ["']?([\w./~ -]{0,500}[\w./~-])["']? ?(?:&&|;)/;

/** The lines of a text. A last line end starts no further one. */
export const linesOf = (text: string): string[] => (text.endsWith('\n') ? text.slice(0, -1) : text).split('\n');

const pages = ({ program, args }: Step): boolean => PAGERS.has(program) && (program !== 'sed' || args.includes('-n'));
const shows = ({ program, args }: Step): boolean => SHOWERS.has(program) || args.includes('--help');

function filesOf(step: Step): string[] {
  return operandsOf(step.args).slice(step.program === 'sed' ? 1 : 0);
}

/** A file's path from the folder in which the host runs commands. */
function located(args: Args, file: string): string {
  const folders = [args.text('workdir', 'cwd'), LEADING_CD.exec(args.command ?? '')?.[1]];
  return folders.reduceRight<string>(
    (path, folder) => (folder && !/^[/~]/.test(path) ? posix.join(folder, path) : path),
    file,
  );
}

/** The files whose own lines are in a command's output, whatever else is. */
function filesPrinted(args: Args, pipelines: Step[][]): string[] {
  const printing = pipelines.filter((steps) => steps.every(pages));
  return printing.flatMap(([first]) => filesOf(first!)).map((file) => located(args, file));
}

function shellReading(args: Args, text: string): Reading | undefined {
  const { pipelines: all, read, isChained } = readCommandLine(args.command);
  const pipelines = all.filter(([first]) => !TITLERS.has(first!.program));
  const onlyReads = pipelines.every(([first, ...rest]) => (pages(first!) || shows(first!)) && rest.every(pages));
  if (pipelines.length === 0 || !onlyReads) return undefined;
  if (isChained || !read) {
    const isRanged = pipelines.every((steps) => steps.some(({ program }) => program === 'sed'));
    return { paths: filesPrinted(args, pipelines), askedLines: isRanged ? linesOf(text).length : undefined };
  }
  const { file, firstLine, lastLine } = read;
  const isRanged = firstLine !== undefined && (firstLine > 1 || lastLine !== undefined);
  const askedLines = isRanged ? (lastLine ? lastLine - firstLine + 1 : linesOf(text).length) : undefined;
  return { paths: [located(args, file)], firstLine, askedLines };
}

export function readingOf(role: ToolPolicy['role'], args: Args, text: string): Reading | undefined {
  if (role === 'shell') return shellReading(args, text);
  const offset = args.count('offset');
  const limit = args.count('limit');
  if (role === 'process') {
    // There is no other way to these lines, so a page of any length counts as a short range.
    const isPage = args.text('action') === 'log' && (offset ?? limit) !== undefined;
    return isPage ? { paths: [], firstLine: offset && offset + 1, askedLines: 0 } : undefined;
  }
  if (role !== 'read') return undefined;
  const firstLine = offset ?? 1;
  const askedLines = limit ?? (offset && linesOf(text).length);
  return { paths: args.path ? [args.path] : [], firstLine, askedLines };
}

/** What a host needs to know of a shortened result so as not to let it replace a file. */
export function omissionsOf({ role, args, reading }: Plan, ranges: Range[]): Pick<SessionDigest, 'omitted' | 'files'> {
  const [path] = reading?.paths ?? [];
  if (reading?.firstLine !== undefined) return path && ranges.length > 0 ? { omitted: { path, ranges } } : {};
  const files = role === 'shell' ? filesPrinted(args, readCommandLine(args.command).pipelines) : [];
  return files.length > 0 ? { files } : {};
}

/** A read's lines without their numbers, or undefined unless the first line has the number that it should. */
export function withoutGutter(text: string, firstLine: number): string | undefined {
  if (Number(GUTTER.exec(text)?.[1]) !== firstLine) return undefined;
  return text.replace(new RegExp(GUTTER, 'gm'), '');
}

/** Turns the numbers in markers, which count from the first line read, into the file's own. */
export function renumbered(digest: string, firstLine: number): string {
  return digest.replace(
    /(?<=^\[… lines? )\d{1,9}(?:-\d{1,9})?(?=\]$)|(?<=alike, last at line )\d{1,9}(?=\]$)/gm,
    (numbers) => numbers.replace(/\d+/g, (number) => String(Number(number) + firstLine - 1)),
  );
}

/** The lines of `text` that `digest` lacks or shows only in part, by the file's own numbers. */
export function unseenRanges(text: string, firstLine: number, shown: ShownLine[], digest: string): Range[] {
  const rows = new Map(shown.map((row) => [row.line, row.text]));
  const lines = linesOf(text);
  const ranges: Range[] = [];
  for (const [index, line] of lines.entries()) {
    const words = line.replace(GUTTER, '').trim();
    if (rows.get(index + 1)?.includes(words)) continue;
    const last = ranges.at(-1);
    if (last?.[1] === firstLine + index - 1) last[1]++;
    // A read tool numbers the nothing after a file's last line end.
    else if (words !== '' || index < lines.length - 1) ranges.push([firstLine + index, firstLine + index]);
  }
  // A few short lines are shown where their marker would be longer.
  const isBridged = ([first, last]: Range): boolean => {
    const from = first - firstLine;
    return (
      last - first < 3 &&
      digest.includes(`\n${lines.slice(Math.max(0, from - 1), from + last - first + 2).join('\n')}\n`)
    );
  };
  return ranges.filter((range) => !isBridged(range));
}
