import type { Quote } from '../../digest/lines.js';
import type { Line } from '../../input/line.js';
import { Pool } from '../../select/pool.js';
import type { Features } from '../../select/weights.js';
import type { TermHits } from '../../signals/term-finder.js';
import type { AnswerDraft } from '../answer.js';
import { LineCounter } from '../line-counter.js';
import { importantWordsPattern } from '../line-feeder.js';
import { growingPiece, type LinePiece, quoteLine } from '../draft.js';
import type { Hints } from '../reader.js';

/** Lines that a reader holds, to be shown together or not at all. */
export interface LineGroup {
  lines: Line[];
  /** A group without features is shown only as the owner of another. */
  features: Features;
  /** The terms of the focus or the intent that the group matches. */
  hits?: TermHits | undefined;
  owner?: LineGroup | undefined;
  /** Adjacent lines, such as blank ones. They are shown where that is cheaper than a marker. */
  fillers?: Line[] | undefined;
  /** What to keep of a line that is cut. The default is a term or an error word. */
  wanted?: RegExp | undefined;
}

/** A line of context that waits for the next hit or change. It has a `match` if no earlier one could own that. */
interface ContextLine {
  line: Line;
  features: Features;
  match: LineGroup | undefined;
}

/** The most that is stored of a line. It exceeds any line of code, and most paragraphs. */
const KEPT_CHARS = 2000;
/** What a short line takes, with its line end. */
const MIN_LINE_CHARS = 8;
/** At most this many lines of context wait for the hit or the change that follows them. */
const MAX_PENDING_LINES = 200;
const MAX_JOINED_LINES = 5;

/** Context ranks by its hit or change, unless it is rare in itself. */
const contextFeatures = ({ features }: LineGroup, own: Features): Features =>
  own.rareValue ? own : { ...features, ...own, contextLine: 1 };

/** A pool of lines with their owners and their context, for searches, diffs, listings and git. */
export class LineGroupPool<Group extends LineGroup = LineGroup> {
  private readonly pool: Pool<Group | LineGroup>;
  private readonly wanted: RegExp;
  private readonly unchangedMatches = new LineCounter();
  private pendingContext: ContextLine[] = [];
  /** The last hit or change, which owns the context that follows it. */
  private anchor: LineGroup | undefined;
  private anchorHits: TermHits | undefined;

  constructor(private readonly hints: Hints) {
    this.pool = new Pool(hints.budget, MIN_LINE_CHARS);
    this.wanted = importantWordsPattern(hints);
  }

  /**
   * A group with `hits` is offered twice: once with its own features, and once as a match. A match counts in full
   * wherever it is in the input, and a weak match must not raise the group's own score.
   */
  offer(group: Group | LineGroup, hits?: TermHits): void {
    this.store(group, group.features);
    if (!hits) return;
    const { copies, contextLine, linesAfter, linesBefore } = group.features;
    this.offerMatch({ ...group, features: { copies, contextLine, linesAfter, linesBefore }, hits });
  }

  /** Offers a group with `hits` as a match alone. */
  offerMatch(match: Group | LineGroup): void {
    this.store(match, this.featuresOf(match));
  }

  /** Copies the lines of a group and of its owners out of the input's buffer, so that they can be held. */
  keep<T extends LineGroup>(group: T): T {
    for (let next: LineGroup | undefined = group; next; next = next.owner) {
      for (const line of next.lines) line.keep(KEPT_CHARS, next.wanted ?? this.wanted);
      for (const line of next.fillers ?? []) line.keep(KEPT_CHARS);
    }
    return group;
  }

  /**
   * Takes a line of context. It is offered with the features of the hit or change before it, and later with those of
   * the next one. A diff's unchanged lines may repeat a term that few changes have, so they do not make it common.
   */
  offerContextLine(line: Line, { unchangedLine: isUnchanged, ...own }: Features): void {
    const { anchor, pendingContext } = this;
    const hits = this.hints.terms?.[isUnchanged ? 'find' : 'read'](line.text);
    if (anchor) this.offerNear(anchor, line, { ...own, linesAfter: line.number - anchor.lines.at(-1)!.number });
    const match = hits && { lines: [line], features: isUnchanged ? this.unchangedFeatures(line) : {}, hits };
    if (anchor && match) this.offerMatch({ ...match, owner: anchor });
    pendingContext.push({ line, features: own, match: anchor ? undefined : match });
    if (pendingContext.length > MAX_PENDING_LINES) pendingContext.shift();
  }

