import { Line } from './line.js';
import { Field, inputVersion, LAST_LINE_WITH_VALUES, NO_VALUES, scanLines, type TermTable, valuesAt } from './scan.js';
import { CARRIAGE_RETURN } from './text.js';

/** The line that a record at `at` describes, given its decoded text. */
export function lineFrom(
  records: Int32Array,
  at: number,
  number: number,
  raw: string,
  stderr: boolean,
  isAscii = false,
): Line {
  const text = raw.length > 0 && raw.charCodeAt(raw.length - 1) === CARRIAGE_RETURN ? raw.slice(0, -1) : raw;
  // The scanner leaves the one control character beyond ASCII that starts a sequence.
  const controls = records[at + Field.Controls] !== 0 || (!isAscii && text.includes('\x9b'));
  const hasValues = records[at + Field.Figures] !== 0 && number <= LAST_LINE_WITH_VALUES;
  return new Line(
    number,
    text,
    controls,
    stderr,
    records[at + Field.FormLow]!,
    records[at + Field.FormHigh]!,
    records[at + Field.Detail]!,
    records[at + Field.Figures]!,
    records[at + Field.Terms]!,
    hasValues ? valuesAt(records, at + Field.Values) : NO_VALUES,
  );
}

/** Whole lines of one stream that have been scanned, but not decoded. They are indexed from 0. */
export class Block {
  /** One array serves for every scan, as V8 lets 64 MB of dead ones pile up. */
  records = new Int32Array(0);
  /** The number of its first line. */
  firstNumber = 0;
  /** How many lines it has. */
  length = 0;
  private bytes: Buffer | undefined;
  private version = -1;

  constructor(private readonly stderr: boolean) {}

  /** Takes the first lines of `bytes`, up to one of over `maxBytes`. */
  scan(bytes: Buffer, firstNumber: number, maxBytes: number, terms?: TermTable): void {
    const records = scanLines(bytes, terms, firstNumber);
    // They are copied, since a reader may scan nested text meanwhile.
    if (this.records.length < records.length) this.records = new Int32Array(2 * records.length);
    this.records.set(records);
    this.bytes = bytes;
    this.version = inputVersion();
    this.firstNumber = firstNumber;
    let count = 0;
    for (let at = Field.End, start = 0; at < records.length && records[at]! - start <= maxBytes; at += Field.Count) {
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
  }

  /** The offset of a line's first byte. */
  start(index: number): number {
    return index === 0 ? 0 : this.records[(index - 1) * Field.Count + Field.End]!;
  }

  /** A line's bytes, which hold only until the block has been read. */
  bytesOf(index: number): Buffer {
    return this.bytes!.subarray(this.start(index), this.start(index + 1) - 1);
  }

  /** `decoded` is its text, where a run of lines has been decoded at once. */
  line(index: number, decoded?: string, isAscii = false): Line {
    const raw = decoded ?? this.bytes!.toString('utf8', this.start(index), this.start(index + 1) - 1);
    const line = lineFrom(this.records, index * Field.Count, this.firstNumber + index, raw, this.stderr, isAscii);
    line.isDetached = decoded === undefined;
    return line;
  }
}

/** What takes lines from a `LineSplitter`. */
export interface LineSink {
  push(line: Line): void;
  /**
   * Given by a sink that can do with the count of some lines of stdout, and decodes the others itself. This must leave
   * it just as pushing each line would have. It returns false to have them pushed after all.
   */
  takeBlock?(block: Block): boolean;
}
