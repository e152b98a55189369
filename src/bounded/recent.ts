/** A map that holds only the entries that were set most recently. */
export class Recent<K, V> extends Map<K, V> {
  constructor(private readonly capacity: number) {
    super();
  }

  override set(key: K, value: V): this {
    this.delete(key);
    super.set(key, value);
    if (this.size > this.capacity) this.delete(this.keys().next().value as K);
    return this;
  }

  deleteWhere(matches: (value: V) => boolean): void {
    for (const [key, value] of this) if (matches(value)) this.delete(key);
  }
}
