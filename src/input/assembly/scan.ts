// AssemblyScript, compiled to dist/scan.wasm. It finds line ends and hashes lines, 64 bytes at a time.
// ../scan.ts is its only caller, and describes the record that it writes for each line.

import {
  NUMBER_ENDS,
  INPUT,
  KEPT,
  LANES,
  MAX_RECORDS,
  MIX,
  RECORD_BYTES,
  RECORDS,
  SHUFFLES,
  UNCOLOURED,
  WINDOW,
} from './memory';
import { hashTerms } from './terms';
import { bitsOf, equalTo, splat, within } from './vectors';

export { hashCodesOfBytes, hashCodesOfText } from './codes';
export { INPUT, RECORDS, RESULTS, TERMS, TEXT } from './memory';
export { addStems, prefilterLineBytes, prefilterLineText, prefilterText } from './stems';
export { addTerm } from './terms';
export { hashWords } from './words';

/** A line with fewer bytes left after masking has no word of its own. */
const BARE_BYTES: usize = 12;
/** The bytes of "BEGI", as in `-----BEGIN`. */
const BEGI: u32 = 0x49474542;
const TAB: u8 = 0x09;
const LINE_FEED: u8 = 0x0a;
const CARRIAGE_RETURN: u8 = 0x0d;
const ESCAPE: u8 = 0x1b;
const DASH: u8 = 0x2d;
const DOT: u8 = 0x2e;
const SLASH: u8 = 0x2f;
const COLON: u8 = 0x3a;
const UNDERSCORE: u8 = 0x5f;
const CARET: u8 = 0x5e;
const BRACKET: u8 = 0x5b;

/** A control character, or the caret that may begin a spelled-out escape. */
function isSpecial(bytes: v128): v128 {
  return v128.or(within(bytes, 0, 0x20), equalTo(bytes, CARET));
}

/** A slash or a digit. */
function isVariable(bytes: v128): v128 {
  // In ASCII, the ten digits come right after the slash.
  return within(bytes, SLASH, 11);
}

/** A dash or a dot. */
function isJoiner(bytes: v128): v128 {
  return within(bytes, DASH, 2);
}

/** A letter or an underscore. */
function isLetter(bytes: v128): v128 {
  return v128.or(within(v128.or(bytes, splat(0x20)), 0x61, 26), equalTo(bytes, UNDERSCORE));
}

function isColon(bytes: v128): v128 {
  return equalTo(bytes, COLON);
}

function endsLine(at: usize): bool {
  return load<u8>(at) == LINE_FEED || load<u16>(at) == (((<u16>LINE_FEED) << 8) | CARRIAGE_RETURN);
}

/** Adds up the letters after f, which no hex id holds. Their squares keep more names apart. */
function addLetters(sums: v128, bytes: v128, lanes: usize): v128 {
  const letters = v128.and(i8x16.sub_sat_u(v128.or(bytes, splat(0x20)), splat(0x66)), v128.load(lanes));
  const factors = i8x16.add(letters, splat(0x65));
  return i16x8.add(
    sums,
    i16x8.add(i16x8.extmul_low_i8x16_u(letters, factors), i16x8.extmul_high_i8x16_u(letters, factors)),
  );
}

/** How many of the eight bytes at `at` are digits before the first that is not. */
function digitsAt(at: usize): u32 {
  const bytes = load<u64>(at) ^ 0x3030303030303030;
  return (<u32>ctz((((bytes & 0x7f7f7f7f7f7f7f7f) + 0x7676767676767676) | bytes) & 0x8080808080808080)) >> 3;
}

