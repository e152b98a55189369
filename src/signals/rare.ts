// Finds the rare values of a column, such as one "failed" among a thousand "ok".
/** The most distinct values that are counted separately. */
const MAX_VALUES = 64;
/** A value is rare only if a typical value occurs more than this many times as often. */
const RARITY_FACTOR = 6;
/** No value is rare if the values that are at least as rare make up this share of the column. */
const MAX_RARE_SHARE = 0.25;

/** Counts the values of one column by their hash, in bounded memory, and says how rare each is. */
export class Rarity {
  total = 0;
  private readonly counts = new Map<number, { count: number }>();
  /** The same value often occurs several times in a row, so the last look-up is cached. */
  private lastHash = -1;
  private last: { count: number } | undefined = undefined;
  /** How many values arrived after `counts` was full. */
  private uncounted = 0;
  /** The sum of the squared counts. Divided by the total, it is how often the value of a typical row occurs. */
  private sumOfSquares = 0;

  /** Whether the values mostly differ, as names and ids do. None is then rare, and a caller may stop adding them. */
  get isVaried(): boolean {
    return this.uncounted > MAX_VALUES && this.uncounted > this.total * MAX_RARE_SHARE;
  }

  /** Returns an upper bound of the value's rarity so far. The first few score 0, so a reader scores them later. */
  add(hash: number): number {
    if (hash !== this.lastHash) {
      this.lastHash = hash;
      this.last = this.counts.get(hash);
    }
    if (!this.last && this.counts.size < MAX_VALUES) {
      this.last = { count: 0 };
      this.counts.set(hash, this.last);
    }
    this.total++;
    if (this.last) {
      this.sumOfSquares += 2 * this.last.count + 1;
      this.last.count++;
    } else this.uncounted++;
    const count = this.last?.count ?? 1;
    return count * RARITY_FACTOR * this.total < this.sumOfSquares ? this.rarityAt(count) : 0;
  }

  /** How many distinct values are counted by themselves. */
  get size(): number {
    return this.counts.size;
  }

  /** How often a value occurred, or 0 if it was not counted separately. */
  countOf(hash: number): number {
    return this.counts.get(hash)?.count ?? 0;
  }

  /** 0 for a common value, or in a column with many values, and rising towards 1 for a rare one. */
  rarityOf(hash: number): number {
    const count = this.countOf(hash) || 1;
    const rarity = this.rarityAt(count);
    if (rarity === 0) return 0;
    let tail = 0;
    for (const { count: other } of this.counts.values()) if (other <= count) tail += other;
    return rarity * Math.max(0, 1 - tail / (this.total * MAX_RARE_SHARE));
  }

  private rarityAt(count: number): number {
    const rarity = 1 - (count * RARITY_FACTOR * this.total) / this.sumOfSquares;
    return rarity > 0 ? rarity * Math.max(0, 1 - this.uncounted / (this.total * MAX_RARE_SHARE)) : 0;
  }
}
