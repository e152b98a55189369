// Finds series of numbers over time, such as a training loss. In a series each number lies near the one before, unlike
// in noise.

/**
 * A number with at least two decimals that is not part of a time, a version or a name. Rounder numbers are mostly
 * counts or ids.
 */
const DECIMAL = /(?<![\w.])(?<!\d:)-?\d{1,40}\.\d{2,20}(?:e[+-]?\d{1,3})?(?![\d.:])/g;
const MAX_NUMBERS_PER_LINE = 6;
const MIN_POINTS = 8;
/** The range of a series is at least this many times its average step. */
const MIN_RANGE_IN_STEPS = 8;
/** A change by more than a factor of ten is a jump. This is its size on the log scale. */
const MIN_JUMP = Math.log(10);

interface Point<T> {
  /** The logarithm of the absolute value, so that a fall from 1 to 0.1 is visible beside a rise to 60,000. */
  logValue: number;
  item: T;
}

class NumberSeries<T> {
  private points = 1;
  private sumOfSteps = 0;
  private lowest: Point<T>;
  private highest: Point<T>;
  private firstJump: T | undefined;

  constructor(private last: Point<T>) {
    this.lowest = this.highest = last;
  }

  add(point: Point<T>): void {
    const step = Math.abs(point.logValue - this.last.logValue);
    if (step > MIN_JUMP) this.firstJump ??= point.item;
    if (point.logValue < this.lowest.logValue) this.lowest = point;
    if (point.logValue > this.highest.logValue) this.highest = point;
    this.sumOfSteps += step;
    this.points++;
    this.last = point;
  }

  turningPoints(): T[] {
    const { lowest, highest, last, firstJump, points } = this;
    const isSeries =
      points >= MIN_POINTS && highest.logValue - lowest.logValue > (MIN_RANGE_IN_STEPS * this.sumOfSteps) / points;
    return isSeries ? [lowest.item, highest.item, last.item, ...(firstJump ? [firstJump] : [])] : [];
  }
}

/** Tracks the numbers in the lines of one template, with a series for each position in the line. */
export class Series<T> {
  private readonly byPosition: NumberSeries<T>[] = [];

  /** Returns whether the text had a number, in which case `item` may be retained. */
  add(text: string, item: T): boolean {
    const numbers = text.match(DECIMAL)?.slice(0, MAX_NUMBERS_PER_LINE) ?? [];
    numbers.forEach((number, place) => {
      const point = { logValue: Math.log(Math.abs(Number(number))), item };
      if (!Number.isFinite(point.logValue)) return;
      if (this.byPosition[place]) this.byPosition[place].add(point);
      else this.byPosition[place] = new NumberSeries(point);
    });
    return numbers.length > 0;
  }

  /** The items with the extremes, the first jump and the last number of each series. */
  turns(): T[] {
    return [...new Set(this.byPosition.flatMap((series) => series.turningPoints()))];
  }
}
