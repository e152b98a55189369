// Writes the saved copy of `weir run --keep`.
import { LINE_FEED } from '../input/text.js';

/** A longer unfinished line is written as it comes. A line of the other stream may then land inside it. */
const MAX_PENDING_BYTES = 64 << 10;

/** Where a copy goes. */
export interface CopyTarget {
  path: string;
  /** Returns how many of the bytes were written, or throws. */
  write(bytes: Buffer): number;
  close?(): void;
  /** Set only if Weir chose the file's name. A file that the user named is never removed. */
  remove?(): void;
}

/** All of a command's output in a file. The two streams are merged by whole lines, as a digest numbers them. */
export class OutputCopy {
  bytes = 0;
  private readonly unfinished: [stdout: Buffer, stderr: Buffer] = [Buffer.alloc(0), Buffer.alloc(0)];

  /** `error` says why the copy is incomplete, if it is. */
  constructor(
    private readonly target: CopyTarget,
    public error?: unknown,
  ) {}

  get path(): string {
    return this.target.path;
  }

  write(bytes: Buffer, stderr: boolean): void {
    const stream = stderr ? 1 : 0;
    const pending = this.unfinished[stream];
    const isTooLong = pending.length + bytes.length > MAX_PENDING_BYTES && !bytes.includes(LINE_FEED);
    const ready = isTooLong ? bytes.length : bytes.lastIndexOf(LINE_FEED) + 1;
    if (ready > 0) {
      this.append(pending);
      this.append(bytes.subarray(0, ready));
    }
    this.unfinished[stream] = Buffer.concat(ready > 0 ? [bytes.subarray(ready)] : [pending, bytes]);
  }

  end(): void {
    const [stdout, stderr] = this.unfinished;
    this.append(stdout);
    if (stdout.length > 0 && stderr.length > 0) this.append(Buffer.of(LINE_FEED));
    this.append(stderr);
    this.attempt(() => this.target.close?.());
  }

  /** Removes a copy that no digest refers to. */
  remove(): void {
    this.target.remove?.();
  }

  private append(bytes: Buffer): void {
    this.attempt(() => {
      for (let at = 0, written; at < bytes.length; at += written) {
        written = this.target.write(bytes.subarray(at));
        this.bytes += written;
      }
    });
  }

  /** Nothing is written after an error, so that the file is a prefix of the output, without gaps. */
  private attempt(work: () => void): void {
    try {
      if (!this.error) work();
    } catch (error) {
      this.error = error;
    }
  }
}
