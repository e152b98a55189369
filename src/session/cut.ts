import type { ShownLine } from '../digest/digest.js';
import { counted, gapMarker, marker } from '../digest/markers.js';
import type { Measure } from '../digest/measure.js';
import { KeyBlocks, withoutKeys } from '../input/secrets.js';
import { charBoundary, endBefore } from '../input/text.js';
import { countLines, lineSpans } from './lines.js';

/** The longest start of `text` that costs no more than `room`, and splits no token. */
export function longestPrefix(text: string, room: number, measure: Measure): string {
  let low = 0;
  for (let high = Math.min(text.length, room); low < high;) {
    const middle = (low + high + 1) >> 1;
    if (measure(text.slice(0, charBoundary(text, middle))) <= room) low = middle;
    else high = middle - 1;
  }
  return text.slice(0, endBefore(text, low));
}

/** The start of a text that is too long, and a marker for the rest. */
export function truncateText(given: string, room: number, measure: Measure): string {
  const text = withoutKeys(given);
  const rest = (chars: number): string => marker(counted(chars, 'char'));
  const start = longestPrefix(text, room - rest(text.length).length, measure);
  return start === text ? text : start + rest(text.length - start.length);
}

/** As many lines as fit, exactly as they are, and one marker for the rest. */
export function truncateLines(
  text: string,
  firstLine: number,
  room: number,
  measure: Measure,
): { text: string; shown: ShownLine[] } {
  const lines = countLines(text);
  const lastLine = firstLine + lines - 1;
  const closing = `\n${gapMarker(lastLine, lastLine + 1)}`;
  let left = room - measure(closing);
  const shown: ShownLine[] = [];
  const keys = new KeyBlocks();
  let outsideKeys = 0;
  for (const { start, end } of lineSpans(text)) {
    const line = text.slice(start, end);
    left -= measure(`${line}\n`);
    if (left < 0) break;
    shown.push({ line: shown.length + 1, text: line, why: 'asked for' });
    keys.holds(line);
    if (!keys.isOpen) outsideKeys = shown.length;
  }
  // A host knows a key by both of its ends.
  if (shown.length < lines) shown.splice(outsideKeys);
  const kept = shown.map((row) => row.text);
  if (kept.length === 0) kept.push(truncateText(text.split('\n', 1)[0]!, room - measure(closing), measure));
  if (kept.length < lines) kept.push(gapMarker(firstLine + kept.length, lastLine));
  return { text: kept.join('\n'), shown };
}
