import type { ShownLine } from './digest.js';
import { clip, gapMarker, quoteImitation, STDERR_MARK } from './markers.js';
import type { Room } from './measure.js';

/** A line that could be shown, and what it is worth. */
export interface Candidate extends ShownLine {
  /** For a row that stands for several lines, such as a folded folder: the last of them. */
  lastLine?: number | undefined;
  /** On the log reader's scale: a first failure has about 100, a warning 20 and a rare plain line 5. At 0, a line is shown only where that is cheaper than marking its absence. */
  score: number;
  /** Shown after the text, such as a count of lines like it. */
  suffix?: string | undefined;
  /** A candidate without which this one makes no sense, or would mislead. It is shown whenever this one is. */
  needs?: Candidate | undefined;
  /** A longer cut of a long line. It takes the place of `text` where the room is worth less to other lines. */
  fuller?: string | undefined;
  stderr?: boolean | undefined;
  /** Set on a row that Weir made, such as a count, as against one that quotes the input. */
  isMarker?: boolean | undefined;
}

export interface Layout {
  /** The input's lines run from `firstLine`, 1 by default, to `lastLine`. */
  firstLine?: number | undefined;
  lastLine: number;
  /** Marks lines that are left out. It may return '' for lines that another row accounts for. */
  gap?: ((first: number, last: number) => string) | undefined;
  /** Whether room that is left over goes to lines that are barely longer than their marker, which reads better. */
  closesGaps?: boolean | undefined;
}

interface Packed {
  /** Lines that each end with a line feed. */
  text: string;
  shown: ShownLine[];
  /** The best score among candidates that did not fit. */
  bestLeftOut: number;
}

export { STDERR_MARK };
export type { Room };
/** More lines than this always cost more than their marker, or say too little to be worth the height. */
export const MAX_BRIDGED_LINES = 3;
const MAX_FILLER_CHARS = 64;
/** Added to each cost in ranking, so that a line does not win by being short alone. */
export const COST_OFFSET = 80;
/** What the middle of a long line is worth, as a share of the line's score. */
const FULLER_SHARE = 0.3;

const lastOf = (candidate: Candidate): number => candidate.lastLine ?? candidate.line;

function display({ text, suffix = '', stderr, isMarker }: Candidate): string {
  return `${stderr && text !== '' ? STDERR_MARK : ''}${isMarker ? text : quoteImitation(text)}${suffix}\n`;
}

/** The chosen candidates in the input's order, and the exact cost of showing them with markers between. */
class Page {
  readonly chosen: Candidate[] = [];
  cost: number;
  readonly byLine = new Map<number, Candidate>();

  constructor(
    candidates: Candidate[],
    private readonly layout: Layout,
    readonly measure: (text: string) => number,
  ) {
    for (const candidate of candidates) if (!candidate.isMarker) this.byLine.set(candidate.line, candidate);
    this.cost = measure(this.between(undefined, undefined));
  }

  add(candidate: Candidate): void {
    const at = this.placeOf(candidate);
    this.cost += this.costAt(candidate, this.chosen[at - 1], this.chosen[at]);
    this.chosen.splice(at, 0, candidate);
  }

  remove(candidate: Candidate): void {
    const at = this.chosen.lastIndexOf(candidate, this.placeOf(candidate));
    this.chosen.splice(at, 1);
    this.cost -= this.costAt(candidate, this.chosen[at - 1], this.chosen[at]);
  }

  /** Shows `fuller` in the place of a chosen candidate, if that fits. */
  widen(chosen: Candidate, fuller: Candidate, room: number): void {
    const at = this.chosen.indexOf(chosen);
    const cost = this.cost + this.measure(display(fuller)) - this.measure(display(chosen));
    if (at < 0 || cost > room) return;
    this.chosen[at] = fuller;
    this.cost = cost;
  }

  toString(): string {
    const rows = this.chosen.map((candidate, at) => this.between(this.chosen[at - 1], candidate) + display(candidate));
    return rows.join('') + this.between(this.chosen.at(-1), undefined);
  }

