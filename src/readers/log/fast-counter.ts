// The log reader's fast path. Once enough lines with one fingerprint (the scanner's hash of a line without its numbers
// and paths) have been examined, another like them can change only a count. Such a line is counted here from its
// hashes, and is never decoded into a string.
import type { ScannedLines } from '../../input/scanned-lines.js';
import type { Line } from '../../input/line.js';
import { ScanField, LAST_LINE_WITH_VALUES, NO_VALUES, type ValueHashes } from '../../input/scan.js';
import { isWithin } from './ceiling.js';
import { codesSaltOf, codesSaltOfBytes, highKeyOf, salted } from './template-table.js';
import type { LineFingerprint } from './template.js';

const MAX_FINGERPRINTS = 1 << 15;
const ROWS_PER_ADDITION = 2;
const INITIAL_CAPACITY = 64;
/** Line numbers are stored as 32-bit offsets from `base`. */
const MAX_LINE_SPAN = 2 ** 30;
const GROWTH = 8;
const NOWHERE = -1;
const ANY_NAMES = -1;
const NO_NAMES = -2;
/** Marks a row that counts nothing. Its lines have codes, and are found under its key mixed with those. */
const BY_CODES = -3;

/** The fields of a fingerprint's row in `cells`. */
const enum Cell {
  /** The two halves of the fingerprint's key. */
  Low,
  High,
  /** The hash of the paths and names that a line must have, or `ANY_NAMES`, or `BY_CODES`. */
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
    /** Whether a line with codes and these paths must be read all the same. */
    private readonly needsCodes: (namesHash: number) => boolean,
  ) {}

  get isEmpty(): boolean {
    return this.fingerprints.length === 0;
  }

  isFull(line: number): boolean {
    return this.fingerprints.length >= MAX_FINGERPRINTS - ROWS_PER_ADDITION || line - this.base > MAX_LINE_SPAN;
  }

  /** Adds a fingerprint, or updates its row. The row then counts lines that have the same values as this line. */
  add(fingerprint: LineFingerprint, line: Line): void {
    const { values } = line;
    if (fingerprint.hasCodes) this.entryFor(fingerprint, highKeyOf(line), BY_CODES);
    // An existing row keeps its `namesHash`: lines that it counted must still find it, even if their fingerprint was
    // evicted and relearned.
    const entryIndex = this.entryFor(fingerprint, fingerprint.high, fingerprint.namesHash);
    const { cells } = this;
    const row = entryIndex * Cell.Stride;
    if (cells[row + Cell.NamesHash] === BY_CODES) return;
    this.flushRow(entryIndex);
    if (this.comparesValues) {
      this.values[entryIndex] = values;
      this.watched[entryIndex] = fingerprint.template.values?.watched ?? NO_VALUES;
    }
    if (fingerprint.coversAnyNames) cells[row + Cell.NamesHash] = ANY_NAMES;
    cells[row + Cell.Ceiling] = fingerprint.template.ceiling;
    cells[row + Cell.IsHeading] = fingerprint.template.classification.heading ? 1 : 0;
  }

  /** A decoded line's fingerprint, if it is in this table. */
  fingerprintOf(line: Line): LineFingerprint | undefined {
    const entryIndex = this.find(line.fingerprintLow, highKeyOf(line), line.namesHash);
    return this.fingerprints[entryIndex === BY_CODES ? this.findByCodes(line) : entryIndex];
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
    let entryIndex = this.find(line.fingerprintLow, highKeyOf(line), line.namesHash);
    const hasCodes = entryIndex === BY_CODES;
    if (hasCodes) entryIndex = this.findByCodes(line);
    if (entryIndex < 0) return undefined;
    const row = entryIndex * Cell.Stride;
    const isUsual =
      isWithin(line.magnitudes, this.cells[row + Cell.Ceiling]!) && this.hasSameValues(entryIndex, line.values, 0);
    if (!isUsual || (hasCodes && this.needsCodes(line.namesHash))) return void this.flushRow(entryIndex);
    this.count(row, line.number);
    return this.fingerprints[entryIndex];
  }

  /** Counts a batch's lines from `from` on for as long as they need no decoding, and returns the index where it stopped. */
  countRun(batch: ScannedLines, from: number, to: number): number {
    const { records, length, firstNumber } = batch;
    const { cells } = this;
    // The first line without values goes to `countLine`.
    const end = this.comparesValues ? Math.min(to, Math.max(from, LAST_LINE_WITH_VALUES + 1 - firstNumber)) : to;
    for (let index = from; index < end; index++) {
      const record = index * ScanField.Stride;
      const low = records[record + ScanField.FingerprintLow]!;
      const high = records[record + ScanField.FingerprintHigh]! ^ records[record + ScanField.Terms]!;
      const namesHash = records[record + ScanField.NamesHash]!;
      let entryIndex = this.find(low, high, namesHash);
      if (entryIndex === BY_CODES) {
        const salt = this.needsCodes(namesHash) ? undefined : codesSaltOfBytes(batch, index);
        if (salt === undefined) return index;
        entryIndex = this.find(low, salted(high, salt), namesHash);
      }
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

  /** The index of the row with this key. A new row gets `namesHash`. */
  private entryFor(fingerprint: LineFingerprint, high: number, namesHash: number): number {
    if (4 * this.fingerprints.length === this.slots.length) this.grow();
    const { cells, slots } = this;
    const slot = this.slotOf(fingerprint.low, high);
    if (slots[slot] === 0) {
      const row = this.fingerprints.length * Cell.Stride;
      cells[row + Cell.Low] = fingerprint.low;
      cells[row + Cell.High] = high;
      cells[row + Cell.NamesHash] = namesHash;
      slots[slot] = this.fingerprints.push(fingerprint);
    }
    return slots[slot]! - 1;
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
   * fingerprint's own key, and each other under that key mixed with its `namesHash`. Returns a row's index,
   * `NOWHERE` or `BY_CODES`.
   */
  private find(low: number, high: number, namesHash: number): number {
    const entryIndex = this.slots[this.slotOf(low, high)]! - 1;
    const own = entryIndex === NOWHERE ? NO_NAMES : this.cells[entryIndex * Cell.Stride + Cell.NamesHash];
    if (own === BY_CODES) return BY_CODES;
    return own === namesHash || own === ANY_NAMES
      ? entryIndex
      : this.slots[this.slotOf(low, salted(high, namesHash))]! - 1;
  }

  private findByCodes(line: Line): number {
    return this.find(line.fingerprintLow, salted(highKeyOf(line), codesSaltOf(line)), line.namesHash);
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
    for (let entryIndex = 0; entryIndex < this.fingerprints.length; entryIndex++) {
      const row = entryIndex * Cell.Stride;
      this.slots[this.slotOf(cells[row + Cell.Low]!, cells[row + Cell.High]!)] = entryIndex + 1;
    }
  }
}
