// Writes the text of an update: the new lines or a digest of them, below Weir's own lines about what has changed.
import type { DigestBody, ShownLine } from '../../digest/digest.js';
import { LinesWriter, type QuotedContent } from '../../digest/lines.js';
import { gapMarker, STDERR_MARK } from '../../digest/markers.js';
import { lengthOf, type Budget, sizeOf } from '../../digest/measure.js';
import type { Line } from '../../input/line.js';
import { type Draft, quoteLine } from '../../readers/draft.js';
import type { LineFeeder } from '../../readers/line-feeder.js';
import type { Hints, RenderRequest } from '../../readers/reader.js';
import type { KeptLine } from '../../signals/findings.js';
import { joinOwnLines, renderBelow, withNewFailuresFirst } from '../comparison/render.js';
import { distinctFailures } from '../comparison/compare.js';
import type { Failure, RunRecord } from '../comparison/record.js';
import { briefHeader, compose, type ReportOptions } from '../engine.js';
import type { LiveReader } from './reader.js';
import {
  withAwaited,
  withLatestLines,
  withoutLibraryFrames,
  withoutTraces,
  withLocations,
  withUnresolved,
} from './revisions.js';
import { addressLine, changeLines, lastOutputLines, unresolvedLines } from './own-lines.js';

/** New lines that fit are shown verbatim, unless a digest halves them and saves this many characters. */
const MIN_SAVING_CHARS = 100;
/** The same for lines that matter more: those of the first update, of a new cycle, or with a new failure. */
const MIN_IMPORTANT_SAVING_CHARS = 1000;
/** The budget for a cycle that only repeats failures which were already reported. */
const REPEAT_BASE_CHARS = 600;
const REPEAT_CHARS_PER_FAILURE = 120;

export interface UpdateOptions extends ReportOptions {
  /** For the header. */
  command?: string | undefined;
  /** How long ago the process last printed anything. */
  silentSeconds?: number | undefined;
  /** Repeats what earlier updates reported and is still true: the server's address and the unresolved failures. */
  standsAlone?: boolean | undefined;
  /** A line that must be shown. */
  awaited?: KeptLine | undefined;
}

export type UpdateRequest = UpdateOptions & { budget: number };
type UpdateText = Pick<DigestBody, 'text' | 'shown'>;

export const NO_TEXT: UpdateText = { text: '', shown: [] };

/** The lines as a terminal would show them, without blank ones at the ends. Undefined if any line must be hidden. */
function visibleLines(all: Line[], { drop }: Hints): Line[] | undefined {
  const lines = all.filter(({ erased }) => !erased);
  if (lines.some(({ binary, text }) => binary || drop?.some((pattern) => pattern.test(text)))) return undefined;
  const hasText = ({ text }: Line): boolean => text.trim() !== '';
  return lines.slice(lines.findIndex(hasText), lines.findLastIndex(hasText) + 1);
}

/** Shows all of `lines` below `ownLines`. Lines from `skippedFrom` up to the first of them are marked as left out. */
function renderVerbatim(lines: Line[], ownLines: string, request: UpdateRequest, skippedFrom?: number): UpdateText {
  const [firstLine, lastLine] = [lines[0]!.number, lines.at(-1)!.number];
  const quotes = lines.map((line) => quoteLine(line, Infinity));
  const writer = new LinesWriter<QuotedContent>({ firstLine, lastLine, gap: () => '' }, lengthOf);
  writer.add({ quotes });
  const notes = [...(request.notes ?? []), lines.some(({ stderr }) => stderr) ? `${STDERR_MARK}is stderr` : ''];
  const start = skippedFrom ?? firstLine;
  const range = start === lastLine ? `line ${start}` : `lines ${start}-${lastLine}`;
  const gap = start < firstLine ? `${gapMarker(start, firstLine - 1)}\n` : '';
  const shown = quotes.map(({ line, text }) => ({ line, text, why: 'all of it fits' }));
  return { text: briefHeader({ ...request, notes }, range) + ownLines + gap + writer.toString(), shown };
}

