// The reader for a process that is still running. An update is a digest of what it has printed since the last one, and
// a cycle is one pass of a watcher, such as a rebuild.
import type { DigestBody, ShownLine } from '../../digest/digest.js';
import type { ScannedLines } from '../../input/scanned-lines.js';
import type { Line } from '../../input/line.js';
import { ScanField } from '../../input/scan.js';
import { LogReader } from '../../readers/log/reader.js';
import type { Hints, LineReader, RenderRequest } from '../../readers/reader.js';
import type { DistinctFailure, KeptLine } from '../../signals/findings.js';
import { Cycles } from './cycles.js';
import { RecurringLines } from './recurring.js';

/** The size of the cache of fingerprints without cues. A power of two. */
const PLAIN_CACHE_SLOTS = 1 << 12;

/** Buffers lines, and says when they exceed a size. */
class LineBuffer {
  private chars = 0;

  constructor(
    readonly lines: Line[],
    private readonly maxChars: number,
  ) {
    for (const line of lines) this.chars += line.length + 1;
  }

  push(line: Line): void {
    this.lines.push(line);
    this.chars += line.length + 1;
  }

  get isOverfull(): boolean {
    return this.chars > this.maxChars;
  }
}

class LiveLog extends LogReader {
  /** Gives another reader this one's stored lines, so that it knows their templates. */
  teach(other: LogReader): void {
    for (const { line } of this.contents([]).entries) other.push(line.copy());
    other.skip({ number: this.lastLine });
  }
}

function readBatch(log: LogReader, batch: ScannedLines): void {
  if (!log.takeBlock(batch)) for (let index = 0; index < batch.length; index++) log.push(batch.line(index));
}

/** Reads live output as a log. It stores what is new since the last update, without cycles that were superseded. */
export class LiveReader implements LineReader {
  cycles: Cycles;
  /** The first line since the last update. */
  firstLine = 1;
  /** Where the latest cycle began, if it has superseded others. */
  cycleStart: number | undefined;
  /** While this is set, it is called with every line. */
  onLine: ((line: Line) => void) | undefined;
  onFailure: ((failure: DistinctFailure) => void) | undefined;
  private readonly recurring = new RecurringLines();
  private updateLog: LiveLog;
  /** Reads the whole run, if that was asked for. It is also the update's log, until the first update or new cycle. */
  private wholeLog: LogReader | undefined;
  /** The last line that `wholeLog` has read as part of a batch. */
  private wholeBatchEnd = 0;
  private isFirstUpdate = true;
  /** Reads the whole latest cycle, once that has superseded others. */
  private cycleLog: LogReader | undefined;
  /** The lines since the last update, until they exceed the budget. */
  private updateLines: LineBuffer | undefined;
  /** A new cycle's first lines. Its log readers are created late, so that a flood of short cycles costs little. */
  private pendingCycleLines: LineBuffer | undefined;
  private isReplaying = false;
  /** The fingerprints of lines that are known to have no cue. */
  private readonly plainFingerprints = new Int32Array(PLAIN_CACHE_SLOTS);

  constructor(
    private readonly hints: Hints,
    private readonly keepsCycle: boolean,
  ) {
    this.cycles = this.newCycles();
    this.updateLog = this.newLog(1, true);
    this.updateLines = new LineBuffer([], hints.budget);
  }

  /** The lines of the update, if they are few. */
  get lines(): Line[] | undefined {
    this.readPendingLines();
    return this.updateLines?.lines;
  }

  /** From now on also reads the whole run, of which `log` has the start. Returns the reader that will have it all. */
  keepWhole(log: LogReader): LogReader {
    this.wholeLog = this.isFirstUpdate && this.cycleStart === undefined ? this.updateLog : log;
    return this.wholeLog;
  }

  push(line: Line): void {
    if (this.wholeLog !== this.updateLog && line.number > this.wholeBatchEnd) this.wholeLog?.push(line.copy());
    this.updateLines?.push(line);
    if (this.updateLines?.isOverfull) this.updateLines = undefined;
    this.recurring.push(line);
    const { pendingCycleLines } = this;
    (pendingCycleLines ?? this.cycleLog)?.push(line);
    this.updateLog.push(line);
    if (pendingCycleLines?.isOverfull) this.readPendingLines();
    this.onLine?.(line);
  }

  takeBlock(batch: ScannedLines): boolean {
    if (this.wholeLog && this.wholeLog !== this.updateLog) {
      readBatch(this.wholeLog, batch);
      this.wholeBatchEnd = batch.firstNumber + batch.length - 1;
    }
    if (
      this.updateLines ||
      this.pendingCycleLines ||
      this.onLine ||
      this.cycles.needsEveryLine ||
      this.containsCue(batch)
    )
      return false;
    if (!this.updateLog.takeBlock(batch)) return false;
    this.recurring.takeBlock(batch);
    if (this.cycleLog) readBatch(this.cycleLog, batch);
    return true;
  }

