import { cleanLine, linesRepainted } from './terminal.js';
import { type Cut, detach, isBinary, shorten } from './text.js';

/** One line of input, without its line end. Terminal clean-up waits until it is read, as most lines are only counted. */
export class Line {
  /** Set when the line was too long to hold whole. */
  cuts: Cut[] | undefined = undefined;
  /** Set by a reducer once a later line has painted over this one. */
  erased = false;
  private climbs = 0;
  private isData = false;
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
    readonly detail: number,
  ) {}

  get text(): string {
    return this.cleaned().content;
  }

  /** How many lines before it this one painted over. */
  get repaints(): number {
    return this.cleaned().climbs;
  }

  /** Whether it is binary data and not text. Its text is then left as it came. */
  get binary(): boolean {
    return this.cleaned().isData;
  }

  /** With what was cut from it. */
  get length(): number {
    return (this.cuts ?? []).reduce((sum, { chars }) => sum + chars, this.text.length);
  }

  /** Readies the line to be held for long: at most `width` characters, in memory of its own. */
  keep(width: number, wanted?: RegExp): this {
    if (this.detached) return this;
    if (this.content.length > width) ({ text: this.content, cuts: this.cuts } = shorten(this, width, wanted));
    this.content = detach(this.content);
    this.detached = true;
    return this;
  }

  private cleaned(): this {
    if (!this.needsCleaning) return this;
    this.needsCleaning = false;
    this.isData = isBinary(this.content);
    if (this.isData) return this;
    this.climbs = linesRepainted(this.content);
    this.content = cleanLine(this.content);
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
  isRoutine(formLow: number, formHigh: number, detail: number): boolean;
  /** Counts a routine line, or returns false to have it pushed. */
  count(formLow: number, formHigh: number, detail: number, number: number, isFollowedByLike: boolean): boolean;
}
