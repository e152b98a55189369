/** The most recent items, up to a capacity. */
export class Ring<T> {
  private readonly items: T[] = [];
  private next = 0;

  constructor(private readonly capacity: number) {}

  push(item: T): void {
    this.items[this.next] = item;
    this.next = this.next + 1 === this.capacity ? 0 : this.next + 1;
  }

  /** Oldest first. */
  toArray(): T[] {
    return this.items.slice(this.next).concat(this.items.slice(0, this.next));
  }
}