  /** After all chosen candidates that start on the same line or before. */
  private placeOf({ line }: Candidate): number {
    let low = 0;
    for (let high = this.chosen.length; low < high;) {
      const middle = (low + high) >> 1;
      if (this.chosen[middle]!.line <= line) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  private costAt(candidate: Candidate, before: Candidate | undefined, after: Candidate | undefined): number {
    const added = this.between(before, candidate) + display(candidate) + this.between(candidate, after);
    return this.measure(added) - this.measure(this.between(before, after));
  }

  /** A marker for the lines between two rows, or the lines themselves where they are shorter. */
  private between(before: Candidate | undefined, after: Candidate | undefined): string {
    const { firstLine = 1, lastLine, gap = gapMarker } = this.layout;
    const first = before ? lastOf(before) + 1 : firstLine;
    const last = after ? after.line - 1 : lastLine;
    const label = first > last ? '' : gap(first, last);
    if (label === '') return '';
    if (last - first >= MAX_BRIDGED_LINES) return `${label}\n`;
    let lines = '';
    for (let line = first; line <= last; line++) {
      const candidate = this.byLine.get(line);
      lines += candidate && lastOf(candidate) === line ? display(candidate) : `${label}\n\n`;
    }
    return lines.length <= label.length + 1 ? lines : `${label}\n`;
  }
}

/** Shows the best candidate, cut to fit, where it would not fit whole. */
function squeeze(page: Page, best: Candidate, room: number): void {
  for (let width = Math.min(best.text.length, room); width > 0; width = Math.floor(width * 0.85)) {
    const cut = { ...best, suffix: '', text: clip({ text: best.text }, width) };
    page.add(cut);
    if (page.cost <= room) return;
    page.remove(cut);
  }
}

function closeGaps(page: Page, room: number): void {
  const fillers = page.chosen.flatMap((row, at) => {
    const filler = page.chosen[at + 1]?.line === lastOf(row) + 2 && page.byLine.get(lastOf(row) + 1);
    return filler && filler.text.length <= MAX_FILLER_CHARS ? [filler] : [];
  });
  for (const filler of fillers) {
    page.add(filler);
    if (page.cost > room) page.remove(filler);
  }
}

/** Fills the room with the candidates that are worth most for their cost, and marks every line that is left out. */
export function pack(candidates: Candidate[], room: Room, layout: Layout): Packed {
  const page = new Page(candidates, layout, room.measure ?? ((text) => text.length));
  const worth = ({ score, text }: Candidate): number => score / Math.sqrt(text.length + COST_OFFSET);
  const clipped = new Map<Candidate, Candidate>();
  for (const line of candidates) {
    if (line.fuller) clipped.set({ ...line, text: line.fuller, score: line.score * FULLER_SHARE }, line);
  }
  const wanted = [...candidates, ...clipped.keys()]
    .filter(({ score }) => score > 0)
    .sort((a, b) => worth(b) - worth(a));
  const placed = new Set<Candidate>();
  let bestLeftOut = 0;
  for (const candidate of wanted) {
    const shorter = clipped.get(candidate);
    if (shorter) page.widen(shorter, candidate, room.chars);
    if (shorter || placed.has(candidate)) continue;
    // Closing a gap saves its marker, so a line a little longer than the room that is left may still fit.
    const hopeless = page.cost + candidate.text.length > room.chars + 30;
    const group: Candidate[] = [];
    for (let next: Candidate | undefined = candidate; !hopeless && next && !placed.has(next); next = next.needs) {
      placed.add(next);
      group.push(next);
    }
    for (const member of group.toReversed()) page.add(member);
    if (!hopeless && page.cost <= room.chars) continue;
    for (const member of group) {
      page.remove(member);
      placed.delete(member);
    }
    bestLeftOut = Math.max(bestLeftOut, candidate.score);
    if (candidate !== wanted[0]) continue;
    squeeze(page, candidate, room.chars);
    if (page.chosen.length > 0) placed.add(candidate);
  }
  if (layout.closesGaps) closeGaps(page, room.chars);
  const shown = page.chosen.map(({ line, text, why, level }) => ({ line, text, why, level }));
  return { text: page.cost <= room.chars ? page.toString() : '', shown, bestLeftOut };
}
