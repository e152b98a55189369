import type { ShownLine } from '../../digest/digest.js';
import { counted } from '../../digest/markers.js';
import { type Candidate, pack, STDERR_MARK } from '../../digest/pack.js';
import type { Line, Skimmer } from '../../input/line.js';
import { wantedIn } from '../by-line.js';
import { focusShare } from '../focus.js';
import { type Body, type Hints, type LineReducer, remarksCost, type View } from '../reducer.js';
import { isTimed, presentable, type Style } from './present.js';
import { type Row, rowsOf } from './rows.js';
import { score } from './score.js';
import { PLAIN, type Severity, WARNING } from './severity.js';
import { dataIn, type Form, type Shape, Shapes } from './shapes.js';
import { type Entry, LINES_BEFORE, Store } from './store.js';

/** After this many, more lines of one form are only counted. */
const MAX_REPEATS = 3;
/** What the first line of a plain shape is worth, for storing. */
const PLAIN_WEIGHT = 5;
const MAX_SETTLED = 1 << 15;
/** A line needs this weight for its surroundings to be kept. Lighter ones need to be the first of their shape. */
const SCENE_WEIGHT = 40;

/** The log reducer's share of another reducer's digest. */
export interface LogCandidates {
  candidates: Candidate[];
  remarks: string[];
  failures: number;
}

function priorityOf({ severity, surprise, siblings }: Shape, variant: number, repeat: number): number {
  if (repeat >= MAX_REPEATS) return 0;
  const sameness = (1 + Math.max(0, siblings - 2) / 6) * (1 + variant / 2) * (1 + 4 * repeat);
  return ((severity.weight + PLAIN_WEIGHT) * (0.2 + surprise ** 2)) / sameness;
}

/** Reduces logs and terminal output. The other reducers hand it the lines that they do not recognise. */
export class LogReducer implements LineReducer, Skimmer {
  readonly context = LINES_BEFORE;
  readonly skimmer: Skimmer | undefined;
  /** The first line of the current update. */
  firstLine = 1;
  /** How many shapes of failure there have been. */
  failureKinds = 0;
  private readonly shapes = new Shapes();
  private readonly settled: Form[] = [];
  private store: Store;
  private update = 0;
  private lastLine = 0;
  private heading: Entry | undefined;
  private section: Entry | undefined;
  private failures = 0;
  /** Lines like ones that an earlier update showed. */
  private familiar = 0;
  private dataChars = { 'binary data': 0, base64: 0 };

  constructor(private readonly hints: Hints) {
    this.store = new Store(hints.budget, wantedIn(hints));
    // The user's patterns may look at numbers, which a line's form leaves out.
    this.skimmer = hints.focus || hints.keep?.length || hints.drop?.length ? undefined : this;
  }

  /** `severity` is for a caller that knows better than the line's words, as from the level of a JSON record. */
  push(line: Line, severity?: Severity): void {
    this.lastLine = line.number;
    const wanted = this.skimmer ? 0 : this.match(line.text);
    if (wanted < 0) return;
    const { store } = this;
    const form = this.shapes.formOf(line, severity);
    if (form.repaints) this.erase(line.repaints);
    if (form.data) this.dataChars[form.data] += line.length;
    const { shape } = form;
    const repeat = this.repeatsOf(form);
    const variant = this.variantOf(form);
    const entry: Entry = { line, shape, variant, repeat, heading: undefined, section: undefined, wanted };
    const priority = priorityOf(shape, variant, repeat);
    const isNew = shape.lastLine === 0;
    if (shape.severity.level === 'failure' && isNew) this.failureKinds++;
    this.tally(form, line.number);
    if (priority > 0 && shape.severity !== PLAIN) {
      entry.heading = this.heading && store.keep(this.heading);
      entry.section = this.section && store.keep(this.section);
      if (shape.severity.weight >= SCENE_WEIGHT || variant + repeat === 0) store.openScene(priority);
      if (shape.severity.failsStep) store.failSection();
    }
    if (isNew && !shape.template && store.admitsScene(priority)) store.openScene(priority);
    if (wanted > 0) store.shelve('wanted', entry, Math.min(wanted, 2) + 0.05 / shape.count);
    store.shelve(shelfOf(shape, line.stderr), entry, priority);
    if (shape.heading) this[shape.heading === 'section' ? 'section' : 'heading'] = entry;
    if (shape.heading === 'section') store.startSection();
    store.add(entry);
  }

  /** Moves past a line that is not for this reducer. */
  skip(line: Line): void {
    this.lastLine = line.number;
  }

  isRoutine(formLow: number, formHigh: number, detail: number): boolean {
    const form = this.shapes.known(formLow, formHigh, detail);
    if (form?.isSettled) return true;
    if (!form || form.repaints) return false;
    return form.shape.severity === PLAIN || this.repeatsOf(form) >= MAX_REPEATS;
  }

