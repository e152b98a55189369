// Works out whether a call reads stored text, such as a file or a diff, and which lines it asks for.
import { posix } from 'node:path';
import {
  isQuietSed,
  operandsOf,
  readCommandLine,
  type ParsedCommand,
  type CommandStep,
  WHOLE_FILE_READERS,
} from '../../readers/command-line.js';
import type { Args } from '../call.js';
import { countLines } from '../lines.js';
import type { Tool } from '../profile.js';

/** A call whose output is stored text that the agent asked for. */
export interface ReadRequest {
  /** The files, where they are known. */
  paths: string[];
  /** The file's own number for the output's first line, if the output is a known range of one file. */
  firstLine?: number | undefined;
  /** How many lines were asked for, if a range was. */
  askedLines?: number | undefined;
}

const FILE_PRINTERS = new Set([...WHOLE_FILE_READERS, 'head', 'tail']);
const AWK_RANGE = /^NR[NR\d <=>&,]{1,60}$/;
const DOCUMENT_PRINTERS = new Set(['git diff', 'git show', 'git help', 'man']);
/** Agents use these only to print a title between two reads. */
const TITLE_PRINTERS = new Set(['echo', 'printf']);
const LEADING_CD = /^cd ["']?([\w./~ -]{0,500}[\w./~-])["']? ?(?:&&|;)/;

/** Whether a step is `sed -n` or `awk` with a range of lines. Its first operand is then a script and not a file. */
const selectsByScript = ({ program, args }: CommandStep): boolean =>
  program === 'sed' ? isQuietSed(args) : program === 'awk' && AWK_RANGE.test(args[0] ?? '');
const printsLinesVerbatim = (step: CommandStep): boolean => FILE_PRINTERS.has(step.program) || selectsByScript(step);
const printsDocument = ({ program, args }: CommandStep): boolean =>
  DOCUMENT_PRINTERS.has(program) || args.includes('--help');

/** A file's path from the folder in which the host runs commands. */
function pathFromHostFolder(args: Args, file: string): string {
  const folders = [args.folder, LEADING_CD.exec(args.command ?? '')?.[1]];
  return folders.reduceRight<string>(
    (path, folder) => (folder && !/^[/~]/.test(path) ? posix.join(folder, path) : path),
    file,
  );
}

/** The files whose lines are in a command's output, whatever else is in it. */
export function filesPrinted(args: Args, { pipelines }: ParsedCommand = readCommandLine(args.command)): string[] {
  return pipelines
    .filter((steps) => steps.every(printsLinesVerbatim))
    .flatMap(([first]) => operandsOf(first!.args).slice(selectsByScript(first!) ? 1 : 0))
    .map((file) => pathFromHostFolder(args, file));
}

function parseShellRead(args: Args, commandLine: ParsedCommand, text: string): ReadRequest | undefined {
  const { read, isChained } = commandLine;
  const pipelines = commandLine.pipelines.filter(([first]) => !TITLE_PRINTERS.has(first!.program));
  const onlyReads = pipelines.every(
    ([first, ...rest]) => (printsLinesVerbatim(first!) || printsDocument(first!)) && rest.every(printsLinesVerbatim),
  );
  if (pipelines.length === 0 || !onlyReads) return undefined;
  if (isChained || !read) {
    const isRanged = pipelines.every((steps) => steps.some(selectsByScript));
    return { paths: filesPrinted(args, commandLine), askedLines: isRanged ? countLines(text) : undefined };
  }
  const { file, firstLine, lastLine } = read;
  const paths = [pathFromHostFolder(args, file)];
  if (firstLine === undefined || (firstLine <= 1 && lastLine === undefined)) return { paths, firstLine };
  return { paths, firstLine, askedLines: lastLine ? lastLine - firstLine + 1 : countLines(text) };
}

/** `read` is set if the call does nothing but read. `files` also covers a command that prints files among other output. */
export function parseRead(
  role: Tool['role'],
  args: Args,
  text: string,
): { read?: ReadRequest | undefined; files: string[] } {
  if (role === 'shell') {
    const commandLine = readCommandLine(args.command);
    const read = parseShellRead(args, commandLine, text);
    return { read, files: read?.paths ?? filesPrinted(args, commandLine) };
  }
  if (role !== 'read') return { files: [] };
  const listed = args.path ? [] : args.texts('paths');
  if (listed.length > 0) return { read: { paths: listed }, files: listed };
  const offset = args.positiveInteger('offset');
  const askedLines = args.positiveInteger('limit') ?? (offset && countLines(text));
  const paths = args.path ? [args.path] : [];
  return { read: { paths, firstLine: offset ?? 1, askedLines }, files: paths };
}
