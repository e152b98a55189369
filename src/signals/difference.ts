// Of two huge values that an assertion compares, only the place where they differ tells anything.
import { type Excerpt, keepRanges } from '../input/text.js';

const COMPARISON = / (?:[!=]={1,2}|to (?:deeply |strictly )?(?:equal|be)|but (?:was|got)|(?:want|got|actual):?)[: ]/;
/** Values that agree in less at their start are different throughout. */
const LEAST_COMMON_CHARS = 60;
const PROBE_CHARS = 24;
const KEPT = { start: 40, key: 30, before: 40, after: 30 };

/** Where the innermost bracket that is open at `at` stands, which its key comes just before. */
function openerBefore(text: string, at: number): number {
  for (let depth = 0; at > 0;) {
    const char = text[--at]!;
    if (')]}'.includes(char)) depth++;
    else if ('([{'.includes(char) && depth-- === 0) break;
  }
  return at;
}

function rangesAround(text: string, at: number): [number, number][] {
  const opener = openerBefore(text, at);
  const key: [number, number] = [opener - KEPT.key, opener + 1];
  return at - opener < 2 * KEPT.before ? [[key[0], at + KEPT.after]] : [key, [at - KEPT.before, at + KEPT.after]];
}

/** Where the value near the start of `second` and its like in `first` part, as an offset into each. */
function parting(first: string, second: string): [number, number] | undefined {
  const from = Math.max(0, second.slice(0, KEPT.start).search(/["'(<[{]/));
  const like = first.indexOf(second.slice(from, from + PROBE_CHARS));
  let common = 0;
  while (like >= 0 && from + common < second.length && first[like + common] === second[from + common]) common++;
  const isParted = common >= LEAST_COMMON_CHARS && from + common < second.length && like + common < first.length;
  return isParted ? [like + common, from + common] : undefined;
}

const around = (line: Excerpt, ...places: number[]): Excerpt =>
  keepRanges(line, [[0, KEPT.start], ...places.flatMap((at) => rangesAround(line.text, at))]);

/** A line that compares two values, cut to where they differ. */
export function differenceWithin(line: Excerpt): Excerpt | undefined {
  const { text } = line;
  const middle = Math.floor(text.length / 3);
  const match = COMPARISON.exec(text.slice(middle));
  const split = match ? middle + match.index + match[0].length : 0;
  const places = match && parting(text.slice(0, split), text.slice(split));
  return places ? around(line, places[0], split + places[1]) : undefined;
}

/** The same for two lines that each hold one of the values, after a label such as `Expected:`. */
export function differenceBetween(first: Excerpt, second: Excerpt): [Excerpt, Excerpt] | undefined {
  const label = /^[^"'(<[{]{0,24}[:=+-] /.exec(second.text)?.[0].length;
  const isPair = label !== undefined && first.text.slice(0, label) !== second.text.slice(0, label);
  const places = isPair && parting(first.text, second.text.slice(label));
  return places ? [around(first, places[0]), around(second, label + places[1])] : undefined;
}
