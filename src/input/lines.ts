import type { Transform } from 'node:stream';
import split2 from 'split2';
import { Line, type LineSink, type Skimmer } from './line.js';
import { completeBytes, EMPTY_LINE, extend, finish, type LongLine } from './long-line.js';
import { BLOCK_BYTES, Field, scanLines } from './scan.js';
import { ALARM, type Excerpt, LINE_FEED } from './text.js';

/** Longer lines are clamped. This is above the records and paragraphs that tools put on one line. */
const MAX_LINE_BYTES = 64 << 10;
/** Decoding has a cost for each call, so it takes at least this many lines at a time. */
const MIN_RUN_LINES = 8;
/** And at most this many bytes, which keeps the text among the short-lived objects that cost least to collect. */
const MAX_RUN_BYTES = 32 << 10;
const LINE_END = Buffer.of(LINE_FEED);

interface LineOptions {
  stderr?: boolean;
  /** The number of the last line so far. Readers of stdout and stderr share one. */
  counter?: { lines: number };
  /** What to keep from the middle of a clamped line. */
  wanted?: RegExp | undefined;
}

/**
 * Bytes to lines. Long lines are clamped, the scanner fingerprints the rest, the sink's skimmer counts those that it
 * knows, and split2 decodes what is left. The sink sees the same whatever the size of the writes.
 */
export class LineReader {
  private readonly stderr: boolean;
  private readonly counter: { lines: number };
  private readonly wanted: RegExp;
  private readonly splitter: Transform = split2('\n', (text: string) => this.deliver(text));
  private records: Int32Array = new Int32Array(0);
  private nextRecord = 0;
  /** The unfinished last line: its clamped start if it is long, and the bytes after that. */
  private long: LongLine | undefined;
  private held = Buffer.alloc(0);
  private heldBytes = 0;

  constructor(
    private readonly sink: LineSink,
    { stderr = false, counter = { lines: 0 }, wanted = ALARM }: LineOptions = {},
  ) {
    this.stderr = stderr;
    this.counter = counter;
    this.wanted = wanted;
  }

  /** Holds no reference to `bytes` afterwards. */
  write(bytes: Buffer): void {
    let at = 0;
    while (at < bytes.length) {
      const unfinished = this.heldBytes > 0 || this.long !== undefined;
      const whole = unfinished ? 0 : bytes.subarray(at, at + BLOCK_BYTES).lastIndexOf(LINE_FEED) + 1;
      at += whole > 0 ? this.readWhole(bytes.subarray(at, at + whole)) : this.readPart(bytes.subarray(at));
    }
  }

  end(): void {
    const line = this.peek();
    this.long = undefined;
    this.heldBytes = 0;
    if (!line) return;
    this.counter.lines++;
    this.sink.push(line);
  }

  /** The unfinished last line as it stands, if there is one, numbered `ahead` of the last whole line. */
  peek(ahead = 1): Line | undefined {
    if (this.heldBytes === 0 && !this.long) return undefined;
    const bytes = this.held.subarray(0, this.heldBytes);
    const excerpt: Excerpt = this.long ? finish(extend(this.long, bytes, this.wanted)) : { text: bytes.toString() };
    const records = scanLines(Buffer.concat([this.long ? Buffer.from(excerpt.text) : bytes, LINE_END]));
    const line = this.makeLine(this.counter.lines + ahead, excerpt.text, records, 0);
    line.cuts = excerpt.cuts;
    return line;
  }

  /** Takes bytes of one line up to its end, and returns how many. A long line is sliced at offsets of its own. */
  private readPart(bytes: Buffer): number {
    const part = bytes.subarray(0, MAX_LINE_BYTES - this.heldBytes);
    const lineFeed = part.indexOf(LINE_FEED);
    const length = lineFeed < 0 ? part.length : lineFeed;
    if (this.held.length < this.heldBytes + length) {
      this.held = Buffer.concat([this.held], Math.min(MAX_LINE_BYTES, 2 * (this.heldBytes + length)));
    }
    this.heldBytes += part.copy(this.held, this.heldBytes, 0, length);
    if (lineFeed >= 0) {
      this.end();
      return lineFeed + 1;
    }
    if (this.heldBytes === MAX_LINE_BYTES) {
      const complete = completeBytes(this.held);
      this.long = extend(this.long ?? EMPTY_LINE, this.held.subarray(0, complete), this.wanted);
      this.heldBytes = this.held.copy(this.held, 0, complete);
    }
    return length;
  }

