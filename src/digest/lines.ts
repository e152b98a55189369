// Writes the body of a digest that consists of lines quoted from the input.
import type { Excerpt } from '../input/text.js';
import { remarksCost, type ShownLine } from './digest.js';
import { clip, gapMarker, quoteImitation, STDERR_MARK } from './markers.js';
import type { Measure } from './measure.js';
import { findMarkers } from './parse-markers.js';
import type { Writer } from './writer.js';

/** A line as a digest would show it. */
export interface Quote extends Omit<ShownLine, 'why'> {
  /** For a quote that stands for several lines, such as a folded folder: the last of them. */
  lastLine?: number | undefined;
  /** Shown after the text, such as a count of lines like it. */
  suffix?: string | undefined;
  stderr?: boolean | undefined;
  /** What the header must say if this quote is shown, such as what was cut from it without a marker. */
  remarks?: string[] | undefined;
  /** What `text` was clipped from, so that a further cut reports the right number of characters. */
  source?: Excerpt | undefined;
  /** What a further cut must keep. The default is an error word. */
  wanted?: RegExp | undefined;
  /** Set on a line that Weir made, such as a count. Without `lastLine` it replaces nothing, and follows `line`. */
  isMarker?: boolean | undefined;
  /** Set if it is shown only as the owner of another line. Any other quote of its line replaces it. */
  isOwner?: boolean | undefined;
}

/** What this writer needs of a piece. Its quotes are shown together or not at all. */
export interface QuotedContent {
  quotes: Quote[];
}

export interface LineLayout {
  /** The input's lines run from `firstLine`, 1 by default, to `lastLine`. */
  firstLine?: number | undefined;
  lastLine: number;
  /** Marks lines that are left out. It may return '' for lines that something else accounts for. */
  gap?: ((first: number, last: number) => string) | undefined;
  /** Gives a stored line, which is shown in a gap if that costs no more than the marker. */
  filler?: ((line: number) => Quote | undefined) | undefined;
  /** Gives the lines that a line is never shown without, such as the headings of its blocks. */
  ownersOf?: ((line: number) => Quote[]) | undefined;
  /** A gap is still filled if its lines cost this many characters more than its marker. */
  slack?: number | undefined;
  /** Between two quotes, a gap of at most so many lines is filled whatever it costs. */
  fillsUpTo?: number | undefined;
}

/** A quote was inserted at this index, or put there in place of another. */
interface QuoteEdit {
  at: number;
  replaced: Quote | undefined;
}

/** A gap leaves the reader in doubt. So in spare room it is worth this share of the budget to fill one, up to a line. */
const SPARE_SLACK_SHARE = 1 / 50;
const MAX_SPARE_SLACK_CHARS = 80;

const lastLineOf = (quote: Quote): number => quote.lastLine ?? quote.line;

/** The length of Weir's own marker at the start of a quote, where a cut took the start of its line. */
const leadingMarkerLength = ({ text, source }: Quote): number =>
  text.startsWith('[…') && source && !source.text.startsWith('[…') ? text.indexOf(']') + 1 : 0;

function display(quote: Quote): string {
  const { text, suffix = '', stderr, isMarker } = quote;
  const markerChars = isMarker ? text.length : leadingMarkerLength(quote);
  return `${stderr && text !== '' ? STDERR_MARK : ''}${text.slice(0, markerChars)}${quoteImitation(text.slice(markerChars))}${suffix}\n`;
}

/** Writes quotes in the input's order, with a marker for each gap. Of two quotes of one line, the longer is shown. */
export class LinesWriter<P extends QuotedContent> implements Writer<P> {
  cost: number;
  /** The distinct remarks of the quotes so far. `cost` includes them. */
  readonly remarks: string[] = [];
  private readonly quotes: Quote[] = [];
  private slack: number;
  /** For `undo`: the cost and the number of remarks before each `add`, and what it changed. */
  private readonly history: { cost: number; remarks: number; edits: QuoteEdit[] }[] = [];

  constructor(
    private readonly layout: LineLayout,
    private readonly measure: Measure,
  ) {
    this.slack = layout.slack ?? 0;
    this.cost = measure(this.gapText(undefined, undefined));
  }

  add(piece: P): void {
    const { quotes, measure } = this;
    const edits: QuoteEdit[] = [];
    this.history.push({ cost: this.cost, remarks: this.remarks.length, edits });
    for (const quote of this.withOwners(piece.quotes)) {
      const remarks = quote.remarks?.filter((remark) => !this.remarks.includes(remark)) ?? [];
      this.remarks.push(...remarks);
      this.cost += remarksCost(remarks);
      const at = this.insertionIndex(quote);
      const [before, after] = [quotes[at - 1], quotes[at]];
      if (quote.isMarker || before?.line !== quote.line || before.isMarker) {
        const added = this.gapText(before, quote) + display(quote) + this.gapText(quote, after);
        this.cost += measure(added) - measure(this.gapText(before, after));
        quotes.splice(at, 0, quote);
        edits.unshift({ at, replaced: undefined });
      } else if (before.isOwner || display(quote).length > display(before).length) {
        this.cost += measure(display(quote) + this.gapText(quote, after));
        this.cost -= measure(display(before) + this.gapText(before, after));
        quotes[at - 1] = quote;
        edits.unshift({ at: at - 1, replaced: before });
      }
    }
  }