/** The magnitude of the number at `at`, or 0 if none starts there. Each step is about a factor of three. */
function magnitudeOfNumber(at: usize): u32 {
  at += <usize>(load<u8>(at) == DASH);
  const digits = digitsAt(at);
  if (!digits || (digits < 8 && !load<u8>(NUMBER_ENDS + load<u8>(at + digits)))) return 0;
  let power = digits + 3;
  // After "0.", each further zero lowers the power. A first digit of 3 or more adds one step.
  if (load<u16>(at) == 0x2e30) for (at += 2, power = 3; power > 1 && load<u8>(at) == 0x30; at++) power--;
  return 2 * power + <u32>(load<u8>(at) >= 0x33);
}

/** A hash of up to eight bytes of the number at `at`, with its sign and fraction. It is never 0. */
function hashNumber(at: usize): u16 {
  const bytes = load<u64>(at);
  // The high bit of each byte that lies outside the range from the minus sign to 9.
  const ends = (~(bytes + 0x5353535353535353) | (bytes + 0x4646464646464646) | bytes) & 0x8080808080808080;
  const numeral = select<u64>(bytes << (71 - ctz(ends)), bytes, ends != 0);
  return (<u16>(((numeral ^ (numeral >> 32)) * MIX) >> 48)) | 1;
}

/**
 * Classifies a line that masking leaves bare: 1 for a file's name, 2 for base64 at its usual widths, and 0 otherwise.
 */
function classifyBareLine(start: usize, end: usize): u64 {
  if (end == start) return 0;
  if (load<u8>(end - 1) == COLON) end--;
  let at = end - 1;
  while (at > start && at + 7 > end && <u8>((load<u8>(at) | 0x20) - 0x61) < 26) at--;
  if (at > start && at < end - 1 && load<u8>(at) == DOT) return 1;
  return end - start == 64 || end - start == 76 ? 2 : 0;
}

function sumOfLanes(sums: v128): u32 {
  const four = i32x4.extadd_pairwise_i16x8_u(sums);
  const two = i64x2.extract_lane(four, 0) + i64x2.extract_lane(four, 1);
  // A lane may have overflowed, and which lane a letter falls in depends on the numbers before it.
  return (<u32>two + <u32>(two >> 32)) & 0xffff;
}

/** Spreads each seed bit over the whole run of `runs` bits that it lies in. */
function spread(seeds: u64, runs: u64): u64 {
  let reach = runs;
  seeds |= reach & (seeds >> 1);
  reach &= reach >> 1;
  seeds |= reach & (seeds >> 2);
  reach &= reach >> 2;
  seeds |= reach & (seeds >> 4);
  reach &= reach >> 4;
  seeds |= reach & (seeds >> 8);
  reach &= reach >> 8;
  seeds |= reach & (seeds >> 16);
  reach &= reach >> 16;
  seeds |= reach & (seeds >> 32);
  // Each run's lowest bit is now set, and adding it carries through the rest of the run.
  return ((runs + (seeds & ~(runs << 1))) ^ runs) & runs;
}

/** Copies sixteen bytes to `to` without those that the low sixteen `bits` mark. */
function copyKept(from: usize, bits: u64, to: usize): usize {
  const dropped = (<u32>bits) & 0xffff;
  const low = dropped & 0xff;
  v128.store64_lane(to, i8x16.swizzle(v128.load(from), v128.load64_zero(SHUFFLES + low * 8)), 0);
  v128.store64_lane(
    to + 8 - popcnt(low),
    i8x16.swizzle(v128.load(from, 8), v128.load64_zero(SHUFFLES + (dropped >> 8) * 8)),
    0,
  );
  return to + 16 - popcnt(dropped);
}

function hashKept(end: usize, seed: u64): u64 {
  store<u64>(end, 0);
  let hash = seed;
  for (let at = KEPT; at < end; at += 8) hash = rotl<u64>((hash ^ load<u64>(at)) * MIX, 29);
  hash *= MIX;
  return hash ^ (hash >> 32);
}

/** The length of the shortest word of the caller's focus or intent, or 0 if there are none. */
let shortestTerm: u32 = 0;
/** Set if the lines of the last scan must be searched for the start of a private key. */
export let mayHoldKey = false;

