import type { ShownLine } from '../../digest/digest.js';
import type { ScannedLines } from '../../input/scanned-lines.js';
import type { Line } from '../../input/line.js';
import { ScanField, type ValueHashes } from '../../input/scan.js';
import type { Features } from '../../select/weights.js';
import { PLAIN } from '../../signals/failure.js';
import { OpeningLines } from '../blocks/opening.js';
import { importantWordsPattern } from '../line-feeder.js';
import type { Hints } from '../reader.js';
import { targetPattern } from '../command-line.js';
import { checkOutlier } from './ceiling.js';
import { ValueTracker } from './value-tracker.js';
import { NamedFiles } from './files.js';
import { FloodDetector, RecentTemplates } from './flood.js';
import { Groups } from './groups.js';
import { FastCounter } from './fast-counter.js';
import { LongLineCutter } from './long-lines.js';
import { mayStartOutage } from './outages.js';
import { PLACE_BELOW } from './roles.js';
import { highKeyOf, TemplateTable } from './template-table.js';
import { StoredLine, LINES_BEFORE, LogStore } from './store.js';
import { SMALL_GROUP_SIZE, type LineFingerprint, type NonText, type LineTemplate } from './template.js';
import { Trends } from './trends.js';
import { addToTally } from './value-tallies.js';

/** This many copies of a failure have their surrounding lines kept. */
const MAX_WINDOWS_PER_FINGERPRINT = 3;
/** The same where a failure's line does not say where it is, so that only the lines around it tell its copies apart. */
const MAX_WINDOWS_WITH_PLACE_BELOW = 40;
const MAX_WINDOWS_PER_TEMPLATE = 100;
/** A line that is no failure keeps its surrounding lines only if fewer similar templates came before it. */
const MAX_SIBLINGS_WITH_WINDOW = 3;
/** An ordinary line that differs from this many others in one word is only counted. */
const MAX_PLAIN_SIBLINGS = SMALL_GROUP_SIZE + 4;

/** Counts since the last update: failures, lines like ones already shown, and characters that are not text. */
const emptyTotals = (): { failures: number; alreadyShown: number; data: Record<NonText, number> } => ({
  failures: 0,
  alreadyShown: 0,
  data: { 'binary data': 0, 'private key': 0, base64: 0 },
});

/** The streaming half of the log reader: it counts every line, and offers the pool those that may be worth showing. */
export class Collector {
  /** The first line of the current update. */
  firstLine: number;
  protected readonly templates = new TemplateTable(() => this.fastCounter.flush());
  protected readonly targets: RegExp | undefined;
  protected trends: Trends;
  protected isUpdate = false;
  protected lastLine: number;
  protected totals = emptyTotals();
  protected opening = new OpeningLines<StoredLine>();
  private readonly files = new NamedFiles();
  private readonly longLines: LongLineCutter;
  private readonly floodDetector = new FloodDetector();
  private readonly floodLines = new RecentTemplates();
  /** Set if every line must be decoded: the user's patterns may match numbers, which a fingerprint leaves out. */
  private readonly mustReadAll: boolean;
  private valueTracker = new ValueTracker();
  private store: LogStore;
  private fastCounter: FastCounter;
  /** The latest batch with lines that were counted but not decoded, and the number of the last such line. */
  private undecodedBatch: ScannedLines | undefined = undefined;
  private lastUndecodedLine = 0;
  private heading: StoredLine | undefined = undefined;
  private section: StoredLine | undefined = undefined;
  /** The previous line's template, if that line was a failure and the first with its template. */
  private newFailure: LineTemplate | undefined = undefined;

  constructor(protected readonly hints: Hints) {
    this.lastLine = hints.linesBefore ?? 0;
    this.firstLine = this.lastLine + 1;
    this.store = new LogStore(hints.budget, importantWordsPattern(hints));
    this.trends = new Trends(this.firstLine);
    this.fastCounter = this.newFastCounter();
    this.longLines = new LongLineCutter(hints);
    this.targets = targetPattern(hints.command);
    this.mustReadAll = Boolean(hints.keep?.length || hints.drop?.length);
  }

