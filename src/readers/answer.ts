// The base of the readers for answers: output that was asked for as data, such as a file, a table, a diff or a listing.
import type { LineLayout, Quote } from '../digest/lines.js';
import { PART_ONLY } from '../digest/markers.js';
import type { Line } from '../input/line.js';
import { ANSWER, type SelectionPlan } from '../select/tiers.js';
import { AnswerBlocks } from './blocks/answer-blocks.js';
import { OpeningLines } from './blocks/opening.js';
import { mayOmitLines } from './command-line.js';
import { type Draft, type LinePiece, linePiece, type Overview, quoteLine, renderDraft } from './draft.js';
import { LogReader } from './log/reader.js';
import type { DigestBody } from '../digest/digest.js';
import type { Hints, LineReader, RenderRequest } from './reader.js';
import { isDropped } from './requested.js';
import { unshownMatches } from './unshown-matches.js';

/** What a reader could show of the lines that it recognised. */
export interface AnswerDraft extends Pick<LineLayout, 'gap' | 'filler' | 'slack' | 'fillsUpTo'> {
  pieces: LinePiece[];
  /** Totals for the header, such as "18 files +1,132 -48". */
  totals?: string | undefined;
  /** What was cut throughout, for the header. */
  remarks?: string[] | undefined;
  /** How many of its lines report a failure. */
  failures?: number | undefined;
  overview?: Overview | undefined;
  /** The numbers of the lines inside long comments. They are in no block, however much they look like records. */
  unmarkedComments?: Set<number> | undefined;
  /** How the budget is shared among the tiers. The default is `ANSWER`. */
  plan?: SelectionPlan | undefined;
}

/** A body that is empty, or has nothing but the marker of one gap. */
const ONLY_GAP = /^(?:\[… (?:lines? [\d-]{1,40}|[\d,]{1,20} lines?)\]\n)?$/;
const MAX_LINE_CHARS = 2000;
/** A line this short takes less room than the marker of a gap, so the first so many are kept to fill gaps. */
const SHORT_LINE_CHARS = 10;
const MAX_SHORT_LINES = 1000;
const MIN_LINE_WIDTH = 160;
const LINES_PER_BUDGET = 12;

/** The initial width of a line in characters, such that `linesPerBudget` lines of that width fill the budget. */
export function lineWidthFor(budget: number, linesPerBudget = LINES_PER_BUDGET): number {
  return Math.floor(Math.min(Math.max(budget / linesPerBudget, MIN_LINE_WIDTH), MAX_LINE_CHARS));
}

/** A reader of one kind of answer. Lines that it does not recognise, and stderr, are read as a log. */
export abstract class AnswerReader implements LineReader {
  protected readonly log: LogReader;
  /** The first line with text. It is shown if the selector chooses nothing else. */
  private firstText: Line | undefined;
  /** Whether the layout of its text says which lines own which. It does not in a diff, a search or a listing. */
  protected readonly hasBlocks: boolean = false;
  /** Set if its pieces are whole passages already, which need not bring their blocks. */
  protected readonly hasPassages: boolean = false;
  private readonly shortLines = new Map<number, Line>();
  private readonly opening = new OpeningLines<Line>();

  constructor(protected readonly hints: Hints) {
    this.log = new LogReader(hints);
  }

  /** Takes a line of stdout, or returns false if it is not of this kind. */
  protected abstract take(line: Line): boolean;

  /** Drafts what was taken so far. It must not change the reader's state, since it can be called at any time. */
  protected abstract answer(request: RenderRequest): AnswerDraft;

  push(line: Line): void {
    const isTaken = !line.stderr && !line.binary && this.take(line);
    if (isTaken) this.log.skip(line);
    else this.log.push(line);
    if (isTaken && this.hasBlocks && !this.opening.isFull && !isDropped(this.hints, line.text))
      this.opening.add(line, line);
    if (isTaken && line.text.length <= SHORT_LINE_CHARS && this.shortLines.size < MAX_SHORT_LINES)
      if (!isDropped(this.hints, line.text)) this.shortLines.set(line.number, line.keep(SHORT_LINE_CHARS));
    if (!this.firstText && !line.binary && line.text.trim() !== '') this.firstText = line.keep(MAX_LINE_CHARS);
  }

  draft(request: RenderRequest): Draft {
    const { unfinished = [] } = request;
    const isStdoutText = (line: Line): boolean => !line.stderr && !line.binary;
    const log = this.log.draft({ ...request, unfinished: unfinished.filter((line) => !isStdoutText(line)) });
    const isPart = request.isPart || mayOmitLines(this.hints.command, log.layout.lastLine);
    const answer = this.answer({ ...request, isPart });
    const {
      pieces: ownPieces,
      totals,
      remarks: ownRemarks = [],
      failures = 0,
      overview,
      unmarkedComments,
      plan = ANSWER,
      filler,
      ...gapLayout
    } = answer;
    const remarks = [...(totals ? [isPart ? `${PART_ONLY}: ${totals}` : totals] : []), ...ownRemarks, ...log.remarks];
    const width = lineWidthFor(request.chars);
    const blocks = new AnswerBlocks(this.opening.items, width, unmarkedComments);
    const pieces = [
      ...(this.hasBlocks && !this.hasPassages ? blocks.extend(ownPieces) : ownPieces),
      ...log.pieces,
      ...unfinished.filter(isStdoutText).map((line) => linePiece(line, { unfinishedLine: 1 }, width)),
    ];
    const layout: LineLayout = {
      firstLine: log.layout.firstLine,
      lastLine: unfinished.at(-1)?.number ?? log.layout.lastLine,
      ...gapLayout,
      filler: (line) => log.layout.filler?.(line) ?? filler?.(line) ?? this.quoteShortLine(line),
      ownersOf: (number) => [...(log.layout.ownersOf?.(number) ?? []), ...blocks.ownersOf(number)],
    };
    const unshown = unshownMatches(this.hints, ownPieces, request.chars);
    return { pieces, layout, plan, overview, remarks, unshown, failures: failures + log.failures };
  }

  private quoteShortLine(number: number): Quote | undefined {
    const line = this.shortLines.get(number);
    return line && quoteLine(line, SHORT_LINE_CHARS);
  }

  render(request: RenderRequest): DigestBody {
    const draft = this.draft(request);
    const body = renderDraft(draft, request);
    if (!this.firstText || body.shown.length > 0 || !ONLY_GAP.test(body.text)) return body;
    const pieces = [linePiece(this.firstText, { plain: 1 }, lineWidthFor(request.chars))];
    return renderDraft({ ...draft, pieces, overview: undefined }, request);
  }
}
