import { Heap } from './heap.js';

interface Entry<T> {
  item: T;
  priority: number;
  arrival: number;
}

const ranksBelow = <T>(a: Entry<T>, b: Entry<T>): boolean =>
  a.priority < b.priority || (a.priority === b.priority && a.arrival > b.arrival);

/** The items of highest priority, up to a capacity. Of equals, the earlier stays. */
export class Reservoir<T> {
  /** The next item to be evicted comes first. */
  private readonly heap = new Heap<Entry<T>>(ranksBelow);
  private arrivals = 0;

  constructor(private readonly capacity: number) {}

  /** Lets a caller skip building an item that would be turned away. */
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

  /** In order of arrival. */
  toArray(): T[] {
    return this.heap.items.toSorted((a, b) => a.arrival - b.arrival).map(({ item }) => item);
  }
}