  push(line: Line): void {
    this.lastLine = line.number;
    const known = this.fastCounter.countLine(line);
    const entry = known ? new StoredLine(line, known.template) : this.read(line);
    if (!entry) return;
    if (this.newFailure) this.newFailure.hasPlaceBelow = PLACE_BELOW.test(line.text);
    const isNewFailure = entry.variant + entry.repeat === 0 && entry.template.severity.level === 'failure';
    this.newFailure = isNewFailure ? entry.template : undefined;
    const isInTrend = this.trends.add(entry);
    if (isInTrend) this.store.keep(entry);
    this.hints.watch?.(line, entry.template.severity, entry.heading?.line);
    const { heading } = entry.template.classification;
    if (heading && this.heading) this.heading.lastLineBelow = Math.min(this.heading.lastLineBelow, line.number - 1);
    if (heading) this[heading === 'section' ? 'section' : 'heading'] = entry;
    if (heading === 'section') this.store.startSection();
    this.store.add(entry);
    this.opening.add(entry, line);
  }

  takeBlock(batch: ScannedLines): boolean {
    if (this.mustReadAll) return false;
    for (let next = 0; next < batch.length; next++) {
      const sample = Math.min(batch.length, this.trends.nextSample(batch.firstNumber + next) - batch.firstNumber);
      const takesAll = this.store.takesAll || this.hints.watchesAll || !this.opening.isFull;
      const stop = takesAll ? next : this.countUndecoded(batch, next, sample);
      if (stop > next) {
        this.undecodedBatch = batch;
        this.lastLine = this.lastUndecodedLine = batch.firstNumber + stop - 1;
      }
      next = stop;
      if (next < batch.length) this.push(batch.line(next));
    }
    this.decodeRecent();
    return true;
  }

  /** Moves past a line that is not for this reader. */
  skip({ number }: Pick<Line, 'number'>): void {
    this.lastLine = number;
  }

  /** Forgets the lines so far but not their templates, so that the next digest holds only what is new. */
  startUpdate(shown: ShownLine[]): void {
    const numbers = new Set(shown.map(({ line }) => line));
    for (const { line, template } of this.contents([]).entries)
      template.wasShown ||= numbers.has(line.number) && /\S/.test(line.text);
    this.resetFastPath();
    this.templates.restart();
    this.firstLine = this.lastLine + 1;
    this.store = new LogStore(this.hints.budget, importantWordsPattern(this.hints));
    this.trends = new Trends(this.firstLine);
    this.valueTracker = new ValueTracker();
    this.opening = new OpeningLines();
    this.isUpdate = true;
    this.heading = this.section = undefined;
    this.totals = emptyTotals();
  }

  /** The stored lines for a digest of this size, with counts up to date, and then the unfinished lines, uncounted. */
  protected contents(unfinished: Line[], chars = Infinity): { entries: StoredLine[]; groups: Groups } {
    this.fastCounter.flush();
    const groups = new Groups(this.templates, this.valueTracker.examples);
    const previews = unfinished.map((line) => {
      const { heading, section } = this;
      const entry = new StoredLine(line, this.templates.preview(line), 0, 0);
      return this.store.keep(Object.assign(entry, { heading, section, hits: this.hints.terms?.find(line.text) }));
    });
    const notable = [
      ...this.trends.turns(),
      ...this.trends.keyedNumbers.outliers(),
      ...this.trends.outages.endings(),
      ...groups.deviating(),
    ];
    return { entries: [...this.store.entries(notable, chars), ...previews], groups };
  }

