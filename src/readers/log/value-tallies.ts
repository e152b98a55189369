// Counts the lines of a shape by the values of their figures, so that a figure that departs from a constant can be found.
import { FIGURE_SLOTS, valueAt, type Values } from '../../input/scan.js';

/** With more sets of values than this in one shape, its most varied figure is no longer watched. */
const MAX_TALLIES = 32;
export const SLOTS = Array.from({ length: FIGURE_SLOTS }, (_, slot) => slot);

/** A figure that changes more often than this is no constant. Each change costs a decoded line, so the share falls as lines come. */
const maxChanges = (lines: number): number => 16 + Math.min(lines / 4, 8 * Math.sqrt(lines));

/** The lines of one shape whose watched figures have the same values. */
export interface Tally {
  /** Those of its first line. */
  values: Values;
  count: number;
  lastLine: number;
}

const NO_CHANGES = SLOTS.map(() => 0);
const ALL_FIGURES: Values = [-1, -1, -1, -1];

/** The tallies of one shape. Most shapes have only one, so this object is itself the first. */
export class ValueTallies implements Tally {
  count = 0;
  lastLine = 0;
  /** Has the bits of `Values` set for each figure that may still be a constant. */
  watched = ALL_FIGURES;
  /** Set if figures went unwatched for lack of memory, and not because they vary. */
  isPartial = false;
  private all: Tally[] | undefined;
  private previous: Values;
  private changes: number[] | undefined;
  private decoded = 0;

  constructor(readonly values: Values) {
    this.previous = values;
  }

  get tallies(): Tally[] {
    return this.all ?? [this];
  }

  find(values: Values): Tally | undefined {
    const { all } = this;
    if (!all) return this.agree(this.values, values) ? this : undefined;
    for (let at = 0; at < all.length; at++) if (this.agree(all[at]!.values, values)) return all[at];
    return undefined;
  }

  /** Takes the values of a decoded line, and gives their tally if they are new. `lines` like it have come at least. */
  learn(values: Values, lines: number): Tally | undefined {
    this.decoded++;
    if (this.agree(values, this.previous)) return undefined;
    const changes = (this.changes ??= NO_CHANGES.slice());
    const limit = maxChanges(Math.max(lines, this.decoded));
    for (let slot = 0; slot < FIGURE_SLOTS; slot++) {
      if (!this.isWatched(slot) || valueAt(values, slot) === valueAt(this.previous, slot)) continue;
      changes[slot]!++;
      if (changes[slot]! > limit) this.unwatch(slot);
    }
    this.previous = values;
    return this.find(values) ? undefined : this.add(values);
  }

  isWatched(slot: number): boolean {
    return valueAt(this.watched, slot) !== 0;
  }

  giveUp(): void {
    for (const slot of SLOTS) this.unwatch(slot);
    this.isPartial = true;
  }

  /** Starts a tally, unless the figure that sets it apart goes unwatched to make room. */
  private add(values: Values): Tally | undefined {
    while (this.tallies.length === MAX_TALLIES) {
      this.unwatch(this.mostVaried());
      if (this.find(values)) return undefined;
    }
    const tally = { values, count: 0, lastLine: 0 };
    this.all = this.tallies.concat(tally);
    return tally;
  }

  private agree(a: Values, b: Values): boolean {
    const mask = this.watched;
    return (
      (((a[0] ^ b[0]) & mask[0]) |
        ((a[1] ^ b[1]) & mask[1]) |
        ((a[2] ^ b[2]) & mask[2]) |
        ((a[3] ^ b[3]) & mask[3])) ===
      0
    );
  }

  private mostVaried(): number {
    const sizes = SLOTS.map((slot) =>
      this.isWatched(slot) ? new Set(this.tallies.map(({ values }) => valueAt(values, slot))).size : 0,
    );
    return sizes.indexOf(Math.max(...sizes));
  }

  /** Tallies that differed only in this figure become one. */
  private unwatch(slot: number): void {
    this.watched = this.watched.slice() as Values;
    this.watched[slot >> 1]! &= slot & 1 ? 0xffff : ~0xffff;
    const before = this.tallies;
    this.all = [];
    for (const tally of before) {
      const same = this.find(tally.values);
      if (same) countIn(same, tally.lastLine, tally.count);
      else this.all.push(tally);
    }
  }
}

export function countIn(tally: Tally, lastLine: number, lines: number): void {
  tally.count += lines;
  tally.lastLine = Math.max(tally.lastLine, lastLine);
}
