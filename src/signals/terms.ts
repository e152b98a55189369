// Matches text against the words of the focus and the intent.
import { eachWord } from './words.js';

/** Only this much of the end of a longer focus or intent is used. */
const MAX_QUERY_CHARS = 4000;
/** An intent's best match counts in full once it scores as much as this many terms that each occur once. */
const FULL_INTENT_SCORE = 2;
/**
 * A weaker match is only a mention. An intent is long and shares a few words with almost any line, so it needs more.
 */
const MIN_MATCH = { focus: 0.06, intent: 0.25 };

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
}

/** The source of a pattern that matches just this text. */
export const escapeRegExp = (text: string): string => text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');

const QUERIES = ['focus', 'intent'] as const;
type Query = (typeof QUERIES)[number];
const FILTER_BITS = 14;

/** The words of a focus and an intent, weighed by their rarity in one output, so that no language needs stop words. */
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
  private readonly indexes = new Map<number, number>();
  /** Rejects most words faster than the map would. */
  private readonly hashFilter = new Uint8Array(1 << FILTER_BITS);
  private readonly best: Record<Query, TermHits> = { focus: [], intent: [] };
  private textCount = 0;
  private searchCount = 0;
  private found: number[] | undefined;

  constructor(private readonly queries: { focus?: string | undefined; intent?: string | undefined }) {
    for (const query of QUERIES) this.addTerms(query, queries[query]?.slice(-MAX_QUERY_CHARS) ?? '');
    const words = queries.focus?.slice(-MAX_QUERY_CHARS).match(/\S{1,200}/g) ?? [];
    const long = words.filter((word) => word.length > 3);
    const literals = [...new Set((long[0] ? long : words).map((word) => word.toLowerCase()))];
    if (words.length > 0) this.focusPattern = new RegExp(literals.map(escapeRegExp).join('|'), 'i');
    this.literals = literals.map((text) => this.terms.push({ text, focus: 1, intent: 0, count: 0, lastSearch: 0 }) - 1);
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
    eachWord(text, this.visit);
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
      const minScore = query === 'intent' ? FULL_INTENT_SCORE : 0;
      if (score === 0) continue;
      const value = (score / Math.max(score, minScore, this.score(this.best[query], query))) ** 2;
      match[value < MIN_MATCH[query] ? 'mention' : query] = value;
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

  /** A pattern for what to keep of this text if it must be cut: its rarest term, preferring those of the focus. */
  around(text: string): RegExp | undefined {
    const priority = (term: Term): number => term.focus + this.rarity(term) + term.text.length / 100;
    const [rarest] = (this.find(text) ?? [])
      .map((index) => this.terms[index]!)
      .sort((a, b) => priority(b) - priority(a));
    return rarest && new RegExp(escapeRegExp(rarest.text), 'i');
  }

  private readonly visit = (hash: number): void => {
    const index = this.hashFilter[hash >>> (32 - FILTER_BITS)] ? this.indexes.get(hash | 0) : undefined;
    if (index === undefined || this.terms[index]!.lastSearch === this.searchCount) return;
    this.terms[index]!.lastSearch = this.searchCount;
    (this.found ??= []).push(index);
  };

  private addTerms(query: Query, text: string): void {
    eachWord(text, (hash, start, end, unit) => {
      const word = text.slice(start, end).toLowerCase();
      // One or two letters or digits match any time or id by chance, so only a focus may have such terms.
      if (unit === 'prefix' || (query === 'intent' && /^\w\w?$/.test(word))) return;
      if (!this.indexes.has(hash | 0)) {
        this.indexes.set(hash | 0, this.terms.push({ text: word, focus: 0, intent: 0, count: 0, lastSearch: 0 }) - 1);
        this.hashFilter[hash >>> (32 - FILTER_BITS)] = 1;
        if (unit === 'stem') this.keys.push(word);
      }
      this.terms[this.indexes.get(hash | 0)!]![query] = 1;
    });
  }

  /** 1 for a term that occurs once, and near 0 for one that is everywhere. */
  private rarity({ count }: Term): number {
    return count <= 1 ? 1 : (1 - Math.log(count) / Math.log(this.textCount + 1)) ** 2;
  }

  private score(hits: TermHits, query: Query): number {
    let score = 0;
    for (const index of hits) {
      const term = this.terms[index]!;
      if (term[query] > 0) score += term[query] * this.rarity(term);
    }
    return score;
  }
}
