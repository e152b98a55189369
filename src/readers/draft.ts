// A draft is all that a reader could show. This file makes its pieces, and renders a draft within a budget.
import { type DigestBody, remarksCost, type ShownLine } from '../digest/digest.js';
import { type LineLayout, LinesWriter, type Quote, type QuotedContent } from '../digest/lines.js';
import { clip } from '../digest/markers.js';
import { lengthOf, type Budget } from '../digest/measure.js';
import type { Writer } from '../digest/writer.js';
import type { Line } from '../input/line.js';
import type { Piece } from '../select/piece.js';
import { select } from '../select/selector.js';
import type { SelectionPlan } from '../select/tiers.js';
import type { Features } from '../select/weights.js';

/** One request to show what a reader holds. */
export interface RenderRequest extends Budget {
  exitCode?: number | undefined;
  /** Set if the input is a page of a file, or output that was already cut. Totals then say so. */
  isPart?: boolean | undefined;
  /** Lines that have no line end yet, to be shown as they stand. They come after all pushed lines. */
  unfinished?: Line[] | undefined;
  /** Changes the draft before the selector sees it. */
  revise?: ((draft: Draft) => Draft) | undefined;
}

/** A line or a block of lines. One without quotes is for the draft's overview. */
export interface LinePiece extends Piece<LinePiece>, QuotedContent {}

/** Writes text that is separate from the quoted lines, such as folded paths. It receives every piece that is chosen. */
export interface Overview extends Writer<LinePiece> {
  /**
   * Lines that each end with a line feed. The text may be shorter than `cost`, since it need not repeat what is in
   * `shown`.
   */
  toString(shown: ShownLine[]): string;
  readonly isBelow?: boolean | undefined;
}

/** A remark on matches that did not fit, without which those shown would seem to be all. */
export interface UnshownMatches {
  /** No remark is longer than this one. */
  longest: string;
  remarkFor: (shown: ShownLine[]) => string | undefined;
}

/** All that a reader of lines could show. It says nothing of what will fit. */
export interface Draft {
  pieces: LinePiece[];
  layout: LineLayout;
  plan: SelectionPlan;
  /** Totals, and what was dropped throughout, for the header. */
  remarks: string[];
  /** How many lines read as failures. */
  failures: number;
  unshown?: UnshownMatches | undefined;
  overview?: Overview | undefined;
}

/** The width of a line that is shown only as another's owner. */
export const OWNER_CHARS = 120;

/** Quotes a line, or both its ends if it is longer than `width`. */
export function quoteLine(line: Line, width: number, wanted?: RegExp): Quote {
  return { line: line.number, text: clip(line, width, wanted), stderr: line.stderr, source: line, wanted };
}

/** How a clipped line grows: the features of each longer cut, and how many times wider it is than the one before. */
export interface CutGrowth {
  features: Features;
  factor: number;
}

export const LONGER_CUT: CutGrowth = { features: { longerCut: 1 }, factor: 3 };

/**
 * A piece that shows `lines` at `width` characters each. If that clips a line, the piece has a longer cut as its part,
 * which competes for the room that is left. `build` makes the piece for one width.
 */
export function growingPiece(
  lines: Line[],
  features: Features,
  width: number,
  build: (features: Features, width: number) => LinePiece,
  growth = LONGER_CUT,
): LinePiece {
  const piece = build(features, width);
  if (lines.some(({ text }) => text.length > width)) {
    const wider = Math.ceil(growth.factor * width);
    piece.parts = () => [{ ...growingPiece(lines, growth.features, wider, build, growth), owner: piece }];
  }
  return piece;
}

/** A piece that shows one line. */
export function linePiece(line: Line, features: Features, width: number, wanted?: RegExp): LinePiece {
  return growingPiece([line], features, width, (cutFeatures, chars) => ({
    place: line.number,
    features: cutFeatures,
    quotes: [quoteLine(line, chars, wanted)],
  }));
}

const MAX_REMARKS_SHARE = 0.5;

function combineWriters(lines: LinesWriter<LinePiece>, overview: Overview): Writer<LinePiece> {
  return {
    get cost() {
      return lines.cost + overview.cost;
    },
    add: (piece) => [lines, overview].forEach((writer) => writer.add(piece)),
    undo: () => [lines, overview].forEach((writer) => writer.undo()),
    opensGap: (piece) => lines.opensGap(piece),
    useSpareRoom: (budget) => lines.useSpareRoom(budget - overview.cost),
    squeeze: (piece, chars) => lines.squeeze(piece, chars),
  };
}

const labelOf = ({ quotes: [first] }: LinePiece): string | undefined => first && `line ${first.line}`;

/** Has the selector choose among a draft's pieces, and writes them. */
export function renderDraft(original: Draft, request: RenderRequest): DigestBody & { bestLeftOut: number } {
  const draft = request.revise?.(original) ?? original;
  const { overview, failures } = draft;
  const totals = [...(draft.unshown ? [draft.unshown.longest] : []), ...draft.remarks];
  // In a very small budget, the lines matter more than the remarks about them.
  while (totals.length > 0 && remarksCost(totals) > request.chars * MAX_REMARKS_SHARE) totals.shift();
  const room = request.chars - remarksCost(totals);
  const unshown = totals.length > draft.remarks.length && totals.shift() ? draft.unshown : undefined;
  const lines = new LinesWriter<LinePiece>(draft.layout, request.measure ?? lengthOf);
  const writer = overview ? combineWriters(lines, overview) : lines;
  const { chosen, bestLeftOut } = select(draft.pieces, writer, room, draft.plan, labelOf);
  if (writer.cost > room) return { text: '', shown: [], remarks: totals, failures, bestLeftOut };
  const remarks = [...new Set([...lines.remarks, ...totals])];

  const reasons = new Map<number, string>();
  for (const [{ quotes }, why] of chosen) for (const { line } of quotes) reasons.set(line, reasons.get(line) ?? why);
  const shown = lines.shown().map(({ line, text, level, isOwner }): ShownLine => {
    const why = reasons.get(line) ?? (isOwner ? 'needed to understand what follows' : 'between shown lines');
    return { line, text, why, level };
  });
  const unshownRemark = unshown?.remarkFor(shown);
  if (unshownRemark) remarks.push(unshownRemark);
  const parts = [overview?.toString(shown) ?? '', lines.toString()];
  return { text: (overview?.isBelow ? parts.reverse() : parts).join(''), shown, remarks, failures, bestLeftOut };
}
