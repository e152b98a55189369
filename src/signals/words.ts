// Cuts text of any script into the hashes that terms are compared by. It makes no strings, as it runs on every line.

const enum Sort {
  Unknown,
  Other,
  Joiner,
  Digit,
  Lower,
  Upper,
  /** Of a script whose words are not set apart, or take their endings without a space. These are read in pairs. */
  Syllable,
  /** The same, where a character alone has a meaning too. */
  Han,
}

const SORTS: [Sort, RegExp][] = [
  [Sort.Joiner, /_/],
  [Sort.Other, /[^\p{L}\p{M}\p{Nd}]/u],
  [Sort.Digit, /\p{Nd}/u],
  [Sort.Han, /\p{sc=Han}/u],
  [Sort.Syllable, /[\p{scx=Hira}\p{scx=Kana}\p{sc=Hang}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmr}\p{sc=Mymr}]/u],
  [Sort.Upper, /\p{Lu}/u],
];

/** For each UTF-16 code unit met so far: its sort, above the 16 bits of its lower case. */
const known = new Int32Array(0x10000);

function learn(code: number): number {
  const char = String.fromCharCode(code);
  const sort = SORTS.find(([, pattern]) => pattern.test(char))?.[0] ?? Sort.Lower;
  return (known[code] = (sort << 16) | char.toLowerCase().charCodeAt(0));
}

const charAt = (text: string, at: number): number => {
  const code = at < text.length ? text.charCodeAt(at) : 0;
  return known[code] || learn(code);
};

/** Words are compared by so many letters, which stands in for stemming in any language. */
const STEM = 5;
const mix = (hash: number, char: number): number => Math.imul(hash ^ (char & 0xffff), 0x01000193) + 1;

/** What a hash is of. A `stem` is the start of a word or of a part of a name, and a `prefix` is one letter short of that. */
export type Unit = 'stem' | 'prefix' | 'whole';

/**
 * Visits the stem of each part of each word, and then the word whole if there is more to it: `readTimeout` gives
 * `read`, `timeo` and `readtimeout`, as `READ_TIMEOUT` does. A number is its own stem, however long.
 */
export function eachWord(text: string, visit: (hash: number, start: number, end: number, unit: Unit) => void): void {
  for (let at = 0, char = charAt(text, 0); at < text.length;) {
    let sort = char >> 16;
    if (sort <= Sort.Joiner || sort >= Sort.Syllable) {
      const next = charAt(text, ++at);
      if (sort === Sort.Han) visit(mix(0, char), at - 1, at, 'stem');
      if (sort >= Sort.Syllable && next >> 16 >= Sort.Syllable) visit(mix(mix(0, char), next), at - 1, at + 1, 'stem');
      char = next;
      continue;
    }
    const wordStart = at;
    let whole = 0;
    let stemEnd = at;
    while (sort >= Sort.Digit && sort <= Sort.Upper) {
      const start = at;
      const isNumber = sort === Sort.Digit;
      let stem = 0;
      for (let goesOn = true; goesOn;) {
        if (at - start === STEM - 1 && !isNumber) visit(stem, start, at, 'prefix');
        if (at - start < STEM || isNumber) stem = mix(stem, char);
        whole = mix(whole, char);
        const last = sort;
        sort = (char = charAt(text, ++at)) >> 16;
        if (sort !== Sort.Upper) goesOn = sort === (isNumber ? Sort.Digit : Sort.Lower);
        else goesOn = last === Sort.Upper && charAt(text, at + 1) >> 16 !== Sort.Lower;
      }
      const end = isNumber ? at : Math.min(at, start + STEM);
      visit(stem, start, end, 'stem');
      if (start === wordStart) stemEnd = end;
      while (sort === Sort.Joiner) sort = (char = charAt(text, ++at)) >> 16;
    }
    if (at > stemEnd) visit(whole, wordStart, at, 'whole');
  }
}
