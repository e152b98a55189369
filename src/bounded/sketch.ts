/**
 * Approximate counts of 32-bit hashes in fixed space. All counts halve whenever the table gets crowded, so what is
 * frequent stands out from chance collisions however long the stream runs.
 */
export class Sketch {
  private readonly counts: Uint8Array;
  private additions = 0;

  /** `slots` is a power of two. */
  constructor(slots: number) {
    this.counts = new Uint8Array(slots);
  }

  /** Returns the count before this addition. */
  add(hash: number): number {
    const { counts } = this;
    const slot = hash & (counts.length - 1);
    const before = counts[slot]!;
    if (before < 255) counts[slot] = before + 1;
    if (++this.additions === counts.length / 4) {
      this.additions = 0;
      for (let at = 0; at < counts.length; at++) counts[at]! >>= 1;
    }
    return before;
  }
}
