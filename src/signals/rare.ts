/** So many values of a slot are counted each by itself. */
const MAX_VALUES = 64;
/** A value is rare only if a usual one comes more than this many times as often. */
const RARITY_FACTOR = 6;
/** Where the values that are as rare as one make up this share of all, being rare is usual. */
const MAX_RARE_SHARE = 0.25;

/** The values of one slot, such as a column or a field, by their `hashOf`: a count that is capped in size. */
export class Rarity {
  total = 0;
  private readonly counts = new Map<number, { count: number }>();
  /** A value often comes several times in a row, which spares the look-up. */
  private lastHash = -1;
  private last: { count: number } | undefined;
  /** Values that came after the counts were full. */
  private uncounted = 0;
  /** The sum of the counts' squares. Over the total, it is how often the value of a usual row comes. */
  private sumOfSquares = 0;

  /** Whether its values mostly differ, as names and ids do. None is then rare, and a reader may stop adding them. */
  get isVaried(): boolean {
    return this.uncounted > MAX_VALUES && this.uncounted > this.total * MAX_RARE_SHARE;
  }

  /** Returns its rarity by the values so far, at most. The first few have none, so a reader holds them to judge later. */
  add(hash: number): number {
    if (hash !== this.lastHash) this.last = this.counts.get((this.lastHash = hash));
    if (!this.last && this.counts.size < MAX_VALUES) this.counts.set(hash, (this.last = { count: 0 }));
    this.total++;
    if (this.last) this.sumOfSquares += 2 * this.last.count++ + 1;
    else this.uncounted++;
    const count = this.last?.count ?? 1;
    return count * RARITY_FACTOR * this.total < this.sumOfSquares ? this.rarityAt(count) : 0;
  }

  /** How many distinct values are counted by themselves. */
  get size(): number {
    return this.counts.size;
  }

  /** How often a value came, or 0 if it was not counted by itself. */
  countOf(hash: number): number {
    return this.counts.get(hash)?.count ?? 0;
  }

  /** From 0, for a usual value or one in a slot of many, towards 1. */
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
