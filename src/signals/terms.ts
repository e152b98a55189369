// Matches text against the words of the focus and the intent.
import { isRequestWordAt, otherFormsIn, withSingularAcronyms } from './english.js';
import { Fragments } from './fragments.js';
import { eachWord, type WordForm } from './words.js';

/** Only this much of the end of a longer focus or intent is used. */
const MAX_QUERY_CHARS = 4000;
/**
 * An intent's best match counts in full once it scores as much as this many terms that each occur once. A short intent
 * needs less, since fewer of its words match by chance.
 */
const FULL_INTENT_SCORE = { max: 2, fromWords: 36 };
/** A text with this share of the full score is named by the intent, even if another text matches far better. */
const NAMED_SHARE = 0.5;
/** The least value of such a match. */
const MIN_NAMED_MATCH = 0.1;
/** What an intent's terms count for, beside a stem's 1. */
const TERM_WEIGHTS = { requestWord: 0.3, exactWord: 0.5, fragment: 0.6, version: 2, inCommand: 0.5 };
/** Two words that the intent joins into one name, as in `port-rate` or `billing.py`, count this much more together. */
const JOINED_PAIR_WEIGHT = 3;
const VERSION = /(?<![\d.])\d{1,9}(?:\.\d{1,9}){1,5}/g;
const MAX_VERSIONS = 8;
/**
 * A weaker match is only a mention. An intent is long and shares a few words with almost any line, so it needs more.
 */
export const MIN_MATCH = { focus: 0.06, intent: 0.25 };

/** The terms that a text holds, each once. It is small, and shares no memory with the text. */
export type TermHits = readonly number[];

/** From 0 to 1: how well a text matches, relative to the best match in the output. */
export interface Match {
  focus?: number;
  intent?: number;
  /** In place of the others, for a match too weak to give a piece their tier. */
  mention?: number;
}

interface Term {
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
}

/** The source of a pattern that matches just this text. */
export const escapeRegExp = (text: string): string => text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');

const QUERIES = ['focus', 'intent'] as const;
type Query = (typeof QUERIES)[number];
const FILTER_BITS = 14;
const pairKey = (first: number, second: number): number => (first << 15) | second;

/** The words of a focus and an intent, weighed by their rarity in one output, so that it works in any language. */
export class Terms {
  /** The stems of all terms, in lower case, for the scanner to look for. */
  readonly keys: string[] = [];
  /** Finds the words of the focus, for a cut that must be made before anything is counted. */
  readonly focusPattern: RegExp | undefined;
  private readonly terms: Term[] = [];
  /**
   * The indexes of the focus's words as they were typed. These also match inside a word, such as the start of a hash.
   */
  private readonly literals: number[];
  /** The intent's version numbers, whose parts are too short to be terms. */
  private readonly versions: { index: number; pattern: RegExp }[];
  /** The terms for two words that are adjacent in the intent, by `pairKey`. */
  private readonly pairs = new Map<number, number>();
  private readonly fragments = new Fragments((index) => this.addHit(index));
  private readonly fullIntentScore: number;
  private readonly indexes = new Map<number, number>();
  /** Rejects most words faster than the map would. */
  private readonly hashFilter = new Uint8Array(1 << FILTER_BITS);
  private readonly best: Record<Query, TermHits> = { focus: [], intent: [] };
  private textCount = 0;
  private searchCount = 0;
  private found: number[] | undefined;
  /** The terms of the part that is being visited, and of the one before it, or -1. */
  private current = -1;
  private previous = -1;

  constructor(private readonly queries: Partial<Record<Query | 'command', string | undefined>>) {
    const intent = withSingularAcronyms(queries.intent?.slice(-MAX_QUERY_CHARS) ?? '');
    this.addTerms('focus', queries.focus?.slice(-MAX_QUERY_CHARS) ?? '');
    const wordCount = this.addTerms('intent', intent);
    this.fullIntentScore = FULL_INTENT_SCORE.max * Math.sqrt(Math.min(1, wordCount / FULL_INTENT_SCORE.fromWords));
    for (const form of otherFormsIn(intent)) this.addTerms('intent', form);
    this.versions = [...new Set(intent.match(VERSION))].slice(-MAX_VERSIONS).map((text) => ({
      index: this.newTerm(text, 0, TERM_WEIGHTS.version),
      pattern: new RegExp(`(?<![\\d.])${escapeRegExp(text)}(?!\\d)`),
    }));
    const words = queries.focus?.slice(-MAX_QUERY_CHARS).match(/\S{1,200}/g) ?? [];
    const long = words.filter((word) => word.length > 3);
    const literals = [...new Set((long[0] ? long : words).map((word) => word.toLowerCase()))];
    if (words.length > 0) this.focusPattern = new RegExp(literals.map(escapeRegExp).join('|'), 'i');
    this.literals = literals.map((text) => this.newTerm(text, 1, 0));
    // The command has already selected for its own words, so they say little about which lines matter.
    const command = queries.command?.slice(0, MAX_QUERY_CHARS) ?? '';
    for (const index of this.find([command, ...otherFormsIn(command)].join(' ')) ?? []) {
      this.terms[index]!.intent *= TERM_WEIGHTS.inCommand;
    }
    this.addFragments(intent);
  }

  isFocus(key: string): boolean {
    return this.terms.some(({ text, focus }) => focus > 0 && text === key);
  }

  /** The same terms with nothing counted, for another reading. */
  fresh(): Terms {
    return new Terms(this.queries);
  }

