// Writes to stdout and stderr, whose readers may be slow or gone, and formats error messages.
import { fstatSync, writeSync } from 'node:fs';

const STDOUT = 1;
const STDERR = 2;
const RETRY_MS = 10;
/** After a stop signal or a timeout, Weir stops waiting for a reader that takes nothing for this long. */
const PATIENCE_MS = 1000;

interface Write {
  descriptor: number;
  bytes: Uint8Array;
}

/** What a full pipe has not taken yet, oldest first. */
const waiting: Write[] = [];
const readerless = new Set<number>();
let mayBlock = true;
let retry: NodeJS.Timeout | undefined;
let lastProgress = 0;
let hasLostOutput = false;

/** Writes directly, since setting up `process.stdout` takes longer than a small run. False if the pipe is full. */
function attempt(write: Write): boolean {
  try {
    while (write.bytes.length > 0) {
      write.bytes = write.bytes.subarray(writeSync(write.descriptor, write.bytes));
      lastProgress = Date.now();
    }
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'EAGAIN') return false;
    if (code === 'EPIPE' || code === 'EBADF') readerless.add(write.descriptor);
    else if (write.descriptor === STDOUT && !hasLostOutput) {
      hasLostOutput = true;
      waiting.push({ descriptor: STDERR, bytes: Buffer.from(errorLine(cannot('write the output', error).message)) });
    }
  }
  return true;
}

function writeWaiting(): void {
  clearTimeout(retry);
  while (waiting.length > 0) {
    if (attempt(waiting[0]!)) waiting.shift();
    else if (mayBlock) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, RETRY_MS);
    else return void (retry = setTimeout(writeWaiting, RETRY_MS).unref());
  }
}

/** Never throws. Returns false if the reader has gone, which is not an error. */
function writeTo(descriptor: number, data: string | Uint8Array): boolean {
  waiting.push({ descriptor, bytes: Buffer.from(data) });
  writeWaiting();
  return !readerless.has(descriptor);
}

export const print = (data: string | Uint8Array): boolean => writeTo(STDOUT, data);
export const printError = (data: string | Uint8Array): boolean => writeTo(STDERR, data);

/** From now on, output for a full pipe is buffered, so that timers and signals still work. See `isBackedUp`. */
export function neverBlock(): void {
  mayBlock = false;
  // Setting up Node's own stream for a pipe is the only way to make it non-blocking.
  if (isPipe(STDOUT)) void process.stdout;
  if (isPipe(STDERR)) void process.stderr;
}

export function isPipe(descriptor: number): boolean {
  const stats = fstatSync(descriptor);
  return stats.isFIFO() || stats.isSocket();
}

/** While this is true, the next update should be delayed. */
export const isBackedUp = (): boolean => waiting.length > 0;

/** Waits until all is written, or until `isOverdue` and the reader has stalled. False if any output was lost. */
export async function flushOutput(isOverdue: () => boolean): Promise<boolean> {
  for (lastProgress = Date.now(); isBackedUp(); await new Promise((resolve) => setTimeout(resolve, RETRY_MS))) {
    if (isOverdue() && Date.now() - lastProgress > PATIENCE_MS) return false;
  }
  return !hasLostOutput;
}

/** A message may quote outside text, so control characters are escaped before they reach the terminal. */
function errorLine(message: string): string {
  const spelled = (character: string): string => `\\x${character.charCodeAt(0).toString(16).padStart(2, '0')}`;
  return `weir: ${message.replace(/\p{Cc}/gu, spelled)}\n`;
}

/** Says what went wrong in one line on stderr. */
export const complain = (message: string): boolean => printError(errorLine(message));

const CAUSES: Record<string, string> = {
  ENOENT: 'no such file',
  EISDIR: 'it is a folder',
  EACCES: 'permission denied',
  ENOTDIR: 'part of the path is not a folder',
  ENOSPC: 'the disk is full',
};

/** The cause of an error in a few words, on one line. */
export function causeOf(error: unknown): string {
  const { code = '', message = String(error) } = Object(error) as NodeJS.ErrnoException;
  return CAUSES[code] ?? message.replaceAll('\n', ' ');
}

/** An error such as "cannot read a.log: no such file". */
export function cannot(action: string, cause: unknown): Error {
  return new Error(`cannot ${action}: ${causeOf(cause)}`, { cause });
}
