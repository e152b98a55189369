// Cuts a text at its end, where a digest would not fit or the lines must stay verbatim.
import type { ShownLine } from '../digest/digest.js';
import { counted, gapMarker, marker } from '../digest/markers.js';
import type { Measure } from '../digest/measure.js';
import { KeyBlocks, withoutKeys } from '../input/secrets.js';
import { charBoundary, endBefore } from '../input/text.js';
import { countLines, lineSpans } from './lines.js';

/** A call's or a process's id is cut to this length where a digest names it. */
export const MAX_ID_CHARS = 64;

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
  const restMarker = (chars: number): string => marker(counted(chars, 'char'));
  const start = longestPrefix(text, room - restMarker(text.length).length, measure);
  return start === text ? text : start + restMarker(text.length - start.length);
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
  const widestMarker = `\n${gapMarker(lastLine, lastLine + 1)}`;
  let remaining = room - measure(widestMarker);
  const shown: ShownLine[] = [];
  const keys = new KeyBlocks();
  let linesBeforeOpenKey = 0;
  for (const { start, end } of lineSpans(text)) {
    const line = text.slice(start, end);
    remaining -= measure(`${line}\n`);
    if (remaining < 0) break;
    shown.push({ line: shown.length + 1, text: line, why: 'asked for' });
    keys.holds(line);
    if (!keys.isOpen) linesBeforeOpenKey = shown.length;
  }
  // A host masks a private key only if it sees both of the key's ends, so never cut inside one.
  if (shown.length < lines) shown.splice(linesBeforeOpenKey);
  const kept = shown.map((row) => row.text);
  if (kept.length === 0) kept.push(truncateText(text.split('\n', 1)[0]!, room - measure(widestMarker), measure));
  if (kept.length < lines) kept.push(gapMarker(firstLine + kept.length, lastLine));
  return { text: kept.join('\n'), shown };
}
