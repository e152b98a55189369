// Counts a template's lines by the values of their numbers, to find the one `retries=3` among a thousand `retries=0`. A
// number is "watched" while it may still be such a constant. One that keeps changing, such as a duration, stops being
// watched. A slot is a number's position among the last eight of its line.
import { VALUE_SLOTS, valueAt, type ValueHashes } from '../../input/scan.js';

/** With more sets of values than this in one template, its most varied number is no longer watched. */
const MAX_TALLIES = 32;
export const SLOTS = Array.from({ length: VALUE_SLOTS }, (_, slot) => slot);

/**
 * A number that changes more often than this is no constant. Each change means decoding a line, which is slow, so the
 * limit grows more slowly than the log: 41 changes in 100 lines, and 816 in 10,000.
 */
const maxChanges = (lines: number): number => 16 + Math.min(lines / 4, 8 * Math.sqrt(lines));

/** The lines of one template whose watched numbers have the same values. */
export interface ValueTally {
  /** The values of the first such line. */
  values: ValueHashes;
  count: number;
  lastLine: number;
}

const NO_CHANGES = SLOTS.map(() => 0);
const WATCH_ALL: ValueHashes = [-1, -1, -1, -1];

/** The tallies of one template. Most templates have only one, so this object is itself the first. */
export class ValueTallies implements ValueTally {
  count = 0;
  lastLine = 0;
  /** A mask over `ValueHashes`, with bits set for each number that may still be a constant. */
  watched = WATCH_ALL;
  /** Set if numbers went unwatched for lack of memory, and not because they vary. */
  isPartial = false;
  private all: ValueTally[] | undefined = undefined;
  private previous: ValueHashes;
  private changes: number[] | undefined = undefined;
  private decoded = 0;

  constructor(readonly values: ValueHashes) {
    this.previous = values;
  }

  get tallies(): ValueTally[] {
    return this.all ?? [this];
  }

  get size(): number {
    return this.all?.length ?? 1;
  }

  find(values: ValueHashes): ValueTally | undefined {
    const { all } = this;
    if (!all) return this.matches(this.values, values) ? this : undefined;
    for (let at = 0; at < all.length; at++) if (this.matches(all[at]!.values, values)) return all[at];
    return undefined;
  }

  /** Takes a decoded line's values, and returns their tally if they are new. `lines` is a lower bound on the lines so far. */
  learn(values: ValueHashes, lines: number): ValueTally | undefined {
    this.decoded++;
    if (this.matches(values, this.previous)) return undefined;
    const changes = (this.changes ??= NO_CHANGES.slice());
    const limit = maxChanges(Math.max(lines, this.decoded));
    for (let slot = 0; slot < VALUE_SLOTS; slot++) {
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

  unwatchAll(): void {
    for (const slot of SLOTS) this.unwatch(slot);
    this.isPartial = true;
  }

  /** Starts a tally, unless the number that distinguishes it has to go unwatched to stay within the limit. */
  private add(values: ValueHashes): ValueTally | undefined {
    while (this.size === MAX_TALLIES) {
      this.unwatch(this.mostVaried());
      if (this.find(values)) return undefined;
    }
    const tally = { values, count: 0, lastLine: 0 };
    this.all = this.tallies.concat(tally);
    return tally;
  }

  private matches(a: ValueHashes, b: ValueHashes): boolean {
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

  /** Stops watching a number. Tallies that differed only in that number are merged. */
  private unwatch(slot: number): void {
    this.watched = this.watched.slice() as ValueHashes;
    this.watched[slot >> 1]! &= slot & 1 ? 0xffff : ~0xffff;
    const before = this.tallies;
    this.all = [];
    for (const tally of before) {
      const same = this.find(tally.values);
      if (same) addToTally(same, tally.lastLine, tally.count);
      else this.all.push(tally);
    }
  }
}

export function addToTally(tally: ValueTally, lastLine: number, lines: number): void {
  tally.count += lines;
  tally.lastLine = Math.max(tally.lastLine, lastLine);
}
