import { cleanLine, linesRepainted } from './terminal.js';
import { type Cut, detach, isBinary, shorten } from './text.js';

/** One line of input, without its line end. Terminal clean-up waits until it is read, as most lines are only counted. */
export class Line {
  /** Set when the line was too long to hold whole. */
  cuts: Cut[] | undefined = undefined;
  /** Set by a reader once a later line has painted over this one. */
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

  /** Whether it has bytes that are not UTF-8. Ask before reading its text, as clean-up may paint over them. */
  get isDamaged(): boolean {
    return this.content.includes('\ufffd');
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
