import type { ShownLine } from '../../digest/digest.js';
import type { Block, Skimmer } from '../../input/block.js';
import type { Line } from '../../input/line.js';
import { wantedIn } from '../by-line.js';
import { focusShare } from '../focus.js';
import type { Hints } from '../reader.js';
import { PLAIN, type Severity } from '../../signals/failure.js';
import { SettledForms } from './settled.js';
import { Shapes } from './shapes.js';
import { type Entry, LINES_BEFORE, type Shelf, Store } from './store.js';
import type { Data, Form, Shape } from './tallies.js';

/** After this many, more lines of one form are only counted. */
const MAX_REPEATS = 3;
/** And so are plain lines that differ from so many others in one name. */
const MAX_PLAIN_SIBLINGS = 16;
/** What the first line of a plain shape is worth, for storing. */
const PLAIN_WEIGHT = 5;
/** A line needs this weight for its surroundings to be kept. Lighter ones need to be the first of their shape. */
const SCENE_WEIGHT = 40;

function priorityOf({ severity, surprise, siblings }: Shape, variant: number, repeat: number): number {
  if (repeat >= MAX_REPEATS || (siblings > MAX_PLAIN_SIBLINGS && severity === PLAIN)) return 0;
  const sameness = (1 + Math.max(0, siblings - 2) / 6) * (1 + variant / 2) * (1 + 4 * repeat);
  return ((severity.weight + PLAIN_WEIGHT) * (0.2 + surprise ** 2)) / sameness;
}

/** An entry for a line whose form has nothing more to say. */
function repeatOf({ shape }: Form, line: Line): Entry {
  return { line, shape, variant: 1, repeat: MAX_REPEATS, heading: undefined, section: undefined, wanted: 0 };
}

function shelfOf({ severity }: Shape, stderr: boolean): Shelf {
  if (severity.level === 'failure') return 'failures';
  return stderr ? 'stderr' : 'samples';
}

/** Of the lines since the last update: failures, lines like ones already shown, and characters that are not text. */
const noTotals = (): { failures: number; familiar: number; data: Record<Data, number> } => ({
  failures: 0,
  familiar: 0,
  data: { 'binary data': 0, 'private key': 0, base64: 0 },
});

/** The streaming half of the log reader: it counts every line, and decides which are worth storing. */
export class Collector {
  readonly skimmer: Skimmer | undefined;
  /** The first line of the current update. */
  firstLine = 1;
  /** How many shapes of failure there have been. */
  failureKinds = 0;
  protected readonly shapes = new Shapes(() => this.catchUp());
  protected update = 0;
  protected lastLine = 0;
  protected totals = noTotals();
  private store: Store;
  private settled = new SettledForms();
  /** The block with lines that were counted and that the store has not seen, and the last of those. */
  private skimmed: Block | undefined;
  private lastSkimmed = 0;
  private heading: Entry | undefined;
  private section: Entry | undefined;

  constructor(protected readonly hints: Hints) {
    this.store = new Store(hints.budget, wantedIn(hints));
    this.lastLine = hints.linesBefore ?? 0;
    this.firstLine = this.lastLine + 1;
    // The user's patterns may look at numbers, which a line's form leaves out.
    this.skimmer = hints.focus || hints.keep?.length || hints.drop?.length ? undefined : this;
  }

  /** `severity` is for a caller that knows better than the line's words, as from the level of a JSON record. */
  push(line: Line, severity?: Severity): void {
    this.lastLine = line.number;
    const { store } = this;
    const maySettle = this.skimmer !== undefined && !line.stderr && !line.isKey && !severity;
    const known = maySettle && this.settled.countLine(line);
    if (known) this.hints.watch?.(line, known.shape.severity, undefined);
    if (known) return this.add(repeatOf(known, line));
    const wanted = this.skimmer ? 0 : this.match(line.text);
    if (wanted < 0) return;
    const form = this.shapes.formOf(line, severity);
    if (form.repaints) this.erase(line.repaints);
    if (form.data) this.totals.data[form.data] += line.length;
    const { shape } = form;
    const isNew = shape.lastLine === 0;
    const repeat = Math.min(this.repeatsOf(form), MAX_REPEATS);
    const variant = this.variantOf(form);
    const entry: Entry = { line, shape, variant, repeat, heading: undefined, section: undefined, wanted };
    const priority = priorityOf(shape, variant, repeat);
    this.tally(form, line.number);
    if (isNew && shape.severity.level === 'failure') this.failureKinds++;
    if (priority > 0 && shape.severity !== PLAIN) this.keepSurroundings(entry, priority);
    else if (priority > 0 && isNew && !shape.template && store.admitsScene(priority)) this.openScene(priority);
    if (wanted > 0) store.shelve('wanted', entry, Math.min(wanted, 2) + 0.05 / shape.count);
    store.shelve(shelfOf(shape, line.stderr), entry, priority);
    this.hints.watch?.(line, shape.severity, entry.heading?.line);
    if (maySettle) this.settle(form, entry);
    this.add(entry);
  }

  /** Moves past a line that is not for this reader. */
  skip({ number }: Pick<Line, 'number'>): void {
    this.lastLine = number;
  }

