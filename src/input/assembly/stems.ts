// Searches a line for the stems of words, in one pass. ../../signals/sieve.ts says what they are for.
import { INPUT, LETTERS, RESULTS, STEM_HEADS, STEMS, TEXT } from './memory';

const LETTER_BITS: u32 = 5;
const LETTER_MASK: u32 = (1 << LETTER_BITS) - 1;
/** A stem is looked up by its first three letters. */
const HEAD_LETTERS: u32 = 3;
const HEAD_MASK: u32 = (1 << (HEAD_LETTERS * LETTER_BITS)) - 1;
const COMMA: u32 = 0x2c;
const COLON: u32 = 0x3a;
const SPACE: u32 = 0x20;

/** The fields of a stem's row. Its other letters are packed with the next one lowest, under a single set bit. */
const REST: usize = 0;
const GATES: usize = 8;
const NEXT_STEM: usize = 12;
const STEM_BYTES: usize = 16;

/** These match `Gate` in ../../signals/gates.ts. */
const NOT_ASCII: u32 = 1;
const SIGN: u32 = 2;

let stemCount: u32 = 0;

function codeAt<T>(text: usize, length: u32, at: u32): u32 {
  return at < length ? <u32>load<T>(text + at * sizeof<T>()) : 0;
}

/** From 1 to 26 for a letter of either case, and 0 for anything else. */
function letterOf(code: u32): u32 {
  return load<u8>(LETTERS + select<u32>(code, 0, code < 128));
}

function addStem(from: u32, to: u32, gates: u32): void {
  let head: u32 = 0;
  let rest: u64 = 1;
  for (let at = from; at < from + HEAD_LETTERS; at++)
    head = (head << LETTER_BITS) | letterOf(codeAt<u16>(TEXT, to, at));
  for (let at = to - 1; at >= from + HEAD_LETTERS; at--)
    rest = (rest << LETTER_BITS) | letterOf(codeAt<u16>(TEXT, to, at));
  const row = STEMS + STEM_BYTES * ++stemCount;
  store<u64>(row, rest, REST);
  store<u32>(row, gates, GATES);
  store<u32>(row, load<u16>(STEM_HEADS + 2 * head), NEXT_STEM);
  store<u16>(STEM_HEADS + 2 * head, stemCount);
}

/** Adds the comma-separated stems in the text buffer. Each sets these gates when it is found. */
export function addStems(length: u32, gates: u32): void {
  for (let from: u32 = 0, at: u32 = 0; at <= length; at++) {
    if (at < length && codeAt<u16>(TEXT, length, at) != COMMA) continue;
    addStem(from, at, gates);
    from = at + 1;
  }
}

/** Check marks and box-drawing characters do not suggest an error. */
function isDecoration(code: u32): bool {
  return code - 0x2713 < 2 || code - 0x2500 < 0xa0;
}

/** Returns a hash of the error keywords in a text, and stores the gates that it sets in the first result. */
function sieve<T>(text: usize, length: u32): i32 {
  let signs: u32 = 0;
  let gates: u32 = 0;
  let head: u32 = 0;
  for (let at: u32 = 0; at <= length; at++) {
    const code = codeAt<T>(text, length, at);
    if (code >= 128) {
      gates |= NOT_ASCII;
      if (!isDecoration(code)) signs = (signs * 31 + code) | 1;
    }
    head = ((head << LETTER_BITS) | letterOf(code)) & HEAD_MASK;
    for (let stem = <u32>load<u16>(STEM_HEADS + 2 * head); stem;) {
      const row = STEMS + STEM_BYTES * stem;
      let rest = load<u64>(row, REST);
      for (
        let next = at + 1;
        rest > 1 && ((<u32>rest) & LETTER_MASK) == letterOf(codeAt<T>(text, length, next));
        next++
      )
        rest >>= LETTER_BITS;
      const opened = rest == 1 ? load<u32>(row, GATES) : 0;
      if (opened & SIGN) signs = (signs * 31 + 2 * stem) | 1;
      gates |= opened;
      stem = load<u32>(row, NEXT_STEM);
    }
  }
  store<u32>(RESULTS, gates);
  return signs;
}

function endOfRange<T>(text: usize, length: u32, at: u32, first: u32, count: u32): u32 {
  while (codeAt<T>(text, length, at) - first < count) at++;
  return at;
}

/** Whether a word starts with `_`, `!` or `##`, or is like `12)`, `E501` or `a.c:3:14:`. */
function isMark<T>(text: usize, from: u32, to: u32): bool {
  const first = codeAt<T>(text, to, from);
  if (first == 0x5f || first == 0x21 || (first == 0x23 && codeAt<T>(text, to, from + 1) == 0x23)) return true;
  const capitalsEnd = endOfRange<T>(text, to, from, 0x41, 26);
  const digitsEnd = endOfRange<T>(text, to, capitalsEnd, 0x30, 10);
  if (capitalsEnd > from ? digitsEnd - capitalsEnd >= 3 : digitsEnd > from && codeAt<T>(text, to, digitsEnd) == 0x29)
    return true;
  if (codeAt<T>(text, to, to - 1) != COLON || codeAt<T>(text, to, to - 2) - 0x30 >= 10) return false;
  // A time has only digits and colons.
  return endOfRange<T>(text, to, from, 0x30, 11) < to;
}

/** Whether a line's message may start with a mark. No time or tag before a message ends in a small letter. */
function mayHaveMark<T>(text: usize, length: u32): bool {
  let mayStartMessage = true;
  for (let to: u32 = 0; to < length; to++) {
    const from = to;
    while (codeAt<T>(text, length, to) > SPACE) to++;
    if (to == from) continue;
    if (mayStartMessage && isMark<T>(text, from, to)) return true;
    mayStartMessage = codeAt<T>(text, length, to - 1) - 0x61 >= 26;
  }
  return false;
}

export function sieveText(length: u32): i32 {
  return sieve<u16>(TEXT, length);
}

/** For a whole line, whose time and tag have not been found. A failure mark without a keyword gives 1. */
export function sieveLineText(length: u32): i32 {
  return sieve<u16>(TEXT, length) || <i32>mayHaveMark<u16>(TEXT, length);
}

/** The same for a line of the input, if that is ASCII. */
export function sieveLineBytes(from: u32, to: u32): i32 {
  return sieve<u8>(INPUT + from, to - from) || <i32>mayHaveMark<u8>(INPUT + from, to - from);
}
