import type { Heading } from './roles.js';
import type { Severity } from '../../signals/failure.js';

/** What a line may be instead of text. */
export type Data = 'binary data' | 'private key' | 'base64';

/** How many lines there were of something, and where the last was. */
class Tally {
  count = 0;
  lastLine = 0;
  /** Counts start again with each update. */
  private update = 0;

  add(lastLine: number, update: number, lines = 1): void {
    this.count = this.countIn(update) + lines;
    this.update = update;
    this.lastLine = Math.max(this.lastLine, lastLine);
  }

  countIn(update: number): number {
    return this.update === update ? this.count : 0;
  }
}

/** Lines that are the same but for numbers, ids and paths. */
export class Shape extends Tally {
  /** How many different forms it has had in this update. */
  forms = 0;
  /** Whether an earlier update showed such a line. */
  shown = false;

  constructor(
    readonly severity: Severity,
    readonly heading: Heading | undefined,
    /** From 0 to 1: how uncommon its words were among the shapes before it. */
    readonly surprise: number,
    /** How many shapes before it differ from it in one word. */
    readonly siblings: number,
    /** Counts it together with those shapes. */
    readonly template: Template | undefined,
  ) {
    super();
  }
}

export class Template extends Tally {
  shown = false;
}

/** Lines with the same hashes from the scanner, which can be told without decoding them. */
export class Form {
  /** How many such lines there have been in this update. */
  seen = 0;
  update = 0;

  constructor(
    /** Its key. */
    readonly low: number,
    readonly high: number,
    readonly shape: Shape,
    readonly repaints: boolean,
    readonly data: Data | undefined,
    /** Set if its lines have numbers that carry meaning, which only their text can tell. */
    readonly hasFigures: boolean,
  ) {}
}