  /** Finds and counts the terms in a line, a cell or a sentence. `times` is how many such texts it stands for. */
  read(text: string, times = 1): TermHits | undefined {
    const hits = this.find(text);
    this.count(hits, times);
    return hits;
  }

  /** Counts texts without searching them: copies of a text that gave these hits, or texts known to have no term. */
  count(hits: TermHits | undefined, times = 1): void {
    this.textCount += times;
    if (!hits) return;
    for (const index of hits) this.terms[index]!.count += times;
    for (const query of QUERIES) {
      if (this.queries[query] && this.score(hits, query) > this.score(this.best[query], query)) this.best[query] = hits;
    }
  }

  /** Finds the terms without counting them, so it is safe to call while rendering. */
  find(text: string): TermHits | undefined {
    this.searchCount++;
    this.found = undefined;
    this.current = this.previous = -1;
    eachWord(text, this.visit, this.queries.intent ? this.fragments.search : undefined);
    for (const { index, pattern } of this.versions) if (pattern.test(text)) this.addHit(index);
    if (!this.focusPattern?.test(text)) return this.found;
    const lower = text.toLowerCase();
    return [...(this.found ?? []), ...this.literals.filter((index) => lower.includes(this.terms[index]!.text))];
  }

  /** The features of a text or its hits, by the counts so far. They are final only once all input has been read. */
  match(found: TermHits | string | undefined): Match | undefined {
    const hits = typeof found === 'string' ? this.find(found) : found;
    if (!hits) return undefined;
    const match: Match = {};
    for (const query of QUERIES) {
      const score = this.queries[query] ? this.score(hits, query) : 0;
      const minScore = query === 'intent' ? this.fullIntentScore : 0;
      if (score === 0) continue;
      const value = (score / Math.max(score, minScore, this.score(this.best[query], query))) ** 2;
      if (value >= MIN_MATCH[query]) match[query] = value;
      else if (query === 'intent' && score >= NAMED_SHARE * minScore) match.intent = MIN_NAMED_MATCH + value / 2;
      else match.mention = value;
    }
    return match;
  }

  /** The higher of how well a text matches the focus and the intent. */
  strength(found: TermHits | string | undefined): number {
    const { focus = 0, intent = 0, mention = 0 } = this.match(found) ?? {};
    return Math.max(focus, intent, mention);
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
      if (unit === 'stem' && end - start > 2 && !isRequestWordAt(name.slice(start, end), 0))
        weights.push(term?.intent ?? 0);
    });
    // A name of one word is often in the intent by chance.
    return Math.min(1, ...weights) * Math.min(1, weights.length / 2);
  }

  /** A pattern for what to keep of this text if it must be cut: its rarest term, preferring those of the focus. */
  around(text: string): RegExp | undefined {
    const priority = (term: Term): number => term.focus + this.rarity(term) + term.text.length / 100;
    const [rarest] = (this.find(text) ?? [])
      .map((index) => this.terms[index]!)
      .filter((term) => !term.pair && !term.isRequestWord)
      .sort((a, b) => priority(b) - priority(a));
    return rarest && new RegExp(escapeRegExp(rarest.text), 'i');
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

  private newTerm(text: string, focus: number, intent: number, { pair, word }: Partial<Term> = {}): number {
    return this.terms.push({ text, focus, intent, count: 0, lastSearch: 0, isRequestWord: false, pair, word }) - 1;
  }

  /** Adds the words of a text, and returns how many distinct stems they have. */
  private addTerms(query: Query, text: string): number {
    const stems = new Set<number>();
    let previous: { index: number; start: number } | undefined;
    eachWord(text, (hash, start, end, unit) => {
      if (unit === 'prefix' || unit === 'part') return;
      const word = text.slice(start, end).toLowerCase();
      // One or two letters or digits match any time or id by chance, so only a focus may have such terms.
      if (query === 'intent' && /^\w\w?$/.test(word)) return void (previous = undefined);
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
        this.newTerm(letters, 0, word.intent * TERM_WEIGHTS.fragment, { word });
      this.fragments.addWord(text.slice(start, end).toLowerCase(), index, newWeakTerm);
    };
    const visit = (hash: number, start: number, end: number, unit: WordForm): void => {
      if (unit !== 'part') index = this.indexes.get(hash | 0) ?? -1;
      // A product's name may have capitals that do not start parts, as "SQLite" has.
      if (unit === 'whole' && /[A-Z]/.test(intent.slice(start + 1, end))) addPart(intent, start, end);
    };
    eachWord(intent, visit, addPart);
  }

  /** 1 for a term that occurs once, and near 0 for one that is everywhere. */
  private rarity(term: Term): number {
    const count = Math.min(term.count + (term.word?.count ?? 0), this.textCount);
    return count <= 1 ? 1 : (1 - Math.log(count) / Math.log(this.textCount + 1)) ** 2;
  }

  private score(hits: TermHits, query: Query): number {
    let score = 0;
    let namesAnything = false;
    for (const index of hits) {
      const term = this.terms[index]!;
      const { pair } = term;
      if (pair && query === 'intent') {
        const [first, second] = pair;
        // Two common words may be rare together.
        const together = term.intent * first.intent * second.intent * this.rarity(term);
        score += Math.max(together, first.intent * this.rarity(first) + second.intent * this.rarity(second)) / 2;
      } else if (term[query] > 0) {
        score += term[query] * this.rarity(term);
        namesAnything ||= !term.isRequestWord;
      }
    }
    return namesAnything ? score : 0;
  }
}
