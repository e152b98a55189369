// Scores how well a text matches the focus and the intent.
import { escapeRegExp, QUERIES, type Query, type Term, TermFinder, type TermHits } from './term-finder.js';

/**
 * An intent's best match counts in full once it scores as much as this many terms that each occur once. A short intent
 * needs less, since fewer of its words match by chance.
 */
const FULL_INTENT_SCORE = { max: 2, fromWords: 36 };
/** A text with this share of the full score is named by the intent, even if another text matches far better. */
const NAMED_SHARE = 0.5;
/** The least value of such a match. */
const MIN_NAMED_MATCH = 0.1;
/**
 * A weaker match is only a mention. An intent is long and shares a few words with almost any line, so it needs more.
 */
export const MIN_MATCH = { focus: 0.06, intent: 0.25 };

/** From 0 to 1: how well a text matches, relative to the best match in the output. */
export interface Match {
  focus?: number;
  intent?: number;
  /** In place of the others, for a match too weak to give a piece their tier. */
  mention?: number;
}

/** The words of a focus and an intent, weighed by their rarity in one output, so that it works in any language. */
export class Terms extends TermFinder {
  private readonly fullIntentScore =
    FULL_INTENT_SCORE.max * Math.sqrt(Math.min(1, this.intentWordCount / FULL_INTENT_SCORE.fromWords));
  private readonly best: Record<Query, TermHits> = { focus: [], intent: [] };
  private textCount = 0;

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

  /** A pattern for what to keep of this text if it must be cut: its rarest term, preferring those of the focus. */
  around(text: string): RegExp | undefined {
    const priority = (term: Term): number => term.focus + this.rarity(term) + term.text.length / 100;
    const [rarest] = (this.find(text) ?? [])
      .map((index) => this.terms[index]!)
      .filter((term) => !term.pair && !term.isRequestWord)
      .sort((a, b) => priority(b) - priority(a));
    return rarest && new RegExp(escapeRegExp(rarest.text), 'i');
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
      } else if (term[query] > 0 && !hits.includes(term.formOf ?? -1)) {
        score += term[query] * this.rarity(term);
        namesAnything ||= !term.isRequestWord;
      }
    }
    return namesAnything ? score : 0;
  }
}
