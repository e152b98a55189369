import { Type } from './nodes.js';

/** With fewer numbers, none is far out. */
const MIN_NUMBERS = 12;
/** How many standard deviations from the mean are far out. */
const FAR = 5;
/** Far-out numbers stay out of the mean, lest one hide the next, unless they are more than this share. */
const MAX_FAR_SHARE = 0.02;

/** Such as `"12.50"` and `"80 kg"`, which many APIs and exports give for numbers. */
const QUANTITY = /^\d{1,15}(?:[.,]\d{1,15})?(?: ?[a-z%]{1,3})?$/i;

export function isQuantity(type: Type, text: string): boolean {
  if (type !== Type.String) return type === Type.Number || type === Type.Negative;
  return text.charCodeAt(0) <= 0x39 && QUANTITY.test(text);
}

/** The range, mean and variance of a field's numbers, by Welford's method. */
export class Spread {
  /** As the input spelled them. */
  least = '';
  most = '';
  private min = Infinity;
  private max = -Infinity;
  private count = 0;
  private far = 0;
  private mean = 0;
  private squares = 0;
  /** Each number is asked about just after it was added, and parsing is costly. */
  private lastText = '';
  private lastNumber = 0;

  add(text: string): void {
    const number = this.parse(text);
    if (number < this.min) {
      this.min = number;
      this.least = text;
    }
    if (number > this.max) {
      this.max = number;
      this.most = text;
    }
    if (!Number.isFinite(number)) return;
    if (this.farness(number) > 0 && this.far++ <= this.count * MAX_FAR_SHARE) return;
    const step = number - this.mean;
    this.mean += step / ++this.count;
    this.squares += step * (number - this.mean);
  }

  /** 0 for an ordinary number, and from a half towards 1 for one that is far out. */
  farnessOf(text: string): number {
    return this.farness(this.parse(text));
  }

  private parse(text: string): number {
    if (text === this.lastText) return this.lastNumber;
    const number = Number(text);
    this.lastText = text;
    // It may have a decimal comma, or a unit.
    return (this.lastNumber = Number.isNaN(number) ? parseFloat(text.replace(',', '.')) : number);
  }

  private farness(number: number): number {
    const { count } = this;
    const distance = (number - this.mean) ** 2 * count;
    // One of n numbers cannot lie more than √n deviations out.
    const limit = this.squares * Math.min(FAR * FAR, 0.7 * count);
    return count >= MIN_NUMBERS && distance > limit ? 1 - 0.5 * (limit / distance) ** 0.25 : 0;
  }
}