  /**
   * Gives the pending context to `first`, and makes `last` the owner of the context that follows. Call it without
   * arguments where the context breaks off.
   */
  setAnchor(first?: LineGroup, last = first, hits?: TermHits): void {
    this.anchorHits = hits;
    // Once the pool is full, it would reject most context, so that work is skipped.
    const mayKeepContext = (group: LineGroup | undefined): group is LineGroup =>
      group !== undefined && (hits !== undefined || this.pool.admits(contextFeatures(group, { linesAfter: 1 })));
    if (this.pendingContext.length > 0 && mayKeepContext(first))
      for (const { line, features } of this.pendingContext)
        this.offerNear(first, line, { ...features, linesBefore: first.lines[0]!.number - line.number });
    if (first) this.offerPendingMatches(first);
    this.pendingContext = [];
    this.anchor = mayKeepContext(last) ? last : undefined;
  }

  toArray(): Group[] {
    return this.pool.toArray() as Group[];
  }

  /** Makes pieces whose lines start at `width` characters. `adjust` lets the reader change each piece. */
  toPieces(
    groups: Group[],
    width: number,
    adjust?: (group: Group, piece: LinePiece) => void,
  ): Pick<AnswerDraft, 'pieces' | 'filler'> {
    const pieceCache = new Map<LineGroup, LinePiece>();
    const fillers = new Map<number, Quote>();
    const buildPiece = (group: LineGroup, features: Features, chars: number): LinePiece => {
      const wantedOf = ({ text }: Line): RegExp | undefined =>
        text.length > chars ? (group.wanted ?? this.hints.terms?.around(text) ?? this.wanted) : undefined;
      const quotes = group.lines.map((line) => quoteLine(line, chars, wantedOf(line)));
      const piece: LinePiece = { place: quotes[0]!.line, features, quotes, owner: group.owner && pieceOf(group.owner) };
      adjust?.(group as Group, piece);
      return piece;
    };
    const pieceOf = (group: LineGroup): LinePiece => {
      const piece =
        pieceCache.get(group) ?? growingPiece(group.lines, this.featuresOf(group), width, buildPiece.bind(null, group));
      pieceCache.set(group, piece);
      for (const line of group.fillers ?? []) fillers.set(line.number, quoteLine(line, width));
      return piece;
    };
    const pieces = [...new Set(groups)].map(pieceOf);
    for (const { quotes } of pieces) for (const quote of quotes) if (!quote.lastLine) fillers.set(quote.line, quote);
    const isBlank = ({ features, quotes }: LinePiece): boolean =>
      Boolean(features.linesAfter ?? features.linesBefore) && quotes[0]!.text.trim() === '';
    return { pieces: pieces.filter((piece) => !isBlank(piece)), filler: (line) => fillers.get(line) };
  }

  private store(group: LineGroup, features: Features): void {
    const isTaken = this.pool.offer(group, features);
    if (isTaken) this.keep(group);
  }

  private featuresOf({ features, hits }: LineGroup): Features {
    if (!hits) return features;
    const { mention, ...match } = this.hints.terms!.match(hits)!;
    // All hits of a search share its subject, so even the best of them may match the rest of an intent only weakly.
    return { ...features, ...match, mentioningEntry: mention && Math.sqrt(mention) };
  }

  /** A match just above a hit or a change comes with the lines between them, which say what the two have in common. */
  private offerPendingMatches(owner: LineGroup): void {
    this.pendingContext.forEach(({ match }, at, all) => {
      if (!match) return;
      const lines = all.length - at <= MAX_JOINED_LINES ? all.slice(at).map(({ line }) => line) : match.lines;
      this.offerMatch({ ...match, lines, owner });
    });
  }

  private unchangedFeatures({ text, number }: Line): Features {
    return { unchangedLine: 1, copies: this.unchangedMatches.add(text, number).count - 1 };
  }

  private offerNear(anchor: LineGroup, line: Line, own: Features): void {
    this.offer({ lines: [line], features: contextFeatures(anchor, own), owner: anchor }, this.anchorHits);
  }
}
