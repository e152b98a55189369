import { Heap } from './heap.js';

interface RankedItem<T> {
  item: T;
  priority: number;
  arrival: number;
}

const ranksBelow = <T>(a: RankedItem<T>, b: RankedItem<T>): boolean =>
  a.priority < b.priority || (a.priority === b.priority && a.arrival > b.arrival);

/** Keeps the items of highest priority, up to a capacity. On a tie, the earlier item stays. */
export class Reservoir<T> {
  /** The next item to be evicted comes first. */
  private readonly heap = new Heap<RankedItem<T>>(ranksBelow);
  private arrivals = 0;

  constructor(private readonly capacity: number) {}

  /** Whether an item of this priority would be kept. It lets a caller skip building one that would not. */
  admits(priority: number): boolean {
    const { items } = this.heap;
    return items.length < this.capacity || priority > items[0]!.priority;
  }

  offer(item: T, priority: number): void {
    if (!this.admits(priority)) return;
    const entry = { item, priority, arrival: this.arrivals++ };
    if (this.heap.items.length < this.capacity) this.heap.push(entry);
    else this.heap.replaceFirst(entry);
  }

  /** The items, or the best `count` of them, in order of arrival. */
  toArray(count = Infinity): T[] {
    const { items } = this.heap;
    const best = count < items.length ? items.toSorted((a, b) => (ranksBelow(a, b) ? 1 : -1)).slice(0, count) : items;
    return best.toSorted((a, b) => a.arrival - b.arrival).map(({ item }) => item);
  }
}
