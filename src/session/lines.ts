/** A line of a text, by its offsets. `end` is that of its line feed. */
export interface LineSpan {
  start: number;
  end: number;
}

/** Yields the lines of a text without building an array. A final line feed starts no further line. */
export function* lineSpans(text: string): Generator<LineSpan> {
  let start = 0;
  do {
    const feed = text.indexOf('\n', start);
    const end = feed < 0 ? text.length : feed;
    yield { start, end };
    start = end + 1;
  } while (start < text.length);
}

export function countLines(text: string): number {
  let count = 1;
  for (let at = text.indexOf('\n'); at >= 0 && at < text.length - 1; at = text.indexOf('\n', at + 1)) count++;
  return count;
}