  /** Classifies and counts a line that the fast path did not take. Returns undefined if a drop pattern matches it. */
  private read(line: Line): StoredLine | undefined {
    const { keep, drop, terms } = this.hints;
    const isKept = this.mustReadAll && Boolean(keep?.some((pattern) => pattern.test(line.text)));
    if (!isKept && drop?.some((pattern) => pattern.test(line.text))) return undefined;
    const isNew = !isKept && !this.templates.knows(line.fingerprintLow, highKeyOf(line) ^ line.terms);
    const flood = isNew && this.floodDetector.templateFor(line);
    if (flood && this.trends.nextSample(line.number) !== line.number) {
      this.countSkipped(flood);
      return new StoredLine(line, flood);
    }

    const fingerprint = this.templates.fingerprintOf(line);
    const { template } = fingerprint;
    if (isNew) this.floodDetector.learn(template);
    if (fingerprint.repaints) this.erase(line.repaints);
    if (fingerprint.data) this.totals.data[fingerprint.data] += line.length;
    const isOtherFile = this.files.isNew(fingerprint, line) && fingerprint.seen > 0;
    const variant = fingerprint.seen === 0 ? template.fingerprints : Number(template.fingerprints > 1);
    const entry = isOtherFile
      ? new StoredLine(line, template, template.files?.size, 0)
      : new StoredLine(line, template, variant, fingerprint.seen);
    entry.isKept = isKept;
    entry.hits = terms?.read(line.text);
    entry.isOutlier = checkOutlier(template, line.magnitudes);
    if (!fingerprint.data) this.longLines.add(line);
    const tally = this.valueTracker.learn(entry, fingerprint.seen);
    this.countLines(fingerprint, line.number, 1, line.values);
    const isCountOnly = !this.offer(entry);
    if (tally) this.valueTracker.examples.set(tally, this.store.keep(entry));
    // Once the pool refuses ordinary lines, there is no need to distinguish them by their paths and names.
    const isRoutine = isCountOnly && fingerprint.seen === 1 && template.severity === PLAIN && !fingerprint.hasMaskedKey;
    fingerprint.coversAnyNames ||= isRoutine && !this.targets?.test(line.text);
    const needsText =
      this.mustReadAll ||
      fingerprint.data ||
      fingerprint.repaints ||
      mayStartOutage(fingerprint) ||
      this.files.needs(fingerprint);
    if (isCountOnly && !needsText) this.addToFastPath(fingerprint, line);
    if (this.trends.outages.add(entry, fingerprint)) this.store.keep(entry);
    return entry;
  }

  /** Offers a line to the store. Returns whether another line with its fingerprint could still be stored. */
  private offer(entry: StoredLine): boolean {
    const { store } = this;
    const { line, template, variant, repeat, hits } = entry;
    const { severity, commonness, siblings } = template;
    const match = this.hints.terms?.match(hits);
    const isCountOnly =
      !match?.focus && (repeat >= SMALL_GROUP_SIZE || (siblings > MAX_PLAIN_SIBLINGS && severity === PLAIN));
    const features: Features = { commonWords: commonness, variant, repeat };
    features[severity.name] = 1;
    if (severity !== PLAIN && repeat < SMALL_GROUP_SIZE) {
      entry.heading = this.heading && store.keep(this.heading);
      entry.section = this.section && store.keep(this.section);
    }
    const isFirst = variant + repeat === 0;
    const maxWindows = template.hasPlaceBelow ? MAX_WINDOWS_WITH_PLACE_BELOW : MAX_WINDOWS_PER_FINGERPRINT;
    const keepsContext =
      severity.level === 'failure'
        ? repeat < maxWindows && variant < MAX_WINDOWS_PER_TEMPLATE
        : isFirst && siblings < MAX_SIBLINGS_WITH_WINDOW;
    if (keepsContext && store.wantsWindow(features, severity.level === 'failure')) {
      this.decodeRecent();
      store.openWindow(features);
    }
    if (severity.failsStep) store.failSection();
    if (entry.isKept) store.offer(entry, { keepPattern: 1 });
    if (isFirst && template.hasCodes && !isCountOnly) store.offer(entry, { otherCode: 1 });
    if (entry.isOutlier) store.offer(entry, { outlier: 1, variant: template.outlierCount });
    const isWanted = match !== undefined && store.offer(entry, { ...match, repeat }) && Boolean(match.focus);
    if (repeat === 0 && line.terms !== 0 && this.targets?.test(line.text)) store.offer(entry, { commandTarget: 1 });
    const isStored = !isCountOnly && store.offer(entry, features);
    if (isWanted || (keepsContext && severity !== PLAIN)) return true;
    features.repeat = repeat + 1;
    return isStored && store.admits(line, features);
  }