  takeBlock(block: Block): boolean {
    if (!this.skimmer) return false;
    for (let next = 0; next < block.length; next++) {
      const stop = this.store.takesAll ? next : this.settled.countRun(block, next);
      if (stop > next) {
        this.skimmed = block;
        this.lastLine = this.lastSkimmed = block.firstNumber + stop - 1;
      }
      if ((next = stop) < block.length) this.push(block.line(next));
    }
    this.recall();
    return true;
  }

  /** Forgets the lines so far but not their shapes, so that the next rendering holds only what is new. */
  startUpdate(shown: ShownLine[]): void {
    const numbers = new Set(shown.map(({ line }) => line));
    for (const { line, shape } of this.entries([])) {
      if (!numbers.has(line.number) || line.text.trim() === '') continue;
      const template = this.shapes.templateOf(line, shape);
      if (template) template.shown = true;
      shape.shown = true;
    }
    this.unsettle();
    this.store = new Store(this.hints.budget, wantedIn(this.hints));
    this.update++;
    this.firstLine = this.lastLine + 1;
    this.heading = this.section = undefined;
    this.totals = noTotals();
  }

  /** All that is stored, with counts up to date, and then the unfinished lines, which leave no trace in the tables. */
  protected entries(unfinished: Line[]): Entry[] {
    this.catchUp();
    const { heading, section, store } = this;
    const previews = unfinished.map((line) => {
      const shape = this.shapes.preview(line);
      shape.add(line.number, this.update);
      return store.keep({ line, shape, variant: 0, repeat: 0, heading, section, wanted: 0 });
    });
    return [...store.entries(), ...previews];
  }

  private add(entry: Entry): void {
    const { heading } = entry.shape;
    if (heading) this[heading === 'section' ? 'section' : 'heading'] = entry;
    if (heading === 'section') this.store.startSection();
    this.store.add(entry);
  }

  private keepSurroundings(entry: Entry, priority: number): void {
    const { store } = this;
    const { severity } = entry.shape;
    entry.heading = this.heading && store.keep(this.heading);
    entry.section = this.section && store.keep(this.section);
    if (severity.weight >= SCENE_WEIGHT || entry.variant + entry.repeat === 0) this.openScene(priority);
    if (severity.failsStep) store.failSection();
  }

  private repeatsOf(form: Form): number {
    return form.update === this.update ? form.seen : 0;
  }

  private variantOf(form: Form): number {
    return form.shape.countIn(this.update) === 0 ? 0 : form.shape.forms - (this.repeatsOf(form) > 0 ? 1 : 0);
  }

  private tally(form: Form, number: number, lines = 1): void {
    const { shape } = form;
    const { update } = this;
    const repeat = this.repeatsOf(form);
    if (repeat === 0) shape.forms = shape.countIn(update) === 0 ? 1 : shape.forms + 1;
    form.seen = repeat + lines;
    form.update = update;
    shape.add(number, update, lines);
    shape.template?.add(number, update, lines);
    if (shape.severity.level === 'failure') this.totals.failures += lines;
    else if (shape.shown || shape.template?.shown) this.totals.familiar += lines;
  }

  /** Has a form's further lines only counted, if none of them would be stored but as another line's context. */
  private settle(form: Form, { shape, variant, repeat }: Entry): void {
    if (form.data || form.repaints || form.hasFigures || shape.heading === 'section') return;
    const next = priorityOf(shape, variant, repeat + 1);
    if (shape.severity === PLAIN ? this.store.admits('samples', next) : next > 0) return;
    if (this.settled.isFull) this.unsettle();
    this.settled.add(form);
  }

  private unsettle(): void {
    if (this.settled.isEmpty) return;
    this.recall();
    this.catchUp();
    this.settled = new SettledForms();
  }

  /** Brings the counts of shapes up to date, before anything reads or lowers them. */
  private catchUp(): void {
    this.settled.drain((form, lastLine, lines) => this.tally(form, lastLine, lines));
  }

  /** Decodes those of the latest lines that were only counted, now that they are needed as context. */
  private recall(): void {
    const { skimmed: block, settled } = this;
    if (!block) return;
    this.skimmed = undefined;
    this.store.fillIn(Math.max(block.firstNumber, this.lastLine - LINES_BEFORE), this.lastSkimmed, (number) => {
      const line = block.line(number - block.firstNumber);
      return repeatOf(settled.formOf(line)!, line);
    });
  }

  private openScene(priority: number): void {
    this.recall();
    this.store.openScene(priority);
  }

  /** Takes back lines that the terminal has painted over, so that their last frame counts as the first. */
  private erase(count: number): void {
    this.unsettle();
    for (const { line, shape } of this.store.onScreen().slice(0, count)) {
      const form = this.shapes.formOf(line);
      line.erased = true;
      if (form.seen > 0 && --form.seen === 0) shape.forms--;
      shape.count--;
      if (shape.template) shape.template.count--;
      if (shape.severity.level === 'failure') this.totals.failures--;
    }
  }

  /** How much the user wants a line: see `Entry.wanted`. Below 0, not at all. */
  private match(text: string): number {
    const { focus, keep, drop } = this.hints;
    if (keep?.some((pattern) => pattern.test(text))) return Infinity;
    if (drop?.some((pattern) => pattern.test(text))) return -1;
    return focusShare(focus, text);
  }
}
