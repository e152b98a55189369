// What a shell command line says about its output. It is only ever read, never run.

/** One program of a command line. */
export interface CommandStep {
  /** Without its folder. For git, with its subcommand: `git diff`. */
  program: string;
  args: string[];
}

/** The part of one file that a command prints. */
interface FileRead {
  file: string;
  /** The file's own number for the first line printed. It is unknown for `tail -n 20`. */
  firstLine: number | undefined;
  /** The last line asked for. It is unset for the end of the file. */
  lastLine: number | undefined;
}

export interface CommandLine {
  /** The programs of each pipeline, without those that print nothing, such as `cd`. */
  pipelines: CommandStep[][];
  /** The first program of the first pipeline, or ''. */
  program: string;
  isPiped: boolean;
  /** Whether several pipelines print one after another. */
  isChained: boolean;
  /** Set if the first pipeline prints lines of one file, as they are or numbered. */
  read: FileRead | undefined;
}

/** So much of a command line is read. */
const READ_CHARS = 4000;
const TOKEN = /&&|\|[|&]?|[;\n]|(?:\d|&)?>{1,2}&?|[&<]|(?:[^\s"'\\|&;<>]|\\[\s\S]|'[^']{0,4000}'|"[^"]{0,4000}")+/g;
const QUOTING = /'([^']{0,4000})'|"([^"]{0,4000})"|\\([\s\S])/g;
const SEPARATORS = new Set(['&&', '||', ';', '&', '\n']);
const WRAPPERS = new Set(['sudo', 'env', 'time', 'command', 'exec', 'nice', 'xargs']);
const SILENT = new Set(['', 'cd', 'export', 'set', 'source', '.', 'true', ':']);
export const WHOLE_FILE_READERS = new Set(['cat', 'nl', 'bat', 'batcat', 'less', 'more']);

function stepOf(words: string[]): CommandStep {
  const start = words.findIndex((word) => !WRAPPERS.has(word) && !/^(?:\w+=|-)/.test(word));
  const [path = '', ...args] = start < 0 ? [] : words.slice(start);
  const program = path.slice(path.lastIndexOf('/') + 1);
  if (program !== 'git') return { program, args };
  const at = args.findIndex((arg, index) => !arg.startsWith('-') && !/^-c$/i.test(args[index - 1] ?? ''));
  return at < 0 ? { program, args } : { program: `git ${args[at]}`, args: args.slice(at + 1) };
}

function pipelinesOf(command: string): CommandStep[][] {
  const pipelines: string[][][] = [[[]]];
  let isTarget = false;
  for (const token of command.slice(0, READ_CHARS).replaceAll('\\\n', ' ').match(TOKEN) ?? []) {
    const pipeline = pipelines.at(-1)!;
    if (SEPARATORS.has(token)) pipelines.push([[]]);
    else if (token.startsWith('|')) pipeline.push([]);
    else if (/^[\d&]?>/.test(token)) isTarget = true;
    else if (isTarget) isTarget = false;
    else if (token !== '<') pipeline.at(-1)!.push(token.replace(QUOTING, '$1$2$3'));
  }
  return pipelines.map((steps) => steps.map(stepOf)).filter(([first]) => !SILENT.has(first!.program));
}

interface Selection extends Omit<FileRead, 'file'> {
  files: string[];
}

/** The arguments that are neither flags nor counts. */
export const operandsOf = (args: string[]): string[] => args.filter((arg) => !/^(?:-|\+?\d+$)/.test(arg));

/** Whether sed prints only the lines that its script asks for. */
export const isQuietSed = (args: string[]): boolean =>
  args.some((arg) => /^(?:-[Er]?n[Er]?e?|--quiet|--silent)$/.test(arg));

/** Which lines of its input a program passes on, if that is all it does. */
function selectionOf({ program, args }: CommandStep): Selection | undefined {
  const files = operandsOf(args);
  if (WHOLE_FILE_READERS.has(program)) {
    return args.some((arg) => /^(?:-\w{0,8}[rs]|--line-range)/.test(arg))
      ? { files, firstLine: undefined, lastLine: undefined }
      : { files, firstLine: 1, lastLine: undefined };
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
  const [, plus, count] = /^(?:-n|--lines=?|-)?(\+?)(\d+)$/.exec(flags || '10') ?? [];
  const lines = count === undefined ? undefined : Number(count);
  return program === 'head'
    ? { files, firstLine: 1, lastLine: lines }
    : { files, firstLine: plus ? Math.max(lines!, 1) : undefined, lastLine: undefined };
}

function readOf(pipeline: CommandStep[]): FileRead | undefined {
  const [source, ...filters] = pipeline.map(selectionOf);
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

export function readCommandLine(command = ''): CommandLine {
  const pipelines = pipelinesOf(command);
  const [first = []] = pipelines;
  return {
    pipelines,
    program: first[0]?.program ?? '',
    isPiped: pipelines.some((steps) => steps.length > 1),
    isChained: pipelines.length > 1,
    read: readOf(first),
  };
}

/** Whether a command that printed so many lines left others out, as `head`, `tail` and a range of `sed` may. */
export function takesPart(command: string | undefined, lines: number): boolean {
  const leavesOut = (step: CommandStep): boolean => {
    const taken = step.program === 'cat' ? undefined : selectionOf(step);
    // Without a count of lines, `head` counts bytes or stops short of the end.
    return (
      taken !== undefined &&
      (taken.firstLine !== 1 || lines >= (taken.lastLine ?? (step.program === 'head' ? 0 : Infinity)))
    );
  };
  return readCommandLine(command).pipelines.flat().some(leavesOut);
}
