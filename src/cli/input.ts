import { closeSync, fstatSync, openSync, read, readSync } from 'node:fs';
import { promisify } from 'node:util';
import { BLOCK_BYTES } from '../input/scan.js';
import { limitHeapGrowth } from './heap.js';
import { cannot } from './output.js';
import { Progress } from './progress.js';

const STDIN = 0;
/** Up to here the heap stays small by itself. */
const SMALL_BYTES = 32 << 10;
const RETRY_MS = 10;

/** Opens a file, or standard input without one or for `-`. */
export function openInput(file: string | undefined): number {
  try {
    const descriptor = file === undefined || file === '-' ? STDIN : openSync(file, 'r');
    if (fstatSync(descriptor).isDirectory()) throw Object.assign(new Error(), { code: 'EISDIR' });
    return descriptor;
  } catch (error) {
    throw cannot(`read ${file ?? 'standard input'}`, error);
  }
}

/** Waits off the main thread, so that the progress line goes on while a pipe is silent. */
async function readPipe(descriptor: number, buffer: Buffer): Promise<number> {
  for (;;) {
    try {
      return (await promisify(read)(descriptor, buffer, 0, buffer.length, null)).bytesRead;
    } catch (error) {
      // Another process has made the shared pipe non-blocking, and it is empty.
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') throw error;
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

/** The bytes of an open file. Each chunk is a view of one buffer, valid until the next, so reading makes no garbage. */
export async function* chunksOf(descriptor: number): AsyncGenerator<Buffer> {
  const buffer = Buffer.allocUnsafe(BLOCK_BYTES);
  const isFile = fstatSync(descriptor).isFile();
  const progress = new Progress();
  try {
    for (
      let total = 0, length;
      (length = isFile ? readSync(descriptor, buffer) : await readPipe(descriptor, buffer));
    ) {
      if ((total += length) > SMALL_BYTES) await limitHeapGrowth();
      progress.add(length);
      yield buffer.subarray(0, length);
    }
  } finally {
    progress.end();
    if (descriptor !== STDIN) closeSync(descriptor);
  }
}
