// Finds where output changes kind. Which command of a chain printed a region cannot be known, so nothing here says.
import type { Kind } from '../../digest/digest.js';
import { cleanLine } from '../../input/terminal.js';
import { LINE_FEED } from '../../input/text.js';
import { type CommandLine, readCommandLine } from '../command-line.js';
import type { Hints } from '../reader.js';
import { endOfHead } from './http.js';
import { type Stretch, stretchesIn } from './stretches.js';

/** With more dividers than this, the output is one list of small things. */
const MAX_DIVIDERS = 24;
/** So many lines may follow a stretch that ends the output, as a summary follows a table of coverage. */
const CLOSING_LINES = 15;
/** What `head` and `tail` print above each of several files. */
const FILE_BANNER = /^==> \S.{0,500} <==$/;
/** These hold other kinds' lines as their own, so only what comes after them can be a region. */
const QUOTING: Kind[] = ['source', 'prose', 'tree', 'diff', 'git-log'];

export interface Region {
  /** The offsets of its bytes. */
  from: number;
  to: number;
  linesBefore: number;
  /** Set if it is known without looking again. */
  kind: Kind | 'head' | undefined;
}

/** What the command's own `echo`s print, up to any variable. */
function dividerOf({ pipelines }: CommandLine): (line: string) => boolean {
  const said = pipelines
    .filter((steps) => steps.length === 1)
    .map(([step]) => ({
      ...step!,
      args: step!.program === 'do' ? step!.args.slice(1) : step!.args,
      program: step!.program === 'do' ? step!.args[0] : step!.program,
    }))
    .filter(({ program }) => program === 'echo' || program === 'printf')
    .map(({ program, args }) =>
      program === 'echo' ? args.filter((arg) => !/^-[neE]{1,3}$/.test(arg)).join(' ') : (args[0] ?? ''),
    )
    .map((text) => /^([^$`%]*)(.?)/.exec(text.replaceAll('\\n', '').trim())!)
    .filter(([, start]) => start!.length >= 2);
  return (line) =>
    FILE_BANNER.test(line) || said.some(([, start, more]) => (more ? line.startsWith(start!) : line.trim() === start));
}

/** The stretches that reach the end of a part, one after another. */
function closing(stretches: Stretch[], end: number): Stretch[] {
  const gap = stretches.findLastIndex(({ to }, at) => (stretches[at + 1]?.from ?? end) - to > CLOSING_LINES);
  return stretches.slice(gap + 1);
}

/** `kind` is what the start of the output was taken for. One region or none means that it is all of that kind. */
export function regionsOf(bytes: Buffer, kind: Kind, hints: Hints, isCutShort: boolean): Region[] {
  const command = readCommandLine(hints.command);
  const { isChained } = command;
  if (kind === 'binary' || (!isChained && (command.read || hints.path !== undefined))) return [];
  const isOneThing = !isChained && kind !== 'table' && (kind !== 'log' || isCutShort || hints.hasFailed === true);
  const text = bytes.toString();
  const mayHaveParts = text.startsWith('==> ') || /HTTP\/\d\S{0,2} \d/.test(text.slice(0, 20_000));
  if (isOneThing && !mayHaveParts) return [];
  const lines = text
    .replace(/^\ufeff|\n$/g, '')
    .split('\n')
    .map((line) => (/[\r\x1b]/.test(line) ? cleanLine(line.replace(/\r$/, '')) : line));

  /** By the index of the line that starts each. */
  const starts = new Map<number, Region['kind']>([[0, undefined]]);
  const mark = (from: number, to: number, own: Region['kind']): void => {
    starts.set(from, own);
    if (!starts.has(to)) starts.set(to, undefined);
  };
  const parts = (): [number, number][] =>
    [...starts.keys()]
      .sort((a, b) => a - b)
      .map((from, at, all): [number, number] => [from, all[at + 1] ?? lines.length])
      .filter(([from]) => from < lines.length);

  const isDivider = dividerOf(command);
  const dividers =
    isChained || FILE_BANNER.test(lines[0]!) ? lines.flatMap((line, at) => (isDivider(line) ? [at] : [])) : [];
  if (dividers.length <= MAX_DIVIDERS) for (const at of dividers) mark(at, at + 1, 'text');
  for (const [from] of parts()) {
    const end = endOfHead(lines, from);
    if (end > from) mark(from, end, 'head');
  }
  if (starts.size === 1 && !isOneThing) {
    const stretches = stretchesIn(lines, 0, lines.length, !isChained);
    const isAnywhere = isChained ? !QUOTING.includes(kind) : kind === 'table';
    const apart = isAnywhere ? stretches : closing(stretches, lines.length);
    const isAllOne =
      apart.length === 1
        ? kind === apart[0]!.kind && apart[0]!.from <= 2 * CLOSING_LINES && lines.length - apart[0]!.to <= CLOSING_LINES
        : kind !== 'table' && apart.every((stretch) => stretch.kind === kind);
    if (!isAllOne) for (const { from, to, kind: own } of apart) mark(from, to, own);
  }

  const offsets = [0];
  for (let at = -1; (at = bytes.indexOf(LINE_FEED, at + 1)) >= 0;) offsets.push(at + 1);
  return parts().map(([from, to]) => ({
    from: offsets[from]!,
    to: to >= lines.length ? bytes.length : offsets[to]!,
    linesBefore: from,
    kind: starts.get(from),
  }));
}
