// A line's shape: the hash of its words and punctuation, with numbers, ids and paths masked.
import { hashOf } from '../../signals/figures.js';

const enum Class {
  Space,
  Punctuation,
  Letter,
  /** Makes the word that it is in a variable part. */
  Variable,
  /** Part of a word when more of the word follows. */
  Joiner,
}

const CLASSES = new Uint8Array(128).fill(Class.Punctuation).fill(Class.Space, 0, 33);
CLASSES.fill(Class.Letter, 65, 91).fill(Class.Letter, 97, 123).fill(Class.Variable, 48, 58);
for (const [characters, value] of [
  ['_', Class.Letter],
  ['/\\', Class.Variable],
  ['.-@+', Class.Joiner],
] as const) {
  for (const character of characters) CLASSES[character.charCodeAt(0)] = value;
}

/** The rest of a longer line adds little to its shape. */
const MAX_CHARS = 400;
const MAX_WORDS = 24;
const MASKED = 1;
const FNV_PRIME = 0x01000193;
const COLON = 58;
const UNDERSCORE = 95;
/** Brackets are part of a path or a test's id that they are in. */
const OPEN_BRACKET = 91;
const CLOSE_BRACKET = 93;
const OPEN_PARENTHESIS = 40;

/** What follows the key of a setting: an equals sign, or a colon and one last value. */
const AFTER_KEY = /["']?(?: {0,80}=(?![=>])| {0,80}: {1,80}(?:\S{1,200}|"[^"]{0,200}",?)$)/y;
/** A first word that is a key although it has digits, as `net.ipv4.ip_forward` is. An id has no parts that are words. */
const KEY_WITH_DIGITS = /^[^\w/]{0,40}(?=[\w.-]{0,200}?[a-z]{3})[a-z][\w-]{0,80}[._][\w.-]{1,200}$/i;

function isKeyBefore(text: string, at: number): boolean {
  const next = text[text[at] === ' ' ? at + 1 : at];
  if (next === undefined || !'=:"\' '.includes(next)) return false;
  AFTER_KEY.lastIndex = at;
  return AFTER_KEY.test(text);
}

function mix(hash: number, value: number): number {
  const mixed = Math.imul(hash ^ value, 0x9e3779b1);
  return mixed ^ (mixed >>> 15);
}

const classAt = (text: string, at: number): Class => CLASSES[text.charCodeAt(at)] ?? Class.Space;

const continuesWord = (kind: Class): boolean => kind === Class.Letter || kind === Class.Variable;

/** The parts of the line that was last read. One object is reused, since each new form of line passes through it. */
export class Words {
  hash = 0;
  /** How many words are not masked. */
  count = 0;
  /** Their hashes. */
  readonly words = new Int32Array(MAX_WORDS);
  /** What each adds to `hash`. Taking one away gives the hash of all lines that differ only in that word. */
  readonly terms = new Int32Array(MAX_WORDS);
  /** A bit for each of them that is the key of a setting. */
  keys = 0;
  /** Whether the first is a key that the scanner masks. */
  hasMaskedKey = false;

  read(body: string): this {
    const end = Math.min(body.length, MAX_CHARS);
    let sum = 0;
    let place = 0;
    let count = 0;
    let previous = 0;
    this.keys = 0;
    this.hasMaskedKey = false;
    for (let at = 0; at < end;) {
      const code = body.charCodeAt(at++);
      const kind = code < 128 ? CLASSES[code]! : Class.Letter;
      if (kind === Class.Space) continue;
      let token = Math.imul(code, FNV_PRIME);
      let isWord = kind === Class.Letter;
      if (code >= 128) {
        // Text in other scripts may have no spaces, so it ends where ASCII begins. Repeats, as in a bar, count once.
        for (let last = code, next; at < end && (next = body.charCodeAt(at)) >= 128; at++, last = next) {
          if (next !== last) token = Math.imul(token ^ next, FNV_PRIME);
        }
      } else if (isWord || kind === Class.Variable) {
        let dotted = false;
        for (; at < end; at++) {
          const next = body.charCodeAt(at);
          const nextKind = next < 128 ? CLASSES[next]! : Class.Space;
          if (nextKind === Class.Variable) isWord = false;
          else if (nextKind === Class.Joiner && at + 1 < end && continuesWord(classAt(body, at + 1))) dotted = true;
          else if (next === COLON && at + 1 < end && body.charCodeAt(at + 1) === COLON) at++;
          else if (nextKind !== Class.Letter && (isWord || (next !== OPEN_BRACKET && next !== CLOSE_BRACKET))) break;
          // A rule of underscores is one word, whatever its length.
          if (next !== UNDERSCORE) token = Math.imul(token ^ next, FNV_PRIME);
        }
        // A file's name before its line number is a path too.
        const after = at + 1 < end && dotted ? body.charCodeAt(at) : 0;
        if ((after === COLON || after === OPEN_PARENTHESIS) && classAt(body, at + 1) === Class.Variable) isWord = false;
        if (!isWord && count === 0 && isKeyBefore(body, at) && KEY_WITH_DIGITS.test(body.slice(0, at))) {
          this.hasMaskedKey = isWord = true;
          token = hashOf(body.slice(0, at).replace(/[\d\s]/g, ''));
        }
        if (!isWord) token = MASKED;
      } else if (kind === Class.Joiner && at < end && classAt(body, at) === Class.Variable) continue;
      if (token === previous && !isWord) continue;
      previous = token;
      const term = mix(mix(++place, 0x51ed27), token);
      sum = (sum + term) | 0;
      if (isWord && count < MAX_WORDS) {
        if (isKeyBefore(body, at)) this.keys |= 1 << count;
        this.words[count] = mix(0, token);
        this.terms[count++] = term;
      }
    }
    this.hash = sum;
    this.count = count;
    return this;
  }
}
