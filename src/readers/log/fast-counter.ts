// The log reader's fast path. Once enough lines with one fingerprint (the scanner's hash of a line without its numbers
// and paths) have been examined, another like them can change only a count. Such a line is counted here from its
// hashes, and is never decoded into a string.
import type { ScannedLines } from '../../input/scanned-lines.js';
import type { Line } from '../../input/line.js';
import { ScanField, LAST_LINE_WITH_VALUES, NO_VALUES, type ValueHashes } from '../../input/scan.js';
import { isWithin } from './ceiling.js';
import { highKeyOf, salted } from './template-table.js';
import type { LineFingerprint } from './template.js';

const MAX_FINGERPRINTS = 1 << 15;
const INITIAL_CAPACITY = 64;
/** Line numbers are stored as 32-bit offsets from `base`. */
const MAX_LINE_SPAN = 2 ** 30;
const GROWTH = 8;
const NOWHERE = -1;
const ANY_NAMES = -1;
const NO_NAMES = -2;

/** The fields of a fingerprint's row in `cells`. */
const enum Cell {
  /** The two halves of the fingerprint's key. */
  Low,
  High,
  /** The hash of the paths and names that a line must have, or `ANY_NAMES`. */
  NamesHash,
  /** The largest usual sizes of its numbers. A line with a larger one is not counted here. */
  Ceiling,
  IsHeading,
  /** The lines counted since the last flush. */
  LineCount,
  /** Counted from `base`, so that it fits however long the stream runs. */
  LastLine,
  /** Not a field: the number of integers from one row to the next. */
  Stride,
}

/**
 * Most lines of a long log end here, so the table lies in typed arrays that stay in the processor's cache, and counting
 * a line touches no object.
 */
export class FastCounter {
  private readonly fingerprints: LineFingerprint[] = [];
  /** For each row, hashes of the numbers that a line must have to be counted here, such as the 0 of `retries=0`. */
  private readonly values: ValueHashes[] = [];
  /** For each row, a mask of the numbers that are compared. It leaves out any that vary, such as a duration. */
  private readonly watched: ValueHashes[] = [];
  private cells = new Int32Array(INITIAL_CAPACITY * Cell.Stride);
  /** Open-addressed, and at most a quarter full. Each slot holds a fingerprint's index plus one, or 0. */
  private slots = new Uint16Array(4 * INITIAL_CAPACITY);
  /** Unset after the last line whose values the scanner hashes. `values` and `watched` are then empty. */
  private comparesValues = true;

  constructor(
    private readonly base: number,
    private readonly onCount: (
      fingerprint: LineFingerprint,
      lastLine: number,
      lines: number,
      values: ValueHashes,
    ) => void,
  ) {}

  get isEmpty(): boolean {
    return this.fingerprints.length === 0;
  }

  isFull(line: number): boolean {
    return this.fingerprints.length === MAX_FINGERPRINTS || line - this.base > MAX_LINE_SPAN;
  }

  /** Adds a fingerprint, or updates its row. The row then counts lines that have the same values as this line. */
  add(fingerprint: LineFingerprint, { values }: Line): void {
    if (4 * this.fingerprints.length === this.slots.length) this.grow();
    const { cells, slots } = this;
    const slot = this.slotOf(fingerprint.low, fingerprint.high);
    const isNew = slots[slot] === 0;
    const entryIndex = (slots[slot] ||= this.fingerprints.push(fingerprint)) - 1;
    const row = entryIndex * Cell.Stride;
    this.flushRow(entryIndex);
    if (this.comparesValues) {
      this.values[entryIndex] = values;
      this.watched[entryIndex] = fingerprint.template.values?.watched ?? NO_VALUES;
    }
    cells[row + Cell.Low] = fingerprint.low;
    cells[row + Cell.High] = fingerprint.high;
    // Keep an existing row's `namesHash`: lines that it counted must still find it, even if their fingerprint was
    // evicted and relearned.
    if (isNew || fingerprint.coversAnyNames)
      cells[row + Cell.NamesHash] = fingerprint.coversAnyNames ? ANY_NAMES : fingerprint.namesHash;
    cells[row + Cell.Ceiling] = fingerprint.template.ceiling;
    cells[row + Cell.IsHeading] = fingerprint.template.classification.heading ? 1 : 0;
  }

  /** A decoded line's fingerprint, if it is in this table. */
  fingerprintOf(line: Line): LineFingerprint | undefined {
    return this.fingerprints[this.find(line.fingerprintLow, highKeyOf(line), line.namesHash)];
  }

  /** Whether the fingerprint of an undecoded line is in this table. */
  has({ records }: ScannedLines, index: number): boolean {
    const record = index * ScanField.Stride;
    const high = records[record + ScanField.FingerprintHigh]! ^ records[record + ScanField.Terms]!;
    return (
      this.find(records[record + ScanField.FingerprintLow]!, high, records[record + ScanField.NamesHash]!) !== NOWHERE
    );
  }

