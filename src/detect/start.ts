import type { Reader } from '../readers/reader.js';

/** The first bytes of the input, with the stream that each came on, so that a reader can be given them later. */
export class InputStart {
  length = 0;
  private store = Buffer.alloc(0);
  /** Where each stretch of one stream ends. */
  private readonly runs: { end: number; stderr: boolean }[] = [];

  constructor(private readonly capacity: number) {}

  get isFull(): boolean {
    return this.length === this.capacity;
  }

  /** Both streams together. */
  get bytes(): Buffer {
    return this.store.subarray(0, this.length);
  }

  get stdout(): Buffer {
    const parts: Buffer[] = [];
    this.replay({ write: (bytes, stderr) => void (stderr || parts.push(bytes)) });
    return Buffer.concat(parts);
  }

  /** Returns how many of the bytes it had room for. */
  add(bytes: Buffer, stderr: boolean): number {
    const end = Math.min(this.capacity, this.length + bytes.length);
    if (this.store.length < end) this.store = Buffer.concat([this.bytes], Math.min(this.capacity, 2 * end));
    const taken = bytes.copy(this.store, this.length, 0, end - this.length);
    const last = this.runs.at(-1);
    if (last?.stderr === stderr) last.end = end;
    else this.runs.push({ end, stderr });
    this.length = end;
    return taken;
  }

  replay(reader: Pick<Reader, 'write'>, from = 0, to = this.length): void {
    for (const { end, stderr } of this.runs) {
      const stop = Math.min(end, to);
      if (stop <= from) continue;
      reader.write(this.store.subarray(from, stop), stderr);
      from = stop;
    }
  }
}
