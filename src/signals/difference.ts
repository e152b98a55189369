// Cuts the two long values that an assertion compares down to the place where they differ.
import { type Excerpt, keepRanges } from '../input/text.js';

const COMPARISON = / (?:[!=]={1,2}|to (?:deeply |strictly )?(?:equal|be)|but (?:was|got)|(?:want|got|actual):?)[: ]/;
/** Values with a shorter common start are taken to differ throughout. */
const MIN_COMMON_CHARS = 60;
/** This much of the start of one value is searched for in the other text. */
const PROBE_CHARS = 24;
const KEPT_CHARS = { start: 40, key: 30, before: 40, after: 30 };

/** The offset of the innermost bracket that is open at `at`. The value's key comes just before it. */
function openBracketBefore(text: string, at: number): number {
  for (let depth = 0; at > 0;) {
    const char = text[--at]!;
    if (')]}'.includes(char)) depth++;
    else if ('([{'.includes(char)) depth--;
    if (depth < 0) break;
  }
  return at;
}

function rangesAround(text: string, at: number): [number, number][] {
  const opener = openBracketBefore(text, at);
  const key: [number, number] = [opener - KEPT_CHARS.key, opener + 1];
  return at - opener < 2 * KEPT_CHARS.before
    ? [[key[0], at + KEPT_CHARS.after]]
    : [key, [at - KEPT_CHARS.before, at + KEPT_CHARS.after]];
}

/** Where the value near the start of `second` first differs from its counterpart in `first`, as an offset into each. */
function firstDifference(first: string, second: string): [number, number] | undefined {
  const from = Math.max(0, second.slice(0, KEPT_CHARS.start).search(/["'(<[{]/));
  const counterpart = first.indexOf(second.slice(from, from + PROBE_CHARS));
  let common = 0;
  while (counterpart >= 0 && from + common < second.length && first[counterpart + common] === second[from + common])
    common++;
  const differsLate =
    common >= MIN_COMMON_CHARS && from + common < second.length && counterpart + common < first.length;
  return differsLate ? [counterpart + common, from + common] : undefined;
}

const excerptAround = (line: Excerpt, ...offsets: number[]): Excerpt =>
  keepRanges(line, [[0, KEPT_CHARS.start], ...offsets.flatMap((at) => rangesAround(line.text, at))]);

/** A line that compares two values, cut to where they differ. */
export function differenceWithin(line: Excerpt): Excerpt | undefined {
  const { text } = line;
  const middle = Math.floor(text.length / 3);
  const match = COMPARISON.exec(text.slice(middle));
  const split = match ? middle + match.index + match[0].length : 0;
  const offsets = match && firstDifference(text.slice(0, split), text.slice(split));
  return offsets ? excerptAround(line, offsets[0], split + offsets[1]) : undefined;
}

/** The same for two lines that each hold one of the values, after a label such as `Expected:`. */
export function differenceBetween(first: Excerpt, second: Excerpt): [Excerpt, Excerpt] | undefined {
  const label = /^[^"'(<[{]{0,24}[:=+-] /.exec(second.text)?.[0].length;
  const isPair = label !== undefined && first.text.slice(0, label) !== second.text.slice(0, label);
  const offsets = isPair && firstDifference(first.text, second.text.slice(label));
  return offsets ? [excerptAround(first, offsets[0]), excerptAround(second, label + offsets[1])] : undefined;
}
