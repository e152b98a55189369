import type { ShownLine } from '../digest/digest.js';
import { counted, gapMarker, marker } from '../digest/markers.js';
import type { Measure } from '../digest/measure.js';
import { boundary } from '../input/text.js';
import { countLines, spansOf } from './lines.js';

/** The longest start of `text` that costs no more than `room`. */
export function startOf(text: string, room: number, measure: Measure): string {
  let low = 0;
  for (let high = Math.min(text.length, room); low < high;) {
    const middle = (low + high + 1) >> 1;
    if (measure(text.slice(0, boundary(text, middle))) <= room) low = middle;
    else high = middle - 1;
  }
  return text.slice(0, boundary(text, low));
}

/** The start of a text that is too long, and a marker for the rest. */
export function cutShort(text: string, room: number, measure: Measure): string {
  const rest = (chars: number): string => marker(counted(chars, 'char'));
  const start = startOf(text, room - rest(text.length).length, measure);
  return start + rest(text.length - start.length);
}

/** As many lines as fit, exactly as they are, and one marker for the rest. */
export function cutAtEnd(
  text: string,
  firstLine: number,
  room: number,
  measure: Measure,
): { text: string; shown: ShownLine[] } {
  const lines = countLines(text);
  const lastLine = firstLine + lines - 1;
  let left = room - measure(`\n${gapMarker(lastLine, lastLine + 1)}`);
  const shown: ShownLine[] = [];
  let line = '';
  for (const { start, end } of spansOf(text)) {
    const cost = measure(`${(line = text.slice(start, end))}\n`);
    if (cost > left) break;
    left -= cost;
    shown.push({ line: shown.length + 1, text: line, why: 'asked for' });
  }
  const kept = shown.map((row) => row.text);
  if (kept.length === 0) kept.push(cutShort(line, left, measure));
  if (kept.length < lines) kept.push(gapMarker(firstLine + kept.length, lastLine));
  return { text: kept.join('\n'), shown };
}
