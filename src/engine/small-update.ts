import { MAX_COMMAND_CHARS } from '../digest/header.js';
import { abridge, clip } from '../digest/markers.js';
import { pack, STDERR_MARK } from '../digest/pack.js';
import type { ReportOptions } from './engine.js';
import type { Skimmer } from '../input/block.js';
import type { Line } from '../input/line.js';
import type { LogReader } from '../kinds/log/reader.js';
import type { Body } from '../digest/digest.js';
import type { Hints, LineReader, View } from '../kinds/reader.js';

export interface UpdateOptions extends ReportOptions {
  /** For the header. */
  command?: string | undefined;
}

export type Rendering = Pick<Body, 'text' | 'shown'>;

/** A header for where nothing is left out, so that there are no sizes to state. */
export function briefHeader({ exitCode, notes = [], command, budget = Infinity }: UpdateOptions, span = ''): string {
  const exit = exitCode === undefined ? '' : `exit ${exitCode}`;
  const facts = [span, exit, ...notes, command ? `$ ${abridge(command, MAX_COMMAND_CHARS)}` : ''].filter(Boolean);
  return `[weir: ${abridge(facts.join(' · '), budget - '[weir: ]\n'.length)}]\n`;
}

/** Passes lines on to the log reader, and holds all those of one update for as long as they may fit. */
export class SmallUpdate implements LineReader {
  private held: Line[] | undefined = [];
  private chars = 0;

  constructor(
    private readonly log: LogReader,
    private readonly hints: Hints,
  ) {}

  get skimmer(): Skimmer | undefined {
    return this.held ? undefined : this.log.skimmer;
  }

  push(line: Line): void {
    if (this.held && (this.chars += line.length + 1) > this.hints.budget) this.held = undefined;
    this.held?.push(line);
    this.log.push(line);
  }

  render(view: View): Body {
    return this.log.render(view);
  }

  restart(): void {
    this.held = [];
    this.chars = 0;
  }

  /** The lines as a terminal would show them, less blank ones at the ends, if they are few and none must be left out. */
  whole(unfinished: Line[], options: UpdateOptions): Rendering | undefined {
    const all = this.held?.filter(({ erased }) => !erased).concat(unfinished);
    if (!all || all.some(({ binary, text }) => binary || this.hints.drop?.some((pattern) => pattern.test(text))))
      return undefined;
    const saysSomething = ({ text }: Line): boolean => text.trim() !== '';
    const lines = all.slice(all.findIndex(saysSomething), all.findLastIndex(saysSomething) + 1);
    if (lines.length === 0) return { text: '', shown: [] };
    const [first, last] = [lines[0]!.number, lines.at(-1)!.number];
    const candidates = lines.map((line) => {
      return { line: line.number, text: clip(line, Infinity), stderr: line.stderr, score: 1, why: 'all of it fits' };
    });
    const { text, shown } = pack(candidates, { chars: Infinity }, { firstLine: first, lastLine: last, gap: () => '' });
    const notes = [...(options.notes ?? []), lines.some(({ stderr }) => stderr) ? `${STDERR_MARK}is stderr` : ''];
    const span = first === last ? `line ${first}` : `lines ${first}-${last}`;
    return { text: briefHeader({ ...options, notes }, span) + text, shown };
  }
}
