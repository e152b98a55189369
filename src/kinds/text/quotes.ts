import { Reservoir } from '../../bounded/reservoir.js';
import { clip } from '../../digest/markers.js';
import { type Candidate, COST_OFFSET } from '../../digest/pack.js';
import type { Line } from '../../input/line.js';
import { wantedIn } from '../by-line.js';
import { focusShare } from '../focus.js';
import type { Hints } from '../reader.js';

/** A line that a reader holds in order to show it. */
export interface Quote {
  readonly line: Line;
  /** On the scale of `Candidate.score`, but taken as it is: a long line is not ranked below a short one. */
  score: number;
  why: string;
  /** Shown whenever this line is. */
  needs?: Quote | undefined;
  /** Lines next to it, such as blank ones, that are shown where that is cheaper than marking their absence. */
  fillers?: Line[] | undefined;
  /** What to keep of the line if it is cut, in place of an alarm or the focus. */
  wanted?: RegExp | undefined;
}

/** What a line that holds every word of the focus is worth. */
const FOCUS_WORTH = 150;
/** A held line is longer than any line of code, and than most paragraphs. */
const KEPT_CHARS = 2000;
/** The most lines that are held, whatever the budget. */
const MAX_QUOTES = 50_000;
/** No reader chains more lines than this to one that it offers, unless it offers them too. */
const MAX_NEEDS = 48;
const USUAL_LENGTH = 50;

export function focusWorth({ focus }: Hints, text: string): number {
  return FOCUS_WORTH * focusShare(focus, text);
}

/** The score that makes `pack` take a text in the order of `score` alone. Of equals, the earlier goes first. */
function ranked(score: number, text: string, line: number): number {
  return (score * Math.sqrt((text.length + COST_OFFSET) / (USUAL_LENGTH + COST_OFFSET))) / (1 + line * 1e-12);
}

/** The best lines so far: enough to fill the budget even if they are short. */
export class Quotes<Q extends Quote = Quote> {
  private readonly best: Reservoir<Q>;
  private readonly wanted: RegExp;

  constructor(hints: Hints) {
    this.best = new Reservoir(Math.min(Math.ceil(hints.budget / 8), MAX_QUOTES));
    this.wanted = wantedIn(hints);
  }

  admits(score: number): boolean {
    return score > 0 && this.best.admits(score);
  }

  offer(quote: Q): void {
    if (!this.admits(quote.score)) return;
    for (let next: Quote | undefined = quote, depth = 0; next && depth < MAX_NEEDS; next = next.needs, depth++)
      this.hold(next);
    this.best.offer(quote, quote.score);
  }

  /** Readies a quote that is held outside the reservoir. */
  hold<T extends Quote>(quote: T): T {
    quote.line.keep(KEPT_CHARS, quote.wanted ?? this.wanted);
    for (const filler of quote.fillers ?? []) filler.keep(KEPT_CHARS);
    return quote;
  }

  toArray(): Q[] {
    return this.best.toArray();
  }

  /** Candidates for `quotes` and for all that they need, each `width` characters at most. */
  candidates(quotes: Q[], width: number, adjust?: (quote: Q) => Partial<Candidate>): Candidate[] {
    const given = new Set<Quote>(quotes);
    const all = new Set(given);
    for (const { needs } of all) if (needs) all.add(needs);
    const show = (line: Line, wanted = this.wanted): string => clip(line.keep(KEPT_CHARS, wanted), width, wanted);
    const made = new Map<Quote, Candidate>();
    const fillers: Candidate[] = [];
    for (const quote of all) {
      const { line, score, why } = quote;
      const candidate: Candidate = { line: line.number, text: show(line, quote.wanted), score, why, needs: undefined };
      if (!given.has(quote)) candidate.score = 0;
      else if (adjust) Object.assign(candidate, adjust(quote as Q));
      candidate.score = ranked(candidate.score, candidate.text, line.number);
      made.set(quote, candidate);
      for (const filler of quote.fillers ?? []) {
        fillers.push({ line: filler.number, text: show(filler), score: 0, why: 'between shown lines' });
      }
    }
    for (const [{ needs }, candidate] of made) candidate.needs = needs && made.get(needs);
    return [...fillers, ...made.values()];
  }
}

/** How much of a line is shown in this much room. */
export function widthIn(room: number, share = 12): number {
  return Math.floor(Math.min(Math.max(room / share, 160), KEPT_CHARS));
}
