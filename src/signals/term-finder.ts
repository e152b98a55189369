// Turns a focus and an intent into terms, and finds those terms in text.
import { isRequestWordAt, isTooShort, otherFormsIn, withSingularAcronyms } from './english.js';
import { Fragments } from './fragments.js';
import { eachWord, type WordForm } from './words.js';

/** Only this much of the end of a longer focus or intent is used. */
const MAX_QUERY_CHARS = 4000;
/** What an intent's terms count for, beside a stem's 1. */
const TERM_WEIGHTS = { requestWord: 0.3, exactWord: 0.5, fragment: 0.6, exactText: 2, inCommand: 0.5 };
/** Two words that the intent joins into one name, as in `port-rate` or `billing.py`, count this much more together. */
const JOINED_PAIR_WEIGHT = 3;
/** Texts that are found as they are, wherever they stand: a version, and a name such as `AVX2` that a flag may run into. */
const EXACT_TEXT = /(?<![\d.])\d{1,9}(?:\.\d{1,9}){1,5}|\b[a-z]{3,12}\d{1,4}\b/gi;
const MAX_EXACT_TEXTS = 8;

/** The terms that a text holds, each once. It is small, and shares no memory with the text. */
export type TermHits = readonly number[];

export interface Term {
  text: string;
  focus: number;
  intent: number;
  /** How many of the texts read so far contain the term. */
  count: number;
  /** The number of the last search that found the term, so that a search lists it once. */
  lastSearch: number;
  isRequestWord: boolean;
  /** For two words that are adjacent in the intent: their terms. A text that has them adjacent too scores more. */
  pair: [Term, Term] | undefined;
  /** For a fragment of one of the intent's words: that word's term. The fragment is never rarer than the word. */
  word: Term | undefined;
  /** The index of the word that this is another form or a fragment of. Beside that word, it adds nothing. */
  formOf: number | undefined;
}

/** The source of a pattern that matches just this text. */
export const escapeRegExp = (text: string): string => text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');

export const QUERIES = ['focus', 'intent'] as const;
export type Query = (typeof QUERIES)[number];
const FILTER_BITS = 14;
const pairKey = (first: number, second: number): number => (first << 15) | second;

export class TermFinder {
  /** The stems of all terms, in lower case, for the scanner to look for. */
  readonly keys: string[] = [];
  /** Finds the words of the focus, for a cut that must be made before anything is counted. */
  readonly focusPattern: RegExp | undefined;
  protected readonly terms: Term[] = [];
  /**
   * The indexes of the focus's words as they were typed. These also match inside a word, such as the start of a hash.
   */
  private readonly literals: number[];
  private readonly exactTexts: { index: number; pattern: RegExp }[];
  /** The terms for two words that are adjacent in the intent, by `pairKey`. */
  private readonly pairs = new Map<number, number>();
  private readonly fragments = new Fragments((index) => this.addHit(index));
  /** How many distinct stems the intent has. */
  protected readonly intentWordCount: number;
  private readonly indexes = new Map<number, number>();
  /** Rejects most words faster than the map would. */
  private readonly hashFilter = new Uint8Array(1 << FILTER_BITS);
  private searchCount = 0;
  private found: number[] | undefined;
  /** The terms of the part that is being visited, and of the one before it, or -1. */
  private current = -1;
  private previous = -1;

  constructor(protected readonly queries: Partial<Record<Query | 'command', string | undefined>>) {
    const intent = withSingularAcronyms(queries.intent?.slice(-MAX_QUERY_CHARS) ?? '');
    this.addTerms('focus', queries.focus?.slice(-MAX_QUERY_CHARS) ?? '');
    this.intentWordCount = this.addTerms('intent', intent);
    for (const [word, form] of otherFormsIn(intent)) this.addOtherForm(word, form);
    this.exactTexts = [...new Set(intent.match(EXACT_TEXT))].slice(-MAX_EXACT_TEXTS).map((text) => ({
      index: this.newTerm(text, 0, TERM_WEIGHTS.exactText),
      pattern: new RegExp(`(?<![\\d.])${escapeRegExp(text)}(?!\\d)`, 'i'),
    }));
    const words = queries.focus?.slice(-MAX_QUERY_CHARS).match(/\S{1,200}/g) ?? [];
    const long = words.filter((word) => word.length > 3);
    const literals = [...new Set((long[0] ? long : words).map((word) => word.toLowerCase()))];
    if (words.length > 0) this.focusPattern = new RegExp(literals.map(escapeRegExp).join('|'), 'i');
    this.literals = literals.map((text) => this.newTerm(text, 1, 0));
    // The command has already selected for its own words, so they say little about which lines matter.
    const command = queries.command?.slice(0, MAX_QUERY_CHARS) ?? '';
    for (const index of this.find([command, ...otherFormsIn(command).map(([, form]) => form)].join(' ')) ?? []) {
      this.terms[index]!.intent *= TERM_WEIGHTS.inCommand;
    }
    this.addFragments(intent);
  }

  isFocus(key: string): boolean {
    return this.terms.some(({ text, focus }) => focus > 0 && text === key);
  }

  /** Finds the terms without counting them, so it is safe to call while rendering. */
  find(text: string): TermHits | undefined {
    this.searchCount++;
    this.found = undefined;
    this.current = this.previous = -1;
    eachWord(text, this.visit, this.queries.intent ? this.fragments.search : undefined);
    for (const { index, pattern } of this.exactTexts) if (pattern.test(text)) this.addHit(index);
    if (!this.focusPattern?.test(text)) return this.found;
    const lower = text.toLowerCase();
    return [...(this.found ?? []), ...this.literals.filter((index) => lower.includes(this.terms[index]!.text))];
  }

