// Updates of a running process: each is a digest of the output since the previous one. Live output is read as a log.
import { BYTE_ORDER_MARK } from '../../detect/auto.js';
import type { Digest, DigestBody, ShownLine } from '../../digest/digest.js';
import { LinesWriter, type QuotedContent } from '../../digest/lines.js';
import { gapMarker, STDERR_MARK } from '../../digest/markers.js';
import { lengthOf, type Budget, sizeOf } from '../../digest/measure.js';
import type { Line } from '../../input/line.js';
import { countChars } from '../../input/scan.js';
import { type Draft, quoteLine } from '../../readers/draft.js';
import { LineFeeder } from '../../readers/line-feeder.js';
import type { LogReader } from '../../readers/log/reader.js';
import type { Hints, Reader, RenderRequest } from '../../readers/reader.js';
import type { KeptLine } from '../../signals/findings.js';
import { joinOwnLines, renderBelow, withNewFailuresFirst } from '../comparison/render.js';
import { distinctFailures } from '../comparison/compare.js';
import type { Failure, RunRecord } from '../comparison/record.js';
import { briefHeader, compose, type ReportOptions } from '../engine.js';
import { budgetOf, type EngineOptions, hintsFrom } from '../options.js';
import { LiveReader } from './reader.js';
import {
  withAwaited,
  withLatestLines,
  withoutLibraryFrames,
  withoutTraces,
  withLocations,
  withUnresolved,
} from './revisions.js';
import { addressLine, changeLines, lastOutputLines, silenceNote, unresolvedLines } from './own-lines.js';

/** New lines that fit are shown verbatim, unless a digest halves them and saves this many characters. */
const MIN_SAVING_CHARS = 100;
/** The same for lines that matter more: those of the first update, of a new cycle, or with a new failure. */
const MIN_IMPORTANT_SAVING_CHARS = 1000;
/** The budget for a cycle that only repeats failures which were already reported. */
const REPEAT_BASE_CHARS = 600;
const REPEAT_CHARS_PER_FAILURE = 120;

export interface Update extends Digest, Pick<DigestBody, 'shown'> {}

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

type UpdateRequest = UpdateOptions & { budget: number };
type UpdateText = Pick<DigestBody, 'text' | 'shown'>;

const NO_TEXT: UpdateText = { text: '', shown: [] };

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

export class Updates {
  readonly live: LiveReader;
  private readonly feeder: LineFeeder;
  private newChars = 0;
  /** How many bytes of a byte order mark have been dropped, while stdout has had nothing else. */
  private markBytes: number | undefined = 0;
  /** How many of the lines counted so far belong to a file that has since been replaced. */
  private oldFileLines = 0;
  /** The cycle that the previous update reported, and the last line with any words that an update showed. */
  private reportedCycle: RunRecord | undefined;
  private lastShown: ShownLine | undefined;

  /** `keepsCycle` must be set if `renderLatestCycle` will be called. */
  constructor(
    private readonly options: EngineOptions,
    private readonly hints = hintsFrom(options),
    keepsCycle = false,
  ) {
    this.live = new LiveReader(hints, keepsCycle);
    this.feeder = new LineFeeder(this.live, hints);
  }

  write(bytes: Buffer, stderr: boolean): void {
    this.newChars += countChars(bytes);
    this.feeder.write(stderr ? bytes : this.withoutMark(bytes), stderr);
    this.listen(this.live.onLine);
  }

  /** Feeds `log`, which has read all the output so far, from now on. Returns a view of it that needs no writes. */
  takeOver(log: LogReader): Reader {
    const { feeder } = this;
    const whole = this.live.keepWhole(log);
    return {
      get lines() {
        return feeder.lines;
      },
      write: () => {},
      end: () => this.end(),
      render: (request) => whole.render({ ...request, unfinished: feeder.unfinished() }),
      renderInSteps: (request) => whole.renderInSteps({ ...request, unfinished: feeder.unfinished() }),
    };
  }

  /** Calls `onLine` with every line from now on, and with an unfinished line each time that it grows. */
  listen(onLine: LiveReader['onLine']): void {
    this.live.onLine = onLine;
    if (onLine) this.feeder.unfinished().forEach(onLine);
  }

  end(): void {
    this.feeder.end();
  }

  /** Counts lines that the caller has skipped. */
  skip(lines: number): void {
    this.live.cycles.isJoinedLate ||= lines > 0;
    this.feeder.counter.lines += lines;
    this.live.startUpdate(this.feeder.counter.lines + 1);
  }

