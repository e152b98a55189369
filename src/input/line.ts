import { hasHole, textAmidData } from './holes.js';
import { NO_VALUES } from './scan.js';
import { withoutKeys } from './secrets.js';
import { CLEAR_SCREEN, cleanLine, linesRepainted } from './terminal.js';
import { type Cut, detach, type Excerpt, isBinary, shorten } from './text.js';

/** What a line may be instead of text. */
export type NonTextKind = 'binary data' | 'private key';

/** One line of input, without its line end. Terminal clean-up waits until it is read, as most lines are only counted. */
export class Line {
  /** Set when the line was too long to hold whole. */
  cuts: Cut[] | undefined = undefined;
  /** Set by a reader once a later line has painted over this one. */
  erased = false;
  private climbs = 0;
  private clearsScreen = false;
  private held: NonTextKind | undefined = undefined;
  /** Whether its text shares no memory with other lines. */
  isDetached = false;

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
    readonly figures = 0,
    readonly terms = 0,
    readonly values = NO_VALUES,
  ) {}

  get text(): string {
    return this.cleaned().content;
  }

  /** How many lines before it this one painted over. */
  get repaints(): number {
    return this.cleaned().climbs;
  }

  /** Whether it cleared the screen before its text. */
  get clears(): boolean {
    return this.cleaned().clearsScreen;
  }

  /** Set if it is to be named and not shown. */
  get data(): NonTextKind | undefined {
    return this.cleaned().held;
  }

  /** This needs no clean-up. */
  get isKey(): boolean {
    return this.held === 'private key';
  }

  get binary(): boolean {
    return this.data !== undefined;
  }

  /** Whether it has bytes that are not UTF-8. Ask before reading its text, as clean-up may paint over them. */
  get isDamaged(): boolean {
    return this.content.includes('\ufffd');
  }

  /** Whether it holds this text as it came, which spares the clean-up. */
  holds(text: string): boolean {
    return this.content.includes(text);
  }

  /** With what was cut from it. */
  get length(): number {
    const { length } = this.text;
    return (this.cuts ?? []).reduce((sum, { chars }) => sum + chars, length);
  }

  /** Readies the line to be held for long: at most `width` characters, in memory of its own. */
  keep(width: number, wanted?: RegExp): this {
    if (this.content.length > width && this.text.length > width) this.cutTo(shorten(this, width, wanted));
    if (!this.isDetached) this.content = detach(this.content);
    this.isDetached = true;
    return this;
  }

  /** From now on it holds only this much of its text. */
  cutTo({ text, cuts }: Excerpt): void {
    this.content = text;
    this.cuts = cuts;
    this.isDetached = false;
  }

  /** Has no part of a private key shown. `isPart` says that the whole line is one. */
  hideKey(isPart: boolean): void {
    const { text } = this;
    this.content = isPart ? '\0'.repeat(text.length) : this.cuts ? text : withoutKeys(text);
    if (isPart) this.held = 'private key';
  }

  private cleaned(): this {
    if (!this.needsCleaning) return this;
    this.needsCleaning = false;
    if (isBinary(this.content) || hasHole(this.content)) {
      const rest = textAmidData({ text: this.content, cuts: this.cuts });
      if (!rest) {
        this.held = 'binary data';
        return this;
      }
      this.cutTo(rest);
    }
    this.climbs = linesRepainted(this.content);
    this.clearsScreen = CLEAR_SCREEN.test(this.content);
    this.content = cleanLine(this.content);
    this.isDetached = false;
    return this;
  }
}