  /**
   * 1 if `name` has several parts and is in the focus or the intent as a whole, which is unlikely by chance. Otherwise
   * 0.
   */
  names(name: string): number {
    let parts = 0;
    let isNamed = false;
    eachWord(name, (hash, _start, _end, unit) => {
      if (unit === 'stem') parts++;
      else if (unit === 'whole') isNamed = this.indexes.has(hash | 0);
    });
    return Number(isNamed && parts > 1);
  }

  /** From 0 to 1: how fully the intent has each part of a name, but for such as "to" and "with". */
  spells(name: string): number {
    const weights: number[] = [];
    eachWord(name, (hash, start, end, unit) => {
      const term = this.terms[this.indexes.get(hash | 0) ?? -1];
      const stem = name.slice(start, end).toLowerCase();
      if (unit === 'stem' && !isTooShort(stem) && !isRequestWordAt(stem, 0)) weights.push(term?.intent ?? 0);
    });
    // A name of one word is often in the intent by chance.
    return Math.min(1, ...weights) * Math.min(1, weights.length / 2);
  }

  private readonly visit = (hash: number, _start: number, _end: number, unit: WordForm): void => {
    const index = this.hashFilter[hash >>> (32 - FILTER_BITS)] ? this.indexes.get(hash | 0) : undefined;
    if (index !== undefined) {
      this.addHit(index);
      if (unit === 'whole' || unit === 'part') return;
      this.current = index;
      const pair = this.previous < 0 ? undefined : this.pairs.get(pairKey(this.previous, index));
      if (pair !== undefined) this.addHit(pair);
    }
    if (unit !== 'stem') return;
    this.previous = this.current;
    this.current = -1;
  };

  private addHit(index: number): void {
    if (this.terms[index]!.lastSearch === this.searchCount) return;
    this.terms[index]!.lastSearch = this.searchCount;
    (this.found ??= []).push(index);
  }

  private newTerm(text: string, focus: number, intent: number, { pair, word, formOf }: Partial<Term> = {}): number {
    return (
      this.terms.push({ text, focus, intent, count: 0, lastSearch: 0, isRequestWord: false, pair, word, formOf }) - 1
    );
  }

  /** Adds the words of a text, and returns how many distinct stems they have. */
  private addTerms(query: Query, text: string): number {
    const stems = new Set<number>();
    let previous: { index: number; start: number } | undefined;
    eachWord(text, (hash, start, end, unit) => {
      if (unit === 'prefix' || unit === 'part') return;
      const word = text.slice(start, end).toLowerCase();
      if (query === 'intent' && isTooShort(word)) return void (previous = undefined);
      const isRequestWord = query === 'intent' && isRequestWordAt(text, start);
      if (isRequestWord && unit === 'whole') return;
      if (!this.indexes.has(hash | 0)) {
        this.indexes.set(hash | 0, this.newTerm(word, 0, 0));
        this.hashFilter[hash >>> (32 - FILTER_BITS)] = 1;
        this.terms.at(-1)!.isRequestWord = isRequestWord;
      }
      const index = this.indexes.get(hash | 0)!;
      const term = this.terms[index]!;
      term.isRequestWord &&= isRequestWord;
      if (unit === 'stem' && !isRequestWord && !this.keys.includes(word)) this.keys.push(word);
      // A word of one part has already counted by its stem.
      const isExactWord = query === 'intent' && unit === 'whole' && previous?.start === start;
      term[query] = term.isRequestWord ? TERM_WEIGHTS.requestWord : isExactWord ? TERM_WEIGHTS.exactWord : 1;
      if (unit === 'whole') return;
      if (query === 'intent' && previous && !this.pairs.has(pairKey(previous.index, index)))
        this.addPair(previous.index, index, /\w[-./]$/.test(text.slice(Math.max(0, start - 2), start)));
      previous = { index, start };
      if (!isRequestWord) stems.add(index);
    });
    return stems.size;
  }

  private addOtherForm(word: string, form: string): void {
    let stem: number | undefined;
    eachWord(word, (hash, _start, _end, unit) => {
      if (unit === 'stem') stem = this.indexes.get(hash | 0);
    });
    const known = this.terms.length;
    this.addTerms('intent', form);
    for (const term of this.terms.slice(known)) term.formOf = stem;
  }

  private addPair(first: number, second: number, isJoined: boolean): void {
    const pair: Term['pair'] = [this.terms[first]!, this.terms[second]!];
    this.pairs.set(pairKey(first, second), this.newTerm('', 0, isJoined ? JOINED_PAIR_WEIGHT : 1, { pair }));
  }

  private addFragments(intent: string): void {
    // A part is visited just after its stem.
    let index = -1;
    const addPart = (text: string, start: number, end: number): void => {
      const word = this.terms[index];
      if (!word?.intent || word.isRequestWord) return;
      const newWeakTerm = (letters: string): number =>
        this.newTerm(letters, 0, word.intent * TERM_WEIGHTS.fragment, { word, formOf: index });
      this.fragments.addWord(text.slice(start, end).toLowerCase(), index, newWeakTerm);
    };
    const visit = (hash: number, start: number, end: number, unit: WordForm): void => {
      if (unit !== 'part') index = this.indexes.get(hash | 0) ?? -1;
      // A product's name may have capitals that do not start parts, as "SQLite" has.
      if (unit === 'whole' && /[A-Z]/.test(intent.slice(start + 1, end))) addPart(intent, start, end);
    };
    eachWord(intent, visit, addPart);
  }
}
