import type { ShownLine } from '../../digest/digest.js';
import type { ScannedLines } from '../../input/scanned-lines.js';
import type { Line } from '../../input/line.js';
import { ScanField, type Values } from '../../input/scan.js';
import type { Excerpt } from '../../input/text.js';
import type { Features } from '../../select/weights.js';
import { differenceBetween, differenceWithin } from '../../signals/difference.js';
import { PLAIN } from '../../signals/failure.js';
import { importantWordsPattern } from '../line-feeder.js';
import type { Hints } from '../reader.js';
import { targetPattern } from '../command-line.js';
import { isStray } from './ceiling.js';
import { Constants } from './constants.js';
import { NamedFiles } from './files.js';
import { Floods, LatestShapes } from './flood.js';
import { Groups } from './groups.js';
import { SettledForms } from './settled.js';
import { highOf, LineTemplates } from './templates.js';
import { StoredLine, LINES_BEFORE, LogStore } from './store.js';
import { DOZEN, type LineFingerprint, type NonText, type LineTemplate } from './tallies.js';
import { Trends } from './trends.js';
import { countIn } from './value-tallies.js';

/** So many copies of a failure or a warning have their surroundings kept. */
const MAX_SCENES_A_FORM = 3;
const MAX_SCENES_A_SHAPE = 100;
/** Plain lines that differ from so many others in one name are only counted. */
const MAX_PLAIN_SIBLINGS = DOZEN + 4;
/** Shorter values can be shown whole. */
const LONG_VALUE_CHARS = 400;

/** Of the lines since the last update: failures, lines like ones already shown, and characters that are not text. */
const noTotals = (): { failures: number; familiar: number; data: Record<NonText, number> } => ({
  failures: 0,
  familiar: 0,
  data: { 'binary data': 0, 'private key': 0, base64: 0 },
});

/** The streaming half of the log reader: it counts every line, and offers the pool those that may be worth showing. */
export class Collector {
  /** The first line of the current update. */
  firstLine: number;
  protected readonly shapes = new LineTemplates(() => this.settled.drain());
  protected readonly asked: RegExp | undefined;
  protected trends: Trends;
  protected isUpdate = false;
  protected lastLine: number;
  protected totals = noTotals();
  private readonly files = new NamedFiles();
  private readonly floods = new Floods();
  private readonly floodLines = new LatestShapes();
  /** The user's patterns may look at numbers, which a line's form leaves out. */
  private readonly mustReadAll: boolean;
  private constants = new Constants();
  private store: LogStore;
  private settled: SettledForms;
  /** The block with lines that were counted and that the store has not seen, and the last of those. */
  private skimmed: ScannedLines | undefined;
  private lastSkimmed = 0;
  private heading: StoredLine | undefined;
  private section: StoredLine | undefined;
  /** The last long line, and its text before it was cut to be held. */
  private lastLong: { line: Line; whole: Excerpt } | undefined;

  constructor(protected readonly hints: Hints) {
    this.lastLine = hints.linesBefore ?? 0;
    this.firstLine = this.lastLine + 1;
    this.store = new LogStore(hints.budget, importantWordsPattern(hints));
    this.trends = new Trends(this.firstLine);
    this.settled = this.newSettled();
    this.asked = targetPattern(hints.command);
    this.mustReadAll = Boolean(hints.keep?.length || hints.drop?.length);
  }

  push(line: Line): void {
    this.lastLine = line.number;
    const known = this.settled.countLine(line);
    const entry = known ? new StoredLine(line, known.shape) : this.read(line);
    if (!entry) return;
    if (this.trends.add(entry)) this.store.keep(entry);
    this.hints.watch?.(line, entry.shape.severity, entry.heading?.line);
    const { heading } = entry.shape.judgement;
    if (heading && this.heading) this.heading.headsUpTo = Math.min(this.heading.headsUpTo, line.number - 1);
    if (heading) this[heading === 'section' ? 'section' : 'heading'] = entry;
    if (heading === 'section') this.store.startSection();
    this.store.add(entry);
  }

  takeBlock(block: ScannedLines): boolean {
    if (this.mustReadAll) return false;
    for (let next = 0; next < block.length; next++) {
      const sample = Math.min(block.length, this.trends.nextSample(block.firstNumber + next) - block.firstNumber);
      const stop = this.store.takesAll || this.hints.watchesAll ? next : this.skim(block, next, sample);
      if (stop > next) {
        this.skimmed = block;
        this.lastLine = this.lastSkimmed = block.firstNumber + stop - 1;
      }
      if ((next = stop) < block.length) this.push(block.line(next));
    }
    this.recall();
    return true;
  }

