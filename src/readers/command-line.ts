// Parses a shell command line for what it says about its output. The command is never run.

/** One program of a command line. */
export interface CommandStep {
  /** Without its folder. For git, with its subcommand: `git diff`. */
  program: string;
  args: string[];
}

interface LineRange {
  /** The file's own number for the first line printed. It is unknown for `tail -n 20`. */
  firstLine: number | undefined;
  /** The last line asked for. It is unset for the end of the file. */
  lastLine: number | undefined;
}

/** The part of one file that a command prints. */
interface FileRead extends LineRange {
  file: string;
}

/** The lines that one program prints of its files, or of its stdin if it has no files. */
interface PrintedRange extends LineRange {
  files: string[];
}

export interface ParsedCommand {
  /** As it was typed, or ''. Flags are looked for here, since they may be inside the quotes of `ssh` or `sh -c`. */
  text: string;
  /** The programs of each pipeline, without those that print nothing, such as `cd`. */
  pipelines: CommandStep[][];
  /** The first program of the first pipeline, or ''. */
  program: string;
  /** Whether several pipelines print one after another. */
  isChained: boolean;
  /** Set if the first pipeline prints lines of one file, as they are or numbered. */
  read: FileRead | undefined;
  /** The packages, services or build targets that it works on, as in `brew install a b c`. */
  targets: string[];
}

const MAX_COMMAND_CHARS = 4000;
const MAX_TARGETS = 16;
const TOKEN = /&&|\|[|&]?|[;\n]|(?:\d|&)?>{1,2}&?|[&<]|(?:[^\s"'\\|&;<>]|\\[\s\S]|'[^']{0,4000}'|"[^"]{0,4000}")+/g;
const QUOTING = /'([^']{0,4000})'|"([^"]{0,4000})"|\\([\s\S])/g;
/** A path is not a target: it says where to work, and most lines of the output would contain it. */
const TARGET = /^[a-z][\w-]{2,60}(?=$|[=@])/i;
const SEPARATORS = new Set(['&&', '||', ';', '&', '\n']);
const WRAPPERS = new Set(['sudo', 'env', 'time', 'command', 'exec', 'nice', 'xargs']);
const SILENT_PROGRAMS = new Set(['', 'cd', 'export', 'set', 'source', '.', 'true', ':']);
export const WHOLE_FILE_READERS = new Set(['cat', 'nl', 'bat', 'batcat', 'less', 'more']);

function parseStep(words: string[]): CommandStep {
  const start = words.findIndex((word) => !WRAPPERS.has(word) && !/^(?:\w+=|-)/.test(word));
  const [path = '', ...args] = start < 0 ? [] : words.slice(start);
  const program = path.slice(path.lastIndexOf('/') + 1);
  if (program !== 'git') return { program, args };
  const at = args.findIndex((arg, index) => !arg.startsWith('-') && !/^-c$/i.test(args[index - 1] ?? ''));
  return at < 0 ? { program, args } : { program: `git ${args[at]}`, args: args.slice(at + 1) };
}

function parsePipelines(command: string): CommandStep[][] {
  const pipelines: string[][][] = [[[]]];
  let isRedirectTarget = false;
  for (const token of command.slice(0, MAX_COMMAND_CHARS).replaceAll('\\\n', ' ').match(TOKEN) ?? []) {
    const pipeline = pipelines.at(-1)!;
    if (SEPARATORS.has(token)) pipelines.push([[]]);
    else if (token.startsWith('|')) pipeline.push([]);
    else if (/^[\d&]?>/.test(token)) isRedirectTarget = true;
    else if (isRedirectTarget) isRedirectTarget = false;
    else if (token !== '<') pipeline.at(-1)!.push(token.replace(QUOTING, '$1$2$3'));
  }
  return pipelines.map((steps) => steps.map(parseStep)).filter(([first]) => !SILENT_PROGRAMS.has(first!.program));
}

/** The arguments that are neither flags nor counts. */
export const operandsOf = (args: string[]): string[] => args.filter((arg) => !/^(?:-|\+?\d+$)/.test(arg));

