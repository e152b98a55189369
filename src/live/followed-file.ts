import { closeSync, fstatSync, readSync, type Stats, statSync } from 'node:fs';
import { BLOCK_BYTES } from '../input/scan.js';
import { openToRead } from './pipes.js';

/** This many of the last bytes are read again and compared, to detect a file that was emptied and has grown back. */
const OVERLAP_BYTES = 256;

type Restart = 'replaced' | 'truncated';

/** Reads the file at a path as it grows, is rotated, or is emptied. */
export class FollowedFile {
  private descriptor: number | undefined;
  private opened: Stats | undefined;
  private position = 0;
  private overlap = Buffer.alloc(0);
  private readonly buffer = Buffer.allocUnsafe(OVERLAP_BYTES + BLOCK_BYTES);

  constructor(private readonly path: string) {}

  /**
   * Returns the next bytes (valid until the next call), or why the file has restarted, or undefined if nothing is new.
   */
  read(): Buffer | Restart | undefined {
    // Stat the path before reading, so that what the old file got just before its rotation is not lost.
    const atPath = statSync(this.path, { throwIfNoEntry: false });
    const { descriptor, opened } = this;
    if (descriptor === undefined) {
      if (atPath) this.open();
      return this.descriptor === undefined ? undefined : this.readNext(this.descriptor);
    }
    const bytes = this.readNext(descriptor);
    if (bytes || !atPath || (atPath.ino === opened!.ino && atPath.dev === opened!.dev)) return bytes;
    // A program goes on writing to its old file until it has been told of the new one.
    if (atPath.size === 0) return undefined;
    const isOpen = this.open();
    return isOpen ? 'replaced' : undefined;
  }

  close(): void {
    if (this.descriptor !== undefined) closeSync(this.descriptor);
    this.descriptor = undefined;
  }

  /** Returns false if the file has been removed meanwhile. */
  private open(): boolean {
    let descriptor;
    try {
      descriptor = openToRead(this.path);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'ENOENT') return false;
      throw error;
    }
    this.close();
    this.descriptor = descriptor;
    this.opened = fstatSync(descriptor);
    this.rewind();
    return true;
  }

  private rewind(): void {
    this.position = 0;
    this.overlap = Buffer.alloc(0);
  }

  private readNext(descriptor: number): Buffer | Restart | undefined {
    const { buffer, overlap } = this;
    const length = readSync(descriptor, buffer, 0, overlap.length + BLOCK_BYTES, this.position - overlap.length);
    if (length < overlap.length || overlap.compare(buffer, 0, overlap.length) !== 0) {
      this.rewind();
      return 'truncated';
    }
    if (length === overlap.length) return undefined;
    this.position += length - overlap.length;
    this.overlap = Buffer.from(buffer.subarray(Math.max(0, length - OVERLAP_BYTES), length));
    return buffer.subarray(overlap.length, length);
  }
}