  /**
   * Starts a new file, whose lines are numbered from 1. If the next update also has lines of the old file, it keeps the
   * old numbering, and this returns the number of the old file's last line.
   */
  startFile(): number | undefined {
    this.feeder.end();
    this.markBytes = 0;
    this.oldFileLines = this.feeder.lines;
    if (this.newChars > 0) return this.oldFileLines;
    this.markReported([]);
    return undefined;
  }

  /** The next update. Without `standsAlone`, its text is empty if there is no new output, or only blank lines. */
  next(options: UpdateOptions = {}): Update {
    const { budget = budgetOf(this.options), exitCode = this.options.exitCode, notes = [], silentSeconds } = options;
    const request = { ...options, budget, exitCode, notes: [...notes, ...silenceNote(silentSeconds)] };
    const inputChars = this.newChars;
    const { text: newText, shown } = inputChars === 0 ? NO_TEXT : this.renderNewOutput(request);
    if (inputChars > 0) this.markReported(shown);
    const text = newText || (request.standsAlone ? this.renderNoNewOutput(request) : '');
    const reason = newText ? 'new since the last update' : 'nothing new';
    const mode = text ? 'compacted' : 'unchanged';
    return { text, mode, reason, kind: 'log', inputChars, outputChars: text.length, shown };
  }

  /** Like `next`, but with no new output the text is a header alone, so that the exit code and notes are not lost. */
  nextOrHeader(options: UpdateOptions): Update {
    const update = this.next(options);
    const text = update.text || briefHeader(options);
    return { ...update, text, outputChars: text.length };
  }

  /** Discards the pending update, and forgets which lines were shown. For a caller that shows a snapshot instead. */
  reset(): void {
    this.next();
    this.live.startUpdate(this.live.firstLine);
  }

  /** A digest of the whole latest cycle, which only names the failures of earlier cycles. */
  renderLatestCycle(request: UpdateRequest, inputChars: number): string {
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
    const command = this.options.label ?? this.options.command;
    const facts = { ...this.withCycleNote(request, 1), command, inputChars, inputLines: feeder.lines };
    return compose(render, facts, request).text;
  }

  /** Drops a byte order mark, which may come in parts. */
  private withoutMark(bytes: Buffer): Buffer {
    if (this.markBytes === undefined) return bytes;
    const start = Buffer.concat([BYTE_ORDER_MARK.subarray(0, this.markBytes), bytes]);
    const length = Math.min(start.length, BYTE_ORDER_MARK.length);
    const isMark = start.compare(BYTE_ORDER_MARK, 0, length, 0, length) === 0;
    this.markBytes = isMark && length < BYTE_ORDER_MARK.length ? length : undefined;
    return isMark ? start.subarray(length) : start;
  }

  /** The new lines verbatim if they are few, and otherwise a digest of them. */
  private renderNewOutput(given: UpdateRequest): UpdateText {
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
    const sizes = { inputChars: this.newChars, inputLines: feeder.lines - firstLine + 1 };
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

  private renderNoNewOutput(request: UpdateRequest): string {
    const { lastShown } = this;
    const { budget, measure } = request;
    // The header gets at most a third of the budget.
    const header = briefHeader({ ...request, budget: budget / 3 }, lastShown ? 'no new output' : 'no output yet');
    const lines = [...this.reminderLines({ chars: budget }), lastOutputLines(lastShown, budget)];
    return header + joinOwnLines(lines, { chars: budget - sizeOf(request, header), measure }, 1);
  }

  /** Records what an update has reported, and starts the next one. */
  private markReported(shown: ShownLine[]): void {
    const { live, feeder, oldFileLines } = this;
    if (oldFileLines > 0) live.forgetCycles();
    feeder.counter.lines -= oldFileLines;
    live.startUpdate(feeder.counter.lines + 1, oldFileLines > 0 ? undefined : shown);
    this.reportedCycle = live.cycles.record;
    for (const failure of live.cycles.earlierFailures().gone) failure.isReported = true;
    this.lastShown = shown.findLast(({ text }) => /[\p{L}\p{N}]/u.test(text)) ?? this.lastShown;
    this.newChars = this.oldFileLines = 0;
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

/** One update that stands alone, for a caller with no stream: only text that was shown before, and text that is new. */
export function updateFromText(shownText: string, newText: string, options: UpdateOptions): string {
  const updates = new Updates({ budget: options.budget });
  updates.live.cycles.isJoinedLate = true;
  updates.write(Buffer.from(shownText), false);
  updates.next();
  updates.write(Buffer.from(newText), false);
  return updates.next({ ...options, standsAlone: true }).text;
}
