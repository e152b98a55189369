import { Sketch } from '../../bounded/sketch.js';
import { HashTable } from '../../bounded/table.js';
import { blobKind } from '../../digest/markers.js';
import type { Line } from '../../input/line.js';
import { importantRanges } from '../../input/text.js';
import { codesOf, judge, PLAIN } from '../../signals/failure.js';
import { Gate } from '../../signals/gates.js';
import { outcomeOf, verdictOf } from '../../signals/patterns.js';
import { withoutTag, withoutTimes } from '../../signals/prefix.js';
import { hasMark, sieve, type Sieved } from '../../signals/sieve.js';
import { headingOf } from './roles.js';
import { type Crowd, DOZEN, LineFingerprint, type Judgement, type NonText, LineTemplate } from './tallies.js';
import { Words } from './words.js';

/** When a table is full, what was seen once is forgotten, and counts say "at least" from then on. */
const MAX_FORMS = 1 << 15;
const MAX_SHAPES = 1 << 14;
const MAX_TEMPLATES = 1 << 12;
const SKETCH_SLOTS = 1 << 16;
/** So many shapes that differ in the same word make it a variable, as a user's or a package's name is. */
export const TEMPLATE_SHAPES = 4;
/** The part of a long line that is searched for signs of failure: its ends, and the first alarm. */
const JUDGED_CHARS = 400;
const VERDICTS = [undefined, 'passed', 'skipped', 'started'];
const HEADINGS = [undefined, 'path', 'title', 'section'];
const SALTS = { stderr: 0x5bd1e995, key: 0x1b873593, codes: 0x2545f491 };

export const salted = (hash: number, salt: number): number => (hash + Math.imul(salt + 1, 0x9e3779b1)) | 0;

/** Finds each line's shape, doing the costly work only for a form that is new. */
export class LineTemplates {
  /** Set once some lines have gone uncounted. */
  isPartial = false;
  /** The hashes that several shapes may share: see `Shape.templates`. */
  readonly templates = new Set<number>();
  private readonly forms = new HashTable<LineFingerprint>(MAX_FORMS);
  private readonly shapes = new HashTable<LineTemplate>(MAX_SHAPES);
  private readonly wordCounts = new Sketch(SKETCH_SLOTS);
  private readonly siblingCounts = new Sketch(SKETCH_SLOTS);
  private readonly words = new Words();

  /** `beforeForgetting` is called when counts are about to decide which shapes stay. */
  constructor(private readonly beforeForgetting: () => void) {}

  all(): LineTemplate[] {
    return this.shapes.values();
  }

  /** Takes the key of a form without terms. */
  knows(low: number, high: number): boolean {
    return this.forms.get(low, high) !== undefined;
  }

  formOf(line: Line): LineFingerprint {
    const { forms } = this;
    const { formLow: low, detail } = line;
    let high = highOf(line);
    let form = forms.get(low, high);
    if (!form) {
      // The terms that a line holds change nothing of what it is.
      const bare = high ^ line.terms;
      const like = forms.get(low, bare) ?? this.add(this.analyse(low, bare, line));
      form = bare === high ? like : this.add(like.copy(high, detail));
    }
    if (form.hasCodes) {
      high = salted(high, codesOf(judgedPart(line)) ^ SALTS.codes);
      form = forms.get(low, high) ?? this.add(this.analyse(low, high, line));
    }
    if (form.isVaried || form.detail === detail) return form;
    // Lines of one form are told apart further by their paths and names: failures always, and others while they are few.
    high = salted(high, detail);
    const known = forms.get(low, high);
    if (known) return known;
    if (form.hasMaskedKey) return this.add(this.analyse(low, high, line));
    form.isVaried = ++form.variants >= DOZEN && form.shape.severity === PLAIN;
    return this.add(form.copy(high, detail));
  }

  /** A shape for a line that must leave no trace in the tables. */
  preview(line: Line): LineTemplate {
    const shape = new LineTemplate(judgementOf(line, judgedPart(line), { signs: 1, gates: Gate.All }), 0, 0, [], 0);
    return Object.assign(shape, { count: 1, forms: 1, lastLine: line.number });
  }

  /** Counts start again with each update. */
  restart(): void {
    for (const form of this.forms.values()) form.seen = 0;
    for (const shape of this.all()) {
      shape.count = shape.forms = shape.linesCheckedForFiles = 0;
      shape.values = shape.files = undefined;
    }
    this.isPartial = false;
  }

