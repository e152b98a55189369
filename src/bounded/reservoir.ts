interface Entry<T> {
  item: T;
  priority: number;
  arrival: number;
}

const ranksBelow = <T>(a: Entry<T>, b: Entry<T>): boolean =>
  a.priority < b.priority || (a.priority === b.priority && a.arrival > b.arrival);

/** The items of highest priority, up to a capacity. Of equals, the earlier stays. */
export class Reservoir<T> {
  /** A binary heap with the next item to be evicted at its root. */
  private readonly heap: Entry<T>[] = [];
  private arrivals = 0;

  constructor(private readonly capacity: number) {}

  /** Lets a caller skip building an item that would be turned away. */
  admits(priority: number): boolean {
    return this.heap.length < this.capacity || priority > this.heap[0]!.priority;
  }

  offer(item: T, priority: number): void {
    if (!this.admits(priority)) return;
    const entry = { item, priority, arrival: this.arrivals++ };
    if (this.heap.length < this.capacity) this.raise(entry);
    else this.sink(entry);
  }

  /** In order of arrival. */
  toArray(): T[] {
    return this.heap.toSorted((a, b) => a.arrival - b.arrival).map(({ item }) => item);
  }

  private raise(entry: Entry<T>): void {
    const { heap } = this;
    let at = heap.length;
    for (let parent; at > 0 && ranksBelow(entry, heap[(parent = (at - 1) >> 1)]!); at = parent) {
      heap[at] = heap[parent]!;
    }
    heap[at] = entry;
  }

  private sink(entry: Entry<T>): void {
    const { heap } = this;
    let at = 0;
    for (let child = 1; child < heap.length; at = child, child = 2 * at + 1) {
      if (child + 1 < heap.length && ranksBelow(heap[child + 1]!, heap[child]!)) child++;
      if (!ranksBelow(heap[child]!, entry)) break;
      heap[at] = heap[child]!;
    }
    heap[at] = entry;
  }
}