  /** Moves past a line that is not for this reader. */
  skip({ number }: Pick<Line, 'number'>): void {
    this.lastLine = number;
  }

  /** Forgets the lines so far but not their shapes, so that the next rendering holds only what is new. */
  startUpdate(shown: ShownLine[]): void {
    const numbers = new Set(shown.map(({ line }) => line));
    for (const { line, shape } of this.contents([]).entries)
      shape.wasShown ||= numbers.has(line.number) && /\S/.test(line.text);
    this.unsettle();
    this.shapes.restart();
    this.firstLine = this.lastLine + 1;
    this.store = new LogStore(this.hints.budget, importantWordsPattern(this.hints));
    this.trends = new Trends(this.firstLine);
    this.constants = new Constants();
    this.isUpdate = true;
    this.heading = this.section = undefined;
    this.totals = noTotals();
  }

  /** All that is held, with counts up to date, and then the unfinished lines, which leave no trace in the tables. */
  protected contents(unfinished: Line[]): { entries: StoredLine[]; groups: Groups } {
    this.settled.drain();
    const groups = new Groups(this.shapes, this.constants.examples);
    const previews = unfinished.map((line) => {
      const { heading, section } = this;
      const entry = new StoredLine(line, this.shapes.preview(line), 0, 0);
      return this.store.keep(Object.assign(entry, { heading, section, hits: this.hints.terms?.find(line.text) }));
    });
    const held = this.store.entries([
      ...this.trends.turns(),
      ...this.trends.keyedNumbers.outliers(),
      ...groups.departing(),
    ]);
    return { entries: [...held, ...previews], groups };
  }

  /** Judges and counts a line whose form may have more to say. Undefined if the user has it dropped. */
  private read(line: Line): StoredLine | undefined {
    const { keep, drop, terms } = this.hints;
    const isKept = this.mustReadAll && Boolean(keep?.some((pattern) => pattern.test(line.text)));
    if (!isKept && drop?.some((pattern) => pattern.test(line.text))) return undefined;
    const isNew = !isKept && !this.shapes.knows(line.formLow, highOf(line) ^ line.terms);
    const flood = isNew && this.floods.shapeLike(line);
    if (flood && this.trends.nextSample(line.number) !== line.number) {
      this.passOver(flood);
      return new StoredLine(line, flood);
    }

    const form = this.shapes.formOf(line);
    const { shape } = form;
    if (isNew) this.floods.learn(shape);
    if (form.repaints) this.erase(line.repaints);
    if (form.data) this.totals.data[form.data] += line.length;
    const isOtherFile = this.files.isNew(form, line) && form.seen > 0;
    const variant = form.seen === 0 ? shape.forms : Number(shape.forms > 1);
    const entry = isOtherFile
      ? new StoredLine(line, shape, shape.files!.size, 0)
      : new StoredLine(line, shape, variant, form.seen);
    entry.isKept = isKept;
    entry.hits = terms?.read(line.text);
    entry.isStray = isStray(shape, line.figures);
    if (line.text.length > LONG_VALUE_CHARS && !form.data) this.keepDifference(line);
    const tally = this.constants.learn(entry, form.seen);
    this.tally(form, line.number, 1, line.values);
    const isSpent = !this.offer(entry);
    if (tally) this.constants.examples.set(tally, this.store.keep(entry));
    // Once plain lines find no room, their names are of no use.
    const isRoutine = isSpent && form.seen === 1 && shape.severity === PLAIN && !form.hasMaskedKey;
    form.isVaried ||= isRoutine && !this.asked?.test(line.text);
    const needsText = this.mustReadAll || form.data || form.repaints || form.hasCodes || this.files.needs(form);
    if (isSpent && !needsText) this.settle(form, line);
    return entry;
  }

  /** Returns whether another line of its form could still be held. */
  private offer(entry: StoredLine): boolean {
    const { store } = this;
    const { line, shape, variant, repeat, hits } = entry;
    const { severity, ordinary, siblings } = shape;
    const match = this.hints.terms?.match(hits);
    const isSpent = !match?.focus && (repeat >= DOZEN || (siblings > MAX_PLAIN_SIBLINGS && severity === PLAIN));
    const own: Features = { commonWords: ordinary, variant, repeat };
    own[severity.name] = 1;
    if (severity !== PLAIN && repeat < DOZEN) {
      entry.heading = this.heading && store.keep(this.heading);
      entry.section = this.section && store.keep(this.section);
    }
    const isFirst = variant + repeat === 0;
    const hasScene =
      severity.level === 'failure'
        ? repeat < MAX_SCENES_A_FORM && variant < MAX_SCENES_A_SHAPE
        : isFirst && siblings < 3;
    if (hasScene && store.wantsScene(own, severity.level === 'failure')) {
      this.recall();
      store.openScene(own);
    }
    if (severity.failsStep) store.failSection();
    if (entry.isKept) store.offer(entry, { keepPattern: 1 });
    if (isFirst && shape.hasCodes && !isSpent) store.offer(entry, { otherCode: 1 });
    if (entry.isStray) store.offer(entry, { outlier: 1, variant: shape.strays });
    const isWanted = match !== undefined && store.offer(entry, { ...match, repeat }) && Boolean(match.focus);
    if (repeat === 0 && line.terms !== 0 && this.asked?.test(line.text)) store.offer(entry, { commandTarget: 1 });
    if (isSpent || !store.offer(entry, own)) return isWanted || (hasScene && severity !== PLAIN);
    own.repeat = repeat + 1;
    return isWanted || (hasScene && severity !== PLAIN) || store.admits(line, own);
  }

