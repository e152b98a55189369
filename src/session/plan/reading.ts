import { posix } from 'node:path';
import {
  isQuietSed,
  operandsOf,
  readCommandLine,
  type CommandStep,
  WHOLE_FILE_READERS,
} from '../../readers/command-line.js';
import type { Args } from '../call.js';
import { countLines } from '../lines.js';
import type { ToolPolicy } from '../policy.js';

/** A call whose output is stored text that the agent asked for. */
export interface ReadRequest {
  /** The files, where they are known. */
  paths: string[];
  /** The file's own number for the output's first line, if the output is a known stretch of one file. */
  firstLine?: number | undefined;
  /** How many lines were asked for, if a range was. */
  askedLines?: number | undefined;
}

const PAGERS = new Set([...WHOLE_FILE_READERS, 'head', 'tail']);
const AWK_RANGE = /^NR[NR\d <=>&,]{1,60}$/;
const SHOWERS = new Set(['git diff', 'git show', 'git help', 'man']);
/** These only put a title between reads. */
const TITLERS = new Set(['echo', 'printf']);
const LEADING_CD = /^cd ["']?([\w./~ -]{0,500}[\w./~-])["']? ?(?:&&|;)/;

/** Whether a step picks lines by a script, which is its first operand. */
const picks = ({ program, args }: CommandStep): boolean =>
  program === 'sed' ? isQuietSed(args) : program === 'awk' && AWK_RANGE.test(args[0] ?? '');
const pages = (step: CommandStep): boolean => PAGERS.has(step.program) || picks(step);
const shows = ({ program, args }: CommandStep): boolean => SHOWERS.has(program) || args.includes('--help');

/** A file's path from the folder in which the host runs commands. */
function located(args: Args, file: string): string {
  const folders = [args.folder, LEADING_CD.exec(args.command ?? '')?.[1]];
  return folders.reduceRight<string>(
    (path, folder) => (folder && !/^[/~]/.test(path) ? posix.join(folder, path) : path),
    file,
  );
}

/** The files whose own lines are in a command's output, whatever else is. */
export function filesPrinted(args: Args): string[] {
  const readers = readCommandLine(args.command).pipelines.flatMap((steps) => (steps.every(pages) ? [steps[0]!] : []));
  return readers.flatMap((step) => operandsOf(step.args).slice(picks(step) ? 1 : 0)).map((file) => located(args, file));
}

function shellReading(args: Args, text: string): ReadRequest | undefined {
  const { pipelines: all, read, isChained } = readCommandLine(args.command);
  const pipelines = all.filter(([first]) => !TITLERS.has(first!.program));
  const onlyReads = pipelines.every(([first, ...rest]) => (pages(first!) || shows(first!)) && rest.every(pages));
  if (pipelines.length === 0 || !onlyReads) return undefined;
  if (isChained || !read) {
    const isRanged = pipelines.every((steps) => steps.some(picks));
    return { paths: filesPrinted(args), askedLines: isRanged ? countLines(text) : undefined };
  }
  const { file, firstLine, lastLine } = read;
  const isRanged = firstLine !== undefined && (firstLine > 1 || lastLine !== undefined);
  const askedLines = isRanged ? (lastLine ? lastLine - firstLine + 1 : countLines(text)) : undefined;
  return { paths: [located(args, file)], firstLine, askedLines };
}

export function readingOf(role: ToolPolicy['role'], args: Args, text: string): ReadRequest | undefined {
  if (role === 'shell') return shellReading(args, text);
  if (role !== 'read') return undefined;
  const offset = args.positiveInteger('offset');
  const firstLine = offset ?? 1;
  const askedLines = args.positiveInteger('limit') ?? (offset && countLines(text));
  return { paths: args.path ? [args.path] : [], firstLine, askedLines };
}
