import type { DigestBody } from '../digest/digest.js';
import { MAX_COMMAND_CHARS } from '../digest/header.js';
import { LinesWriter, type QuotedContent } from '../digest/lines.js';
import { oneLineLabel, gapMarker, STDERR_MARK } from '../digest/markers.js';
import { lengthOf } from '../digest/measure.js';
import type { Line } from '../input/line.js';
import { quoteLine } from '../readers/draft.js';
import type { Hints } from '../readers/reader.js';
import type { ReportOptions } from './engine.js';

export interface UpdateOptions extends ReportOptions {
  /** For the header. */
  command?: string | undefined;
}

export type Rendering = Pick<DigestBody, 'text' | 'shown'>;

/** A header for where nothing is left out, so that there are no sizes to state. */
export function briefHeader({ exitCode, notes = [], command, budget = Infinity }: UpdateOptions, span = ''): string {
  const exit = exitCode === undefined ? '' : `exit ${exitCode}`;
  const facts = [span, exit, ...notes, command ? `$ ${oneLineLabel(command, MAX_COMMAND_CHARS)}` : ''].filter(Boolean);
  return `[weir: ${oneLineLabel(facts.join(' · '), budget - '[weir: ]\n'.length)}]\n`;
}

/** The lines as a terminal would show them, less blank ones at the ends, unless one must be left out. */
export function showable(all: Line[], { drop }: Hints): Line[] | undefined {
  const lines = all.filter(({ erased }) => !erased);
  if (lines.some(({ binary, text }) => binary || drop?.some((pattern) => pattern.test(text)))) return undefined;
  const saysSomething = ({ text }: Line): boolean => text.trim() !== '';
  return lines.slice(lines.findIndex(saysSomething), lines.findLastIndex(saysSomething) + 1);
}

/** An update that shows its lines whole, below `lead`. Those from `skipsFrom` up to the first are marked as left out. */
export function smallUpdate(lines: Line[], lead: string, options: UpdateOptions, skipsFrom?: number): Rendering {
  const [firstLine, lastLine] = [lines[0]!.number, lines.at(-1)!.number];
  const quotes = lines.map((line) => quoteLine(line, Infinity));
  const writer = new LinesWriter<QuotedContent>({ firstLine, lastLine, gap: () => '' }, lengthOf);
  writer.add({ quotes });
  const notes = [...(options.notes ?? []), lines.some(({ stderr }) => stderr) ? `${STDERR_MARK}is stderr` : ''];
  const first = skipsFrom ?? firstLine;
  const header = briefHeader(
    { ...options, notes },
    first === lastLine ? `line ${first}` : `lines ${first}-${lastLine}`,
  );
  const gap = first < firstLine ? `${gapMarker(first, firstLine - 1)}\n` : '';
  const shown = quotes.map(({ line, text }) => ({ line, text, why: 'all of it fits' }));
  return { text: header + lead + gap + writer.toString(), shown };
}
