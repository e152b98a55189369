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
  private repaintedLines = 0;
  private clearsScreen = false;
  private nonTextKind: NonTextKind | undefined = undefined;
  /** Whether its text shares no memory with other lines. */
  isDetached = false;

  constructor(
    /** Counted from 1, over stdout and stderr together. */
    readonly number: number,
    private content: string,
    private needsCleaning: boolean,
    readonly stderr: boolean,
    /** From the scanner, starting with the two halves of the line's fingerprint. See `ScanField` in scan.ts. */
    readonly fingerprintLow: number,
    readonly fingerprintHigh: number,
    readonly namesHash: number,
    readonly magnitudes = 0,
    readonly terms = 0,
    readonly values = NO_VALUES,
  ) {}

  get text(): string {
    return (this.needsCleaning ? this.cleaned() : this).content;
  }

  /** How many lines before it this one painted over. */
  get repaints(): number {
    return this.cleaned().repaintedLines;
  }

  /** Whether it cleared the screen before its text. */
  get clears(): boolean {
    return this.cleaned().clearsScreen;
  }

  /** Set if the line is not text. A digest then says what it is, and does not quote it. */
  get data(): NonTextKind | undefined {
    return this.cleaned().nonTextKind;
  }

  /** Whether the line is part of a private key. Unlike `data`, this does not trigger the clean-up. */
  get isKey(): boolean {
    return this.nonTextKind === 'private key';
  }

  get binary(): boolean {
    return this.data !== undefined;
  }

  /** Whether it has bytes that are not UTF-8. Ask before reading its text, as clean-up may paint over them. */
  get isDamaged(): boolean {
    return this.content.includes('\ufffd');
  }

  /** Whether the raw line contains `text`. This does not trigger the clean-up. */
  holds(text: string): boolean {
    return this.content.includes(text);
  }

  /** The length in characters, including any that were cut. */
  get length(): number {
    const { length } = this.text;
    return (this.cuts ?? []).reduce((sum, { chars }) => sum + chars, length);
  }

  /** For a second reader, since a reader may cut or erase the lines that it is given. */
  copy(): Line {
    const { number, content, needsCleaning, stderr, fingerprintLow: low, fingerprintHigh: high } = this;
    return Object.assign(new Line(number, content, needsCleaning, stderr, low, high, this.namesHash), this);
  }

  /** Prepares the line for long-term storage: at most `width` characters, sharing no memory with the input. */
  keep(width: number, wanted?: RegExp): this {
    if (this.content.length > width && this.text.length > width) this.cutTo(shorten(this, width, wanted));
    if (!this.isDetached) this.content = detach(this.content);
    this.isDetached = true;
    return this;
  }

  /** Replaces the line's text with an excerpt of it. */
  cutTo({ text, cuts }: Excerpt): void {
    this.content = text;
    this.cuts = cuts;
    this.isDetached = false;
  }

  /** Removes private keys from the text. `isPart` says that the whole line is part of one. */
  hideKey(isPart: boolean): void {
    const { text } = this;
    this.content = isPart ? '\0'.repeat(text.length) : this.cuts ? text : withoutKeys(text);
    if (isPart) this.nonTextKind = 'private key';
  }

  private cleaned(): this {
    if (!this.needsCleaning) return this;
    this.needsCleaning = false;
    if (isBinary(this.content) || hasHole(this.content)) {
      const rest = textAmidData({ text: this.content, cuts: this.cuts });
      if (!rest) {
        this.nonTextKind = 'binary data';
        return this;
      }
      this.cutTo(rest);
    }
    this.repaintedLines = linesRepainted(this.content);
    this.clearsScreen = CLEAR_SCREEN.test(this.content);
    this.content = cleanLine(this.content);
    this.isDetached = false;
    return this;
  }
}
