import type { DigestBody } from '../../digest/digest.js';
import { clip, quoteImitation } from '../../digest/markers.js';
import { sizeOf, type Room } from '../../digest/measure.js';
import type { LineFeeder } from '../../readers/line-feeder.js';
import type { Draft } from '../../readers/draft.js';
import type { Hints, RenderRequest } from '../../readers/reader.js';
import type { KeptLine } from '../../signals/findings.js';
import { renderBelow, leadOf, withNewFailuresFirst } from '../comparison/against.js';
import { distinctFailures } from '../comparison/compare.js';
import type { Failure, RunRecord } from '../comparison/record.js';
import { compose } from '../engine.js';
import { briefHeader, type Rendering, showable, smallUpdate, type UpdateOptions } from '../small-update.js';
import type { LiveReader } from './reader.js';
import { withAwaited, withLatest, withoutLibraryFrames, withoutTraces, withPlaces, withStanding } from './revisions.js';
import { addressLine, changeLines, standingLines } from './state.js';

/** New lines that fit are shown as they are, unless folding halves them and saves this many characters. */
const WORTHWHILE_SAVING = 100;
/** It has to save more where they are news: in the first update, and with a failure that the reader does not know. */
const NEWS_WORTHWHILE_SAVING = 1000;
/** The room for a cycle that only repeats failures which the reader knows: so much, and so much more for each. */
const REPEAT_CHARS = 600;
const REPEAT_CHARS_EACH = 120;

export const NOTHING: Rendering = { text: '', shown: [] };

export type Request = UpdateOptions & {
  /** Adds what the reader was told before and still holds: the address, and the failures that are not over. */
  standsAlone?: boolean | undefined;
  /** A line that must be shown. */
  awaited?: KeptLine | undefined;
};
export type Budgeted = Request & { budget: number };

/** Writes what a live reader holds, for someone who knows what they were told before. */
export class UpdateWriter {
  /** The cycle that the reader was last told of. */
  private told: RunRecord | undefined;
  private lastShown: Rendering['shown'][number] | undefined;

  constructor(
    private readonly live: LiveReader,
    private readonly reader: LineFeeder,
    private readonly hints: Hints,
  ) {}

  /** The latest cycle as a run, and the failures of earlier ones by name. */
  wholeCycle(request: Budgeted, inputChars: number): DigestBody {
    const { live, reader } = this;
    const facts = { ...request, notes: this.notesFor(request, 1), inputChars, inputLines: reader.lines };
    const render = (view: RenderRequest): DigestBody => {
      const { gone, standing } = live.cycles.earlierFailures();
      const lines = [
        ...changeLines(live.cycles, { firstLine: 1, gone, isNewCycle: true }, view),
        ...standingLines(standing, view),
        addressLine(live.cycles, live.cycleStart!),
      ];
      const revise = (draft: Draft): Draft => this.revised(draft, 1, request);
      return renderBelow(lines, { ...view, revise, unfinished: reader.unfinished() }, (rest) => live.renderCycle(rest));
    };
    return compose(render, facts, request);
  }

