const MAX_COUNT = 255;
/** Counts are halved after one addition for every so many slots. */
const SLOTS_PER_ADDITION = 4;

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
    if (before < MAX_COUNT) counts[slot] = before + 1;
    this.additions++;
    if (this.additions === counts.length / SLOTS_PER_ADDITION) {
      this.additions = 0;
      this.halve();
    }
    return before;
  }

  /** Halves four counts at a time, as the bytes of one 32-bit word. */
  private halve(): void {
    const words = new Int32Array(this.counts.buffer);
    for (let at = 0; at < words.length; at++) words[at] = (words[at]! >> 1) & 0x7f7f7f7f;
  }
}
