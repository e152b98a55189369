// The step between the scanner and the readers. The scanner writes a record of hashes for each line (see scan.ts), and
// a line is decoded into a string only when a reader asks for it.
import { Line } from './line.js';
import {
  ScanField,
  inputVersion,
  LAST_LINE_WITH_VALUES,
  NO_VALUES,
  scanLines,
  type TermTable,
  valuesAt,
} from './scan.js';
import { CARRIAGE_RETURN } from './text.js';

/** A string of up to this size stays in V8's young generation, where it is cheapest to collect. */
const MAX_DECODE_BYTES = 32 << 10;
const DECODE_GROWTH = 4;

/** The line that a record at `at` describes, given its decoded text. */
export function lineFrom(
  records: Int32Array,
  at: number,
  number: number,
  raw: string,
  stderr: boolean,
  isSingleByte = false,
): Line {
  const text = raw.length > 0 && raw.charCodeAt(raw.length - 1) === CARRIAGE_RETURN ? raw.slice(0, -1) : raw;
  // The scanner leaves the one control character beyond ASCII that starts a sequence.
  const controls = records[at + ScanField.Controls] !== 0 || (!isSingleByte && text.includes('\x9b'));
  const hasValues = records[at + ScanField.Magnitudes] !== 0 && number <= LAST_LINE_WITH_VALUES;
  return new Line(
    number,
    text,
    controls,
    stderr,
    records[at + ScanField.FingerprintLow]!,
    records[at + ScanField.FingerprintHigh]!,
    records[at + ScanField.NamesHash]!,
    records[at + ScanField.Magnitudes]!,
    records[at + ScanField.Terms]!,
    hasValues ? valuesAt(records, at + ScanField.Values) : NO_VALUES,
  );
}

/** Whole lines of one stream that have been scanned, but not decoded. They are indexed from 0. */
export class ScannedLines {
  /** One array is reused for every scan, because V8 lets 64 MB of dead ones pile up before it collects them. */
  records = new Int32Array(0);
  /** The number of its first line. */
  firstNumber = 0;
  /** How many lines it has. */
  length = 0;
  private bytes: Buffer | undefined = undefined;
  private version = -1;
  /** The text that was last decoded, where the next line starts in it, and that line's index. */
  private decoded = '';
  private decodedOffset = 0;
  private nextIndex = -1;
  /** Whether each character of that text was one byte, so that the scanner's offsets hold in it. */
  private isSingleByte = false;

  constructor(private readonly stderr: boolean) {}

  /** Takes the first lines of `bytes`, up to one of over `maxBytes`. */
  scan(bytes: Buffer, firstNumber: number, maxBytes: number, terms?: TermTable): void {
    const records = scanLines(bytes, terms, firstNumber);
    // They are copied, since a reader may scan nested text meanwhile.
    if (this.records.length < records.length) this.records = new Int32Array(2 * records.length);
    this.records.set(records);
    this.bytes = bytes;
    this.version = inputVersion();
    this.nextIndex = -1;
    this.firstNumber = firstNumber;
    let count = 0;
    for (
      let at = ScanField.End, start = 0;
      at < records.length && records[at]! - start <= maxBytes;
      at += ScanField.Stride
    ) {
      start = records[at]!;
      count++;
    }
    this.length = count;
  }

  /** Whether the scanner still has its bytes. */
  get isInScanner(): boolean {
    return this.version === inputVersion();
  }

  release(): void {
    this.bytes = undefined;
    this.decoded = '';
  }

  /** The offset of a line's first byte. */
  start(index: number): number {
    return index === 0 ? 0 : this.records[(index - 1) * ScanField.Stride + ScanField.End]!;
  }

  /** A line's bytes, which are valid only until `release`. */
  bytesOf(index: number): Buffer {
    return this.bytes!.subarray(this.start(index), this.start(index + 1) - 1);
  }

  /** Consecutive lines are decoded in growing batches, since each call to decode is costly. */
  line(index: number): Line {
    const isNext = index === this.nextIndex;
    if (!isNext || this.decodedOffset === this.decoded.length)
      this.decode(index, isNext ? Math.min(DECODE_GROWTH * this.decoded.length, MAX_DECODE_BYTES) : 0);
    const { decoded, decodedOffset: start, isSingleByte } = this;
    const end = isSingleByte ? start + this.start(index + 1) - this.start(index) - 1 : decoded.indexOf('\n', start);
    this.nextIndex = index + 1;
    this.decodedOffset = end + 1;
    const raw = decoded.slice(start, end);
    const line = lineFrom(
      this.records,
      index * ScanField.Stride,
      this.firstNumber + index,
      raw,
      this.stderr,
      isSingleByte,
    );
    line.isDetached = raw.length + 1 === decoded.length;
    return line;
  }

  /** Decodes a line, and those after it that start within `maxBytes` of it. */
  private decode(index: number, maxBytes: number): void {
    const from = this.start(index);
    let next = index + 1;
    while (next < this.length && this.start(next) - from < maxBytes) next++;
    this.decoded = this.bytes!.toString('utf8', from, this.start(next));
    this.decodedOffset = 0;
    this.isSingleByte = this.decoded.length === this.start(next) - from;
  }
}

/** What takes lines from a `LineSplitter`. */
export interface LineSink {
  push(line: Line): void;
  /**
   * The fast path, for a sink that only counts some lines of stdout and decodes the others itself. The sink must end up
   * in the same state as if each line had been pushed. It returns false to have the lines pushed instead.
   */
  takeBlock?(block: ScannedLines): boolean;
}
