import { closeSync, fchmodSync, fstatSync, openSync, writeSync } from 'node:fs';
import { LINE_FEED } from '../input/text.js';

const PRIVATE = 0o600;
/** A longer unfinished line is written as it comes. A line of the other stream may then land inside it. */
const MAX_HELD_BYTES = 64 << 10;
const NO_ROOM = ['ENOSPC', 'EDQUOT'];

/** All of a command's output in a file. The two streams are merged by whole lines, as a digest numbers them. */
export class Copy {
  bytes = 0;
  /** Why the copy stops short, if it does. */
  fault: unknown;
  private descriptor: number | undefined;
  private readonly unfinished: [stdout: Buffer, stderr: Buffer] = [Buffer.alloc(0), Buffer.alloc(0)];

  /** Throws if the path is wrong, but not if the disk is full: the command matters more than its copy. */
  constructor(readonly path: string) {
    try {
      this.descriptor = openSync(path, 'w', PRIVATE);
      // A file that was there before has its old mode.
      if (fstatSync(this.descriptor).isFile()) fchmodSync(this.descriptor, PRIVATE);
    } catch (error) {
      if (!NO_ROOM.includes((error as NodeJS.ErrnoException).code ?? '')) throw error;
      this.fault = error;
    }
  }

  write(bytes: Buffer, stderr: boolean): void {
    const stream = stderr ? 1 : 0;
    const held = this.unfinished[stream];
    const isTooLong = held.length + bytes.length > MAX_HELD_BYTES && !bytes.includes(LINE_FEED);
    const ready = isTooLong ? bytes.length : bytes.lastIndexOf(LINE_FEED) + 1;
    if (ready > 0) {
      this.append(held);
      this.append(bytes.subarray(0, ready));
    }
    this.unfinished[stream] = Buffer.concat(ready > 0 ? [bytes.subarray(ready)] : [held, bytes]);
  }

  end(): void {
    const [stdout, stderr] = this.unfinished;
    this.append(stdout);
    if (stdout.length > 0 && stderr.length > 0) this.append(Buffer.of(LINE_FEED));
    this.append(stderr);
    this.attempt(closeSync);
  }

  private append(bytes: Buffer): void {
    this.attempt((descriptor) => {
      for (let at = 0, written; at < bytes.length; at += written) {
        written = writeSync(descriptor, bytes, at);
        this.bytes += written;
      }
    });
  }

  /** Nothing is written after a fault, so that the file is a true beginning with no hole in it. */
  private attempt(work: (descriptor: number) => void): void {
    try {
      if (!this.fault) work(this.descriptor!);
    } catch (error) {
      this.fault = error;
    }
  }
}
