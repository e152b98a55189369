const INITIAL_SLOTS = 256;

/**
 * A table from 64-bit hashes, given as two 32-bit halves, to values. It is open-addressed in a typed array because it
 * is asked about every line of input, and a Map would allocate a key each time. The owner empties it when it is full.
 */
export class HashTable<V> {
  private keys = new Int32Array(2 * INITIAL_SLOTS);
  private slots = new Array<V | undefined>(INITIAL_SLOTS).fill(undefined);
  private size = 0;

  constructor(private readonly capacity: number) {}

  get isEmpty(): boolean {
    return this.size === 0;
  }

  get isFull(): boolean {
    return this.size >= this.capacity;
  }

  get(low: number, high: number): V | undefined {
    return this.slots[this.findSlot(low, high)];
  }

  set(low: number, high: number, value: V): void {
    if (2 * this.size >= this.slots.length) this.rebuild(4 * this.slots.length, () => true);
    const slot = this.findSlot(low, high);
    if (this.slots[slot] === undefined) this.size++;
    this.keys[2 * slot] = low;
    this.keys[2 * slot + 1] = high;
    this.slots[slot] = value;
  }

  values(): V[] {
    return this.slots.filter((value) => value !== undefined);
  }

  clear(): void {
    this.slots.fill(undefined);
    this.size = 0;
  }

  /** Keeps only the values for which `predicate` is true. */
  retain(predicate: (value: V) => boolean): void {
    this.rebuild(this.slots.length, predicate);
  }

  private findSlot(low: number, high: number): number {
    const { keys, slots } = this;
    const mask = slots.length - 1;
    let slot = (low ^ high) & mask;
    while (slots[slot] !== undefined && (keys[2 * slot] !== low || keys[2 * slot + 1] !== high)) {
      slot = (slot + 1) & mask;
    }
    return slot;
  }

  private rebuild(slotCount: number, predicate: (value: V) => boolean): void {
    const { keys, slots } = this;
    this.keys = new Int32Array(2 * slotCount);
    this.slots = new Array<V | undefined>(slotCount).fill(undefined);
    this.size = 0;
    for (let slot = 0; slot < slots.length; slot++) {
      const value = slots[slot];
      if (value !== undefined && predicate(value)) this.set(keys[2 * slot]!, keys[2 * slot + 1]!, value);
    }
  }
}