  private add(form: LineFingerprint): LineFingerprint {
    if (this.forms.isFull) this.forms.clear();
    this.forms.set(form.low, form.high, form);
    return form;
  }

  private analyse(low: number, high: number, line: Line): LineFingerprint {
    const data = dataIn(line);
    const text = judgedPart(line, data);
    const { hash, count, hasMaskedKey } = this.words.read(text);
    const sieved = sieve(text);
    const { signs, gates } = sieved;
    const codes = signs === 0 ? 0 : codesOf(text, gates);
    const judgement = judgementOf(line, text, sieved);
    const outcome = judgement.verdict && outcomeOf(withoutTag(text), judgement.verdict);
    const kind = salted(Math.imul(codes, 257), judgement.key);
    let shape = this.shapes.get(hash, kind ^ count);
    if (!shape) {
      if (this.shapes.isFull) this.forget();
      shape = this.newShape(judgement, kind, salted(signs ^ (count << 24), judgement.key));
      shape.outcome = outcome;
      shape.hasCodes = codes !== 0;
      this.shapes.set(hash, kind ^ count, shape);
    }
    return new LineFingerprint(low, high, line.detail, shape, line.repaints > 0, data, codes !== 0, hasMaskedKey);
  }

  private newShape(judgement: Judgement, kind: number, crowd: Crowd): LineTemplate {
    const { hash, words, terms, count, keys } = this.words;
    const templates: number[] = [];
    let surprise = 0;
    let siblings = 0;
    let template = 0;
    for (let word = 0; word < count; word++) {
      surprise += 8 / (8 + this.wordCounts.add(words[word]!));
      const others = (hash - terms[word]!) | 0;
      // Lines of one bare word have nothing in common.
      if (others === 0) continue;
      // Settings with other keys say other things.
      if (keys & (1 << word)) continue;
      const key = (others + kind) | 0;
      const before = this.siblingCounts.add(key);
      templates.push(key);
      if (before > siblings) template = key;
      siblings = Math.max(siblings, before);
    }
    if (siblings >= TEMPLATE_SHAPES - 1 && this.templates.size < MAX_TEMPLATES) this.templates.add(template);
    // A copy has none of the spare room that an array gets as it grows.
    const shape = new LineTemplate(
      judgement,
      count === 0 ? 0.5 : 1 - surprise / count,
      siblings,
      templates.slice(),
      crowd,
    );
    shape.isSetting = (keys & 1) !== 0;
    if (this.templates.has(template)) shape.template = template;
    return shape;
  }

  private forget(): void {
    this.beforeForgetting();
    let kept = 0;
    this.shapes.retain(({ count, wasShown }) => (count > 1 || wasShown) && ++kept < MAX_SHAPES / 2);
    this.forms.clear();
    this.isPartial = true;
  }
}

/** The second half of the key of a line's form. Lines that may hold other terms are another form. */
export function highOf({ formHigh, terms, stderr, isKey }: Line): number {
  return formHigh ^ terms ^ (stderr ? SALTS.stderr : 0) ^ (isKey ? SALTS.key : 0);
}

/** What a line is if it is not text. Tools wrap base64 at 64 or 76 characters. */
export function dataIn({ text, data }: Line): NonText | undefined {
  const isWrapped = (text.length === 64 || text.length === 76) && !/[ .]/.test(text);
  return data ?? (isWrapped && blobKind(text) === 'base64' ? 'base64' : undefined);
}

function judgedPart(line: Line, data = dataIn(line)): string {
  const text = data ? '' : line.text;
  if (text.length <= JUDGED_CHARS) return withoutTimes(text);
  return withoutTimes(importantRanges(text, JUDGED_CHARS).reduce((part, range) => part + text.slice(...range), ''));
}

/** There are few, and shapes share them. */
const judgements = new Map<number, Judgement>();

function judgementOf({ stderr }: Line, text: string, { signs, gates }: Sieved): Judgement {
  const body = withoutTag(text);
  const severity = signs !== 0 || (body !== text && hasMark(body)) ? judge(body, gates) : PLAIN;
  const verdict = severity === PLAIN ? verdictOf(body, gates) : undefined;
  const heading = headingOf(body);
  const key = ((severity.id * 4 + VERDICTS.indexOf(verdict)) * 4 + HEADINGS.indexOf(heading)) * 2 + Number(stderr);
  if (!judgements.has(key)) judgements.set(key, { severity, verdict, heading, key });
  return judgements.get(key)!;
}
