// AssemblyScript: the search behind ../../signals/codes.ts, for numbers that carry meaning. It starts from each number
// and looks at the words around it. `T` is the type of a character, as in stems.ts.
import { INPUT, TEXT } from './memory';
import { codeAt, letterOf } from './stems';

/** The words that stand before a code or a count, and the starts of those after a count. */
const CODE_ENDINGS = 'status,code,"level,';
const CODE_WORDS = 'rc,exit,';
const COUNT_WORDS = 'fail,failed,failures,error,errors,unreachable,';
const COUNTED_STEMS = 'fail,error,warning,vulnerab,';
const PROTOCOLS = 'http,';
const METHODS = 'get,post,put,patch,delete,';

/** A larger number after a code's label is an id. Of a count, it only matters whether it is zero. */
const MAX_CODE: u32 = 600;
const MAX_COUNT: u32 = 1;
const MAX_DIGITS: u32 = 9;
const MAX_SEPARATORS: u32 = 4;
/** As in `HTTP/1.1`. */
const MAX_VERSION_CHARS: u32 = 5;
/** As in `3 type errors`. */
const MAX_ADJECTIVE_CHARS: u32 = 12;
const NOT_ASCII: i32 = -1;

const SPACE: u32 = 0x20;
const QUOTE: u32 = 0x22;
const COMMA: u32 = 0x2c;
const DASH: u32 = 0x2d;
const DOT: u32 = 0x2e;
const ZERO: u32 = 0x30;
const COLON: u32 = 0x3a;
const EQUALS: u32 = 0x3d;
const UNDERSCORE: u32 = 0x5f;
const SMALL_P: u32 = 0x70;
const LOWER_CASE: u32 = 0x20;

let text: usize = 0;
let length: u32 = 0;

/** 0 outside the text, on either side. */
function charAt<T>(at: u32): u32 {
  return codeAt<T>(text, length, at);
}

/** `charCodeAt` without its checks. */
function charOf(words: string, at: u32): u32 {
  return load<u16>(changetype<usize>(words) + 2 * at);
}

function isDigit(code: u32): bool {
  return code - ZERO < 10;
}

function isWordChar(code: u32): bool {
  return isDigit(code) || letterOf(code) != 0 || code == UNDERSCORE;
}

function isSeparator(code: u32): bool {
  return code == SPACE || code == EQUALS || code == COLON || code == QUOTE;
}

/** Whether the text at `at` has the characters of `words` from `from` to `to`, in either case. */
function hasAt<T>(at: u32, words: string, from: u32, to: u32): bool {
  for (; from < to; from++, at++) {
    const code = charAt<T>(at);
    if ((letterOf(code) ? code | LOWER_CASE : code) != charOf(words, from)) return false;
  }
  return true;
}

/** Whether one of `words`, each followed by a comma, ends at `end`. */
function endsWith<T>(end: u32, words: string, isWhole: bool): bool {
  for (let from: u32 = 0, to: u32 = 0; to < <u32>words.length; to++) {
    if (charOf(words, to) != COMMA) continue;
    const start = end - (to - from);
    if (hasAt<T>(start, words, from, to) && !(isWhole && isWordChar(charAt<T>(start - 1)))) return true;
    from = to + 1;
  }
  return false;
}

function startsWith<T>(start: u32, words: string): bool {
  for (let from: u32 = 0, to: u32 = 0; to < <u32>words.length; to++) {
    if (charOf(words, to) != COMMA) continue;
    if (hasAt<T>(start, words, from, to)) return true;
    from = to + 1;
  }
  return false;
}

/** Whether the text before `end` is like `HTTP/1.1`. */
function endsWithProtocol<T>(end: u32): bool {
  for (let at = end; end - at <= MAX_VERSION_CHARS && charAt<T>(at - 1) > SPACE; at--) {
    if ((charAt<T>(at - 1) | LOWER_CASE) == SMALL_P && endsWith<T>(at, PROTOCOLS, false)) return true;
  }
  return false;
}

