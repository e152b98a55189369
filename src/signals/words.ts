// Splits text of any script into words, and hashes them for comparison with terms. It runs on every line, so it
// allocates no strings.

const enum CharClass {
  Unknown,
  Other,
  Joiner,
  Digit,
  Lower,
  Upper,
  /** From a script that has no spaces between words, or none before their endings. These are hashed in pairs. */
  Syllable,
  /** Like `Syllable`, but a single character is a word too. */
  Han,
}

const CHAR_CLASSES: [CharClass, RegExp][] = [
  [CharClass.Joiner, /_/],
  [CharClass.Other, /[^\p{L}\p{M}\p{Nd}]/u],
  [CharClass.Digit, /\p{Nd}/u],
  [CharClass.Han, /\p{sc=Han}/u],
  [CharClass.Syllable, /[\p{scx=Hira}\p{scx=Kana}\p{sc=Hang}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmr}\p{sc=Mymr}]/u],
  [CharClass.Upper, /\p{Lu}/u],
];

/** For each UTF-16 code unit seen so far: its class in the high 16 bits, and its lower case in the low 16. */
const charInfoCache = new Int32Array(0x10000);

function computeCharInfo(code: number): number {
  const char = String.fromCharCode(code);
  const charClass = CHAR_CLASSES.find(([, pattern]) => pattern.test(char))?.[0] ?? CharClass.Lower;
  return (charInfoCache[code] = (charClass << 16) | char.toLowerCase().charCodeAt(0));
}

const charInfoAt = (text: string, at: number): number => {
  const code = at < text.length ? text.charCodeAt(at) : 0;
  return charInfoCache[code] || computeCharInfo(code);
};

/** Words are compared by this many first letters, which approximates stemming in any language. */
const STEM_LETTERS = 5;
const mix = (hash: number, char: number): number => Math.imul(hash ^ (char & 0xffff), 0x01000193) + 1;

/**
 * What a hash is of. A `stem` is the start of a word or of a part of a name, and a `prefix` is one letter short of that.
 * A `part` is all of a part that is longer than its stem.
 */
export type WordForm = 'stem' | 'prefix' | 'part' | 'whole';

/**
 * Visits the stem of each part of each word, and then the word whole if there is more to it: `readTimeout` gives
 * `read`, `timeo` and `readtimeout`, as `READ_TIMEOUT` does. A number is its own stem, however long. `visitPart` is
 * given the whole of each part that is not a number.
 */
export function eachWord(
  text: string,
  visit: (hash: number, start: number, end: number, unit: WordForm) => void,
  visitPart?: (text: string, start: number, end: number) => void,
): void {
  for (let at = 0, char = charInfoAt(text, 0); at < text.length;) {
    let charClass = char >> 16;
    if (charClass <= CharClass.Joiner || charClass >= CharClass.Syllable) {
      const next = charInfoAt(text, ++at);
      if (charClass === CharClass.Han) visit(mix(0, char), at - 1, at, 'stem');
      if (charClass >= CharClass.Syllable && next >> 16 >= CharClass.Syllable)
        visit(mix(mix(0, char), next), at - 1, at + 1, 'stem');
      char = next;
      continue;
    }
    const wordStart = at;
    let whole = 0;
    let stemEnd = at;
    while (charClass >= CharClass.Digit && charClass <= CharClass.Upper) {
      const start = at;
      const isNumber = charClass === CharClass.Digit;
      let stem = 0;
      let part = 0;
      for (let continues = true; continues;) {
        if (at - start === STEM_LETTERS - 1 && !isNumber) visit(stem, start, at, 'prefix');
        if (at - start < STEM_LETTERS || isNumber) stem = mix(stem, char);
        part = mix(part, char);
        whole = mix(whole, char);
        const previousClass = charClass;
        charClass = (char = charInfoAt(text, ++at)) >> 16;
        if (charClass !== CharClass.Upper) continues = charClass === (isNumber ? CharClass.Digit : CharClass.Lower);
        else continues = previousClass === CharClass.Upper && charInfoAt(text, at + 1) >> 16 !== CharClass.Lower;
      }
      const end = isNumber ? at : Math.min(at, start + STEM_LETTERS);
      visit(stem, start, end, 'stem');
      if (at > end) visit(part, start, at, 'part');
      if (!isNumber) visitPart?.(text, start, at);
      if (start === wordStart) stemEnd = end;
      while (charClass === CharClass.Joiner) charClass = (char = charInfoAt(text, ++at)) >> 16;
    }
    if (at > stemEnd) visit(whole, wordStart, at, 'whole');
  }
}