const lengthBelowHeader = ({ text }: UpdateText): number => text.length - text.indexOf('\n');

export class UpdateWriter {
  /** The cycle that the previous update reported, and the last line with any words that an update showed. */
  private reportedCycle: RunRecord | undefined;
  private lastShown: ShownLine | undefined;

  constructor(
    private readonly live: LiveReader,
    private readonly feeder: LineFeeder,
    private readonly hints: Hints,
  ) {}

  /** The new lines verbatim if they are few, and otherwise a digest of them. */
  renderNewOutput(given: UpdateRequest, inputChars: number): UpdateText {
    const { live, feeder, reportedCycle } = this;
    const { firstLine, cycleStart = 0, cycles } = live;
    const lines = live.lines && visibleLines([...live.lines, ...feeder.unfinished()], this.hints);
    if (lines?.length === 0) return NO_TEXT;
    const request = this.withCycleNote(given, firstLine);
    const { record } = cycles;
    const failures = distinctFailures(record.failures);
    const isNewCycle = cycles.previous !== undefined && record !== reportedCycle;
    const isUnreported = (failure: Failure): boolean =>
      failure.rank !== 'total' && failure.line.number >= firstLine && !reportedCycle?.hasPrinted(failure);
    const hasNewFailure = isNewCycle ? record.failures.some(isUnreported) : record.lastNewFailureLine >= firstLine;
    // A test may fail again with other values, so it never counts as a known failure.
    const hasOnlyKnownFailures = !hasNewFailure && !failures.some(({ isTest }) => isTest);
    const isRepeatedCycle = isNewCycle && hasOnlyKnownFailures && failures.length > 0;
    const hasOnlyKnownTraces = !isNewCycle && hasOnlyKnownFailures && record.lastNewFrameLine < firstLine;
    const repeatBudget = REPEAT_BASE_CHARS + REPEAT_CHARS_PER_FAILURE * failures.length;
    const budget = Math.min(request.budget, isRepeatedCycle ? repeatBudget : Infinity);

    const { gone, unresolved } = cycles.earlierFailures();
    const ownLines = (room: Budget): string[] => [
      ...changeLines(cycles, { firstLine, gone: gone.filter(({ isReported }) => !isReported), isNewCycle }, room),
      ...(request.standsAlone ? this.reminderLines(room) : unresolvedLines(isNewCycle ? unresolved : [], room)),
    ];
    const revise = (draft: Draft): Draft =>
      this.revise(hasOnlyKnownTraces && draft.failures > 0 ? withoutTraces(draft) : draft, firstLine, request);
    const render = (renderRequest: RenderRequest): DigestBody =>
      renderBelow(ownLines(renderRequest), { ...renderRequest, revise }, (rest) => feeder.render(rest));
    const sizes = { inputChars, inputLines: feeder.lines - firstLine + 1 };
    const digest = compose(render, { ...request, ...sizes, title: 'new output' }, { ...request, budget });
    // `lines` starts at the latest cycle, so it lacks an awaited line or an unresolved failure from before that.
    const required = [request.awaited, ...this.earlierFailuresToQuote(firstLine).map(({ line }) => line)];
    if (!lines || required.some((line) => line && line.number < cycleStart)) return digest;

    const room = { chars: budget, measure: request.measure };
    const skippedFrom = cycleStart > firstLine ? firstLine : undefined;
    const verbatim = renderVerbatim(lines, joinOwnLines(ownLines(room), room), request, skippedFrom);
    if (sizeOf(request, verbatim.text) > budget) return digest;
    const isImportant = !this.lastShown || (!isRepeatedCycle && (isNewCycle || hasNewFailure));
    const minSaving = Math.max(lengthBelowHeader(digest), isImportant ? MIN_IMPORTANT_SAVING_CHARS : MIN_SAVING_CHARS);
    return lengthBelowHeader(verbatim) - lengthBelowHeader(digest) >= minSaving ? digest : verbatim;
  }

