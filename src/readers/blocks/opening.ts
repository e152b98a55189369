import type { Line } from '../../input/line.js';

/** Most output ends within these limits, and so has all of its blocks known. */
const MAX_LINES = 3000;
const MAX_CHARS = 256 << 10;

/** Holds every line from the start of an output, up to a limit, since any of them may be needed as part of a block. */
export class OpeningLines<T> {
  readonly items: T[] = [];
  private chars = 0;

  get isFull(): boolean {
    return this.items.length >= MAX_LINES || this.chars >= MAX_CHARS;
  }

  add(item: T, line: Line): void {
    if (this.isFull) return;
    this.items.push(item);
    this.chars += line.text.length;
  }
}
