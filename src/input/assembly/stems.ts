// AssemblyScript: the search behind ../../signals/prefilter.ts. In one pass over a line it finds keyword stems, such as
// "fail" in "Failed", so that costly patterns run only on lines that could match them. `T` is the type of a character:
// u8 for the input's bytes, and u16 for a JavaScript string.
import { INPUT, LETTERS, RESULTS, STEM_HEADS, STEMS, TEXT } from './memory';

const LETTER_BITS: u32 = 5;
const LETTER_MASK: u32 = (1 << LETTER_BITS) - 1;
/** A stem is looked up by its first three letters. */
const HEAD_LETTERS: u32 = 3;
const HEAD_MASK: u32 = (1 << (HEAD_LETTERS * LETTER_BITS)) - 1;
const COMMA: u32 = 0x2c;
const COLON: u32 = 0x3a;
const SPACE: u32 = 0x20;
const EXCLAMATION_MARK: u32 = 0x21;
const NUMBER_SIGN: u32 = 0x23;
const CLOSING_PARENTHESIS: u32 = 0x29;
const UNDERSCORE: u32 = 0x5f;
const ZERO: u32 = 0x30;
const CAPITAL_A: u32 = 0x41;
const SMALL_A: u32 = 0x61;
const DIGIT_COUNT: u32 = 10;
const LETTER_COUNT: u32 = 26;

/**
 * The byte offsets of the fields in a stem's row. `REST` holds the letters after the first three, five bits each, with
 * the fourth letter lowest and a 1 above the last: for "fatal", the bits are 1, l, a. Matching shifts off one letter at
 * a time, so the stem is found when only the 1 is left. `NEXT_STEM` links stems with the same first three letters.
 */
const REST: usize = 0;
const GROUPS: usize = 8;
const NEXT_STEM: usize = 12;
const STEM_BYTES: usize = 16;

/** These match `PatternGroup` in ../../signals/pattern-groups.ts. */
const NOT_ASCII: u32 = 1;
const KEYWORD: u32 = 2;

let stemCount: u32 = 0;

export function codeAt<T>(text: usize, length: u32, at: u32): u32 {
  return at < length ? <u32>load<T>(text + at * sizeof<T>()) : 0;
}

/** From 1 to 26 for a letter of either case, and 0 for anything else. */
export function letterOf(code: u32): u32 {
  return load<u8>(LETTERS + select<u32>(code, 0, code < 128));
}

function addStem(from: u32, to: u32, groups: u32): void {
  let head: u32 = 0;
  let rest: u64 = 1;
  for (let at = from; at < from + HEAD_LETTERS; at++)
    head = (head << LETTER_BITS) | letterOf(codeAt<u16>(TEXT, to, at));
  for (let at = to - 1; at >= from + HEAD_LETTERS; at--)
    rest = (rest << LETTER_BITS) | letterOf(codeAt<u16>(TEXT, to, at));
  const row = STEMS + STEM_BYTES * ++stemCount;
  store<u64>(row, rest, REST);
  store<u32>(row, groups, GROUPS);
  store<u32>(row, load<u16>(STEM_HEADS + 2 * head), NEXT_STEM);
  store<u16>(STEM_HEADS + 2 * head, stemCount);
}

/** Adds the comma-separated stems in the text buffer. Finding one turns on these pattern groups. */
export function addStems(length: u32, groups: u32): void {
  for (let from: u32 = 0, at: u32 = 0; at <= length; at++) {
    if (at < length && codeAt<u16>(TEXT, length, at) != COMMA) continue;
    addStem(from, at, groups);
    from = at + 1;
  }
}

/** Check marks and box-drawing characters do not suggest an error. */
function isDecoration(code: u32): bool {
  return code - 0x2713 < 2 || code - 0x2500 < 0xa0;
}

/** Returns a hash of the error keywords in a text, and stores the pattern groups that may match it in `RESULTS`. */
function prefilter<T>(text: usize, length: u32): i32 {
  let keywordHash: u32 = 0;
  let groups: u32 = 0;
  let head: u32 = 0;
  for (let at: u32 = 0; at <= length; at++) {
    const code = codeAt<T>(text, length, at);
    if (code >= 128) {
      groups |= NOT_ASCII;
      if (!isDecoration(code)) keywordHash = (keywordHash * 31 + code) | 1;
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
      const stemGroups = rest == 1 ? load<u32>(row, GROUPS) : 0;
      if (stemGroups & KEYWORD) keywordHash = (keywordHash * 31 + 2 * stem) | 1;
      groups |= stemGroups;
      stem = load<u32>(row, NEXT_STEM);
    }
  }
  store<u32>(RESULTS, groups);
  return keywordHash;
}

/** Skips the characters from `at` on whose codes are among the `count` that start at `first`. */
function endOfRange<T>(text: usize, length: u32, at: u32, first: u32, count: u32): u32 {
  while (codeAt<T>(text, length, at) - first < count) at++;
  return at;
}

/** Whether a word may mark a failure: it starts with `_`, `!` or `##`, or is like `12)`, `E501` or `a.c:3:14:`. */
function isMark<T>(text: usize, from: u32, to: u32): bool {
  const first = codeAt<T>(text, to, from);
  if (
    first == UNDERSCORE ||
    first == EXCLAMATION_MARK ||
    (first == NUMBER_SIGN && codeAt<T>(text, to, from + 1) == NUMBER_SIGN)
  )
    return true;
  const capitalsEnd = endOfRange<T>(text, to, from, CAPITAL_A, LETTER_COUNT);
  const digitsEnd = endOfRange<T>(text, to, capitalsEnd, ZERO, DIGIT_COUNT);
  if (
    capitalsEnd > from
      ? digitsEnd - capitalsEnd >= 3
      : digitsEnd > from && codeAt<T>(text, to, digitsEnd) == CLOSING_PARENTHESIS
  )
    return true;
  if (codeAt<T>(text, to, to - 1) != COLON || codeAt<T>(text, to, to - 2) - ZERO >= DIGIT_COUNT) return false;
  // A time has only digits and colons. In ASCII, the colon comes right after 9.
  return endOfRange<T>(text, to, from, ZERO, DIGIT_COUNT + 1) < to;
}

/** Whether a line's message may start with a mark. No time or tag before a message ends in a small letter. */
function mayHaveMark<T>(text: usize, length: u32): bool {
  let mayStartMessage = true;
  for (let to: u32 = 0; to < length; to++) {
    const from = to;
    while (codeAt<T>(text, length, to) > SPACE) to++;
    if (to == from) continue;
    if (mayStartMessage && isMark<T>(text, from, to)) return true;
    mayStartMessage = codeAt<T>(text, length, to - 1) - SMALL_A >= LETTER_COUNT;
  }
  return false;
}

export function prefilterText(length: u32): i32 {
  return prefilter<u16>(TEXT, length);
}

/** For a whole line, whose time and tag have not been found. A failure mark without a keyword gives 1. */
export function prefilterLineText(length: u32): i32 {
  return prefilter<u16>(TEXT, length) || <i32>mayHaveMark<u16>(TEXT, length);
}

/** The same for a line of the input, if that is ASCII. */
export function prefilterLineBytes(from: u32, to: u32): i32 {
  return prefilter<u8>(INPUT + from, to - from) || <i32>mayHaveMark<u8>(INPUT + from, to - from);
}
