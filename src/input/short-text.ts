import { LINE_FEED } from './text.js';

/** Holds the input for as long as it may still fit the budget, with stdout and stderr merged by whole lines. */
export class ShortText {
  private lines: Buffer[] = [];
  private unfinished: [stdout: Buffer[], stderr: Buffer[]] = [[], []];
  private bytes = 0;

  constructor(private readonly maxBytes: number) {}

  write(bytes: Buffer, stderr: boolean): void {
    this.bytes += bytes.length;
    if (this.bytes > this.maxBytes) {
      this.lines = [];
      this.unfinished = [[], []];
      return;
    }
    const unfinished = this.unfinished[stderr ? 1 : 0];
    const end = bytes.lastIndexOf(LINE_FEED) + 1;
    if (end > 0) this.lines.push(Buffer.concat([...unfinished.splice(0), bytes.subarray(0, end)]));
    if (end < bytes.length) unfinished.push(Buffer.from(bytes.subarray(end)));
  }

  /** All of the input, unless it has grown too long. */
  get(): Buffer | undefined {
    if (this.bytes > this.maxBytes) return undefined;
    const [stdout, stderr] = this.unfinished;
    const between = stdout.length > 0 && stderr.length > 0 ? [Buffer.of(LINE_FEED)] : [];
    return Buffer.concat([...this.lines, ...stdout, ...between, ...stderr]);
  }
}
