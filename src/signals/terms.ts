import { eachWord } from './words.js';

/** Of a longer focus or intent, so many characters of its end are used. */
const MAX_QUERY_CHARS = 4000;
/** An intent's best match counts in full once it is as telling as so many terms that each occur once. */
const TELLING_SCORE = 2;
/** Below this a match is a mention. Long text shares a few words with almost any line, so an intent needs more. */
const WEAK = { focus: 0.06, intent: 0.25 };

/** The terms that a text holds, each once. It is small, and shares no memory with the text. */
export type TermHits = readonly number[];

/** From 0 to 1: how well a text matches, beside the best match in the output. */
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
  /** How many of the texts that were read hold it. */
  count: number;
  /** The last search that found it. */
  search: number;
}

/** The source of a pattern that matches just this text. */
export const escapeRegExp = (text: string): string => text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');

const QUERIES = ['focus', 'intent'] as const;
type Query = (typeof QUERIES)[number];
const SIEVE_BITS = 14;

/** The words of a focus and an intent, weighed by their rarity in one output, so that no language needs stop words. */
export class Terms {
  /** The stems of all terms, in lower case, for the scanner to look for. */
  readonly keys: string[] = [];
  /** Finds the words of the focus, for a cut that must be made before anything is counted. */
  readonly focusPattern: RegExp | undefined;
  private readonly terms: Term[] = [];
  /** The focus's words as they were typed, which also match within a word, as the start of a hash does. */
  private readonly spelled: number[];
  private readonly indexes = new Map<number, number>();
  /** Turns most words away sooner than the map would. */
  private readonly sieve = new Uint8Array(1 << SIEVE_BITS);
  private readonly best: Record<Query, TermHits> = { focus: [], intent: [] };
  private texts = 0;
  private searches = 0;
  private found: number[] | undefined;

  constructor(private readonly queries: { focus?: string | undefined; intent?: string | undefined }) {
    for (const query of QUERIES) this.learn(query, queries[query]?.slice(-MAX_QUERY_CHARS) ?? '');
    const words = queries.focus?.slice(-MAX_QUERY_CHARS).match(/\S{1,200}/g) ?? [];
    const long = words.filter((word) => word.length > 3);
    const spelled = [...new Set((long[0] ? long : words).map((word) => word.toLowerCase()))];
    if (words.length > 0) this.focusPattern = new RegExp(spelled.map(escapeRegExp).join('|'), 'i');
    this.spelled = spelled.map((text) => this.terms.push({ text, focus: 1, intent: 0, count: 0, search: 0 }) - 1);
  }

  isFocus(key: string): boolean {
    return this.terms.some(({ text, focus }) => focus > 0 && text === key);
  }

  /** The same terms with nothing counted, for another reading. */
  fresh(): Terms {
    return new Terms(this.queries);
  }

  /** Finds the terms in a line, a cell or a sentence, and counts them: `times` over if it stands for others like it. */
  read(text: string, times = 1): TermHits | undefined {
    const hits = this.find(text);
    this.count(hits, times);
    return hits;
  }

  /** Counts texts that were not read: those like one that gave these hits, or those known to hold no term. */
  count(hits: TermHits | undefined, times = 1): void {
    this.texts += times;
    if (!hits) return;
    for (const index of hits) this.terms[index]!.count += times;
    for (const query of QUERIES) {
      if (this.queries[query] && this.score(hits, query) > this.score(this.best[query], query)) this.best[query] = hits;
    }
  }

  /** Counts nothing, so it may be called while an answer is made. */
  find(text: string): TermHits | undefined {
    this.searches++;
    this.found = undefined;
    eachWord(text, this.visit);
    if (!this.focusPattern?.test(text)) return this.found;
    const lower = text.toLowerCase();
    return [...(this.found ?? []), ...this.spelled.filter((index) => lower.includes(this.terms[index]!.text))];
  }

  /** The features of a text or its hits, as the counts stand. They are final only once all has been read. */
  match(found: TermHits | string | undefined): Match | undefined {
    const hits = typeof found === 'string' ? this.find(found) : found;
    if (!hits) return undefined;
    const match: Match = {};
    for (const query of QUERIES) {
      const score = this.queries[query] ? this.score(hits, query) : 0;
      const least = query === 'intent' ? TELLING_SCORE : 0;
      if (score === 0) continue;
      const value = (score / Math.max(score, least, this.score(this.best[query], query))) ** 2;
      match[value < WEAK[query] ? 'mention' : query] = value;
    }
    return match;
  }

  /** How well a text matches, by whichever it matches best. */
  strength(found: TermHits | string | undefined): number {
    const { focus = 0, intent = 0, mention = 0 } = this.match(found) ?? {};
    return Math.max(focus, intent, mention);
  }

  /** 1 if the focus or the intent holds this name of several parts whole, as no running text does by chance. */
  names(name: string): number {
    let parts = 0;
    let isNamed = false;
    eachWord(name, (hash, _start, _end, unit) => {
      if (unit === 'stem') parts++;
      else if (unit === 'whole') isNamed = this.indexes.has(hash | 0);
    });
    return Number(isNamed && parts > 1);
  }

  /** What to keep of this text if it must be cut: its rarest term, and one of the focus before any other. */
  around(text: string): RegExp | undefined {
    const worth = (term: Term): number => term.focus + this.rarity(term) + term.text.length / 100;
    const [rarest] = (this.find(text) ?? []).map((index) => this.terms[index]!).sort((a, b) => worth(b) - worth(a));
    return rarest && new RegExp(escapeRegExp(rarest.text), 'i');
  }

  private readonly visit = (hash: number): void => {
    const index = this.sieve[hash >>> (32 - SIEVE_BITS)] ? this.indexes.get(hash | 0) : undefined;
    if (index === undefined || this.terms[index]!.search === this.searches) return;
    this.terms[index]!.search = this.searches;
    (this.found ??= []).push(index);
  };

  private learn(query: Query, text: string): void {
    eachWord(text, (hash, start, end, unit) => {
      const word = text.slice(start, end).toLowerCase();
      // One or two letters or digits are found in any time or id by chance, but a focus means all that it says.
      if (unit === 'prefix' || (query === 'intent' && /^\w\w?$/.test(word))) return;
      if (!this.indexes.has(hash | 0)) {
        this.indexes.set(hash | 0, this.terms.push({ text: word, focus: 0, intent: 0, count: 0, search: 0 }) - 1);
        this.sieve[hash >>> (32 - SIEVE_BITS)] = 1;
        if (unit === 'stem') this.keys.push(word);
      }
      this.terms[this.indexes.get(hash | 0)!]![query] = 1;
    });
  }

  /** 1 for a term that occurs once, and near 0 for one that is everywhere. */
  private rarity({ count }: Term): number {
    return count <= 1 ? 1 : (1 - Math.log(count) / Math.log(this.texts + 1)) ** 2;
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