  /** Counts a decoded line and returns its fingerprint, if that is in this table and the line's numbers are as usual. */
  countLine(line: Line): LineFingerprint | undefined {
    if (this.comparesValues && line.number > LAST_LINE_WITH_VALUES) this.stopComparingValues();
    const entryIndex = this.find(line.fingerprintLow, highKeyOf(line), line.namesHash);
    if (entryIndex === NOWHERE) return undefined;
    const row = entryIndex * Cell.Stride;
    const isUsual =
      isWithin(line.magnitudes, this.cells[row + Cell.Ceiling]!) && this.hasSameValues(entryIndex, line.values, 0);
    if (!isUsual) return void this.flushRow(entryIndex);
    this.count(row, line.number);
    return this.fingerprints[entryIndex];
  }

  /** Counts a batch's lines from `from` on for as long as they need no decoding, and returns the index where it stopped. */
  countRun({ records, length, firstNumber }: ScannedLines, from: number, to: number): number {
    const { cells } = this;
    // The first line without values goes to `countLine`.
    const end = this.comparesValues ? Math.min(to, Math.max(from, LAST_LINE_WITH_VALUES + 1 - firstNumber)) : to;
    for (let index = from; index < end; index++) {
      const record = index * ScanField.Stride;
      const low = records[record + ScanField.FingerprintLow]!;
      const high = records[record + ScanField.FingerprintHigh]! ^ records[record + ScanField.Terms]!;
      const entryIndex = this.find(low, high, records[record + ScanField.NamesHash]!);
      const row = entryIndex * Cell.Stride;
      if (row < 0 || !isWithin(records[record + ScanField.Magnitudes]!, cells[row + Cell.Ceiling]!)) return index;
      if (!this.hasSameValues(entryIndex, records, record + ScanField.Values)) return index;
      // Of a list of files, only the last can be the heading of what follows.
      const mayBeHeading = cells[row + Cell.IsHeading] !== 0;
      if (
        mayBeHeading &&
        (index + 1 === length || records[record + ScanField.Stride + ScanField.FingerprintLow] !== low)
      )
        return index;
      this.count(row, firstNumber + index);
    }
    return end;
  }

  /** Passes the counts since the last flush to `onCount`. */
  flush(): void {
    for (let entryIndex = 0; entryIndex < this.fingerprints.length; entryIndex++) this.flushRow(entryIndex);
  }

  private stopComparingValues(): void {
    this.flush();
    this.comparesValues = false;
    this.values.length = this.watched.length = 0;
  }

  private flushRow(entryIndex: number): void {
    const { cells } = this;
    const row = entryIndex * Cell.Stride;
    if (cells[row + Cell.LineCount] === 0) return;
    const lastLine = this.base + cells[row + Cell.LastLine]!;
    const values = this.comparesValues ? this.values[entryIndex]! : NO_VALUES;
    this.onCount(this.fingerprints[entryIndex]!, lastLine, cells[row + Cell.LineCount]!, values);
    cells[row + Cell.LineCount] = 0;
  }

  /** Whether the `ValueHashes` at offset `at` equal a row's in every watched number. */
  private hasSameValues(entryIndex: number, values: ArrayLike<number>, at: number): boolean {
    if (!this.comparesValues) return true;
    const own = this.values[entryIndex]!;
    const watched = this.watched[entryIndex]!;
    let differences = 0;
    for (let word = 0; word < own.length; word++) differences |= (values[at + word]! ^ own[word]!) & watched[word]!;
    return differences === 0;
  }

  private count(row: number, number: number): void {
    this.cells[row + Cell.LineCount]!++;
    this.cells[row + Cell.LastLine] = number - this.base;
  }

  /**
   * Lines with one fingerprint may differ in their paths and names. The first such variant is stored under the
   * fingerprint's own key, and each other under that key mixed with its `namesHash`.
   */
  private find(low: number, high: number, namesHash: number): number {
    const entryIndex = this.slots[this.slotOf(low, high)]! - 1;
    const own = entryIndex === NOWHERE ? NO_NAMES : this.cells[entryIndex * Cell.Stride + Cell.NamesHash];
    return own === namesHash || own === ANY_NAMES
      ? entryIndex
      : this.slots[this.slotOf(low, salted(high, namesHash))]! - 1;
  }

  private slotOf(low: number, high: number): number {
    const { slots, cells } = this;
    const mask = slots.length - 1;
    for (let slot = (low ^ high) & mask; ; slot = (slot + 1) & mask) {
      const row = (slots[slot]! - 1) * Cell.Stride;
      if (row < 0 || (cells[row + Cell.Low] === low && cells[row + Cell.High] === high)) return slot;
    }
  }

  private grow(): void {
    const { cells } = this;
    this.cells = new Int32Array(GROWTH * cells.length);
    this.cells.set(cells);
    this.slots = new Uint16Array(GROWTH * this.slots.length);
    this.fingerprints.forEach(({ low, high }, entryIndex) => (this.slots[this.slotOf(low, high)] = entryIndex + 1));
  }
}
