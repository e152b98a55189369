// AssemblyScript: hashes a line's words and punctuation, with numbers, ids and paths masked. ../../readers/log/words.ts
// reads the results.
import { CLASSES, RESULTS, TEXT } from './memory';

const SPACE: u8 = 0;
const PUNCTUATION: u8 = 1;
const LETTER: u8 = 2;
/** Makes the word that it is in a variable part. */
const VARIABLE: u8 = 3;
/** Part of a word when more of the word follows. */
const JOINER: u8 = 4;

function setClass(characters: string, value: u8): void {
  for (let at = 0; at < characters.length; at++) store<u8>(CLASSES + characters.charCodeAt(at), value);
}

memory.fill(CLASSES + 0x21, PUNCTUATION, 128 - 0x21);
memory.fill(CLASSES + 0x41, LETTER, 26);
memory.fill(CLASSES + 0x61, LETTER, 26);
setClass('_', LETTER);
setClass('0123456789/\\', VARIABLE);
setClass('.-@+', JOINER);

/** The rest of a longer line adds little to its template. */
const MAX_CHARS: u32 = 400;
const MAX_WORDS: u32 = 24;
/** The most spaces around the `=` or `:` of a setting, and the longest value after a colon. */
const MAX_PADDING: u32 = 80;
const MAX_VALUE_CHARS: u32 = 200;
const MASKED: u32 = 1;
const FNV_PRIME: u32 = 0x01000193;

const BLANK: u32 = 0x20;
const QUOTE: u32 = 0x22;
const APOSTROPHE: u32 = 0x27;
const OPEN_PARENTHESIS: u32 = 0x28;
const COMMA: u32 = 0x2c;
const COLON: u32 = 0x3a;
const EQUALS: u32 = 0x3d;
const GREATER: u32 = 0x3e;
/** Brackets are part of a path or a test's id that they are in. */
const OPEN_BRACKET: u32 = 0x5b;
const CLOSE_BRACKET: u32 = 0x5d;
const UNDERSCORE: u32 = 0x5f;

/** Offsets into the results, as in `Result` in ../scan.ts. */
const COUNT: usize = 4;
const KEYS: usize = 8;
const MASKED_KEY_END: usize = 12;
const WORDS: usize = 16;
const TERMS: usize = WORDS + 4 * MAX_WORDS;

let textLength: u32 = 0;

function codeAt(at: u32): u32 {
  return at < textLength ? <u32>load<u16>(TEXT + 2 * at) : 0;
}

function classOf(code: u32): u8 {
  return code < 128 ? load<u8>(CLASSES + code) : SPACE;
}

function continuesWord(code: u32): bool {
  return classOf(code) == LETTER || classOf(code) == VARIABLE;
}

function mix(hash: u32, value: u32): u32 {
  const mixed = (hash ^ value) * 0x9e3779b1;
  return mixed ^ (mixed >>> 15);
}

function endOfPadding(from: u32): u32 {
  let at = from;
  while (at < from + MAX_PADDING && codeAt(at) == BLANK) at++;
  return at;
}

/** Whether the rest of the line is one word, or one string and perhaps a comma. */
function isLastValue(from: u32): bool {
  let at = from;
  while (codeAt(at) > BLANK) at++;
  if (at == textLength && at > from && at - from <= MAX_VALUE_CHARS) return true;
  if (codeAt(from) != QUOTE) return false;
  for (at = from + 1; at < textLength && codeAt(at) != QUOTE;) at++;
  return at - from <= MAX_VALUE_CHARS + 1 && at + 1 + <u32>(codeAt(at + 1) == COMMA) == textLength;
}

/** What follows the key of a setting: an equals sign, or a colon and one last value. */
function isKeyBefore(end: u32): bool {
  const mark = endOfPadding(end + <u32>(codeAt(end) == QUOTE || codeAt(end) == APOSTROPHE));
  const next = codeAt(mark + 1);
  if (codeAt(mark) == EQUALS) return next != EQUALS && next != GREATER;
  return codeAt(mark) == COLON && next == BLANK && isLastValue(endOfPadding(mark + 1));
}

/** Returns the hash of the text. The word that ends at `keyEnd` is not masked, and has `keyHash` for its hash. */
export function hashWords(length: u32, keyEnd: u32, keyHash: u32): i32 {
  textLength = length;
  const end = min(length, MAX_CHARS);
  let sum: u32 = 0;
  let position: u32 = 0;
  let count: u32 = 0;
  let keys: u32 = 0;
  let maskedKeyEnd: u32 = 0;
  let previous: u32 = 0;
  for (let at: u32 = 0; at < end;) {
    const code = codeAt(at++);
    const kind = code < 128 ? classOf(code) : LETTER;
    if (kind == SPACE) continue;
    let token = code * FNV_PRIME;
    let isWord = kind == LETTER;
    if (code >= 128) {
      // Text in other scripts may have no spaces, so it ends where ASCII begins. Repeats, as in a bar, count once.
      for (; at < end && codeAt(at) >= 128; at++) {
        if (codeAt(at) != codeAt(at - 1)) token = (token ^ codeAt(at)) * FNV_PRIME;
      }
    } else if (isWord || kind == VARIABLE) {
      let isDotted = false;
      for (; at < end; at++) {
        const next = codeAt(at);
        const nextKind = classOf(next);
        if (nextKind == VARIABLE) isWord = false;
        else if (nextKind == JOINER && at + 1 < end && continuesWord(codeAt(at + 1))) isDotted = true;
        else if (next == COLON && at + 1 < end && codeAt(at + 1) == COLON) at++;
        else if (nextKind != LETTER && (isWord || (next != OPEN_BRACKET && next != CLOSE_BRACKET))) break;
        // A row of underscores is one word, whatever its length.
        if (next != UNDERSCORE) token = (token ^ next) * FNV_PRIME;
      }
      // A file's name before its line number is a path too.
      const after = at + 1 < end && isDotted ? codeAt(at) : 0;
      if ((after == COLON || after == OPEN_PARENTHESIS) && classOf(codeAt(at + 1)) == VARIABLE) isWord = false;
      if (!isWord && !count && !maskedKeyEnd && isKeyBefore(at)) maskedKeyEnd = at;
      if (!isWord) token = at == keyEnd ? keyHash : MASKED;
      isWord = isWord || at == keyEnd;
    } else if (kind == JOINER && at < end && classOf(codeAt(at)) == VARIABLE) continue;
    if (token == previous && !isWord) continue;
    previous = token;
    const term = mix(mix(++position, 0x51ed27), token);
    sum += term;
    if (isWord && count < MAX_WORDS) {
      if (isKeyBefore(at)) keys |= 1 << count;
      store<u32>(RESULTS + 4 * count, mix(0, token), WORDS);
      store<u32>(RESULTS + 4 * count++, term, TERMS);
    }
  }
  store<u32>(RESULTS, count, COUNT);
  store<u32>(RESULTS, keys, KEYS);
  store<u32>(RESULTS, maskedKeyEnd, MASKED_KEY_END);
  return sum;
}