  count(formLow: number, formHigh: number, detail: number, number: number, isFollowedByLike: boolean): boolean {
    const form = this.shapes.known(formLow, formHigh, detail)!;
    if (form.isSettled && !this.store.takesAll) {
      form.uncounted++;
      form.lastLine = number;
      return true;
    }
    const { shape } = form;
    // Of a list of files, only the last can be the heading of what follows.
    const isHeading = shape.heading !== undefined && !(shape.heading === 'path' && isFollowedByLike);
    if (this.store.takesAll || isHeading || form.data) return false;
    const repeat = this.repeatsOf(form);
    if (repeat < MAX_REPEATS && this.store.admits('samples', priorityOf(shape, this.variantOf(form), repeat)))
      return false;
    this.tally(form, number);
    if (repeat >= MAX_REPEATS && !shape.heading) {
      if (this.settled.length === MAX_SETTLED) this.catchUp();
      form.isSettled = true;
      this.settled.push(form);
    }
    return true;
  }

  /** Scored lines, for `pack`. */
  candidates(view: View): LogCandidates {
    return this.present(this.scored(view), view, 'none');
  }

  render(view: View): Body {
    const rows = this.scored(view);
    const layout = { firstLine: this.firstLine, lastLine: view.unfinished?.at(-1)?.number ?? this.lastLine };
    const attempt = (cutsTimes: Style['cutsTimes']): Body & { bestLeftOut: number } => {
      const { candidates, remarks, failures } = this.present(rows, view, cutsTimes);
      const room = { ...view, chars: view.chars - remarksCost(remarks) };
      return { ...pack(candidates, room, { ...layout, closesGaps: true }), remarks, failures };
    };
    // Times are worth their room only while nothing else needs it. Those of failures go last.
    const body = attempt('none');
    if (body.bestLeftOut === 0 || !isTimed(rows)) return body;
    const tighter = attempt('routine');
    return tighter.bestLeftOut < WARNING.weight ? tighter : attempt('all');
  }

  /** Forgets the lines so far but not their shapes, so that the next rendering holds only what is new. */
  startUpdate(shown: ShownLine[]): void {
    this.catchUp();
    const numbers = new Set(shown.map(({ line }) => line));
    for (const { line, shape } of this.store.entries()) {
      if (!numbers.has(line.number) || line.text.trim() === '') continue;
      const template = this.shapes.templateOf(line, shape);
      if (template) template.shown = true;
      shape.shown = true;
    }
    this.store = new Store(this.hints.budget, wantedIn(this.hints));
    this.update++;
    this.firstLine = this.lastLine + 1;
    this.heading = this.section = undefined;
    this.failures = this.familiar = 0;
    this.dataChars = { 'binary data': 0, base64: 0 };
  }

  private scored(view: View): Row[] {
    this.catchUp();
    const unfinished = (view.unfinished ?? []).map((line) => this.store.keep(this.preview(line)));
    // Amid binary data, a short line with a bad character in it is more of the same.
    const isData = ({ line }: Entry): boolean =>
      dataIn(line) !== undefined || (this.dataChars['binary data'] > 0 && line.text.includes('\ufffd'));
    const rows = rowsOf(
      [...this.store.entries(), ...unfinished].filter((entry) => !isData(entry)),
      this.shapes,
      this.update,
    );
    score(rows, { exitCode: view.exitCode, room: view.chars, isUpdate: this.update > 0 });
    return rows;
  }

  /** An entry for an unfinished line, which must leave no trace in the tables. */
  private preview(line: Line): Entry {
    const shape = this.shapes.preview(line);
    shape.add(line.number, this.update);
    return { line, shape, variant: 0, repeat: 0, heading: this.heading, section: this.section, wanted: 0 };
  }

  private present(rows: Row[], view: View, cutsTimes: Style['cutsTimes']): LogCandidates {
    const { candidates, remarks } = presentable(rows, {
      room: view.chars,
      cutsTimes,
      leastRepeats: this.update > 0 ? 2 : 3,
      wanted: wantedIn(this.hints),
    });
    if (candidates.some(({ stderr, score }) => stderr && score > 0)) remarks.unshift(`${STDERR_MARK}is stderr`);
    if (this.familiar > MAX_REPEATS) remarks.push(`${counted(this.familiar, 'line')} like earlier ones`);
    for (const [what, chars] of Object.entries(this.dataChars)) {
      if (chars > 0) remarks.push(`${counted(chars, 'char')} of ${what}`);
    }
    const unfinished = rows.filter((row) => row.isFailure && row.number > this.lastLine);
    return { candidates, remarks, failures: this.failures + unfinished.length };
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
    if (shape.severity.level === 'failure') this.failures += lines;
    else if (shape.shown || shape.template?.shown) this.familiar += lines;
  }

  /** Brings the counts of shapes up to date, before anything reads or lowers them. */
  private catchUp(): void {
    for (const form of this.settled.splice(0)) {
      if (form.uncounted > 0) this.tally(form, form.lastLine, form.uncounted);
      form.uncounted = 0;
      form.isSettled = false;
    }
  }

  /** Takes back lines that the terminal has painted over, so that their last frame counts as the first. */
  private erase(count: number): void {
    this.catchUp();
    for (const { line, shape } of this.store.onScreen().slice(0, count)) {
      const form = this.shapes.formOf(line);
      line.erased = true;
      if (form && form.seen > 0 && --form.seen === 0) shape.forms--;
      shape.count--;
      if (shape.template) shape.template.count--;
      if (shape.severity.level === 'failure') this.failures--;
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

function shelfOf({ severity }: Shape, stderr: boolean): 'failures' | 'stderr' | 'samples' {
  if (severity.level === 'failure') return 'failures';
  return stderr ? 'stderr' : 'samples';
}