  /** Takes the first lines of a block of whole lines, and returns how many bytes they had. */
  private readWhole(block: Buffer): number {
    const records = scanLines(block);
    // The sink may scan nested text meanwhile. One array is reused, as V8 lets 64 MB of dead ones pile up.
    if (this.records.length < records.length) this.records = new Int32Array(2 * records.length);
    this.records.set(records);
    let count = 0;
    while (count * Field.Count < records.length && this.start(count + 1) - this.start(count) <= MAX_LINE_BYTES) count++;
    if (count === 0) return this.readPart(block);
    const skimmer = this.stderr ? undefined : this.sink.skimmer;
    for (let next = 0; next < count;) {
      const end = skimmer ? this.endOfRoutine(skimmer, next, count) : count;
      if (skimmer) next = this.skim(skimmer, block, next, end - skimmer.context);
      const stop = Math.min(count, Math.max(end + 1, next + MIN_RUN_LINES));
      this.decode(block, next, stop);
      next = stop;
    }
    return this.start(count);
  }

  private start(line: number): number {
    return line === 0 ? 0 : this.records[(line - 1) * Field.Count + Field.End]!;
  }

  private endOfRoutine(skimmer: Skimmer, from: number, to: number): number {
    const { records } = this;
    for (let line = from, at = from * Field.Count; line < to; line++, at += Field.Count) {
      const low = records[at + Field.FormLow]!;
      if (!skimmer.isRoutine(low, records[at + Field.FormHigh]!, records[at + Field.Detail]!)) return line;
    }
    return to;
  }

  /** Has the lines up to `to` counted, decodes those that the skimmer turns down, and returns where it stopped. */
  private skim(skimmer: Skimmer, block: Buffer, from: number, to: number): number {
    const { records, counter } = this;
    let line = from;
    while (line < to) {
      const at = line * Field.Count;
      const low = records[at + Field.FormLow]!;
      const isFollowedByLike = records[at + Field.Count + Field.FormLow] === low;
      if (
        skimmer.count(
          low,
          records[at + Field.FormHigh]!,
          records[at + Field.Detail]!,
          counter.lines + 1,
          isFollowedByLike,
        )
      ) {
        counter.lines++;
        line++;
      } else {
        const stop = Math.min(to, line + MIN_RUN_LINES);
        this.decode(block, line, stop);
        line = stop;
      }
    }
    return line;
  }

  private decode(block: Buffer, from: number, to: number): void {
    this.nextRecord = from * Field.Count;
    for (let at = this.start(from), end = this.start(to); at < end; at += MAX_RUN_BYTES) {
      this.splitter.write(block.subarray(at, Math.min(end, at + MAX_RUN_BYTES)));
      // split2 catches what its mapper throws, and would report it only after this call has returned.
      if (this.splitter.errored) throw this.splitter.on('error', () => {}).errored;
    }
  }

  private deliver(text: string): void {
    const at = this.nextRecord;
    this.nextRecord += Field.Count;
    this.sink.push(this.makeLine(++this.counter.lines, text, this.records, at));
  }

  private makeLine(number: number, raw: string, records: Int32Array, at: number): Line {
    const controls = records[at + Field.Controls] !== 0;
    const low = records[at + Field.FormLow]!;
    const high = records[at + Field.FormHigh]!;
    const text = raw.endsWith('\r') ? raw.slice(0, -1) : raw;
    return new Line(number, text, controls, this.stderr, low, high, records[at + Field.Detail]!);
  }
}

/** A line made from other text than the input's own line, such as the message inside a JSON record. */
export function lineOf(number: number, text: string, stderr = false): Line {
  const sample = Buffer.from(text.slice(0, MAX_LINE_BYTES).replaceAll('\n', ' ') + '\n');
  const [, low, high, detail, controls] = scanLines(sample);
  return new Line(number, text, controls !== 0, stderr, low!, high!, detail!);
}
