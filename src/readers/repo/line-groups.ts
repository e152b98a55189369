import type { Quote } from '../../digest/lines.js';
import type { Line } from '../../input/line.js';
import { Pool } from '../../select/pool.js';
import type { Features } from '../../select/weights.js';
import type { TermHits } from '../../signals/terms.js';
import type { AnswerDraft } from '../answer.js';
import { importantWordsPattern } from '../line-feeder.js';
import { growingPiece, type LinePiece, quoteLine } from '../draft.js';
import type { Hints } from '../reader.js';

/** Lines that a reader holds, to be shown together or not at all. */
export interface LineGroup {
  lines: Line[];
  /** Without any, it is shown only as an owner. */
  features: Features;
  /** The terms that it is held for. */
  hits?: TermHits | undefined;
  owner?: LineGroup | undefined;
  /** Lines next to it, such as blank ones, that are shown where that is cheaper than marking their absence. */
  fillers?: Line[] | undefined;
  /** What to keep of a line that is cut, in place of an alarm or a term. */
  wanted?: RegExp | undefined;
}

/** Longer than any line of code, and than most paragraphs. */
const KEPT_CHARS = 2000;
/** What a short line takes, with its line end. */
const LEAST_CHARS = 8;
/** So many lines of context wait for the line that they lead up to. */
const MAX_LEADING = 200;

const besides = ({ features }: LineGroup, linesAway: number): Features => ({ contextLine: 1, linesAway, ...features });

/** A pool of lines with their owners and their context, for searches, diffs, listings and git. */
export class LineGroupPool<H extends LineGroup = LineGroup> {
  private readonly pool: Pool<H | LineGroup>;
  private readonly wanted: RegExp;
  private leading: Line[] = [];
  private anchor: LineGroup | undefined;
  private anchorHits: TermHits | undefined;

  constructor(private readonly hints: Hints) {
    this.pool = new Pool(hints.budget, LEAST_CHARS);
    this.wanted = importantWordsPattern(hints);
  }

  /** A match competes apart, since it counts in full wherever it stands, and a weak one should lift nothing. */
  offer(entry: H | LineGroup, hits?: TermHits): void {
    if (this.pool.offer(entry, entry.features)) this.keep(entry);
    if (!hits) return;
    const { copies, contextLine: contextLine, linesAway } = entry.features;
    const match = { ...entry, features: { copies, contextLine, linesAway }, hits };
    if (this.pool.offer(match, this.featuresOf(match))) this.keep(match);
  }

  /** Readies it to be held outside the pool. */
  keep<T extends LineGroup>(entry: T): T {
    for (let next: LineGroup | undefined = entry; next; next = next.owner) {
      for (const line of next.lines) line.keep(KEPT_CHARS, next.wanted ?? this.wanted);
      for (const line of next.fillers ?? []) line.keep(KEPT_CHARS);
    }
    return entry;
  }

  /** Takes a line that stands near a hit or a change. It has the worth of the one before, and of the next. */
  offerContext(line: Line): void {
    const { anchor, leading } = this;
    const hits = this.hints.terms?.read(line.text);
    if (anchor) this.offerBeside(anchor, line, line.number - anchor.lines.at(-1)!.number);
    if (anchor && hits) this.offer({ lines: [line], features: {}, owner: anchor }, hits);
    if (leading.push(line) > MAX_LEADING) leading.shift();
  }

  /** Names what the context so far leads up to, and what further context follows. With neither, a stretch ends. */
  surround(first?: LineGroup, last = first, hits?: TermHits): void {
    this.anchorHits = hits;
    // Once the pool is full, most context has no chance, and is spared the work.
    const counts = (entry: LineGroup | undefined): entry is LineGroup =>
      entry !== undefined && (hits !== undefined || this.pool.admits(besides(entry, 1)));
    if (this.leading.length > 0 && counts(first))
      for (const line of this.leading) this.offerBeside(first, line, 2 * (first.lines[0]!.number - line.number));
    this.leading = [];
    this.anchor = counts(last) ? last : undefined;
  }

  toArray(): H[] {
    return this.pool.toArray() as H[];
  }

  /** Pieces for `all`, with lines of `width` characters at first. `adjust` gives each what only its reader knows. */
  answer(
    all: H[],
    width: number,
    adjust?: (entry: H, piece: LinePiece) => void,
  ): Pick<AnswerDraft, 'pieces' | 'filler'> {
    const made = new Map<LineGroup, LinePiece>();
    const fillers = new Map<number, Quote>();
    const make = (entry: LineGroup, features: Features, chars: number): LinePiece => {
      const wantedOf = ({ text }: Line): RegExp | undefined =>
        text.length > chars ? (entry.wanted ?? this.hints.terms?.around(text) ?? this.wanted) : undefined;
      const quotes = entry.lines.map((line) => quoteLine(line, chars, wantedOf(line)));
      const piece: LinePiece = { place: quotes[0]!.line, features, quotes, owner: entry.owner && pieceOf(entry.owner) };
      adjust?.(entry as H, piece);
      return piece;
    };
    const pieceOf = (entry: LineGroup): LinePiece => {
      const piece = made.get(entry) ?? growingPiece(entry.lines, this.featuresOf(entry), width, make.bind(null, entry));
      made.set(entry, piece);
      for (const line of entry.fillers ?? []) fillers.set(line.number, quoteLine(line, width));
      return piece;
    };
    const pieces = [...new Set(all)].map(pieceOf);
    for (const { quotes } of pieces) for (const quote of quotes) if (!quote.lastLine) fillers.set(quote.line, quote);
    const isBlank = ({ features, quotes }: LinePiece): boolean =>
      Boolean(features.linesAway) && quotes[0]!.text.trim() === '';
    return { pieces: pieces.filter((piece) => !isBlank(piece)), filler: (line) => fillers.get(line) };
  }

  private featuresOf({ features, hits }: LineGroup): Features {
    return hits ? { ...features, ...this.hints.terms!.match(hits) } : features;
  }

  private offerBeside(anchor: LineGroup, line: Line, distance: number): void {
    this.offer({ lines: [line], features: besides(anchor, distance), owner: anchor }, this.anchorHits);
  }
}
