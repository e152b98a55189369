// Finds an intent's words where a name has shortened them or run them together: "memory" in `work_mem` and `memsize`,
// and "SSL" in `libssl`.
import { isRequestWordAt, JOINED_WORDS } from './english.js';

/** A shorter piece of a word matches by chance, as "port" would in `report`. */
const MIN_LETTERS = 3;
const ABBREVIATION_LETTERS = [3, 4];
/** A shorter word is seldom abbreviated. */
const MIN_ABBREVIATED_LETTERS = 6;
const PLAIN_WORD = /^[a-z]{3,20}$/;

/** The three letters before `end` as one number, whatever their case. */
const keyBefore = (text: string, end: number): number =>
  ((text.charCodeAt(end - 3) & 31) << 10) | ((text.charCodeAt(end - 2) & 31) << 5) | (text.charCodeAt(end - 1) & 31);

/** Letters that a name may be made of, and the indexes of the terms that they stand for in each position. */
interface Fragment {
  text: string;
  alone?: number;
  /** Joined to another fragment, as both halves of `zipfile` are. */
  joined?: number;
  /** At the end of other letters. That may be chance, as with "log" in `catalog`. */
  last?: number;
}

/** A table of fragments. It is keyed by their last letters, so that most words are rejected without making a string. */
export class Fragments {
  private readonly byEnding = new Map<number, Fragment[]>();
  /** Which keys the map has. It rejects a word faster than the map would. */
  private readonly hasEnding = new Uint8Array(1 << 15);

  /** `onFound` is given the index of each term that a search finds. */
  constructor(private readonly onFound: (index: number) => void) {
    for (const text of JOINED_WORDS) this.fragmentOf(text);
  }

  /** Adds a word in lower case, whose term has this index. `newWeakTerm` makes a term for a match that is less sure. */
  addWord(word: string, index: number, newWeakTerm: (text: string) => number): void {
    if (!PLAIN_WORD.test(word)) return;
    const whole = this.fragmentOf(word.length > MIN_LETTERS ? word.replace(/(?<!s)s$/, '') : word);
    whole.joined = index;
    whole.last ??= newWeakTerm(whole.text);
    for (const letters of word.length < MIN_ABBREVIATED_LETTERS ? [] : ABBREVIATION_LETTERS) {
      const text = word.slice(0, letters);
      if (isRequestWordAt(text, 0)) continue;
      const abbreviation = this.fragmentOf(text);
      abbreviation.joined ??= abbreviation.alone = newWeakTerm(text);
    }
  }

  /** Searches one word, or one part of a name, which runs from `start` to `end` of the text. */
  readonly search = (text: string, start: number, end: number): void => {
    if (end - start < MIN_LETTERS) return;
    const isPlural = text[end - 1] === 's' || text[end - 1] === 'S';
    if (!isPlural && !this.hasEnding[keyBefore(text, end)]) return;
    if (end - start < 2 * MIN_LETTERS) return this.report(this.exactly(text, start, end)?.alone);
    this.splitAtEnding(text, start, end);
    if (isPlural) this.splitAtEnding(text, start, end - 1);
  };

  private splitAtEnding(text: string, start: number, end: number): void {
    const tails = this.byEnding.get(keyBefore(text, end));
    if (!tails) return;
    for (const tail of tails) {
      const split = end - tail.text.length;
      if (split - start < MIN_LETTERS || text.slice(split, end).toLowerCase() !== tail.text) continue;
      const head = this.exactly(text, start, split);
      this.report(head?.joined);
      this.report(head ? tail.joined : tail.last);
    }
  }

  private report(index: number | undefined): void {
    if (index !== undefined) this.onFound(index);
  }

  private exactly(text: string, start: number, end: number): Fragment | undefined {
    return this.byEnding
      .get(keyBefore(text, end))
      ?.find((fragment) => fragment.text === text.slice(start, end).toLowerCase());
  }

  private fragmentOf(text: string): Fragment {
    const known = this.exactly(text, 0, text.length);
    if (known) return known;
    const fragment = { text };
    const key = keyBefore(text, text.length);
    this.byEnding.set(key, [...(this.byEnding.get(key) ?? []), fragment]);
    this.hasEnding[key] = 1;
    return fragment;
  }
}
