import type { Block } from '../../input/block.js';
import type { Line } from '../../input/line.js';
import { Field } from '../../input/scan.js';
import { salted } from './shapes.js';
import type { Form } from './tallies.js';

const MAX_FORMS = 1 << 15;
const FIRST_FORMS = 64;
const GROWTH = 8;
const NOWHERE = -1;

/** The fields of a form's row. */
const enum Cell {
  Low,
  High,
  Count,
  LastLine,
  IsHeading,
  Size,
}

/**
 * The forms whose further lines need only be counted. Most lines of a long log meet nothing but this table, so it lies
 * in typed arrays that stay in the processor's cache, and such a line touches no object.
 */
export class SettledForms {
  private readonly forms: Form[] = [];
  private cells = new Float64Array(FIRST_FORMS * Cell.Size);
  /** Open-addressed, and at most a quarter full. Each slot holds a form's place plus one, or 0. */
  private slots = new Uint16Array(4 * FIRST_FORMS);

  get isEmpty(): boolean {
    return this.forms.length === 0;
  }

  get isFull(): boolean {
    return this.forms.length === MAX_FORMS;
  }

  add(form: Form): void {
    if (4 * this.forms.length === this.slots.length) this.grow();
    const slot = this.slotOf(form.low, form.high);
    if (this.slots[slot] !== 0) return;
    const row = this.forms.length * Cell.Size;
    this.slots[slot] = this.forms.push(form);
    this.cells[row + Cell.Low] = form.low;
    this.cells[row + Cell.High] = form.high;
    this.cells[row + Cell.IsHeading] = form.shape.heading ? 1 : 0;
  }

  /** A decoded line's form, if it is here. */
  formOf({ formLow, formHigh, detail }: Line): Form | undefined {
    const place = this.find(formLow, formHigh, detail);
    return place === NOWHERE ? undefined : this.forms[place];
  }

  /** The same, and counts the line. */
  countLine({ formLow, formHigh, detail, number }: Line): Form | undefined {
    const place = this.find(formLow, formHigh, detail);
    if (place === NOWHERE) return undefined;
    this.count(place, number);
    return this.forms[place];
  }

  /** Whether a line of a block can go undecoded. */
  has(block: Block, index: number): boolean {
    return this.placeOf(block, index) !== NOWHERE;
  }

  /** Counts such lines from `from` on, and returns where it stopped. */
  countRun(block: Block, from: number): number {
    let index = from;
    for (let place; index < block.length && (place = this.placeOf(block, index)) !== NOWHERE; index++) {
      this.count(place, block.firstNumber + index);
    }
    return index;
  }

  /** Hands over the counts since the last time. */
  drain(take: (form: Form, lastLine: number, lines: number) => void): void {
    const { cells } = this;
    this.forms.forEach((form, place) => {
      const row = place * Cell.Size;
      if (cells[row + Cell.Count] === 0) return;
      // Rounding makes them small integers again. Doubles would have V8 change the layout of every tally.
      take(form, Math.round(cells[row + Cell.LastLine]!), Math.round(cells[row + Cell.Count]!));
      cells[row + Cell.Count] = 0;
    });
  }

  private count(place: number, number: number): void {
    this.cells[place * Cell.Size + Cell.Count]!++;
    this.cells[place * Cell.Size + Cell.LastLine] = number;
  }

  private placeOf({ records, length }: Block, index: number): number {
    const record = index * Field.Count;
    const low = records[record + Field.FormLow]!;
    const place = this.find(low, records[record + Field.FormHigh]!, records[record + Field.Detail]!);
    if (place === NOWHERE || this.cells[place * Cell.Size + Cell.IsHeading] === 0) return place;
    // Of a list of files, only the last can be the heading of what follows.
    return index + 1 < length && records[record + Field.Count + Field.FormLow] === low ? place : NOWHERE;
  }

  /** Failures and warnings are settled for each detail apart. */
  private find(low: number, high: number, detail: number): number {
    const { slots } = this;
    return (slots[this.slotOf(low, high)] || slots[this.slotOf(low, salted(high, detail))]!) - 1;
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
    this.cells = new Float64Array(GROWTH * cells.length);
    this.cells.set(cells);
    this.slots = new Uint16Array(GROWTH * this.slots.length);
    this.forms.forEach(({ low, high }, place) => (this.slots[this.slotOf(low, high)] = place + 1));
  }
}
