import type { Digest } from '../digest/digest.js';
import { compose } from './engine.js';
import { countChars } from '../input/scan.js';
import { budgetOf, type EngineOptions } from './options.js';
import { BYTE_ORDER_MARK } from '../kinds/auto.js';
import { ByLine } from '../kinds/by-line.js';
import { LogReader } from '../kinds/log/reader.js';
import { costIn } from '../digest/measure.js';
import type { Hints } from '../kinds/reader.js';
import { type Rendering, SmallUpdate, type UpdateOptions } from './small-update.js';

/** New lines that fit are shown as they are, unless folding halves them and saves this many characters. */
const WORTHWHILE_SAVING = 100;
/** It has to save more in the first update, where none of them has been seen before. */
const FIRST_WORTHWHILE_SAVING = 1000;

const NOTHING: Rendering = { text: '', shown: [] };

/** Digests of a running stream, each of what came since the one before. Live output is always read as a log. */
export class Updates {
  private readonly log: LogReader;
  private readonly small: SmallUpdate;
  private readonly reader: ByLine;
  private newChars = 0;
  private isFirst = true;
  private isAtStart = true;
  /** How many of the lines counted so far belong to a file that has since been replaced. */
  private formerLines = 0;

  constructor(
    hints: Hints,
    private readonly options: EngineOptions,
  ) {
    this.log = new LogReader(hints);
    this.small = new SmallUpdate(this.log, hints);
    this.reader = new ByLine(this.small, hints);
  }

  /** How many kinds of failure there have been. */
  get failureKinds(): number {
    return this.log.failureKinds;
  }

  write(bytes: Buffer, stderr: boolean): void {
    this.newChars += countChars(bytes);
    const isMarked = this.isAtStart && !stderr && bytes.subarray(0, BYTE_ORDER_MARK.length).equals(BYTE_ORDER_MARK);
    this.isAtStart &&= stderr;
    this.reader.write(isMarked ? bytes.subarray(BYTE_ORDER_MARK.length) : bytes, stderr);
  }

  end(): void {
    this.reader.end();
  }

  /**
   * What follows is a new file, with line numbers of its own. An update that holds lines of both counts on through
   * them: this then returns the number of the old file's last line.
   */
  startFile(): number | undefined {
    this.reader.end();
    this.isAtStart = true;
    this.formerLines = this.reader.lines;
    if (this.newChars > 0) return this.formerLines;
    this.start([]);
    return undefined;
  }

  /** Its text is empty if nothing has come, or only blank lines. */
  next(changes: UpdateOptions = {}): Digest {
    const { budget = budgetOf(this.options), exitCode = this.options.exitCode } = changes;
    const inputChars = this.newChars;
    const { text, shown } = inputChars === 0 ? NOTHING : this.render({ ...changes, budget, exitCode });
    if (inputChars > 0) this.start(shown);
    const common = { kind: 'log', inputChars, outputChars: text.length } as const;
    if (text === '') return { text, mode: 'unchanged', reason: 'nothing new', ...common };
    this.isFirst = false;
    return { text, mode: 'compacted', reason: 'new since the last update', ...common };
  }

  private render(options: UpdateOptions & { budget: number }): Rendering {
    const whole = this.small.whole(this.reader.unfinished(), options);
    if (whole?.text === '') return NOTHING;
    const inputLines = this.reader.lines - this.log.firstLine + 1;
    const facts = { ...options, title: 'new output', inputChars: this.newChars, inputLines };
    const folded = compose((view) => this.reader.render(view), facts, options);
    if (!whole || costIn(options, whole.text) > options.budget) return folded;
    const [before, after] = [whole, folded].map(({ text }) => text.length - text.indexOf('\n')) as [number, number];
    const leastSaving = Math.max(after, this.isFirst ? FIRST_WORTHWHILE_SAVING : WORTHWHILE_SAVING);
    return before - after >= leastSaving ? folded : whole;
  }

  private start(shown: Rendering['shown']): void {
    if (this.formerLines > 0) this.log.skip({ number: (this.reader.counter.lines -= this.formerLines) });
    this.log.startUpdate(shown);
    this.small.restart();
    this.newChars = this.formerLines = 0;
  }
}
