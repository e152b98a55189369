/** With fewer figures, none is far out. */
const MIN_FIGURES = 8;
const SAMPLED = 128;
/** The share of figures on each side that lies outside the spread. */
const TAIL = 0.07;
/** The spread is at least this share of the whole range, so that figures still rank where nearly all are the same. */
const LEAST_SPREAD = 0.01;
/** How far out, in spreads, the only negative figures are. */
const WRONG_SIGN = 25;

/** The figures of one slot, such as a column or a field: both extremes, and an even sample for their quantiles. */
export class Spread {
  count = 0;
  min = Infinity;
  max = -Infinity;
  private readonly sample: number[] = [];
  private seed = 1;
  private low = 0;
  private median = 0;
  private high = 0;
  /** The count at which the quantiles are next taken. */
  private dueAt = MIN_FIGURES;

  /** Returns its oddness by the figures so far. The first few have none, so a reader holds them to judge later. */
  add(figure: number): number {
    const { sample } = this;
    if (figure < this.min) this.min = figure;
    if (figure > this.max) this.max = figure;
    if (this.count++ < SAMPLED) sample.push(figure);
    else {
      // A fixed sequence of chances, so that the same input gives the same digest.
      this.seed = (Math.imul(this.seed, 1664525) + 1013904223) | 0;
      const at = ((this.seed >>> 0) / 2 ** 32) * this.count;
      if (at < SAMPLED) sample[Math.floor(at)] = figure;
    }
    if (this.count >= this.dueAt) {
      this.dueAt = this.count * 1.25;
      this.measure();
    }
    return this.count < MIN_FIGURES || (figure >= this.low && figure <= this.high) ? 0 : this.oddnessOf(figure);
  }

  /** From 0, for a figure within one spread of the median, towards 1. */
  oddnessOf(figure: number): number {
    const spreads = this.distanceOf(figure);
    return spreads > 1 ? 1 - 1 / Math.sqrt(spreads) : 0;
  }

  /** How many spreads a figure lies from the median, on a plain scale or a log one. */
  distanceOf(figure: number): number {
    const { low, median, high } = this;
    if (this.count < MIN_FIGURES || figure === median) return 0;
    const plain = Math.abs(figure - median) / Math.max(high - low, LEAST_SPREAD * (this.max - this.min));
    if (figure < 0 && low >= 0 && median > 0) return Math.max(plain, WRONG_SIGN);
    const isSmall = figure > 0 && figure < low && low < high;
    return isSmall ? Math.max(plain, Math.log(median / figure) / Math.log(high / low)) : plain;
  }

  private measure(): void {
    const sorted = Float64Array.from(this.sample).sort();
    const tail = Math.max(1, Math.round(sorted.length * TAIL));
    this.low = sorted[tail]!;
    this.median = sorted[sorted.length >> 1]!;
    this.high = sorted[sorted.length - 1 - tail]!;
  }
}