  /** The latest line of each recurring fingerprint from `firstLine` on, without those that match a drop pattern. */
  latestLines(firstLine: number): KeptLine[] {
    const lines = this.recurring.since(Math.max(firstLine, this.cycleStart ?? 0));
    return lines.filter(({ text }) => !this.hints.drop?.some((pattern) => pattern.test(text)));
  }

  /** Renders the output since the last update. */
  render(request: RenderRequest): DigestBody {
    this.readPendingLines();
    return this.updateLog.render(request);
  }

  renderCycle(request: RenderRequest): DigestBody {
    this.readPendingLines();
    return this.cycleLog!.render(request);
  }

  /** Lines like those in `shown` will be folded. Without `shown`, the next update treats every line as new. */
  startUpdate(firstLine: number, shown?: ShownLine[]): void {
    this.readPendingLines();
    this.firstLine = firstLine;
    this.updateLines = new LineBuffer([], this.hints.budget);
    this.isFirstUpdate = false;
    const previous = this.updateLog;
    if (previous === this.wholeLog) {
      this.updateLog = this.newLog(1, true);
      this.replay(() => previous.teach(this.updateLog));
    }
    if (shown) this.updateLog.startUpdate(shown);
    else this.updateLog = this.newLog(firstLine, true);
  }

  /** Called when line numbers restart, which makes the stored numbers wrong. */
  forgetCycles(): void {
    this.cycles = this.newCycles();
    this.cycleStart = this.pendingCycleLines = undefined;
    this.recurring.clear();
  }

  private containsCue(batch: ScannedLines): boolean {
    const { records, length } = batch;
    const { bannerFingerprints } = this.cycles;
    for (let index = 0, at = 0; index < length; index++, at += ScanField.Stride) {
      const slot = records[at + ScanField.FingerprintLow]! & (PLAIN_CACHE_SLOTS - 1);
      const fingerprint = records[at + ScanField.FingerprintHigh]!;
      if (bannerFingerprints.includes(fingerprint)) return true;
      if (this.plainFingerprints[slot] === fingerprint && records[at + ScanField.Controls] === 0) continue;
      if (this.cycles.hasCue(batch.line(index))) return true;
      this.plainFingerprints[slot] = fingerprint;
    }
    return false;
  }

  /** Creates the log readers for a new cycle, and passes them its buffered lines. */
  private readPendingLines(): void {
    // The lines are copied, since `wholeLog` may have stored them.
    const lines = this.pendingCycleLines?.lines.map((line) => line.copy());
    if (!lines) return;
    this.pendingCycleLines = undefined;
    const start = lines[0]!.number;
    const fresh = lines.filter(({ number }) => number >= this.firstLine);
    this.updateLines = new LineBuffer(fresh, this.hints.budget);
    this.updateLog = this.newLog(Math.max(start, this.firstLine), true);
    this.cycleLog = this.keepsCycle ? this.newLog(start, false) : undefined;
    this.replay(() => {
      for (const line of fresh) this.updateLog.push(line);
      for (const line of lines) this.cycleLog?.push(line);
    });
  }

  /** Pushes lines that `cycles` has seen already. */
  private replay(pushLines: () => void): void {
    this.isReplaying = true;
    pushLines();
    this.isReplaying = false;
  }

  private newCycles(): Cycles {
    return new Cycles(this.hints.budget, this.hints.command.text, (lines) => {
      this.cycleStart = lines[0]!.number;
      this.pendingCycleLines = new LineBuffer(lines, this.hints.budget);
    });
  }

  /** A reader that `isWatched` passes its lines on to `cycles`, for as long as it is the update's log. */
  private newLog(firstLine: number, isWatched: boolean): LiveLog {
    const hints: Hints = { ...this.hints, terms: this.hints.terms?.fresh(), linesBefore: firstLine - 1 };
    const watch: Hints['watch'] = (line, severity, heading) => {
      if (log !== this.updateLog) return void Object.assign(hints, { watch: undefined, watchesAll: false });
      if (this.isReplaying) return;
      const failure = this.cycles.addLine(line, severity, heading);
      if (failure) this.onFailure?.(failure);
      hints.watchesAll = this.cycles.record.needsLine(line.number + 1);
    };
    const log = new LiveLog(Object.assign(hints, { watch: isWatched ? watch : undefined }));
    return log;
  }
}
