import { ScannedLines, lineFrom, type LineSink } from './scanned-lines.js';
import type { Line } from './line.js';
import { completeBytes, EMPTY_LINE, extend, finish, type LongLine } from './long-line.js';
import { BLOCK_BYTES, mayHoldKey, scanLines, type TermTable } from './scan.js';
import { KEY_WORDS, KeyBlocks } from './secrets.js';
import { ALARM_WORDS, type Excerpt, LINE_FEED } from './text.js';

/** Longer lines have their middle cut. The records and paragraphs that tools put on one line are shorter. */
const MAX_LINE_BYTES = 64 << 10;
/** "VATE KEY": a search for bytes is quicker when the first one is rare. */
const KEY_SEARCH_BYTES = Buffer.from(KEY_WORDS.slice(3));
const LINE_END = Buffer.of(LINE_FEED);

interface LineOptions {
  stderr?: boolean;
  /** The number of the last line so far. Readers of stdout and stderr share one. */
  counter?: { lines: number };
  /** What to keep from the middle of a line that is too long. */
  wanted?: RegExp | undefined;
  /** The words of the caller's focus or intent, for the scanner to look for. */
  terms?: TermTable | undefined;
}

/**
 * Splits bytes into lines. Overlong lines are shortened, and the scanner fingerprints every line. Lines are decoded
 * unless the sink takes them as `ScannedLines`. The sink sees the same whatever the size of the writes.
 */
export class LineSplitter {
  private readonly stderr: boolean;
  private readonly counter: { lines: number };
  private readonly wanted: RegExp;
  private readonly terms: TermTable | undefined;
  private readonly keys = new KeyBlocks();
  private readonly block: ScannedLines;
  /** The unfinished last line: its shortened start if it is too long, and the bytes after that. */
  private long: LongLine | undefined = undefined;
  private pending = Buffer.alloc(0);
  private pendingBytes = 0;

  constructor(
    private readonly sink: LineSink,
    { stderr = false, counter = { lines: 0 }, wanted = ALARM_WORDS, terms }: LineOptions = {},
  ) {
    this.stderr = stderr;
    this.counter = counter;
    this.wanted = wanted;
    this.terms = terms;
    this.block = new ScannedLines(stderr);
  }

  /** Holds no reference to `bytes` afterwards. */
  write(bytes: Buffer): void {
    let at = 0;
    while (at < bytes.length) {
      const unfinished = this.pendingBytes > 0 || this.long !== undefined;
      const whole = unfinished ? 0 : bytes.subarray(at, at + BLOCK_BYTES).lastIndexOf(LINE_FEED) + 1;
      at += whole > 0 ? this.readWholeLines(bytes.subarray(at, at + whole)) : this.readPartialLine(bytes.subarray(at));
    }
  }

  end(): void {
    const line = this.lastLine(1);
    this.long = undefined;
    this.pendingBytes = 0;
    if (!line) return;
    this.counter.lines++;
    this.push(line);
  }

  /** The unfinished last line so far, if any. Its number is that of the last whole line plus `ahead`. */
  peek(ahead = 1): Line | undefined {
    const line = this.lastLine(ahead);
    line?.hideKey(this.keys.isOpen && !line.text.trim().includes(' '));
    return line;
  }

  private push(line: Line): void {
    if (this.keys.isOpen || line.holds(KEY_WORDS)) line.hideKey(this.keys.holds(line.text));
    this.sink.push(line);
  }

  private lastLine(ahead: number): Line | undefined {
    if (this.pendingBytes === 0 && !this.long) return undefined;
    const bytes = this.pending.subarray(0, this.pendingBytes);
    const excerpt: Excerpt = this.long ? finish(extend(this.long, bytes, this.wanted)) : { text: bytes.toString() };
    const records = scanLines(Buffer.concat([this.long ? Buffer.from(excerpt.text) : bytes, LINE_END]), this.terms);
    const line = lineFrom(records, 0, this.counter.lines + ahead, excerpt.text, this.stderr);
    line.cuts = excerpt.cuts;
    return line;
  }

  /**
   * Takes bytes up to the end of one line, and returns how many. A long line is sliced at fixed offsets, whatever the
   * size of the writes.
   */
  private readPartialLine(bytes: Buffer): number {
    const part = bytes.subarray(0, MAX_LINE_BYTES - this.pendingBytes);
    const lineFeed = part.indexOf(LINE_FEED);
    const length = lineFeed < 0 ? part.length : lineFeed;
    if (this.pending.length < this.pendingBytes + length) {
      this.pending = Buffer.concat([this.pending], Math.min(MAX_LINE_BYTES, 2 * (this.pendingBytes + length)));
    }
    this.pendingBytes += part.copy(this.pending, this.pendingBytes, 0, length);
    if (lineFeed >= 0) {
      this.end();
      return lineFeed + 1;
    }
    if (this.pendingBytes === MAX_LINE_BYTES) {
      const complete = completeBytes(this.pending);
      this.long = extend(this.long ?? EMPTY_LINE, this.pending.subarray(0, complete), this.wanted);
      this.pendingBytes = this.pending.copy(this.pending, 0, complete);
    }
    return length;
  }

  /** Takes as many of these whole lines as one scan can, and returns their size in bytes. */
  private readWholeLines(bytes: Buffer): number {
    const { block, counter } = this;
    block.scan(bytes, counter.lines + 1, MAX_LINE_BYTES, this.terms);
    const count = block.length;
    const used = bytes.subarray(0, block.start(count));
    const hasKey = this.keys.isOpen || (mayHoldKey() && used.includes(KEY_SEARCH_BYTES));
    const isTaken = !hasKey && !this.stderr && this.sink.takeBlock?.(block);
    if (!isTaken) this.pushAll(hasKey);
    counter.lines += count;
    block.release();
    return count === 0 ? this.readPartialLine(bytes) : used.length;
  }

  private pushAll(hasKey: boolean): void {
    const { block, sink } = this;
    for (let index = 0; index < block.length; index++) {
      if (hasKey) this.push(block.line(index));
      else sink.push(block.line(index));
    }
  }
}

/** A line made from other text than the input's own line, such as the message inside a JSON record. */
export function lineOf(number: number, text: string, stderr = false): Line {
  const sample = Buffer.from(text.slice(0, MAX_LINE_BYTES).replaceAll('\n', ' ') + '\n');
  return lineFrom(scanLines(sample), 0, number, text, stderr);
}
