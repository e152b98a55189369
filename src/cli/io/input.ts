// Opens and reads the input of `weir [FILE]`.
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import type { Readable } from 'node:stream';
import { BLOCK_BYTES } from '../../input/scan.js';
import { limitHeapGrowth, skipOptimizing } from '../v8-flags.js';
import { cannot, isPipe } from './output.js';
import { Progress } from './progress.js';

const STDIN = 0;
/** For an input of up to this size, the heap stays small without tuning, and optimized code would come too late. */
const SMALL_BYTES = 64 << 10;
/** Up to this size, V8 finds little to optimize. */
const TINY_BYTES = 8 << 10;

/** The bytes are only valid during the call: they are a view of one buffer, so that reading makes no garbage. */
type BytesHandler = (bytes: Buffer) => void;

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

/** Lets signal handlers and timers run. */
const nextTurn = (): Promise<void> => new Promise((resolve) => setImmediate(resolve));

/** A stream for a pipe or a terminal, where a blocking read would keep signal handlers from running. */
async function streamOf(descriptor: number, onBytes: BytesHandler): Promise<Readable | undefined> {
  if (isPipe(descriptor)) return (await import('../../live/read-pipe.js')).readPipe(descriptor, onBytes, true);
  if (!fstatSync(descriptor).isCharacterDevice()) return undefined;
  const { isatty, ReadStream } = await import('node:tty');
  return isatty(descriptor) ? new ReadStream(descriptor).on('data', onBytes) : undefined;
}

async function readFile(descriptor: number, onBytes: BytesHandler, stop: AbortSignal): Promise<void> {
  const buffer = Buffer.allocUnsafe(BLOCK_BYTES);
  while (!stop.aborted) {
    const length = readSync(descriptor, buffer);
    if (length === 0) break;
    onBytes(buffer.subarray(0, length));
    await nextTurn();
  }
  if (descriptor !== STDIN) closeSync(descriptor);
}

async function readStream(stream: Readable, stop: AbortSignal): Promise<void> {
  stop.addEventListener('abort', () => stream.destroy());
  await new Promise((resolve, reject) => stream.on('end', resolve).on('close', resolve).on('error', reject));
  // A host that ends a whole pipeline closes the input and signals Weir at once, and the signal arrives second.
  await nextTurn();
}

/** Reads an open input to its end, or until `stop`. */
export async function readInput(descriptor: number, onBytes: BytesHandler, stop: AbortSignal): Promise<void> {
  const progress = new Progress();
  let total = 0;
  // The start is held back until it is known whether the input is small, since that decides how V8 is tuned.
  const held: Buffer[] = [];
  const passHeld = (): void => held.splice(0).forEach((bytes) => onBytes(bytes));
  const count: BytesHandler = (bytes) => {
    total += bytes.length;
    progress.add(bytes.length);
    if (total <= SMALL_BYTES) return void held.push(Buffer.from(bytes));
    void limitHeapGrowth();
    passHeld();
    onBytes(bytes);
  };
  try {
    // Awaited here, since a file's first chunk alone can grow the heap before the call in `count` takes effect.
    if (fstatSync(descriptor).size > SMALL_BYTES) await limitHeapGrowth();
    const stream = await streamOf(descriptor, count);
    await (stream ? readStream(stream, stop) : readFile(descriptor, count, stop));
  } finally {
    progress.end();
    if (total > TINY_BYTES) await skipOptimizing();
    passHeld();
  }
}
