// Finds where output changes kind. Which command of a chain printed a region cannot be known, so nothing here says.
import type { Kind } from '../../digest/digest.js';
import { LINE_FEED } from '../../input/text.js';
import type { Hints } from '../../readers/reader.js';
import { sampleLines } from '../../readers/sample.js';
import type { InputStart } from '../start.js';
import { kindOfFile } from '../../readers/file-names.js';
import { continuesAsLog } from '../log-signs.js';
import { isXml } from '../../readers/records/tree/detect.js';
import { dividerIn, FILE_BANNER } from './dividers.js';
import { endOfHead, METER_FRAME, METER_TITLES } from './http.js';
import { type Stretch, stretchesIn } from './stretches.js';

/** With more dividers than this, the output is one list of small things. */
const MAX_DIVIDERS = 24;
/** So many lines may stand around a stretch and still be its title or its summary. */
const FRAMING_LINES = 20;
/** A head starts within so many bytes. */
const HEAD_BYTES = 20_000;
/** These hold other kinds' lines as their own, so only what comes after them can be a region. */
const QUOTING: Kind[] = ['source', 'prose', 'tree', 'diff', 'git-log'];
/** The first lines of a run can pass for these. */
const GUESSED: Kind[] = ['table', 'tree', 'text'];

export interface Region {
  /** The offsets of its bytes. */
  from: number;
  to: number;
  linesBefore: number;
  /** Set if it is known without looking again. */
  kind: Kind | 'head' | undefined;
}

/** Stretches that the command marks, or that the protocol does. */
function marked(lines: string[], isDivider: ((line: string) => boolean) | undefined): Stretch<Region['kind']>[] {
  const dividers = isDivider ? lines.flatMap((line, at) => (isDivider(line) ? [at] : [])) : [];
  const used = dividers.length <= MAX_DIVIDERS ? dividers : [];
  const heads = [0, ...used.map((at) => at + 1)].map((from) => ({
    from,
    to: endOfHead(lines, from),
    kind: 'head' as const,
  }));
  return [
    ...used.map((at) => ({ from: at, to: at + 1, kind: 'text' as const })),
    ...heads.filter(({ from, to }) => to > from),
  ];
}

/** Stretches that look different from what is around them. Amid a single run, only a closing table does. */
function unmarked(lines: string[], kind: Kind, isChained: boolean): Stretch[] {
  let stretches = stretchesIn(lines, !isChained);
  const gapAfter = ({ to }: Stretch, at: number): number => (stretches[at + 1]?.from ?? lines.length) - to;
  if (isChained ? QUOTING.includes(kind) : kind !== 'table')
    stretches = stretches.slice(stretches.findLastIndex((stretch, at) => gapAfter(stretch, at) > FRAMING_LINES) + 1);
  const [first] = stretches;
  if (!first || stretches.some((stretch) => stretch.kind !== kind)) return stretches;
  const isWhole = stretches.length === 1 && first.from <= FRAMING_LINES && gapAfter(first, 0) <= FRAMING_LINES;
  return kind === 'table' && !isWhole ? stretches : [];
}

/** The regions of output whose start was taken for `kind`. There are none if all of it is of that kind. */
export function regionsOf(start: InputStart, kind: Kind, hints: Hints): Region[] {
  const { bytes } = start;
  const { command } = hints;
  const { isChained } = command;
  // A file is one thing unless it is saved output, and a part of one has line numbers of its own.
  const file = hints.path ?? command.read?.file;
  const isPart = (hints.firstLine ?? (command.read ? command.read.firstLine : 1)) !== 1 || hints.tool === 'read_file';
  if (kind === 'binary' || (!isChained && (isPart || (file !== undefined && kindOfFile(file))))) return [];
  const mayChange = (own: Kind): boolean =>
    isChained || own === 'table' || (own === 'log' && !start.isFull && !hints.hasFailed);
  const opening = bytes.toString('latin1', 0, HEAD_BYTES);
  const isMarked = /^==> |HTTP\/\d\S{0,2} \d/.test(opening) || METER_TITLES.test(opening);
  if (!isMarked && !mayChange(kind) && !GUESSED.includes(kind)) return [];

  const text = new TextDecoder().decode(bytes).replace(METER_FRAME, '');
  const lines = sampleLines(text + (bytes.at(-1) === LINE_FEED ? '' : '\n'), bytes.length + 1);
  let stretches = marked(lines, isChained || FILE_BANNER.test(lines[0]!) ? dividerIn(command) : undefined);
  const isRun = stretches.length === 0 && GUESSED.includes(kind) && !isXml(lines) && continuesAsLog(lines);
  const whole = isRun ? 'log' : kind;
  if (stretches.length === 0 && mayChange(whole)) stretches = unmarked(lines, whole, isChained);
  if (stretches.length === 0 && !isRun) return [];

  // What lies between the stretches is of a kind that is yet to be found.
  const kinds = new Map<number, Region['kind']>([0, ...stretches.map(({ to }) => to)].map((at) => [at, undefined]));
  if (isRun) kinds.set(0, 'log');
  for (const stretch of stretches) kinds.set(stretch.from, stretch.kind);
  const offsets = [0];
  for (let at = -1; (at = bytes.indexOf(LINE_FEED, at + 1)) >= 0;) offsets.push(at + 1);
  const firsts = [...kinds.keys()].filter((at) => at < lines.length).sort((a, b) => a - b);
  return firsts.map((first, at) => ({
    from: offsets[first]!,
    to: offsets[firsts[at + 1] ?? -1] ?? bytes.length,
    linesBefore: first,
    kind: kinds.get(first),
  }));
}
