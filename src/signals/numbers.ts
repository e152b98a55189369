// Parses numbers as tools print them. This runs on every cell, so it reads character codes and allocates no string.

const KILO = 1024;
const SECONDS_PER_DAY = 86_400;
const TIMES: [names: string, seconds: number][] = [
  ['ns', 1e-9],
  ['us µs μs', 1e-6],
  ['ms', 1e-3],
  ['m min mins minute minutes', 60],
  ['h hr hrs hour hours', 3600],
  ['d day days', SECONDS_PER_DAY],
  ['w week weeks', 7 * SECONDS_PER_DAY],
  ['mo month months', 30 * SECONDS_PER_DAY],
  ['y year years', 365 * SECONDS_PER_DAY],
];
/**
 * Durations are converted to seconds, and sizes to bytes. Other units, such as `%` and `kg`, leave the number
 * unchanged.
 */
const UNITS: [names: string, scale: number][] = [
  ...TIMES,
  ['k K kB KB Ki KiB', KILO],
  ['M MB Mi MiB', KILO ** 2],
  ['g G GB Gi GiB', KILO ** 3],
  ['T TB Ti TiB', KILO ** 4],
  ['P PB Pi PiB', KILO ** 5],
  ['E EB Ei EiB', KILO ** 6],
];
const TIME_UNITS = new Set(['s', 'sec', 'second', 'seconds', ...TIMES.flatMap(([names]) => names.split(' '))]);
const MAX_NUMBER_CHARS = 32;
/** V8 stores an integer of so many digits without allocating. */
const MAX_INTEGER_DIGITS = 9;
/** A longer word after a number is not taken for a unit, unless it is one of the above. */
const MAX_UNIT_CHARS = 3;

const enum CharCode {
  Space = 32,
  Percent = 37,
  Plus = 43,
  Comma = 44,
  Minus = 45,
  Dot = 46,
  Slash = 47,
  Zero = 48,
  Colon = 58,
  LowerE = 101,
  UnicodeMinus = 0x2212,
}

/** A 30-bit hash of a range of text, which V8 stores without allocating. */
export function smallHash(text: string, from = 0, to = text.length): number {
  let hash = 0;
  for (let at = from; at < to; at++) hash = (Math.imul(hash, 131) + text.charCodeAt(at)) | 0;
  return hash & 0x3fffffff;
}

const SCALES = new Map(UNITS.flatMap(([names, scale]) => names.split(' ').map((name) => [smallHash(name), scale])));
const PREFIX_CODES = new Set([...'+-−$€£¥~<>'].map((mark) => mark.charCodeAt(0)));

/** Whether a word scales the number before it, as `ms` and `GiB` do. */
export const isUnit = (text: string, from: number, to: number): boolean => SCALES.has(smallHash(text, from, to));

/** What a unit measures, if numbers in other units can be converted to it. `2K` compares with a bare `512`. */
export function dimensionOf(unit: string): 'time' | 'bytes' | 'count' | undefined {
  if (TIME_UNITS.has(unit)) return 'time';
  if (/^(?:kB|(?:[KMGTPE]i?)?B)$/.test(unit)) return 'bytes';
  return /^(?:k|[KMGTPE]i?)?$/.test(unit) ? 'count' : undefined;
}

export const isDigit = (code: number): boolean => code >= 48 && code <= 57;
const isUnitLetter = (code: number): boolean =>
  code === CharCode.Percent || code > 127 || ((code | 32) >= 97 && (code | 32) <= 122);

/** Spaces and apostrophes separate thousands, and never decimals. */
const GROUP_MARKS = new Set([..." '’\xa0\u202f"].map((mark) => mark.charCodeAt(0)));

/** Whether exactly three digits follow the character at `at`. */
function startsGroup(text: string, at: number, to: number): boolean {
  let after = at + 1;
  while (after < to && isDigit(text.charCodeAt(after))) after++;
  return after === at + 4;
}

/** The offset where `parseDigits` last stopped. Returning it with the number would allocate an object for each cell. */
let end = 0;

