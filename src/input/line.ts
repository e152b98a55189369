import { cleanLine } from './terminal.js';
import { type Cut, detach, shorten } from './text.js';

/** One line of input, without its line end. */
export class Line {
  /** Set when the line was too long to hold whole. */
  cuts: Cut[] | undefined = undefined;
  /** How many lines before it this one painted over. */
  repaints = 0;
  /** Set when the line is binary data and not text. */
  binary = false;
  /** Set by a reducer once a later line has painted over this one. */
  erased = false;
  private detached = false;

  constructor(
    /** Counted from 1, over stdout and stderr together. */
    readonly number: number,
    private content: string,
    private needsCleaning: boolean,
    readonly stderr: boolean,
    /** Hashes from the scanner: see `Field` in scan.ts. */
    readonly formLow: number,
    readonly formHigh: number,
    readonly figures: number,
  ) {}

  /** After terminal clean-up, which waits until here because most lines are only counted. */
  get text(): string {
    if (this.needsCleaning) {
      this.content = cleanLine(this.content);
      this.needsCleaning = false;
    }
    return this.content;
  }

  /** Its length as it came, if it is asked for before its text. */
  get length(): number {
    return (this.cuts ?? []).reduce((sum, { chars }) => sum + chars, this.content.length);
  }

  /** Readies the line to be held for long: at most `width` characters, in memory of its own. */
  keep(width: number, wanted?: RegExp): this {
    if (this.detached) return this;
    const { text, cuts } = shorten(this, width, wanted);
    this.content = detach(text);
    this.cuts = cuts;
    this.detached = true;
    return this;
  }
}

/** What takes lines from a `LineReader`. */
export interface LineSink {
  push(line: Line): void;
  /** Given by a sink that can do with the count of some lines of stdout, which then need not be decoded. */
  readonly skimmer?: Skimmer | undefined;
}

/** Counting a line must leave the sink just as pushing it would have, once `context` more lines have been pushed. */
export interface Skimmer {
  /** How many lines are always pushed ahead of one that is not routine, and at the end of what was written. */
  readonly context: number;
  /** Whether a line is known and can be no reason to look at the lines before it. This changes nothing. */
  isRoutine(formLow: number, formHigh: number, figures: number): boolean;
  /** Counts a routine line, or returns false to have it pushed. */
  count(formLow: number, formHigh: number, figures: number, number: number): boolean;
}