  undo(): void {
    const { cost, remarks, edits } = this.history.pop()!;
    this.remarks.length = remarks;
    for (const { at, replaced } of edits) this.quotes.splice(at, 1, ...(replaced ? [replaced] : []));
    this.cost = cost;
  }

  opensGap({ quotes }: P): boolean {
    return (
      quotes.length > 0 &&
      quotes.every((quote) => {
        const at = this.insertionIndex(quote);
        return this.isMarked(this.quotes[at - 1], quote) && this.isMarked(quote, this.quotes[at]);
      })
    );
  }

  useSpareRoom(budget: number): void {
    const { slack } = this;
    const widest = Math.min(budget * SPARE_SLACK_SHARE, MAX_SPARE_SLACK_CHARS);
    for (this.slack = widest; this.slack > slack; this.slack = Math.floor(this.slack / 2)) {
      const cost = this.measure(this.toString()) + remarksCost(this.remarks);
      // Half of the room is left for lines that say something new.
      if (cost > (this.cost + budget) / 2) continue;
      this.cost = cost;
      return;
    }
    this.slack = slack;
  }

  /** Cuts a piece to about `chars`: its first lines, or both ends of a single line. */
  squeeze(piece: P, chars: number): P | undefined {
    const [first] = piece.quotes;
    if (!first || first.isMarker) return undefined;
    // The cut replaces any quote of the same line, which frees that quote's characters.
    const shown = this.quotes[this.insertionIndex(first) - 1];
    if (shown?.line === first.line) chars += shown.text.length;
    const quotes: Quote[] = [];
    let room = chars;
    for (const quote of piece.quotes) {
      room -= quote.text.length + 1;
      if (room < 0) break;
      quotes.push(quote);
    }
    if (quotes.length > 0) return { ...piece, quotes };
    const cut = { ...first, text: clip(first.source ?? first, chars, first.wanted) };
    // A fragment that is shorter than its own markers says no more than the gap's marker does.
    const isMostlyMarker = 2 * findMarkers(cut.text).join('').length > cut.text.length && this.quotes.length > 0;
    return isMostlyMarker ? undefined : { ...piece, quotes: [cut] };
  }

  /** Every quote in the text, fillers too. */
  shown(): Quote[] {
    const { quotes } = this;
    const ends = [...quotes, undefined];
    return ends.flatMap((quote, at) => [
      ...(this.gapOf(quotes[at - 1], quote).fillers ?? []),
      ...(quote ? [quote] : []),
    ]);
  }

  /** Lines that each end with a line feed. */
  toString(): string {
    const rows = this.quotes.map((quote, at) => this.gapText(this.quotes[at - 1], quote) + display(quote));
    return rows.join('') + this.gapText(this.quotes.at(-1), undefined);
  }

  /** Yields the quotes, and then those of their owners that have not been added by then. */
  private *withOwners(quotes: Quote[]): Generator<Quote> {
    yield* quotes;
    const { ownersOf, firstLine = 1 } = this.layout;
    for (const { line, isMarker } of quotes) {
      for (const owner of isMarker ? [] : (ownersOf?.(line) ?? [])) {
        const before = this.quotes[this.insertionIndex(owner) - 1];
        const isShown = before !== undefined && lastLineOf(before) >= owner.line;
        if (!isShown && owner.line >= firstLine) yield { ...owner, isOwner: true };
      }
    }
  }

  /**
   * The index after all quotes of earlier lines and the quote of this line. A marker also goes after the line's other
   * markers.
   */
  private insertionIndex({ line, isMarker }: Quote): number {
    let low = 0;
    for (let high = this.quotes.length; low < high;) {
      const middle = (low + high) >> 1;
      const other = this.quotes[middle]!;
      if (other.line < line || (other.line === line && (isMarker || !other.isMarker))) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  private isMarked(before: Quote | undefined, after: Quote | undefined): boolean {
    const { marker, fillers } = this.gapOf(before, after);
    return marker !== '' && !fillers;
  }

  private gapText(before: Quote | undefined, after: Quote | undefined): string {
    const { marker, fillers } = this.gapOf(before, after);
    return fillers ? fillers.map(display).join('') : marker && `${marker}\n`;
  }

  private gapOf(before: Quote | undefined, after: Quote | undefined): { marker: string; fillers?: Quote[] } {
    const { firstLine = 1, lastLine, gap = gapMarker, filler, fillsUpTo = 0 } = this.layout;
    const first = before ? lastLineOf(before) + 1 : firstLine;
    const last = after ? after.line - (after.isMarker && !after.lastLine ? 0 : 1) : lastLine;
    const marker = first > last ? '' : gap(first, last);
    let room = before && after && last - first < fillsUpTo ? Infinity : marker.length + 1 + this.slack;
    if (marker === '' || last - first >= room) return { marker };
    const fillers: Quote[] = [];
    for (let line = first; line <= last; line++) {
      const quote = filler?.(line);
      if (!quote) return { marker };
      room -= display(quote).length;
      if (room < 0) return { marker };
      fillers.push(quote);
    }
    return { marker, fillers };
  }
}
