// Finds outliers among the numbers of a column. The unit of distance is the spread: the range that holds all the
// numbers but the highest and lowest few percent.

/** With fewer numbers than this, none is an outlier. */
const MIN_NUMBERS = 8;
const SAMPLE_SIZE = 128;
/** The share of the numbers, at each end, that lies outside the spread. */
const TAIL_SHARE = 0.07;
/** The spread is at least this share of the whole range, so that numbers still rank where nearly all are equal. */
const MIN_SPREAD_SHARE = 0.01;
/** The distance, in spreads, given to a negative number in a column of positive ones. */
const NEGATIVE_DISTANCE = 25;
/** The quantiles are computed again each time the count has grown by this factor. */
const UPDATE_GROWTH = 1.25;

/** The numbers of one column: both extremes, and a uniform sample for the quantiles. */
export class Distribution {
  count = 0;
  min = Infinity;
  max = -Infinity;
  median = 0;
  private readonly sample: number[] = [];
  private seed = 1;
  private low = 0;
  private high = 0;
  /** The count at which the quantiles are next computed. */
  private nextUpdateCount = MIN_NUMBERS;

  /** Returns the number's outlier score so far. The first few score 0, so a reader keeps them and scores them later. */
  add(number: number): number {
    const { sample } = this;
    if (number < this.min) this.min = number;
    if (number > this.max) this.max = number;
    this.count++;
    if (this.count <= SAMPLE_SIZE) sample.push(number);
    else {
      // Reservoir sampling with a fixed seed, so that the same input gives the same digest.
      this.seed = (Math.imul(this.seed, 1664525) + 1013904223) | 0;
      const at = ((this.seed >>> 0) / 2 ** 32) * this.count;
      if (at < SAMPLE_SIZE) sample[Math.floor(at)] = number;
    }
    if (this.count >= this.nextUpdateCount) {
      this.nextUpdateCount = this.count * UPDATE_GROWTH;
      this.updateQuantiles();
    }
    return this.count < MIN_NUMBERS || (number >= this.low && number <= this.high) ? 0 : this.outlierScore(number);
  }

  /** 0 for a number within one spread of the median, and rising towards 1 beyond that. */
  outlierScore(number: number): number {
    const spreads = this.distanceOf(number);
    return spreads > 1 ? 1 - 1 / Math.sqrt(spreads) : 0;
  }

  /** How many spreads a number lies from the median. A small positive number is also measured on a log scale. */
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
