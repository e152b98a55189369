/** With fewer figures, none is far out. */
const MIN_NUMBERS = 8;
const SAMPLE_SIZE = 128;
/** The share of figures on each side that lies outside the spread. */
const TAIL_SHARE = 0.07;
/** The spread is at least this share of the whole range, so that figures still rank where nearly all are the same. */
const MIN_SPREAD_SHARE = 0.01;
/** How far out, in spreads, the only negative figures are. */
const NEGATIVE_DISTANCE = 25;

/** The figures of one slot, such as a column or a field: both extremes, and an even sample for their quantiles. */
export class Distribution {
  count = 0;
  min = Infinity;
  max = -Infinity;
  median = 0;
  private readonly sample: number[] = [];
  private seed = 1;
  private low = 0;
  private high = 0;
  /** The count at which the quantiles are next taken. */
  private nextUpdateCount = MIN_NUMBERS;

  /** Returns its oddness by the figures so far. The first few have none, so a reader holds them to judge later. */
  add(number: number): number {
    const { sample } = this;
    if (number < this.min) this.min = number;
    if (number > this.max) this.max = number;
    if (this.count++ < SAMPLE_SIZE) sample.push(number);
    else {
      // A fixed sequence of chances, so that the same input gives the same digest.
      this.seed = (Math.imul(this.seed, 1664525) + 1013904223) | 0;
      const at = ((this.seed >>> 0) / 2 ** 32) * this.count;
      if (at < SAMPLE_SIZE) sample[Math.floor(at)] = number;
    }
    if (this.count >= this.nextUpdateCount) {
      this.nextUpdateCount = this.count * 1.25;
      this.updateQuantiles();
    }
    return this.count < MIN_NUMBERS || (number >= this.low && number <= this.high) ? 0 : this.outlierScore(number);
  }

  /** From 0, for a figure within one spread of the median, towards 1. */
  outlierScore(number: number): number {
    const spreads = this.distanceOf(number);
    return spreads > 1 ? 1 - 1 / Math.sqrt(spreads) : 0;
  }

  /** How many spreads a figure lies from the median, on a plain scale or a log one. */
  distanceOf(number: number): number {
    const { low, median, high } = this;
    if (this.count < MIN_NUMBERS || number === median) return 0;
    const plain = Math.abs(number - median) / Math.max(high - low, MIN_SPREAD_SHARE * (this.max - this.min));
    if (number < 0 && low >= 0 && median > 0) return Math.max(plain, NEGATIVE_DISTANCE);
    const isSmall = number > 0 && number < low && low < high;
    return isSmall ? Math.max(plain, Math.log(median / number) / Math.log(high / low)) : plain;
  }

  private updateQuantiles(): void {
    const sorted = Float64Array.from(this.sample).sort();
    const tail = Math.max(1, Math.round(sorted.length * TAIL_SHARE));
    this.low = sorted[tail]!;
    this.median = sorted[sorted.length >> 1]!;
    this.high = sorted[sorted.length - 1 - tail]!;
  }
}
