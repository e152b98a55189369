import type { Reader } from '../readers/reader.js';

/** The first bytes of the input, with the stream that each came on, so that a reader can be given them later. */
export class InputStart {
  length = 0;
  private buffer = Buffer.alloc(0);
  /** Where each run of bytes from one stream ends. */
  private readonly segments: { end: number; stderr: boolean }[] = [];

  constructor(private readonly capacity: number) {}

  get isFull(): boolean {
    return this.length === this.capacity;
  }

  /** Both streams together. */
  get bytes(): Buffer {
    return this.buffer.subarray(0, this.length);
  }

  /** The stdout among the first `length` bytes of both streams. */
  stdoutWithin(length: number): Buffer {
    const parts: Buffer[] = [];
    const write = (bytes: Buffer, stderr: boolean): void => {
      if (!stderr) parts.push(bytes);
    };
    this.replay({ write }, 0, Math.min(length, this.length));
    return Buffer.concat(parts);
  }

  /** Returns how many of the bytes fitted. */
  add(bytes: Buffer, stderr: boolean): number {
    const end = Math.min(this.capacity, this.length + bytes.length);
    if (this.buffer.length < end) this.buffer = Buffer.concat([this.bytes], Math.min(this.capacity, 2 * end));
    const copied = bytes.copy(this.buffer, this.length, 0, end - this.length);
    const last = this.segments.at(-1);
    if (last?.stderr === stderr) last.end = end;
    else this.segments.push({ end, stderr });
    this.length = end;
    return copied;
  }

  replay(reader: Pick<Reader, 'write'>, from = 0, to = this.length): void {
    for (const { end, stderr } of this.segments) {
      const stop = Math.min(end, to);
      if (stop <= from) continue;
      reader.write(this.buffer.subarray(from, stop), stderr);
      from = stop;
    }
  }
}
