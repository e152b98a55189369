import type { Digest } from './digest/digest.js';
import { compose, type ReportOptions } from './engine.js';
import { countChars } from './input/scan.js';
import { budgetOf, type EngineOptions } from './options.js';
import { ByLine } from './reducers/by-line.js';
import { LogReducer } from './reducers/log/reducer.js';
import type { Hints } from './reducers/reducer.js';

/** Digests of a running stream, each of what came since the one before. Live output is always read as a log. */
export class Updates {
  private readonly log: LogReducer;
  private readonly reader: ByLine;
  private newChars = 0;

  constructor(
    hints: Hints,
    private readonly options: EngineOptions,
  ) {
    this.log = new LogReducer(hints);
    this.reader = new ByLine(this.log, hints);
  }

  /** How many kinds of failure there have been. */
  get failureKinds(): number {
    return this.log.failureKinds;
  }

  write(bytes: Buffer, stderr: boolean): void {
    this.newChars += countChars(bytes);
    this.reader.write(bytes, stderr);
  }

  end(): void {
    this.reader.end();
  }

  next({ budget = budgetOf(this.options), exitCode, notes, measure }: ReportOptions): Digest {
    const inputChars = this.newChars;
    const common = { kind: 'log', inputChars } as const;
    if (inputChars === 0) return { ...common, text: '', mode: 'unchanged', reason: 'nothing new', outputChars: 0 };
    const inputLines = this.reader.lines - this.log.firstLine + 1;
    const facts = { title: 'new output', inputChars, inputLines, exitCode, notes };
    const { text, shown } = compose((view) => this.reader.render(view), facts, { budget, measure });
    this.log.startUpdate(shown);
    this.newChars = 0;
    return { ...common, text, mode: 'compacted', reason: 'new since the last update', outputChars: text.length };
  }
}
