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
  private updateLog: LogReader;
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

  push(line: Line): void {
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
    if (this.cycleLog?.takeBlock(batch) === false)
      for (let at = 0; at < batch.length; at++) this.cycleLog.push(batch.line(at));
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
    const lines = this.pendingCycleLines?.lines;
    if (!lines) return;
    this.pendingCycleLines = undefined;
    const start = lines[0]!.number;
    const fresh = lines.filter(({ number }) => number >= this.firstLine);
    this.updateLines = new LineBuffer(fresh, this.hints.budget);
    this.updateLog = this.newLog(Math.max(start, this.firstLine), true);
    this.cycleLog = this.keepsCycle ? this.newLog(start, false) : undefined;
    this.isReplaying = true;
    for (const line of fresh) this.updateLog.push(line);
    for (const line of lines) this.cycleLog?.push(line);
    this.isReplaying = false;
  }

  private newCycles(): Cycles {
    return new Cycles(this.hints.budget, this.hints.command.text, (lines) => {
      this.cycleStart = lines[0]!.number;
      this.pendingCycleLines = new LineBuffer(lines, this.hints.budget);
    });
  }

  /** Only a reader that `isWatched` passes its lines on to `cycles`. */
  private newLog(firstLine: number, isWatched: boolean): LogReader {
    const hints: Hints = { ...this.hints, terms: this.hints.terms?.fresh(), linesBefore: firstLine - 1 };
    const watch: Hints['watch'] = (line, severity, heading) => {
      if (this.isReplaying) return;
      const failure = this.cycles.addLine(line, severity, heading);
      if (failure) this.onFailure?.(failure);
      hints.watchesAll = this.cycles.record.needsLine(line.number + 1);
    };
    return new LogReader(Object.assign(hints, { watch: isWatched ? watch : undefined }));
  }
}
