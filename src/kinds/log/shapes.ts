import { Sketch } from '../../bounded/sketch.js';
import { HashTable } from '../../bounded/table.js';
import { blobKind } from '../../digest/markers.js';
import type { Line } from '../../input/line.js';
import { shorten } from '../../input/text.js';
import { withoutTag, withoutTimes } from '../../signals/prefix.js';
import { type Heading, headingOf } from './roles.js';
import { figuresOf, PLAIN, type Severity, severityOf } from '../../signals/failure.js';
import { type Data, Form, Shape, Template } from './tallies.js';
import { Words } from './words.js';

/** When a table is full, what was seen once is forgotten. That costs time and makes some counts too low, no more. */
const MAX_FORMS = 1 << 15;
const MAX_SHAPES = 1 << 15;
const MAX_TEMPLATES = 1 << 12;
const SKETCH_SLOTS = 1 << 16;
/** So many shapes that differ in the same word make it a variable, as a user's or a package's name is. */
const TEMPLATE_SHAPES = 4;
/** The part of a long line that is searched for signs of failure: its ends, and the first alarm. */
const JUDGED_CHARS = 400;
const STDERR_SALT = 0x5bd1e995;
const KEY_SALT = 0x1b873593;
const FIGURES_SALT = 0x2545f491;

/** Failures and warnings of one form are told apart further by their paths and names. */
const splits = ({ shape }: Form): boolean => shape.severity !== PLAIN;
export const salted = (hash: number, salt: number): number => (hash + Math.imul(salt + 1, 0x9e3779b1)) | 0;

/** Finds each line's shape, doing the costly work only for a form that is new. */
export class Shapes {
  private readonly forms = new HashTable<Form>(MAX_FORMS);
  private readonly shapes = new HashTable<Shape>(MAX_SHAPES);
  private readonly templates = new HashTable<Template>(MAX_TEMPLATES);
  private readonly wordCounts = new Sketch(SKETCH_SLOTS);
  private readonly siblingCounts = new Sketch(SKETCH_SLOTS);
  private readonly words = new Words();

  /** `beforeForgetting` is called when counts are about to decide which shapes stay. */
  constructor(private readonly beforeForgetting: () => void) {}

  formOf(line: Line, severity?: Severity): Form {
    const { forms } = this;
    const low = line.formLow;
    let high =
      line.formHigh ^
      (line.stderr ? STDERR_SALT : 0) ^
      (line.isKey ? KEY_SALT : 0) ^
      (severity ? severity.weight + 1 : 0);
    let form = forms.get(low, high) ?? this.add(this.analyse(low, high, line, severity));
    if (form.hasFigures) {
      high = salted(high, figuresOf(judgedPart(line)) ^ FIGURES_SALT);
      form = forms.get(low, high) ?? this.add(this.analyse(low, high, line, severity));
    }
    if (!splits(form)) return form;
    high = salted(high, line.detail);
    return forms.get(low, high) ?? this.add(new Form(low, high, form.shape, form.repaints, form.data, form.hasFigures));
  }

  /** A shape for a line that must leave no trace in the tables. */
  preview(line: Line): Shape {
    return new Shape(severityOf(withoutTag(judgedPart(line))), undefined, 1, 0, undefined);
  }

  /** The template that a line would join now. The first shapes of a template came before it was known. */
  templateOf(line: Line, { severity, template }: Shape): Template | undefined {
    if (template || this.templates.isEmpty) return template;
    const text = judgedPart(line);
    const { hash, terms, count, hasKeyword } = this.words.read(text);
    const kind = kindOf(line, severity, hasKeyword ? figuresOf(text) : 0);
    let found: Template | undefined;
    for (let word = 0; word < count && !found; word++) found = this.templates.get((hash - terms[word]!) | 0, kind);
    return found;
  }

  private add(form: Form): Form {
    if (this.forms.isFull) this.forms.clear();
    this.forms.set(form.low, form.high, form);
    return form;
  }

  private analyse(low: number, high: number, line: Line, given: Severity | undefined): Form {
    const data = dataIn(line);
    const text = judgedPart(line, data);
    const { hash, count, hasKeyword } = this.words.read(text);
    const body = withoutTag(text);
    const severity = given ?? severityOf(body, hasKeyword);
    const figures = hasKeyword ? figuresOf(text) : 0;
    const heading = headingOf(body);
    const kind = kindOf(line, severity, figures);
    const key = salted(kind, 8 * count + (heading?.length ?? 0));
    let shape = this.shapes.get(hash, key);
    if (!shape) {
      if (this.shapes.isFull) this.forget();
      this.shapes.set(hash, key, (shape = this.newShape(severity, heading, kind)));
    }
    return new Form(low, high, shape, line.repaints > 0, data, figures !== 0);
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
      if (before <= siblings) continue;
      siblings = before;
      rest = others;
    }
    let template: Template | undefined;
    if (siblings >= TEMPLATE_SHAPES - 1 && !(template = this.templates.get(rest, kind))) {
      if (this.templates.isFull) this.templates.clear();
      this.templates.set(rest, kind, (template = new Template()));
    }
    return new Shape(severity, heading, count === 0 ? 0.5 : surprise / count, siblings, template);
  }

  private forget(): void {
    this.beforeForgetting();
    let kept = 0;
    this.shapes.retain(({ count, shown }) => (count > 1 || shown) && ++kept < MAX_SHAPES / 2);
    this.forms.clear();
  }
}

/** What a line is if it is not text. Tools wrap base64 at 64 or 76 characters. */
export function dataIn({ text, data }: Line): Data | undefined {
  if (data) return data;
  return (text.length === 64 || text.length === 76) && !/[ .]/.test(text) && blobKind(text) === 'base64'
    ? 'base64'
    : undefined;
}

function judgedPart(line: Line, data = dataIn(line)): string {
  return data ? '' : withoutTimes(shorten(line, JUDGED_CHARS).text);
}

/** What keeps shapes apart besides their words. */
function kindOf({ stderr }: Line, severity: Severity, figures: number): number {
  return (Math.imul(figures, 256) + 2 * severity.id + (stderr ? 1 : 0)) | 0;
}
