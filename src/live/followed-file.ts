import { closeSync, fstatSync, readSync, type Stats, statSync } from 'node:fs';
import { BLOCK_BYTES } from '../input/scan.js';
import { openToRead } from './pipes.js';

/** This many of the last bytes are read again and compared, to detect a file that was emptied and has grown back. */
const WITNESS_BYTES = 256;

type Restart = 'replaced' | 'truncated';

/** Reads the file at a path as it grows, is rotated, or is emptied. */
export class FollowedFile {
  private descriptor: number | undefined;
  private opened: Stats | undefined;
  private position = 0;
  private witness = Buffer.alloc(0);
  private readonly buffer = Buffer.allocUnsafe(WITNESS_BYTES + BLOCK_BYTES);

  constructor(private readonly path: string) {}

  /**
   * Returns the next bytes (valid until the next call), or why the file has restarted, or undefined if nothing is new.
   */
  read(): Buffer | Restart | undefined {
    // Stat the path before reading, so that what the old file got just before its rotation is not lost.
    const named = statSync(this.path, { throwIfNoEntry: false });
    const { descriptor, opened } = this;
    if (descriptor === undefined) return named && this.open() ? this.readOn(this.descriptor!) : undefined;
    const bytes = this.readOn(descriptor);
    if (bytes || !named || (named.ino === opened!.ino && named.dev === opened!.dev)) return bytes;
    // A program goes on writing to its old file until it has been told of the new one.
    return named.size > 0 && this.open() ? 'replaced' : undefined;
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
    this.witness = Buffer.alloc(0);
  }

  private readOn(descriptor: number): Buffer | Restart | undefined {
    const { buffer, witness } = this;
    const length = readSync(descriptor, buffer, 0, witness.length + BLOCK_BYTES, this.position - witness.length);
    if (length < witness.length || witness.compare(buffer, 0, witness.length) !== 0) {
      this.rewind();
      return 'truncated';
    }
    if (length === witness.length) return undefined;
    this.position += length - witness.length;
    this.witness = Buffer.from(buffer.subarray(Math.max(0, length - WITNESS_BYTES), length));
    return buffer.subarray(witness.length, length);
  }
}
