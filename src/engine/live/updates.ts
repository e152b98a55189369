// Follows a running process, and gives an update of the output since the previous one. Live output is read as a log.
import { BYTE_ORDER_MARK } from '../../detect/auto.js';
import type { Digest, DigestBody, ShownLine } from '../../digest/digest.js';
import { countChars } from '../../input/scan.js';
import { LineFeeder } from '../../readers/line-feeder.js';
import type { LogReader } from '../../readers/log/reader.js';
import type { Reader } from '../../readers/reader.js';
import { briefHeader } from '../engine.js';
import { budgetOf, type EngineOptions, hintsFrom } from '../options.js';
import { silenceNote } from './own-lines.js';
import { LiveReader } from './reader.js';
import { NO_TEXT, type UpdateOptions, type UpdateRequest, UpdateWriter } from './update-writer.js';

export interface Update extends Digest, Pick<DigestBody, 'shown'> {}

export class Updates {
  readonly live: LiveReader;
  private readonly feeder: LineFeeder;
  private readonly writer: UpdateWriter;
  private newChars = 0;
  /** How many bytes of a byte order mark have been dropped, while stdout has had nothing else. */
  private markBytes: number | undefined = 0;
  /** How many of the lines counted so far belong to a file that has since been replaced. */
  private oldFileLines = 0;

  /** `keepsCycle` must be set if `renderLatestCycle` will be called. */
  constructor(
    private readonly options: EngineOptions,
    hints = hintsFrom(options),
    keepsCycle = false,
  ) {
    this.live = new LiveReader(hints, keepsCycle);
    this.feeder = new LineFeeder(this.live, hints);
    this.writer = new UpdateWriter(this.live, this.feeder, hints);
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
    const { text: newText, shown } = inputChars === 0 ? NO_TEXT : this.writer.renderNewOutput(request, inputChars);
    if (inputChars > 0) this.markReported(shown);
    const text = newText || (request.standsAlone ? this.writer.renderNoNewOutput(request) : '');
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
    return this.writer.renderLatestCycle(request, inputChars, this.options.label ?? this.options.command);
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

  /** Records what an update has reported, and starts the next one. */
  private markReported(shown: ShownLine[]): void {
    const { live, feeder, oldFileLines } = this;
    if (oldFileLines > 0) live.forgetCycles();
    feeder.counter.lines -= oldFileLines;
    live.startUpdate(feeder.counter.lines + 1, oldFileLines > 0 ? undefined : shown);
    this.writer.markReported(shown);
    this.newChars = this.oldFileLines = 0;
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