  renderNoNewOutput(request: UpdateRequest): string {
    const { lastShown } = this;
    const { budget, measure } = request;
    // The header gets at most a third of the budget.
    const header = briefHeader({ ...request, budget: budget / 3 }, lastShown ? 'no new output' : 'no output yet');
    const lines = [...this.reminderLines({ chars: budget }), lastOutputLines(lastShown, budget)];
    return header + joinOwnLines(lines, { chars: budget - sizeOf(request, header), measure }, 1);
  }

  /** A digest of the whole latest cycle, which only names the failures of earlier cycles. */
  renderLatestCycle(request: UpdateRequest, inputChars: number, command: string | undefined): string {
    const { live, feeder } = this;
    const render = (renderRequest: RenderRequest): DigestBody => {
      const { gone, unresolved } = live.cycles.earlierFailures();
      const ownLines = [
        ...changeLines(live.cycles, { firstLine: 1, gone, isNewCycle: true }, renderRequest),
        ...unresolvedLines(unresolved, renderRequest),
        addressLine(live.cycles, live.cycleStart!),
      ];
      const revise = (draft: Draft): Draft => this.revise(draft, 1, request);
      const unfinished = feeder.unfinished();
      return renderBelow(ownLines, { ...renderRequest, revise, unfinished }, (rest) => live.renderCycle(rest));
    };
    const facts = { ...this.withCycleNote(request, 1), command, inputChars, inputLines: feeder.lines };
    return compose(render, facts, request).text;
  }

  markReported(shown: ShownLine[]): void {
    const { cycles } = this.live;
    this.reportedCycle = cycles.record;
    for (const failure of cycles.earlierFailures().gone) failure.isReported = true;
    this.lastShown = shown.findLast(({ text }) => /[\p{L}\p{N}]/u.test(text)) ?? this.lastShown;
  }

  private withCycleNote(request: UpdateRequest, firstLine: number): UpdateRequest & { notes: readonly string[] } {
    const { cycleStart = 0 } = this.live;
    const { notes = [] } = request;
    return { ...request, notes: cycleStart > firstLine ? [...notes, `latest cycle from line ${cycleStart}`] : notes };
  }

  /**
   * The unresolved failures of earlier cycles, from `firstLine` on. Tests and requests are only named: a test's line
   * gives no reason, and a server has been restarted since its requests failed.
   */
  private earlierFailuresToQuote(firstLine: number): Failure[] {
    const { unresolved } = this.live.cycles.earlierFailures();
    return unresolved.filter(
      ({ isTest, requests, line }) => !isTest && requests.length === 0 && line.number >= firstLine,
    );
  }

  /** Adapts the log reader's draft of the lines from `firstLine` on to a running process. */
  private revise(draft: Draft, firstLine: number, { awaited }: UpdateOptions): Draft {
    const { record, previous } = this.live.cycles;
    const failures = record.failures.filter(({ line }) => line.number >= firstLine);
    let revised = withoutLibraryFrames({ ...draft, layout: { ...draft.layout, firstLine } });
    revised = withAwaited(revised, awaited && awaited.number >= firstLine ? awaited : undefined);
    revised = withLatestLines(revised, this.live.latestLines(firstLine));
    revised = withLocations(revised, failures);
    if (!previous) return revised;
    const previousKeys = new Set(previous.failures.map(({ key }) => key));
    const newFailures = failures.filter(({ key, rank }) => rank !== 'total' && !previousKeys.has(key));
    revised = withNewFailuresFirst(revised, newFailures, distinctFailures(failures));
    return withUnresolved(revised, this.earlierFailuresToQuote(firstLine));
  }

  /** Weir's own lines about what came before this update and is still true. */
  private reminderLines(room: Budget): string[] {
    const { cycles, firstLine, cycleStart = 0 } = this.live;
    const inThisCycle = distinctFailures(cycles.record.failures).filter(({ line }) => line.number < firstLine);
    const failures = [...cycles.earlierFailures().unresolved, ...inThisCycle];
    return [...unresolvedLines(failures, room), addressLine(cycles, Math.max(firstLine, cycleStart))];
  }
}
