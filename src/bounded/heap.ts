/** A binary heap: a queue whose first item is the one that `precedes` all others. */
export class Heap<T> {
  /** Only the first item's position is meaningful. */
  readonly items: T[] = [];

  constructor(private readonly precedes: (a: T, b: T) => boolean) {}

  push(item: T): void {
    const { items } = this;
    let at = items.length;
    while (at > 0) {
      const parent = (at - 1) >> 1;
      if (!this.precedes(item, items[parent]!)) break;
      items[at] = items[parent]!;
      at = parent;
    }
    items[at] = item;
  }

  pop(): T | undefined {
    const [first] = this.items;
    const last = this.items.pop();
    if (this.items.length > 0) this.replaceFirst(last!);
    return first;
  }

  replaceFirst(item: T): void {
    const { items } = this;
    let at = 0;
    for (let child = 1; child < items.length; at = child, child = 2 * at + 1) {
      if (child + 1 < items.length && this.precedes(items[child + 1]!, items[child]!)) child++;
      if (!this.precedes(items[child]!, item)) break;
      items[at] = items[child]!;
    }
    items[at] = item;
  }
}