  /** Counts a block's lines from `from` on for as long as they can go undecoded, and returns where it stopped. */
  private skim(block: ScannedLines, from: number, to: number): number {
    let index = this.settled.countRun(block, from, to);
    while (index < to && this.floods.hasBegun) {
      const shape = this.floodShapeOf(block, index);
      if (!shape) break;
      this.passOver(shape);
      this.floodLines.add(block.firstNumber + index, shape);
      index = this.settled.countRun(block, index + 1, to);
    }
    return index;
  }

  /** The shape that `read` would give a line that it passes over, if pushing the line would do nothing more. */
  private floodShapeOf(block: ScannedLines, index: number): LineTemplate | undefined {
    const { records } = block;
    const record = index * ScanField.Count;
    if (this.shapes.knows(records[record + ScanField.FormLow]!, records[record + ScanField.FormHigh]!))
      return undefined;
    const shape = this.settled.has(block, index) ? undefined : this.floods.shapeLikeBytes(block, index);
    return shape?.judgement.heading || (this.hints.watch && shape?.severity !== PLAIN) ? undefined : shape;
  }

  private passOver(like: LineTemplate): void {
    this.shapes.isPartial = true;
    if (like.severity.level === 'failure') this.totals.failures++;
  }

  private keepDifference(line: Line): void {
    const before = this.lastLong?.line.number === line.number - 1 ? this.lastLong : undefined;
    const whole = { text: line.text, cuts: line.cuts };
    const pair = before && differenceBetween(before.whole, whole);
    const cut = pair ? pair[1] : differenceWithin(whole);
    if (pair) before.line.cutTo(pair[0]);
    if (cut) line.cutTo(cut);
    this.lastLong = { line, whole };
  }

  private tally(form: LineFingerprint, number: number, lines: number, values: Values): void {
    const { shape } = form;
    const tally = shape.values?.find(values);
    if (tally) countIn(tally, number, lines);
    if (form.seen === 0) shape.forms++;
    form.seen += lines;
    shape.count += lines;
    shape.lastLine = Math.max(shape.lastLine, number);
    if (shape.severity.level === 'failure') this.totals.failures += lines;
    else if (shape.wasShown) this.totals.familiar += lines;
  }

  /** Has a form's further lines only counted, since none would be held but as another line's context. */
  private settle(form: LineFingerprint, line: Line): void {
    if (form.shape.judgement.heading === 'section') return;
    if (this.settled.isFull(this.lastLine)) this.unsettle();
    this.settled.add(form, line);
  }

  private newSettled(): SettledForms {
    return new SettledForms(this.lastLine, (...counted) => this.tally(...counted));
  }

  private unsettle(): void {
    this.recall();
    if (this.settled.isEmpty) return;
    this.settled.drain();
    this.settled = this.newSettled();
  }

  /** Decodes those of the latest lines that were only counted, now that they are needed as context. */
  private recall(): void {
    const { skimmed: block, settled } = this;
    if (!block) return;
    this.skimmed = undefined;
    this.store.fillIn(Math.max(block.firstNumber, this.lastLine - LINES_BEFORE), this.lastSkimmed, (number) => {
      const line = block.line(number - block.firstNumber);
      return new StoredLine(line, this.floodLines.shapeOf(number) ?? settled.formOf(line)!.shape);
    });
  }

  /** Takes back lines that the terminal has painted over, so that their last frame counts as the first. */
  private erase(count: number): void {
    this.unsettle();
    for (const { line, shape } of this.store.onScreen().slice(0, count)) {
      const form = this.shapes.formOf(line);
      line.erased = true;
      if (form.seen > 0 && --form.seen === 0) shape.forms--;
      shape.count--;
      const tally = shape.values?.find(line.values);
      if (tally) tally.count--;
      if (shape.severity.level === 'failure') this.totals.failures--;
    }
  }
}
