// Figures over time, such as a training's loss. They are a series if each lies near the one before, as noise does not.

/** A figure with two decimals that is no part of a time, a version or a name. Rounder ones mostly count or identify. */
const FIGURE = /(?<![\w.])(?<!\d:)-?\d{1,40}\.\d{2,20}(?:e[+-]?\d{1,3})?(?![\d.:])/g;
const MAX_SLOTS = 6;
const LEAST_POINTS = 8;
/** The whole range is at least this many of its usual steps. */
const LEAST_STEPS = 8;
/** A step of more than this factor is a turn. */
const LEAP = Math.log(10);

interface Point<T> {
  /** The logarithm of the figure's size, so that a fall from 1 to 0.1 shows beside a rise to 60,000. */
  level: number;
  item: T;
}

class Slot<T> {
  private points = 1;
  private travel = 0;
  private least: Point<T>;
  private most: Point<T>;
  private leap: T | undefined;

  constructor(private last: Point<T>) {
    this.least = this.most = last;
  }

  add(point: Point<T>): void {
    const step = Math.abs(point.level - this.last.level);
    if (step > LEAP) this.leap ??= point.item;
    if (point.level < this.least.level) this.least = point;
    if (point.level > this.most.level) this.most = point;
    this.travel += step;
    this.points++;
    this.last = point;
  }

  turns(): T[] {
    const { least, most, last, leap, points } = this;
    const isSeries = points >= LEAST_POINTS && most.level - least.level > (LEAST_STEPS * this.travel) / points;
    return isSeries ? [least.item, most.item, last.item, ...(leap ? [leap] : [])] : [];
  }
}

/** Follows the figures of lines that are alike, each by its place. */
export class Series<T> {
  private readonly slots: Slot<T>[] = [];

  /** Returns whether the text had any figure, and so whether `item` may be held. */
  add(text: string, item: T): boolean {
    const figures = text.match(FIGURE)?.slice(0, MAX_SLOTS) ?? [];
    figures.forEach((figure, place) => {
      const point = { level: Math.log(Math.abs(Number(figure))), item };
      if (!Number.isFinite(point.level)) return;
      if (this.slots[place]) this.slots[place].add(point);
      else this.slots[place] = new Slot(point);
    });
    return figures.length > 0;
  }

  /** The extremes, the first leap and the end of each series. */
  turns(): T[] {
    return [...new Set(this.slots.flatMap((slot) => slot.turns()))];
  }
}