  /** Counts a batch's lines from `from` on for as long as they need no decoding, and returns the index where it stopped. */
  private countUndecoded(batch: ScannedLines, from: number, to: number): number {
    let index = this.fastCounter.countRun(batch, from, to);
    while (index < to && this.floodDetector.hasBegun) {
      const template = this.floodTemplateAt(batch, index);
      if (!template) break;
      this.countSkipped(template);
      this.floodLines.add(batch.firstNumber + index, template);
      index = this.fastCounter.countRun(batch, index + 1, to);
    }
    return index;
  }

  /** The template that `read` would give a line that it skips in a flood, if `push` would do nothing more with the line. */
  private floodTemplateAt(batch: ScannedLines, index: number): LineTemplate | undefined {
    const { records } = batch;
    const record = index * ScanField.Stride;
    if (this.templates.knows(records[record + ScanField.FingerprintLow]!, records[record + ScanField.FingerprintHigh]!))
      return undefined;
    const template = this.fastCounter.has(batch, index) ? undefined : this.floodDetector.templateForBytes(batch, index);
    return template?.classification.heading || (this.hints.watch && template?.severity !== PLAIN)
      ? undefined
      : template;
  }

  private countSkipped(template: LineTemplate): void {
    this.templates.isPartial = true;
    if (template.severity.level === 'failure') this.totals.failures++;
  }

  private countLines(fingerprint: LineFingerprint, number: number, lines: number, values: ValueHashes): void {
    const { template } = fingerprint;
    const tally = template.values?.find(values);
    if (tally) addToTally(tally, number, lines);
    if (fingerprint.seen === 0) template.fingerprints++;
    fingerprint.seen += lines;
    template.count += lines;
    template.lastLine = Math.max(template.lastLine, number);
    if (template.severity.level === 'failure') this.totals.failures += lines;
    else if (template.wasShown) this.totals.alreadyShown += lines;
  }

  /** From now on, lines with this fingerprint are only counted, since none would be stored except as another line's context. */
  private addToFastPath(fingerprint: LineFingerprint, line: Line): void {
    if (fingerprint.template.classification.heading === 'section') return;
    if (this.fastCounter.isFull(this.lastLine)) this.resetFastPath();
    this.fastCounter.add(fingerprint, line);
  }

  private newFastCounter(): FastCounter {
    return new FastCounter(
      this.lastLine,
      (...counted) => this.countLines(...counted),
      (namesHash) => this.trends.outages.mayBeEndedBy(namesHash),
    );
  }

  private resetFastPath(): void {
    this.decodeRecent();
    if (this.fastCounter.isEmpty) return;
    this.fastCounter.flush();
    this.fastCounter = this.newFastCounter();
  }

  /** Decodes those of the latest lines that were only counted, now that they are needed as context. */
  private decodeRecent(): void {
    const { undecodedBatch: batch, fastCounter } = this;
    if (!batch) return;
    this.undecodedBatch = undefined;
    this.store.fillIn(Math.max(batch.firstNumber, this.lastLine - LINES_BEFORE), this.lastUndecodedLine, (number) => {
      const line = batch.line(number - batch.firstNumber);
      return new StoredLine(line, this.floodLines.templateOf(number) ?? fastCounter.fingerprintOf(line)!.template);
    });
  }

  /** Uncounts lines that the terminal has painted over, so that their final version counts as the first. */
  private erase(count: number): void {
    this.resetFastPath();
    for (const { line, template } of this.store.onScreen().slice(0, count)) {
      const fingerprint = this.templates.fingerprintOf(line);
      line.erased = true;
      if (fingerprint.seen > 0 && --fingerprint.seen === 0) template.fingerprints--;
      template.count--;
      const tally = template.values?.find(line.values);
      if (tally) tally.count--;
      if (template.severity.level === 'failure') this.totals.failures--;
    }
  }
}