/**
 * Fills in a record for the line at `at`, and returns where the next one starts. A word is masked if it holds a digit
 * or a slash, or follows `::`. Each bit mask has a bit for each byte of the window, and those named `last…` carry over
 * the end of the window before it.
 */
function hashLine(at: usize, record: usize, hashesValues: bool): usize {
  const start = at;
  let to = KEPT;
  let wordStart = KEPT;
  let controls = false;
  let letterSums = splat(0);
  let maskedWords: u64 = 0;
  let levels: u64 = 0;
  let magnitudes: u32 = 0;
  let values = splat(0);
  let lastInWord: u64 = 0;
  let lastMasked: u64 = 0;
  let lastJoiner: u64 = 0;
  let lastColons: u64 = 0;
  for (let length: u32 = WINDOW; length == WINDOW; at += length) {
    const a = v128.load(at);
    const b = v128.load(at, 16);
    const c = v128.load(at, 32);
    const d = v128.load(at, 48);
    let special = bitsOf(isSpecial(a), isSpecial(b), isSpecial(c), isSpecial(d));
    for (; (length = <u32>ctz(special)) < WINDOW && !endsLine(at + length); special &= special - 1) {
      if (load<u8>(at + length) != TAB) controls = true;
    }
    const window = select<u64>(-1, ((<u64>1) << length) - 1, length == WINDOW);
    const variable = bitsOf(isVariable(a), isVariable(b), isVariable(c), isVariable(d));
    const joiners = bitsOf(isJoiner(a), isJoiner(b), isJoiner(c), isJoiner(d));
    const letters = bitsOf(isLetter(a), isLetter(b), isLetter(c), isLetter(d));
    const colons = bitsOf(isColon(a), isColon(b), isColon(c), isColon(d));
    // Dashes before `BEGIN` may open a key. They may lie in the window before.
    for (let rest = letters & window & (((joiners << 1) & (joiners << 2)) | (lastJoiner * 3)); rest; rest &= rest - 1) {
      if (load<u32>(at + <usize>ctz(rest)) == BEGI) mayHoldKey = true;
    }
    // One dot or dash joins two parts of a word. A row of them does not.
    const inWord = (variable | letters | (joiners & ~((joiners << 1) | lastJoiner))) & window;
    const afterColons = ((colons << 1) | (lastColons >> 1)) & ((colons << 2) | lastColons);
    const masked = spread((variable | lastMasked | afterColons) & inWord, inWord);
    const starts = masked & ~((masked << 1) | lastMasked);
    maskedWords += popcnt(starts);
    // The minutes and seconds of a time do not count as numbers.
    for (let rest = starts & ~letters & ~((colons << 1) & (variable << 2)); rest; rest &= rest - 1) {
      const numeral = at + <usize>ctz(rest);
      const size = magnitudeOfNumber(numeral);
      if (!size) continue;
      magnitudes = (magnitudes << 8) | size;
      if (hashesValues) values = i16x8.shuffle(values, i16x8.splat(hashNumber(numeral)), 1, 2, 3, 4, 5, 6, 7, 8);
    }
    // A letter may be the line's level, as in `E0102` and `W/Uploader`.
    for (let rest = starts & letters & (variable >> 1); rest; rest &= rest - 1) {
      const letter = load<u8>(at + <usize>ctz(rest));
      if (letter >= 0x45 && letter <= 0x57 && !levels) levels = letter;
    }
    // A word that began in the window before may only now turn out to be variable.
    to = select(wordStart, to, <u32>(masked & lastInWord & ~lastMasked));
    const dropped = masked | ~window;
    to = copyKept(at + 16, dropped >> 16, copyKept(at, dropped, to));
    to = copyKept(at + 48, dropped >> 48, copyKept(at + 32, dropped >> 32, to));
    const trailing = <u32>clz(~inWord);
    wordStart = select(wordStart, to - trailing, (trailing / WINDOW) & (<u32>lastInWord));
    const lanes = LANES + WINDOW - length;
    letterSums = addLetters(addLetters(letterSums, a, lanes), b, lanes + 16);
    letterSums = addLetters(addLetters(letterSums, c, lanes + 32), d, lanes + 48);
    lastInWord = inWord >> 63;
    lastMasked = masked >> 63;
    lastJoiner = joiners >> 63;
    lastColons = colons >> 62;
  }
  // The last argument of each store is a field's byte offset: four times its `ScanField` in ../scan.ts.
  store<u64>(
    record,
    hashKept(
      to,
      (maskedWords << 56) | (levels << 40) | (to < KEPT + BARE_BYTES ? classifyBareLine(start, at) << 48 : 0),
    ),
    4,
  );
  store<u32>(record, sumOfLanes(letterSums), 12);
  store<u32>(record, controls, 16);
  store<u32>(record, magnitudes, 20);
  store<u32>(record, shortestTerm ? hashTerms(start, at, shortestTerm) : 0, 24);
  v128.store(record, values, 28);
  return at + (load<u8>(at) == LINE_FEED ? 1 : 2);
}