  /** What came since the last update. */
  news(request: Budgeted, inputChars: number): Rendering {
    const { live, reader, told } = this;
    const { firstLine, cycleStart = 0, cycles } = live;
    const lines = live.lines && showable([...live.lines, ...reader.unfinished()], this.hints);
    if (lines?.length === 0) return NOTHING;
    const options = { ...request, notes: this.notesFor(request, firstLine) };
    const { record } = cycles;
    const failures = distinctFailures(record.failures);
    const isNewCycle = cycles.previous !== undefined && record !== told;
    const isUnknown = (failure: Failure): boolean =>
      failure.rank !== 'total' && failure.line.number >= firstLine && !told?.knows(failure);
    const hasNewFailure = isNewCycle ? record.failures.some(isUnknown) : record.lastNewFailure >= firstLine;
    // A test that fails again may do so with other values.
    const isRepeat = isNewCycle && !hasNewFailure && failures.length > 0 && !failures.some(({ isTest }) => isTest);
    const budget = Math.min(request.budget, isRepeat ? REPEAT_CHARS + REPEAT_CHARS_EACH * failures.length : Infinity);
    const isOldNews = !isNewCycle && !hasNewFailure && record.lastNewFrame < firstLine;

    const { gone, standing } = cycles.earlierFailures();
    const own = (room: Room): string[] => [
      ...changeLines(cycles, { firstLine, gone: gone.filter(({ isTold }) => !isTold), isNewCycle }, room),
      ...(request.standsAlone ? this.knownLines(room) : standingLines(isNewCycle ? standing : [], room)),
    ];
    const revise = (draft: Draft): Draft => {
      const isBrief = isOldNews && draft.failures > 0 && !failures.some(({ isTest }) => isTest);
      return this.revised(isBrief ? withoutTraces(draft) : draft, firstLine, request);
    };
    const facts = {
      ...options,
      title: 'new output',
      inputChars,
      inputLines: reader.lines - firstLine + 1,
    };
    const fold = (view: RenderRequest): DigestBody =>
      renderBelow(own(view), { ...view, revise }, (rest) => reader.render(rest));
    const folded = compose(fold, facts, { ...request, budget });
    // The awaited line, or a failure that still stands, may be from before the cycle and so before the lines at hand.
    const needed = [request.awaited, ...this.quotable(firstLine).map(({ line }) => line)];
    if (!lines || needed.some((line) => line && line.number < cycleStart)) return folded;

    const room = { chars: budget, measure: request.measure };
    const whole = smallUpdate(lines, leadOf(own(room), room), options, cycleStart > firstLine ? firstLine : undefined);
    if (sizeOf(request, whole.text) > budget) return folded;
    const [before, after] = [whole, folded].map(({ text }) => text.length - text.indexOf('\n')) as [number, number];
    const isNews = !this.lastShown || (!isRepeat && (isNewCycle || hasNewFailure));
    return before - after >= Math.max(after, isNews ? NEWS_WORTHWHILE_SAVING : WORTHWHILE_SAVING) ? folded : whole;
  }

  /** For a look that finds nothing new. */
  standingState(request: Budgeted): string {
    const { lastShown } = this;
    const { budget, measure } = request;
    const header = briefHeader({ ...request, budget: budget / 3 }, lastShown ? 'no new output' : 'no output yet');
    const last =
      lastShown &&
      `[weir: its last line was line ${lastShown.line}]\n${quoteImitation(clip(lastShown, budget / 20 + 60))}\n`;
    const lines = [...this.knownLines({ chars: budget }), last ?? ''];
    // A lead takes half of the room that it is given.
    return header + leadOf(lines, { chars: 2 * (budget - sizeOf(request, header)), measure });
  }

  hasTold(shown: Rendering['shown']): void {
    const { cycles } = this.live;
    this.told = cycles.record;
    for (const failure of cycles.earlierFailures().gone) failure.isTold = true;
    this.lastShown = shown.findLast(({ text }) => /[\p{L}\p{N}]/u.test(text)) ?? this.lastShown;
  }

  private notesFor({ notes = [] }: Request, firstLine: number): readonly string[] {
    const { cycleStart = 0 } = this.live;
    return cycleStart > firstLine ? [...notes, `latest cycle from line ${cycleStart}`] : notes;
  }

  /**
   * The failures of earlier cycles that stand and are in range. A test's own line gives no reason, and a server has been
   * restarted since its requests failed, so those are only named.
   */
  private quotable(firstLine: number): Failure[] {
    const { standing } = this.live.cycles.earlierFailures();
    return standing.filter(
      ({ isTest, requests, line }) => !isTest && requests.length === 0 && line.number >= firstLine,
    );
  }

  private revised(draft: Draft, firstLine: number, { awaited }: Request): Draft {
    const { record, previous } = this.live.cycles;
    let revised = withoutLibraryFrames({ ...draft, layout: { ...draft.layout, firstLine } });
    revised = withAwaited(revised, awaited && awaited.number >= firstLine ? awaited : undefined);
    revised = withLatest(revised, this.live.latestLines(firstLine));
    const shown = record.failures.filter(({ line }) => line.number >= firstLine);
    revised = withPlaces(revised, shown);
    if (!previous) return revised;
    const known = new Set(previous.failures.map(({ key }) => key));
    const fresh = shown.filter(({ key, rank }) => rank !== 'total' && !known.has(key));
    return withStanding(withNewFailuresFirst(revised, fresh, distinctFailures(shown)), this.quotable(firstLine));
  }

  private knownLines(room: Room): string[] {
    const { cycles, firstLine, cycleStart = 0 } = this.live;
    const before = distinctFailures(cycles.record.failures).filter(({ line }) => line.number < firstLine);
    const standing = [...cycles.earlierFailures().standing, ...before];
    return [...standingLines(standing, room), addressLine(cycles, Math.max(firstLine, cycleStart))];
  }
}
