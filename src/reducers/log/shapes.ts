import { Sketch } from '../../bounded/sketch.js';
import { HashTable } from '../../bounded/table.js';
import type { Line } from '../../input/line.js';
import { shorten } from '../../input/text.js';
import { bodyOf } from './prefix.js';
import { type Heading, headingOf } from './roles.js';
import { SEVERITIES, type Severity, severityOf } from './severity.js';
import { Words } from './words.js';

/** When a table is full, what was seen once is forgotten. That costs time and makes some counts too low, no more. */
const MAX_FORMS = 1 << 16;
const MAX_SHAPES = 1 << 15;
const MAX_TEMPLATES = 1 << 12;
const SKETCH_SLOTS = 1 << 16;
/** So many shapes that differ in the same word make it a variable, as a user's or a package's name is. */
const TEMPLATE_SHAPES = 4;
/** The part of a long line that is searched for signs of failure: its ends, and the first alarm. */
const JUDGED_CHARS = 400;
const STDERR_SALT = 0x5bd1e995;

/** How many lines there were of something, and where the last was. */
export class Tally {
  count = 0;
  lastLine = 0;
  /** Counts start again with each update. */
  private update = 0;

  add(line: number, update: number): void {
    this.count = this.countIn(update) + 1;
    this.update = update;
    this.lastLine = line;
  }

  countIn(update: number): number {
    return this.update === update ? this.count : 0;
  }
}

/** Lines that are the same but for numbers, ids and paths. */
export class Shape extends Tally {
  /** How many different forms it has had in this update. */
  forms = 0;
  /** Whether an earlier update showed such a line. */
  shown = false;

  constructor(
    readonly severity: Severity,
    readonly heading: Heading | undefined,
    /** From 0 to 1: how uncommon its words were among the shapes before it. */
    readonly surprise: number,
    /** How many shapes before it differ from it in one word. */
    readonly siblings: number,
    /** Counts it together with those shapes. */
    readonly template: Template | undefined,
  ) {
    super();
  }
}

export class Template extends Tally {
  shown = false;
}

/** Lines that are the same but for numbers and hex ids, which the scanner can tell without decoding them. */
export interface Form {
  readonly shape: Shape;
  readonly repaints: boolean;
  readonly isBinary: boolean;
  /** How many such lines there have been in this update. */
  seen: number;
  update: number;
}

/** Finds each line's shape, doing the costly work only for a form that is new. */
export class Shapes {
  private readonly forms = new HashTable<Form>(MAX_FORMS);
  private readonly shapes = new HashTable<Shape>(MAX_SHAPES);
  private readonly templates = new HashTable<Template>(MAX_TEMPLATES);
  private readonly wordCounts = new Sketch(SKETCH_SLOTS);
  private readonly siblingCounts = new Sketch(SKETCH_SLOTS);
  private readonly words = new Words();

  known(formLow: number, formHigh: number, figures: number): Form | undefined {
    return this.forms.get(formLow, formHigh ^ figures);
  }

  knownAs(line: Line): Form | undefined {
    return this.forms.get(line.formLow, highOf(line));
  }

  /** A shape for a line that must leave no trace in the tables. */
  preview(line: Line): Shape {
    return new Shape(severityOf(judgedPart(line)), undefined, 1, 0, undefined);
  }

  formOf(line: Line, severity?: Severity): Form {
    const high = highOf(line) ^ (severity?.weight ?? 0);
    let form = this.forms.get(line.formLow, high);
    if (form) return form;
    form = {
      shape: this.shapeOf(line, severity),
      repaints: line.repaints > 0,
      isBinary: line.binary,
      seen: 0,
      update: 0,
    };
    if (this.forms.isFull) this.forms.clear();
    this.forms.set(line.formLow, high, form);
    return form;
  }

  /** The template that a line would join now. The first shapes of a template came before it was known. */
  templateOf(line: Line, { severity, template }: Shape): Template | undefined {
    if (template || this.templates.isEmpty) return template;
    const { hash, terms, count } = this.words.read(judgedPart(line), line.figures !== 0);
    const kind = kindOf(line, severity);
    let found: Template | undefined;
    for (let word = 0; word < count && !found; word++) found = this.templates.get((hash - terms[word]!) | 0, kind);
    return found;
  }

  private shapeOf(line: Line, given: Severity | undefined): Shape {
    const body = judgedPart(line);
    const severity = given ?? severityOf(body);
    const heading = headingOf(body);
    const { hash, count } = this.words.read(body, line.figures !== 0);
    const kind = kindOf(line, severity);
    const key = kind + (count << 8) + ((heading?.length ?? 0) << 16);
    let shape = this.shapes.get(hash, key);
    if (shape) return shape;
    if (this.shapes.isFull) this.forget();
    shape = this.newShape(severity, heading, kind);
    this.shapes.set(hash, key, shape);
    return shape;
  }

  private newShape(severity: Severity, heading: Heading | undefined, kind: number): Shape {
    const { hash, words, terms, count } = this.words;
    let surprise = 0;
    let siblings = 0;
    let rest = 0;
    for (let word = 0; word < count; word++) {
      surprise += 8 / (8 + this.wordCounts.add(words[word]!));
      // Lines of one bare word have nothing in common.
      const others = (hash - terms[word]!) | 0;
      const before = others === 0 ? 0 : this.siblingCounts.add(others + kind);
      if (before > siblings) [siblings, rest] = [before, others];
    }
    let template: Template | undefined;
    if (siblings >= TEMPLATE_SHAPES - 1 && !(template = this.templates.get(rest, kind))) {
      if (this.templates.isFull) this.templates.clear();
      this.templates.set(rest, kind, (template = new Template()));
    }
    return new Shape(severity, heading, count === 0 ? 0.5 : surprise / count, siblings, template);
  }

  private forget(): void {
    let kept = 0;
    this.shapes.retain(({ count, shown }) => (count > 1 || shown) && ++kept < MAX_SHAPES / 2);
    this.forms.clear();
  }
}

function highOf({ formHigh, figures, stderr }: Line): number {
  return formHigh ^ figures ^ (stderr ? STDERR_SALT : 0);
}

function judgedPart(line: Line): string {
  return line.binary ? '' : bodyOf(shorten(line, JUDGED_CHARS).text);
}

function kindOf({ stderr }: Line, severity: Severity): number {
  return 2 * SEVERITIES.indexOf(severity) + (stderr ? 1 : 0);
}
