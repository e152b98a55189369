import type { LineLayout } from '../digest/lines.js';
import { PART_ONLY } from '../digest/markers.js';
import type { Line } from '../input/line.js';
import { ANSWER, type SelectionPlan } from '../select/tiers.js';
import { mayOmitLines } from './command-line.js';
import { type Draft, type LinePiece, linePiece, type Overview, renderDraft } from './draft.js';
import { LogReader } from './log/reader.js';
import type { DigestBody } from '../digest/digest.js';
import type { Hints, LineReader, RenderRequest } from './reader.js';

/** What a kind has to show of the lines that it recognised. */
export interface AnswerDraft extends Pick<LineLayout, 'gap' | 'filler' | 'slack' | 'fillsUpTo'> {
  pieces: LinePiece[];
  /** What all of its lines come to, for the header. */
  totals?: string | undefined;
  /** What was cut throughout, for the header. */
  remarks?: string[] | undefined;
  /** How many of its lines report a failure. */
  failures?: number | undefined;
  overview?: Overview | undefined;
  /** For a kind that shares the room among its tiers otherwise than most answers do. */
  plan?: SelectionPlan | undefined;
}

const ONLY_GAP = /^(?:\[… (?:lines? [\d-]{1,40}|[\d,]{1,20} lines?)\]\n)?$/;
const KEPT_CHARS = 2000;

/** How much of a line is shown at first in this much room. */
export function lineWidthFor(room: number, share = 12): number {
  return Math.floor(Math.min(Math.max(room / share, 160), KEPT_CHARS));
}

/** A reader of one kind of answer. Lines that it does not recognise, and stderr, are read as a log. */
export abstract class AnswerReader implements LineReader {
  protected readonly log: LogReader;
  /** Stands in if nothing else is worth showing. */
  private firstText: Line | undefined;

  constructor(protected readonly hints: Hints) {
    this.log = new LogReader(hints);
  }

  /** Takes a line of stdout, or returns false if it is not of this kind. */
  protected abstract take(line: Line): boolean;

  /** This must change nothing, since it can be asked for at any time. */
  protected abstract answer(view: RenderRequest): AnswerDraft;

  push(line: Line): void {
    if (!line.stderr && !line.binary && this.take(line)) this.log.skip(line);
    else this.log.push(line);
    if (!this.firstText && !line.binary && line.text.trim() !== '') this.firstText = line.keep(KEPT_CHARS);
  }

  draft(view: RenderRequest): Draft {
    const { unfinished = [] } = view;
    const isOwn = (line: Line): boolean => !line.stderr && !line.binary;
    const log = this.log.draft({ ...view, unfinished: unfinished.filter((line) => !isOwn(line)) });
    const isPart = view.isPart || mayOmitLines(this.hints.command, log.layout.lastLine);
    const answer = this.answer({ ...view, isPart });
    const { pieces: own, totals, remarks: cuts = [], failures = 0, overview, plan = ANSWER, filler, ...gaps } = answer;
    const remarks = [...(totals ? [isPart ? `${PART_ONLY}: ${totals}` : totals] : []), ...cuts, ...log.remarks];
    const width = lineWidthFor(view.chars);
    const pieces = [
      ...own,
      ...log.pieces,
      ...unfinished.filter(isOwn).map((line) => linePiece(line, { lastLine: 0.5 }, width)),
    ];
    const layout: LineLayout = {
      firstLine: log.layout.firstLine,
      lastLine: unfinished.at(-1)?.number ?? log.layout.lastLine,
      ...gaps,
      filler: (line) => log.layout.filler?.(line) ?? filler?.(line),
    };
    return { pieces, layout, plan, overview, remarks, failures: failures + log.failures };
  }

  render(view: RenderRequest): DigestBody {
    const draft = this.draft(view);
    const body = renderDraft(draft, view);
    if (!this.firstText || body.shown.length > 0 || !ONLY_GAP.test(body.text)) return body;
    const pieces = [linePiece(this.firstText, { plain: 1 }, lineWidthFor(view.chars))];
    return renderDraft({ ...draft, pieces, overview: undefined }, view);
  }
}
