/**
 * Approximate counts of 32-bit hashes in fixed space. All counts halve whenever the table gets crowded, so what is
 * frequent stands out from chance collisions however long the stream runs.
 */
export class Sketch {
  private readonly counts: Uint8Array;
  private additions = 0;

  /** `slots` is a power of two, and 4 at least. */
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
      this.halve();
    }
    return before;
  }

  /** Four counts at a time. */
  private halve(): void {
    const fours = new Int32Array(this.counts.buffer);
    for (let at = 0; at < fours.length; at++) fours[at] = (fours[at]! >> 1) & 0x7f7f7f7f;
  }
}
