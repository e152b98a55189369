// What values of a column can share even when they all differ: a number, a shape, or the root of a path.
import { Char } from '../input/codes.js';
import { parseNumber, smallHash, isDigit } from './numbers.js';

/** Only this many characters at the start of a value are examined. */
const MAX_SCANNED_CHARS = 80;
const DAYS_PER_MONTH = 30.4;

/** One bit for each class of ASCII character. `-`, `_` and `.`, which join the parts of a name, have none. */
const CLASS_BITS = new Uint16Array(128).fill(0b1, 48, 58).fill(0b10, 65, 91).fill(0b10, 97, 123);
['/\\', ':', ',;', '()', '[]', '{}$', '<>', '=&?', '*!~^', '+@#'].forEach((marks, index) => {
  for (const mark of marks) CLASS_BITS[mark.charCodeAt(0)] = 0b100 << index;
});
/** The shape of all numbers is digits and letters, since a number may have a unit and a hash may be all digits. */
export const NUMBER_SHAPE = 0b11;
export const hasSlash = (shape: number): boolean => (shape & 0b100) !== 0;

/** A value's shape: a bit set of the character classes that occur in it. */
export function shapeOf(text: string, from: number, to: number): number {
  let shape = 0;
  for (let at = from, end = Math.min(to, from + MAX_SCANNED_CHARS); at < end; at++)
    shape |= CLASS_BITS[text.charCodeAt(at)] ?? 0;
  return shape;
}

/** A hash of a URL's host, or of a path's first folder. */
export function pathRootHash(text: string, from: number, to: number): number {
  let slash = text.indexOf('/', from + 1);
  if (text[slash + 1] === '/') slash = text.indexOf('/', slash + 2);
  return smallHash(text, from, Math.min(slash < 0 ? to : slash, to, from + MAX_SCANNED_CHARS));
}

/** About how many days an ISO date lies after the year 0, or NaN if the value starts with none. */
export function parseIsoDays(text: string, from: number, to: number): number {
  if (to - from < 10 || text.charCodeAt(from + 4) !== Char.Minus || text[from + 7] !== '-') return NaN;
  const months = 12 * parseNumber(text, from, from + 4) + parseNumber(text, from + 5, from + 7);
  return months * DAYS_PER_MONTH + parseNumber(text, from + 8, from + 10);
}

const endsKey = (code: number): boolean => code === Char.Space || code === Char.Equals;

/**
 * The number in a value, or NaN. It may have a key before it or a note after it: `rt=0.064`, `size: 12`, `412 (6m
 * ago)`.
 */
export function extractNumber(text: string, from = 0, to = text.length): number {
  const whole = parseNumber(text, from, to);
  if (!Number.isNaN(whole) || from === to) return whole;
  const last = text.charCodeAt(to - 1);
  // Accountants write a negative number in parentheses, or with a trailing minus.
  if (last === Char.Minus && to > from + 1) return -parseNumber(text, from, to - 1);
  if (last === Char.CloseParenthesis && text[from] === '(') return -parseNumber(text, from + 1, to - 1);
  if (isDigit(text.charCodeAt(from))) {
    for (let at = from, end = Math.min(to, from + MAX_SCANNED_CHARS); at < end; at++)
      if (text.charCodeAt(at) === Char.Space) return parseNumber(text, from, at);
    return NaN;
  }
  if (!isDigit(last)) return NaN;
  let start = to;
  while (start > from && !endsKey(text.charCodeAt(start - 1))) start--;
  if (start === from) return NaN;
  let mark = start - 1;
  while (mark > from && text[mark] === ' ') mark--;
  return mark > from && (text[mark] === '=' || text[mark] === ':') ? parseNumber(text, start, to) : NaN;
}
