import { ScannedLines, lineFrom, type LineSink } from './scanned-lines.js';
import type { Line } from './line.js';
import { completeBytes, EMPTY_LINE, extend, finish, type LongLine } from './long-line.js';
import { BLOCK_BYTES, mayHoldKey, scanLines, type TermTable } from './scan.js';
import { KEY_WORDS, KeyBlocks } from './secrets.js';
import { ALARM_WORDS, type Excerpt, LINE_FEED } from './text.js';

/** Longer lines are clamped. This is above the records and paragraphs that tools put on one line. */
const MAX_LINE_BYTES = 64 << 10;
/** Its first letter is rare, which makes the search for it quick. */
const KEY_END = Buffer.from(KEY_WORDS.slice(3));
const LINE_END = Buffer.of(LINE_FEED);

interface LineOptions {
  stderr?: boolean;
  /** The number of the last line so far. Readers of stdout and stderr share one. */
  counter?: { lines: number };
  /** What to keep from the middle of a clamped line. */
  wanted?: RegExp | undefined;
  /** What the scanner is to look for: see `termTable`. */
  terms?: TermTable | undefined;
}

/**
 * Bytes to lines. Long lines are clamped, the scanner fingerprints the rest, and they are decoded unless the sink
 * takes them as a block. The sink sees the same whatever the size of the writes.
 */
export class LineSplitter {
  private readonly stderr: boolean;
  private readonly counter: { lines: number };
  private readonly wanted: RegExp;
  private readonly terms: TermTable | undefined;
  private readonly keys = new KeyBlocks();
  private readonly block: ScannedLines;
  /** The unfinished last line: its clamped start if it is long, and the bytes after that. */
  private long: LongLine | undefined;
  private held = Buffer.alloc(0);
  private heldBytes = 0;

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
      const unfinished = this.heldBytes > 0 || this.long !== undefined;
      const whole = unfinished ? 0 : bytes.subarray(at, at + BLOCK_BYTES).lastIndexOf(LINE_FEED) + 1;
      at += whole > 0 ? this.readWhole(bytes.subarray(at, at + whole)) : this.readPart(bytes.subarray(at));
    }
  }

  end(): void {
    const line = this.lastLine(1);
    this.long = undefined;
    this.heldBytes = 0;
    if (!line) return;
    this.counter.lines++;
    this.push(line);
  }

  /** The unfinished last line as it stands, if there is one, numbered `ahead` of the last whole line. */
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
    if (this.heldBytes === 0 && !this.long) return undefined;
    const bytes = this.held.subarray(0, this.heldBytes);
    const excerpt: Excerpt = this.long ? finish(extend(this.long, bytes, this.wanted)) : { text: bytes.toString() };
    const records = scanLines(Buffer.concat([this.long ? Buffer.from(excerpt.text) : bytes, LINE_END]), this.terms);
    const line = lineFrom(records, 0, this.counter.lines + ahead, excerpt.text, this.stderr);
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

  /** Takes the first lines of some whole lines, and returns how many bytes they had. */
  private readWhole(bytes: Buffer): number {
    const { block, counter } = this;
    block.scan(bytes, counter.lines + 1, MAX_LINE_BYTES, this.terms);
    const count = block.length;
    const used = bytes.subarray(0, block.start(count));
    const hasKey = this.keys.isOpen || (mayHoldKey() && used.includes(KEY_END));
    const isTaken = !hasKey && !this.stderr && this.sink.takeBlock?.(block);
    if (!isTaken) this.pushAll(hasKey);
    counter.lines += count;
    block.release();
    return count === 0 ? this.readPart(bytes) : used.length;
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
