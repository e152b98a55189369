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
const PLAIN_FORMS = 1 << 12;

/** Buffers lines, and says when they exceed a size. */
class Held {
  private chars = 0;

  constructor(
    public lines: Line[] | undefined,
    private readonly maxChars: number,
  ) {
    for (const line of lines ?? []) this.chars += line.length + 1;
  }

  push(line: Line): boolean {
    return this.lines !== undefined && this.lines.push(line) > 0 && (this.chars += line.length + 1) <= this.maxChars;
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
  onFailure: ((finding: DistinctFailure) => void) | undefined;
  private readonly recurring = new RecurringLines();
  private news: LogReader;
  /** Reads the whole latest cycle, once that has superseded others. */
  private cycle: LogReader | undefined;
  private small: Held;
  /** A new cycle's first lines. Its log readers are created late, so that a flood of short cycles costs little. */
  private unread: Held | undefined;
  private isRereading = false;
  /** The fingerprints of lines that are known to have no cue. */
  private readonly plainForms = new Int32Array(PLAIN_FORMS);

  constructor(
    private readonly hints: Hints,
    private readonly keepsCycle: boolean,
  ) {
    this.cycles = this.newCycles();
    this.news = this.newLog(1, true);
    this.small = new Held([], hints.budget);
  }

  /** The lines of the update, if they are few. */
  get lines(): Line[] | undefined {
    this.catchUp();
    return this.small.lines;
  }

  push(line: Line): void {
    if (!this.small.push(line)) this.small.lines = undefined;
    this.recurring.push(line);
    const hasRoom = this.unread?.push(line);
    if (!this.unread) this.cycle?.push(line);
    this.news.push(line);
    if (hasRoom === false) this.catchUp();
    this.onLine?.(line);
  }

  takeBlock(block: ScannedLines): boolean {
    if (this.small.lines || this.unread || this.onLine || this.cycles.needsAll || this.hasMark(block)) return false;
    if (!this.news.takeBlock(block)) return false;
    this.recurring.takeBlock(block);
    if (this.cycle?.takeBlock(block) === false)
      for (let at = 0; at < block.length; at++) this.cycle.push(block.line(at));
    return true;
  }

  /** The latest line of each recurring fingerprint from `firstLine` on, without those that match a drop pattern. */
  latestLines(firstLine: number): KeptLine[] {
    const lines = this.recurring.since(Math.max(firstLine, this.cycleStart ?? 0));
    return lines.filter(({ text }) => !this.hints.drop?.some((pattern) => pattern.test(text)));
  }

  /** Renders the output since the last update. */
  render(view: RenderRequest): DigestBody {
    this.catchUp();
    return this.news.render(view);
  }

  renderCycle(view: RenderRequest): DigestBody {
    this.catchUp();
    return this.cycle!.render(view);
  }

  /** Lines like those in `shown` will be folded. Without `shown`, the next update treats every line as new. */
  startUpdate(firstLine: number, shown?: ShownLine[]): void {
    this.catchUp();
    this.firstLine = firstLine;
    this.small = new Held([], this.hints.budget);
    if (shown) this.news.startUpdate(shown);
    else this.news = this.newLog(firstLine, true);
  }

  /** Called when line numbers restart, which makes the stored numbers wrong. */
  forgetCycles(): void {
    [this.cycles, this.cycleStart, this.unread] = [this.newCycles(), undefined, undefined];
    this.recurring.clear();
  }

  private hasMark(block: ScannedLines): boolean {
    const { records, length } = block;
    const { bannerForms } = this.cycles;
    for (let index = 0, at = 0; index < length; index++, at += ScanField.Count) {
      const slot = records[at + ScanField.FormLow]! & (PLAIN_FORMS - 1);
      const form = records[at + ScanField.FormHigh]!;
      if (bannerForms.includes(form)) return true;
      if (this.plainForms[slot] === form && records[at + ScanField.Controls] === 0) continue;
      if (this.cycles.isMarked(block.line(index))) return true;
      this.plainForms[slot] = form;
    }
    return false;
  }

  /** Creates the log readers for a new cycle, and passes them its buffered lines. */
  private catchUp(): void {
    const lines = this.unread?.lines;
    if (!lines) return;
    this.unread = undefined;
    const start = lines[0]!.number;
    const fresh = lines.filter(({ number }) => number >= this.firstLine);
    this.small = new Held(fresh, this.hints.budget);
    this.news = this.newLog(Math.max(start, this.firstLine), true);
    this.cycle = this.keepsCycle ? this.newLog(start, false) : undefined;
    this.isRereading = true;
    for (const line of fresh) this.news.push(line);
    for (const line of lines) this.cycle?.push(line);
    this.isRereading = false;
  }

  private newCycles(): Cycles {
    return new Cycles(this.hints.budget, this.hints.command.text, (lines) => {
      this.cycleStart = lines[0]!.number;
      this.unread = new Held(lines, this.hints.budget);
    });
  }

  private newLog(firstLine: number, isWatched: boolean): LogReader {
    const hints: Hints = { ...this.hints, terms: this.hints.terms?.fresh(), linesBefore: firstLine - 1 };
    const watch: Hints['watch'] = (line, severity, heading) => {
      if (this.isRereading) return;
      const finding = this.cycles.take(line, severity, heading);
      if (finding) this.onFailure?.(finding);
      hints.watchesAll = this.cycles.record.needsLine(line.number + 1);
    };
    return new LogReader(Object.assign(hints, { watch: isWatched ? watch : undefined }));
  }
}