/**
 * Parses digits with separators: `1,234.5`, `1.234,5`, `1 234,5`, `12,5`. Clock times such as `1:02:03` and
 * `2-01:02:03` become seconds.
 */
function parseDigits(text: string, from: number, to: number): number {
  let clock = 0;
  let digits = 0;
  let mark = 0;
  let marks = 0;
  let isMixed = false;
  let isSpaced = false;
  let days = 0;
  let run = 0;
  for (end = from; end < to; end++) {
    const code = text.charCodeAt(end);
    if (isDigit(code)) {
      digits = digits * 10 + code - CharCode.Zero;
      run++;
    } else if (end + 1 === to || !isDigit(text.charCodeAt(end + 1))) break;
    else if (code === CharCode.Colon && marks === 0) {
      clock = (clock + digits) * 60;
      digits = run = 0;
    } else if (code === CharCode.Minus && end - from === run && end + 9 === to && text[end + 3] === ':') {
      days = digits;
      digits = run = 0;
    } else if (marks === 0 && clock === 0 && run <= 3 && GROUP_MARKS.has(code) && startsGroup(text, end, to)) {
      isSpaced = true;
      run = 0;
    } else if (code === CharCode.Dot || code === CharCode.Comma) {
      // Only a group of thousands has another separator after it. A version or an IP address is not a number.
      if (marks > 0 && (run !== 3 || isMixed)) return NaN;
      marks++;
      isMixed = marks > 1 && code !== mark;
      mark = code;
      run = 0;
    } else break;
  }
  const isGrouped = marks > 0 && !isMixed && (marks > 1 || (mark === CharCode.Comma && run === 3 && !isSpaced));
  if (isGrouped) return run === 3 ? digits : NaN;
  return days * SECONDS_PER_DAY + clock + (marks > 0 ? digits / 10 ** run : digits);
}

/** Parses a text of digits alone, which most numbers are. Any other text gives -1. */
export function parseInteger(text: string, from: number, to: number): number {
  if (from === to || to - from > MAX_INTEGER_DIGITS) return -1;
  let number = 0;
  for (let at = from; at < to; at++) {
    const digit = text.charCodeAt(at) - CharCode.Zero;
    if (digit < 0 || digit > 9) return -1;
    number = 10 * number + digit;
  }
  return number;
}

/**
 * Parses a whole text as a number, or returns NaN: `-12,5`, `$1,200.50`, `97%`, `1.5 GiB`, `3h20m`, `41 ns/op`, `2e-3`.
 */
export function parseNumber(text: string, from = 0, to = text.length): number {
  if (to - from > MAX_NUMBER_CHARS) return NaN;
  let sign = 1;
  let at = from;
  for (let code; at < to && !isDigit((code = text.charCodeAt(at))); at++) {
    if (at > from + 1 || (code > 64 && code < 126) || !PREFIX_CODES.has(code)) return NaN;
    if (code === CharCode.Minus || code === CharCode.UnicodeMinus) sign = -1;
  }
  if (at === to) return NaN;
  for (let sum = 0, isFirst = true; ; isFirst = false) {
    const number = parseDigits(text, at, to);
    if (end === to) return isFirst ? sign * number : NaN;
    const unit = text.charCodeAt(end) === CharCode.Space ? end + 1 : end;
    for (at = unit; at < to && isUnitLetter(text.charCodeAt(at));) at++;
    if (at === unit) return NaN;
    if (at === unit + 1 && at < to && (text.charCodeAt(unit) | 32) === CharCode.LowerE)
      return parseExponential(text.slice(from, to));
    const scale = SCALES.get(smallHash(text, unit, at));
    sum += number * (scale ?? 1);
    if (at === to || text.charCodeAt(at) === CharCode.Slash)
      return scale || at - unit <= MAX_UNIT_CHARS || text.startsWith('second', unit) ? sign * sum : NaN;
    if (!scale || !isDigit(text.charCodeAt(at))) return NaN;
  }
}

/** Parses `2e-3`, but not a hash such as `12e4567`. */
const parseExponential = (text: string): number => (/e(?:[+-]\d{1,3}|\d\d?)$/i.test(text) ? Number(text) : NaN);
