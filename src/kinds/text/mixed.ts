import { type Candidate, type Layout, pack, type Room } from '../../digest/pack.js';
import { clip } from '../../digest/markers.js';
import type { Line } from '../../input/line.js';
import { LogReader } from '../log/reader.js';
import { costIn, MARKER_CHARS } from '../../digest/measure.js';
import { type Body, remarksCost } from '../../digest/digest.js';
import type { Hints, LineReader, View } from '../reader.js';
import { widthIn } from './quotes.js';

/** What a kind has to show of the lines that it recognised. */
export interface Draft {
  candidates: Candidate[];
  /** Totals, for the header. */
  remarks?: string[] | undefined;
  gap?: Layout['gap'];
  overview?: Overview | undefined;
}

/** Lines that stand apart from the quoted ones, such as the files of a diff. */
export interface Overview {
  /** Gives lines that each end with a line feed, within the room. `shown` has the numbers of the quoted lines. */
  write(room: Room, shown: Set<number>): string;
  /** The share of the room that it may take from quoted lines. It also gets what they leave. */
  share: number;
  isBelow?: boolean | undefined;
  /** Set if it accounts for every recognised line, so that no marker is needed when nothing is quoted. */
  isComplete?: boolean | undefined;
}

/** A log line that scores this much is part of a failure or a verdict, and comes before anything else. */
const URGENT_SCORE = 20;
const URGENT_BOOST = 4;
/** The share of the room that urgent log lines are sure of. */
const URGENT_SHARE = 0.5;
const UNFINISHED_SCORE = 60;

/** A reader of one kind of text. Lines that it does not recognise, and stderr, compete as log lines. */
export abstract class MixedReader implements LineReader {
  private readonly log: LogReader;
  private lastLine = 0;
  /** Stands in if nothing else is worth showing. */
  private firstText: Line | undefined;

  constructor(protected readonly hints: Hints) {
    this.log = new LogReader(hints);
  }

  /** Takes a line of stdout, or returns false if it is not of this kind. */
  protected abstract take(line: Line): boolean;

  protected abstract draft(view: View): Draft;

  push(line: Line): void {
    this.lastLine = line.number;
    if (!line.stderr && !line.binary && this.take(line)) this.log.skip(line);
    else this.log.push(line);
    if (!this.firstText && !line.binary && line.text.trim() !== '') this.firstText = line.keep(2000);
  }

  render(view: View): Body {
    const { unfinished = [] } = view;
    const log = this.log.candidates({ ...view, unfinished: unfinished.filter((line) => line.stderr || line.binary) });
    const { candidates: own, remarks: totals = [], gap, overview } = this.draft(view);
    const remarks = [...totals, ...log.remarks];
    // In a very small room, the lines matter more than what is said about them.
    while (remarks.length > 0 && remarksCost(remarks) > view.chars / 2) remarks.shift();
    const room = view.chars - remarksCost(remarks);
    const urgentCost = boostUrgent(log.candidates, room * URGENT_SHARE);
    const quote = (line: Line, score: number, why: string): Candidate => {
      return { line: line.number, text: clip(line, widthIn(room)), score, why, stderr: line.stderr };
    };
    const candidates = [...own, ...log.candidates];
    for (const line of unfinished) {
      if (!line.stderr && !line.binary) candidates.push(quote(line, UNFINISHED_SCORE, 'unfinished line'));
    }
    const layout = { lastLine: unfinished.at(-1)?.number ?? this.lastLine, gap };
    const write = (chars: number, shown: { line: number }[]): string =>
      overview?.write({ ...view, chars }, new Set(shown.map(({ line }) => line))) ?? '';

    const reserved = costIn(view, write((room - urgentCost - MARKER_CHARS) * (overview?.share ?? 0), []));
    let { text, shown } = pack(candidates, { ...view, chars: room - reserved }, layout);
    const extra = write(room - costIn(view, text), shown);
    if (shown.length === 0 && extra === '' && this.firstText) {
      ({ text, shown } = pack([quote(this.firstText, 1, 'first line')], { ...view, chars: room }, layout));
    }
    if (shown.length === 0 && extra !== '' && overview?.isComplete && log.candidates.length === 0) text = '';
    return { text: overview?.isBelow ? text + extra : extra + text, shown, remarks, failures: log.failures };
  }
}

/** Puts the best log lines ahead of the kind's own, as far as `room` goes, and returns about what they cost. */
function boostUrgent(candidates: Candidate[], room: number): number {
  let cost = 0;
  for (const candidate of candidates.toSorted((a, b) => b.score - a.score)) {
    if (candidate.score < URGENT_SCORE || cost >= room) break;
    cost += candidate.text.length + MARKER_CHARS;
    candidate.score *= URGENT_BOOST;
  }
  return cost;
}