/** Whether the text before `end` is like `GET /login `. */
function endsWithRequest<T>(end: u32): bool {
  if (charAt<T>(end - 1) != SPACE) return false;
  let path = end - 1;
  while (charAt<T>(path - 1) > SPACE) path--;
  const followsWord = path < end - 1 && charAt<T>(path - 1) == SPACE && letterOf(charAt<T>(path - 2)) != 0;
  return followsWord && endsWith<T>(path - 1, METHODS, true);
}

/** The largest value that matters for a number that starts at `start`, or 0 if no label stands before it. */
function limitByLabel<T>(start: u32): u32 {
  if (charAt<T>(start - 1) == DASH) start--;
  let end = start;
  while (start - end < MAX_SEPARATORS && isSeparator(charAt<T>(end - 1))) end--;
  if (end == start) return 0;
  if (endsWithProtocol<T>(end) || endsWithRequest<T>(start)) return MAX_CODE;
  if (!letterOf(charAt<T>(end - 1))) return 0;
  if (endsWith<T>(end, CODE_ENDINGS, false) || endsWith<T>(end, CODE_WORDS, true)) return MAX_CODE;
  return endsWith<T>(end, COUNT_WORDS, true) ? MAX_COUNT : 0;
}

function endOfWord<T>(at: u32): u32 {
  while (isWordChar(charAt<T>(at))) at++;
  return at;
}

/** Whether the word at `start` names what is counted, and is not the label of the next number. */
function isCountedWord<T>(start: u32): bool {
  if (!letterOf(charAt<T>(start)) || !startsWith<T>(start, COUNTED_STEMS)) return false;
  let end = start;
  while (letterOf(charAt<T>(end))) end++;
  const next = charAt<T>(end);
  const isLabel = next == EQUALS || (next == COLON && isDigit(charAt<T>(end + 1 + <u32>(charAt<T>(end + 1) == SPACE))));
  return !isLabel && !isWordChar(next);
}

/** Whether the number from `start` to `end` is like the 3 of `3 errors`. The seconds of a time are not. */
function isCount<T>(start: u32, end: u32): bool {
  const before = charAt<T>(start - 1);
  if (charAt<T>(end) != SPACE || isWordChar(before)) return false;
  if ((before == COLON || before == DOT || before == COMMA) && isDigit(charAt<T>(start - 2))) return false;
  if (isCountedWord<T>(end + 1)) return true;
  const next = endOfWord<T>(end + 1);
  return next - (end + 2) < MAX_ADJECTIVE_CHARS && charAt<T>(next) == SPACE && isCountedWord<T>(next + 1);
}

function hashCodes<T>(address: usize, chars: u32): i32 {
  text = address;
  length = chars;
  let hash: u32 = 0;
  for (let at: u32 = 0; at < chars; at++) {
    const first = <u32>load<T>(address + at * sizeof<T>());
    if (first < 128 && !isDigit(first)) continue;
    const start = at;
    let value: u32 = 0;
    for (; isDigit(charAt<T>(at)); at++) value = min(10 * value + charAt<T>(at) - ZERO, MAX_CODE);
    const next = charAt<T>(at);
    if (sizeof<T>() == 1 && next >= 128) return NOT_ASCII;
    if (at == start || at - start > MAX_DIGITS || isWordChar(next)) continue;
    const limit = limitByLabel<T>(start) || (isCount<T>(start, at) ? MAX_COUNT : 0);
    if (limit) hash = hash * 1009 + min(value, limit) + 1;
  }
  return hash & i32.MAX_VALUE;
}

export function hashCodesOfText(chars: u32): i32 {
  return hashCodes<u16>(TEXT, chars);
}

/** The same for a line of the input, or `NOT_ASCII`. */
export function hashCodesOfBytes(from: u32, to: u32): i32 {
  return hashCodes<u8>(INPUT + from, to - from);
}
