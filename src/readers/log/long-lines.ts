import type { Line } from '../../input/line.js';
import type { Excerpt } from '../../input/text.js';
import { differenceBetween, differenceWithin } from '../../signals/difference.js';
import { distinctRecordsIn } from '../blocks/inline-records.js';
import type { Hints } from '../reader.js';
import { LINE_SHARE } from './store.js';

/** Only lines longer than this are cut down to where they differ. Shorter ones can be shown whole. */
const LONG_VALUE_CHARS = 400;

/** Cuts a long line down to where it differs from the one before, or where two values or records within it differ. */
export class LongLineCutter {
  /** The last long line, and its text before it was cut. */
  private last: { line: Line; whole: Excerpt } | undefined = undefined;

  constructor(private readonly hints: Hints) {}

  add(line: Line): void {
    if (line.text.length <= LONG_VALUE_CHARS) return;
    const before = this.last?.line.number === line.number - 1 ? this.last : undefined;
    const whole = { text: line.text, cuts: line.cuts };
    const pair = before && differenceBetween(before.whole, whole);
    const difference = pair ? pair[1] : differenceWithin(whole);
    const isTooLong = line.text.length > this.hints.budget * LINE_SHARE;
    const cut = difference ?? (isTooLong ? distinctRecordsIn(whole, this.hints.terms) : undefined);
    if (pair) before.line.cutTo(pair[0]);
    if (cut) line.cutTo(cut);
    this.last = { line, whole };
  }
}
