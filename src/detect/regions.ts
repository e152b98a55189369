// Finds where output changes kind: at the head of an HTTP response, and at the dividers that a command prints.
import type { Kind } from '../digest/digest.js';
import { LINE_FEED } from '../input/text.js';
import type { CommandStep, ParsedCommand } from '../readers/command-line.js';
import { kindOfFile } from '../readers/file-names.js';
import type { Hints } from '../readers/reader.js';
import { sampleLines } from '../readers/sample.js';
import { endOfHead, METER_FRAME, METER_TITLES } from './http.js';
import { continuesAsLog } from './log-signs.js';
import type { InputStart } from './start.js';
import { isXml } from './tree.js';

/** With more dividers than this, the output is one list of small things. */
const MAX_DIVIDERS = 24;
/** The head of an HTTP response must start within this many bytes. */
const HEAD_SEARCH_BYTES = 20_000;
/** The first lines of a log can be mistaken for these kinds. */
const UNCERTAIN_KINDS: Kind[] = ['table', 'tree', 'text'];
/** What `head` and `tail` print above each of several files. */
const FILE_BANNER = /^==> \S.{0,500} <==$/;
/** The literal start of an echoed text, and the sign of any variable or format after it. */
const ECHO_START = /^([^$`%]*)(.?)/;

export interface Region {
  /** The offsets of its bytes. */
  from: number;
  to: number;
  linesBefore: number;
  /** Unset if the kind is still to be detected. */
  kind: Kind | 'httpHead' | undefined;
}

function echoedText({ program, args }: CommandStep): string {
  if (program === 'do' || program === 'then') return echoedText({ program: args[0] ?? '', args: args.slice(1) });
  if (program === 'printf') return args[0] ?? '';
  return program === 'echo' ? args.filter((arg) => !/^-[neE]{1,3}$/.test(arg)).join(' ') : '';
}

/** The indexes of the lines that a command prints between its parts: its own `echo`s, and the banners of files. */
function findDividers(lines: string[], { pipelines, isChained }: ParsedCommand): number[] {
  if (!isChained && !FILE_BANNER.test(lines[0]!)) return [];
  const echoes = pipelines
    .map((steps) => (steps.length === 1 ? echoedText(steps[0]!) : ''))
    .map((text) => ECHO_START.exec(text.replaceAll('\\n', '').trim())!)
    .filter(([, literal]) => literal!.length >= 2);
  const isEchoed = (line: string): boolean =>
    echoes.some(([, literal, variable]) => (variable ? line.startsWith(literal!) : line.trim() === literal));
  const dividers = lines.flatMap((line, at) => (FILE_BANNER.test(line) || isEchoed(line) ? [at] : []));
  return dividers.length <= MAX_DIVIDERS ? dividers : [];
}

/** The kind of each region, by the index of its first line. It is empty if there is no divider and no HTTP head. */
function findRegionStarts(lines: string[], command: ParsedCommand): Map<number, Region['kind']> {
  const starts = new Map<number, Region['kind']>();
  const dividers = findDividers(lines, command);
  for (const from of [0, ...dividers.map((at) => at + 1)]) {
    const headEnd = endOfHead(lines, from);
    if (headEnd > from) starts.set(from, 'httpHead').set(headEnd, undefined);
    else if (dividers.length > 0) starts.set(from, undefined);
  }
  for (const at of dividers) starts.set(at, 'text');
  return starts;
}

/** A file of a known kind is one region. So is a page of any file, which has line numbers of its own. */
function isOneFile({ command, path, tool, firstLine }: Hints): boolean {
  if (command.isChained) return false;
  const { read } = command;
  const file = path ?? read?.file;
  const isPage = (firstLine ?? (read ? read.firstLine : 1)) !== 1 || tool === 'read_file';
  return isPage || (file !== undefined && kindOfFile(file) !== undefined);
}

/** The regions of output whose first lines were detected as `kind`. There are none if that kind holds for all of it. */
export function findRegions(start: InputStart, kind: Kind, hints: Hints): Region[] {
  if (kind === 'binary' || isOneFile(hints)) return [];
  const { bytes } = start;
  const opening = bytes.toString('latin1', 0, HEAD_SEARCH_BYTES);
  const mayBeDivided =
    hints.command.isChained || /^==> |HTTP\/\d\S{0,2} \d/.test(opening) || METER_TITLES.test(opening);
  const isUncertain = UNCERTAIN_KINDS.includes(kind);
  if (!mayBeDivided && !isUncertain) return [];

  const text = new TextDecoder().decode(bytes).replace(METER_FRAME, '');
  const lines = sampleLines(text + (bytes.at(-1) === LINE_FEED ? '' : '\n'), bytes.length + 1);
  const starts = findRegionStarts(lines, hints.command);
  if (starts.size === 0 && isUncertain && !isXml(lines) && continuesAsLog(lines)) starts.set(0, 'log');
  if (starts.size === 0) return [];

  const lineOffsets = [0];
  for (let at = bytes.indexOf(LINE_FEED); at >= 0; at = bytes.indexOf(LINE_FEED, at + 1)) lineOffsets.push(at + 1);
  const firstLines = [...starts.keys()].filter((at) => at < lines.length).sort((a, b) => a - b);
  return firstLines.map((first, at) => ({
    from: lineOffsets[first]!,
    to: lineOffsets[firstLines[at + 1] ?? -1] ?? bytes.length,
    linesBefore: first,
    kind: starts.get(first),
  }));
}
