import type { ScannedLines } from '../../input/scanned-lines.js';
import type { Line } from '../../input/line.js';
import { ScanField, LAST_LINE_WITH_VALUES, NO_VALUES, type Values } from '../../input/scan.js';
import { isWithin } from './ceiling.js';
import { highOf, salted } from './templates.js';
import type { LineFingerprint } from './tallies.js';

const MAX_FORMS = 1 << 15;
const FIRST_FORMS = 64;
const GROWTH = 8;
const NOWHERE = -1;
const ANY_DETAIL = -1;
const NO_DETAIL = -2;

/** The fields of a form's row. */
const enum Cell {
  Low,
  High,
  Detail,
  Ceiling,
  IsHeading,
  Count,
  /** Counted from `base`, so that it fits however long the stream runs. */
  LastLine,
  /** Whether the values of its lines' figures are compared. */
  ComparesValues,
  Size,
}

/**
 * The forms whose further lines need only be counted. Most lines of a long log meet nothing but this table, so it lies
 * in typed arrays that stay in the processor's cache, and such a line touches no object.
 */
export class SettledForms {
  private readonly forms: LineFingerprint[] = [];
  /** For each form, the values of the figures in the lines that it counts, and which are watched: see `ValueTallies`. */
  private readonly values: Values[] = [];
  private readonly watched: Values[] = [];
  private cells = new Int32Array(FIRST_FORMS * Cell.Size);
  /** Open-addressed, and at most a quarter full. Each slot holds a form's place plus one, or 0. */
  private slots = new Uint16Array(4 * FIRST_FORMS);

  constructor(
    private readonly base: number,
    private readonly take: (form: LineFingerprint, lastLine: number, lines: number, values: Values) => void,
  ) {}

  get isEmpty(): boolean {
    return this.forms.length === 0;
  }

  isFull(line: number): boolean {
    return this.forms.length === MAX_FORMS || line - this.base > 2 ** 30;
  }

  /** Adds a form, or brings its row up to date. It then counts lines with the values of this one. */
  add(form: LineFingerprint, { number, values }: Line): void {
    if (4 * this.forms.length === this.slots.length) this.grow();
    const { cells, slots } = this;
    const slot = this.slotOf(form.low, form.high);
    const isNew = slots[slot] === 0;
    const place = (slots[slot] ||= this.forms.push(form)) - 1;
    const row = place * Cell.Size;
    this.drainOne(place);
    this.values[place] = values;
    this.watched[place] = form.shape.values?.watched ?? NO_VALUES;
    cells[row + Cell.ComparesValues] = number <= LAST_LINE_WITH_VALUES ? 1 : 0;
    cells[row + Cell.Low] = form.low;
    cells[row + Cell.High] = form.high;
    // Lines that a row has counted must still find it, though their form was forgotten and has been learned anew.
    if (isNew || form.isVaried) cells[row + Cell.Detail] = form.isVaried ? ANY_DETAIL : form.detail;
    cells[row + Cell.Ceiling] = form.shape.ceiling;
    cells[row + Cell.IsHeading] = form.shape.judgement.heading ? 1 : 0;
  }

  /** A decoded line's form, if it is here. */
  formOf(line: Line): LineFingerprint | undefined {
    return this.forms[this.find(line.formLow, highOf(line), line.detail)];
  }

  /** Whether the form of a block's line is here. */
  has({ records }: ScannedLines, index: number): boolean {
    const record = index * ScanField.Count;
    const high = records[record + ScanField.FormHigh]! ^ records[record + ScanField.Terms]!;
    return this.find(records[record + ScanField.FormLow]!, high, records[record + ScanField.Detail]!) !== NOWHERE;
  }

  /** Counts a decoded line and gives its form, if that is here and its figures are as usual. */
  countLine(line: Line): LineFingerprint | undefined {
    const place = this.find(line.formLow, highOf(line), line.detail);
    if (place === NOWHERE) return undefined;
    const row = place * Cell.Size;
    const isUsual = isWithin(line.figures, this.cells[row + Cell.Ceiling]!) && this.hasValues(place, line.values, 0);
    if (!isUsual) return void this.drainOne(place);
    this.count(row, line.number);
    return this.forms[place];
  }

  /** Counts a block's lines from `from` on for as long as they can go undecoded, and returns where it stopped. */
  countRun({ records, length, firstNumber }: ScannedLines, from: number, to: number): number {
    const { cells } = this;
    for (let index = from; index < to; index++) {
      const record = index * ScanField.Count;
      const low = records[record + ScanField.FormLow]!;
      const high = records[record + ScanField.FormHigh]! ^ records[record + ScanField.Terms]!;
      const place = this.find(low, high, records[record + ScanField.Detail]!);
      const row = place * Cell.Size;
      if (row < 0 || !isWithin(records[record + ScanField.Figures]!, cells[row + Cell.Ceiling]!)) return index;
      if (cells[row + Cell.ComparesValues] !== 0 && !this.hasValues(place, records, record + ScanField.Values))
        return index;
      // Of a list of files, only the last can be the heading of what follows.
      const mayHead = cells[row + Cell.IsHeading] !== 0;
      if (mayHead && (index + 1 === length || records[record + ScanField.Count + ScanField.FormLow] !== low))
        return index;
      this.count(row, firstNumber + index);
    }
    return to;
  }

  /** Hands over the counts since the last time. */
  drain(): void {
    for (let place = 0; place < this.forms.length; place++) this.drainOne(place);
  }

  private drainOne(place: number): void {
    const { cells } = this;
    const row = place * Cell.Size;
    if (cells[row + Cell.Count] === 0) return;
    const lastLine = this.base + cells[row + Cell.LastLine]!;
    this.take(this.forms[place]!, lastLine, cells[row + Cell.Count]!, this.values[place]!);
    cells[row + Cell.Count] = 0;
  }

  /** Whether the `Values` at `at` agree with a row's in every watched figure. */
  private hasValues(place: number, values: ArrayLike<number>, at: number): boolean {
    const own = this.values[place]!;
    const watched = this.watched[place]!;
    let differences = 0;
    for (let word = 0; word < own.length; word++) differences |= (values[at + word]! ^ own[word]!) & watched[word]!;
    return differences === 0;
  }

  private count(row: number, number: number): void {
    this.cells[row + Cell.Count]!++;
    this.cells[row + Cell.LastLine] = number - this.base;
  }

  /** The first detail of a form stands under the form's own key, and each other under a key of its own. */
  private find(low: number, high: number, detail: number): number {
    const place = this.slots[this.slotOf(low, high)]! - 1;
    const own = place === NOWHERE ? NO_DETAIL : this.cells[place * Cell.Size + Cell.Detail];
    return own === detail || own === ANY_DETAIL ? place : this.slots[this.slotOf(low, salted(high, detail))]! - 1;
  }

  private slotOf(low: number, high: number): number {
    const { slots, cells } = this;
    const mask = slots.length - 1;
    for (let slot = (low ^ high) & mask; ; slot = (slot + 1) & mask) {
      const row = (slots[slot]! - 1) * Cell.Size;
      if (row < 0 || (cells[row + Cell.Low] === low && cells[row + Cell.High] === high)) return slot;
    }
  }

  private grow(): void {
    const { cells } = this;
    this.cells = new Int32Array(GROWTH * cells.length);
    this.cells.set(cells);
    this.slots = new Uint16Array(GROWTH * this.slots.length);
    this.forms.forEach(({ low, high }, place) => (this.slots[this.slotOf(low, high)] = place + 1));
  }
}
