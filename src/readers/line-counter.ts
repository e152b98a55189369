/** How many lines have the same key, and the number of the last one. */
export interface AlikeLines {
  count: number;
  lastLine: number;
}

const MAX_KEYS = 10_000;
const TEMPLATE_CHARS = 160;

/** A hash of 53 bits, so that two keys practically never share a count. */
function wideHashOf(text: string): number {
  let low = 1;
  let high = 1;
  for (let at = 0; at < text.length; at++) {
    low = Math.imul(low ^ text.charCodeAt(at), 0x01000193);
    high = Math.imul(high + text.charCodeAt(at), 0x5bd1e995) ^ (high >>> 15);
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0);
}

/**
 * Counts lines by a key, in bounded memory. Once it is full, a new key counts as 1 each time, so a count above 1 is
 * exact.
 */
export class LineCounter {
  hasOverflowed = false;
  private readonly counts = new Map<number, AlikeLines>();

  constructor(private readonly capacity = MAX_KEYS) {}

  get(key: string): AlikeLines | undefined {
    return this.counts.get(wideHashOf(key));
  }

  add(key: string, line: number): AlikeLines {
    const hash = wideHashOf(key);
    const alike = this.counts.get(hash) ?? { count: 0, lastLine: line };
    if (alike.count === 0 && this.counts.size < this.capacity) this.counts.set(hash, alike);
    else if (alike.count === 0) this.hasOverflowed = true;
    alike.count++;
    alike.lastLine = line;
    return alike;
  }
}

/** A line of code without its strings and numbers. */
export function codeTemplate(code: string): string {
  return code.slice(0, TEMPLATE_CHARS).replace(/"[^"]{0,160}"|'[^']{0,160}'|\d+/g, '"');
}
