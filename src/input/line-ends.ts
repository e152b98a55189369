import { CARRIAGE_RETURN, LINE_FEED } from './text.js';

/** This much of the first line is checked for a progress display. */
const CHECKED_BYTES = 400;
/** What the first frame of a progress display has: nothing, a percentage, a bar, a spinner or an escape code. */
const PROGRESS_FRAME =
  /^\s*$|\d%|(?:^|[\s[(])\d{1,12} ?\/ ?\d{1,12}(?![\d/])|[#=>█]{3}|[\0\x1b]|(?:\.{3}|[|/\\⠁-⣿]) {0,8}$/;

/**
 * Converts a stream whose lines end in a lone carriage return to line feeds. Its first line decides whether it is one.
 */
export class LineEnds {
  private style: 'unknown' | 'returns' | 'line feeds' = 'unknown';
  private firstLine = Buffer.alloc(0);
  /** Set while a carriage return waits for the next byte, which may be its line feed. */
  private hasPendingReturn = false;

  constructor(private readonly emit: (bytes: Buffer) => void) {}

  write(bytes: Buffer): void {
    for (let at = 0; at < bytes.length;) {
      if (this.style === 'line feeds') return this.emit(bytes.subarray(at));
      at += this.readLine(bytes.subarray(at));
    }
  }

  end(): void {
    if (this.hasPendingReturn) this.emit(Buffer.of(LINE_FEED));
    this.hasPendingReturn = false;
  }

  /** Passes on bytes up to the next carriage return, and returns how many it used. */
  private readLine(bytes: Buffer): number {
    if (this.hasPendingReturn) this.emit(Buffer.of(bytes[0] === LINE_FEED ? CARRIAGE_RETURN : LINE_FEED));
    this.hasPendingReturn = false;
    const end = bytes.indexOf(CARRIAGE_RETURN);
    const line = bytes.subarray(0, end < 0 ? undefined : end);
    if (line.includes(LINE_FEED)) this.style = 'line feeds';
    if (this.style === 'unknown') {
      this.firstLine = Buffer.concat([this.firstLine, line.subarray(0, CHECKED_BYTES - this.firstLine.length)]);
      if (end >= 0) this.style = PROGRESS_FRAME.test(this.firstLine.toString()) ? 'line feeds' : 'returns';
    }
    if (this.style === 'line feeds') return 0;
    if (end < 0) {
      this.emit(bytes);
      return bytes.length;
    }
    // All lines up to any line feed go in one piece.
    const lineFeed = bytes.indexOf(LINE_FEED);
    const last = bytes.lastIndexOf(CARRIAGE_RETURN, lineFeed < 0 ? undefined : lineFeed);
    this.emit(Buffer.from(bytes.subarray(0, last).map((byte) => (byte === CARRIAGE_RETURN ? LINE_FEED : byte))));
    this.hasPendingReturn = true;
    return last + 1;
  }
}