/**
 * Copies a line without its colours, whose digits would mask the words that they touch. Other control sequences leave
 * their last letter. Returns whether there were any.
 */
function uncolour(at: usize, end: usize): bool {
  let to = UNCOLOURED;
  let found = false;
  while (at < end) {
    const bytes = v128.load(at);
    const plain = ctz(i8x16.bitmask(v128.or(equalTo(bytes, ESCAPE), equalTo(bytes, CARET))) | 0x10000);
    v128.store(to, bytes);
    to += plain;
    at += plain;
    if (plain == 16 || at >= end) continue;
    let next = at + (load<u8>(at) == CARET && load<u8>(at + 1) == BRACKET ? 2 : 1);
    const opens = load<u8>(next) == BRACKET && (next > at + 1 || load<u8>(at) == ESCAPE);
    for (next++; opens && <u8>(load<u8>(next) - 0x30) < 16;) next++;
    const last = load<u8>(next);
    if (!opens || last < 0x40) {
      to++;
      at++;
      continue;
    }
    store<u32>(to, ESCAPE | ((<u32>last) << 8) | (0x20 << 16));
    // A colour code ends in `m`, and leaves nothing.
    to += last == 0x6d ? 0 : 3;
    at = next + 1;
    found = true;
  }
  return found;
}

/**
 * Scans the first `length` bytes of the input, which end with a line feed, and hashes the numbers of the first
 * `valueLines` lines. Returns how many records it wrote.
 */
export function scan(length: usize, shortest: u32, valueLines: usize): usize {
  shortestTerm = shortest;
  mayHoldKey = false;
  let count: usize = 0;
  for (let at = INPUT; at < INPUT + length && count < MAX_RECORDS; count++) {
    const record = RECORDS + count * RECORD_BYTES;
    const end = hashLine(at, record, count < valueLines);
    if (load<u32>(record, 16) && uncolour(at, end)) {
      hashLine(UNCOLOURED, record, count < valueLines);
      store<u32>(record, 1, 16);
    }
    store<u32>(record, <u32>(end - INPUT));
    at = end;
  }
  return count;
}

/** How many UTF-16 code units the first `length` bytes of the input make. */
export function countChars(length: usize): u32 {
  // Continuation bytes count for nothing, so they make neutral padding.
  v128.store(INPUT + length, i8x16.splat(<i8>0x80));
  let chars: u32 = 0;
  for (let at = INPUT; at < INPUT + length; at += 16) {
    const bytes = v128.load(at);
    chars += 16;
    if (!i8x16.bitmask(bytes)) continue;
    chars += popcnt(i8x16.bitmask(within(bytes, 0xf0, 5))) - popcnt(i8x16.bitmask(within(bytes, 0x80, 0x40)));
  }
  return chars;
}