/** Whether sed prints only the lines that its script asks for. */
export const isQuietSed = (args: string[]): boolean =>
  args.some((arg) => /^(?:-[Er]?n[Er]?e?|--quiet|--silent)$/.test(arg));

/** Which lines of its input a program prints. Undefined for a program that does more than pick lines. */
function printedRangeOf({ program, args }: CommandStep): PrintedRange | undefined {
  const files = operandsOf(args);
  if (WHOLE_FILE_READERS.has(program)) {
    const mayDropLines = args.some((arg) => /^(?:-\w{0,8}[rs]|--line-range)/.test(arg));
    return { files, firstLine: mayDropLines ? undefined : 1, lastLine: undefined };
  }
  if (program === 'git show' && files.length === 1 && files[0]!.includes(':')) {
    return { files, firstLine: 1, lastLine: undefined };
  }
  if (program === 'sed') {
    const range = /^(\d+)(?:,(\+?)(\d+|\$))? ?p(?:; ?\d+q)?$/.exec(files[0] ?? '');
    if (!range || !isQuietSed(args)) return undefined;
    const [, first, plus, last = first] = range;
    const lastLine = last === '$' ? undefined : Number(last) + (plus ? Number(first) : 0);
    return { files: files.slice(1), firstLine: Number(first), lastLine };
  }
  if (program !== 'head' && program !== 'tail') return undefined;
  const flags = args.filter((arg) => !files.includes(arg)).join('');
  const [, plus, count] = /^(?:-n|--lines=?|-)?(\+?)(\d+)$/.exec(flags || '-n10') ?? [];
  const lines = count === undefined ? undefined : Number(count);
  return program === 'head'
    ? { files, firstLine: 1, lastLine: lines }
    : { files, firstLine: plus ? Math.max(lines!, 1) : undefined, lastLine: undefined };
}

function fileReadBy(pipeline: CommandStep[]): FileRead | undefined {
  const [source, ...filters] = pipeline.map(printedRangeOf);
  if (source?.files.length !== 1 || /[$*?`]/.test(source.files[0]!)) return undefined;
  let { firstLine, lastLine } = source;
  for (const filter of filters) {
    if (filter?.files.length !== 0) return undefined;
    const skipped = firstLine === undefined ? undefined : firstLine - 1;
    if (skipped !== undefined && filter.lastLine) lastLine = Math.min(lastLine ?? Infinity, skipped + filter.lastLine);
    firstLine = skipped === undefined || filter.firstLine === undefined ? undefined : skipped + filter.firstLine;
  }
  return { file: source.files[0]!, firstLine, lastLine };
}

/** The first argument is a subcommand, and one after a flag is the flag's value, so neither is a target. */
function targetsOf(pipelines: CommandStep[][]): string[] {
  const operands = pipelines.flatMap(([step]) =>
    step!.args.filter((_, at, args) => at > 0 && !args[at - 1]!.startsWith('-')),
  );
  return [...new Set(operands.flatMap((operand) => TARGET.exec(operand) ?? []))].slice(0, MAX_TARGETS);
}

export function readCommandLine(text = ''): ParsedCommand {
  const pipelines = parsePipelines(text);
  const [first = []] = pipelines;
  return {
    text,
    pipelines,
    program: first[0]?.program ?? '',
    isChained: pipelines.length > 1,
    read: fileReadBy(first),
    targets: targetsOf(pipelines),
  };
}

/** Finds any of the command's targets as a whole word. */
export function targetPattern({ targets }: ParsedCommand): RegExp | undefined {
  return targets.length > 0 ? new RegExp(`(?<![a-z])(?:${targets.join('|')})(?![a-z])`) : undefined;
}

/** Whether a command that printed `lineCount` lines may have left others out, as `head`, `tail` and `sed` do. */
export function mayOmitLines({ pipelines }: ParsedCommand, lineCount: number): boolean {
  return pipelines.flat().some((step) => {
    const range = step.program === 'cat' ? undefined : printedRangeOf(step);
    if (!range) return false;
    // Without a count of lines, `head` counts bytes or stops short of the end.
    const lastLine = range.lastLine ?? (step.program === 'head' ? 0 : Infinity);
    return range.firstLine !== 1 || lineCount >= lastLine;
  });
}
