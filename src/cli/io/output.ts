// Writes to stdout and stderr, whose readers may be slow or gone, and formats error messages.
import { fstatSync, writeSync } from 'node:fs';

/** Erases the current row of a terminal. */
export const CLEAR_LINE = '\r\x1b[K';
const STDOUT = 1;
const STDERR = 2;
const RETRY_MS = 10;
/** After a stop signal or a timeout, Weir stops waiting for a reader that takes nothing for this long. */
const STALL_TIMEOUT_MS = 1000;

interface Write {
  descriptor: number;
  bytes: Uint8Array;
}

/** What a full pipe has not taken yet, oldest first. */
const pendingWrites: Write[] = [];
const closedByReader = new Set<number>();
let mayBlock = true;
let retry: NodeJS.Timeout | undefined;
let lastProgress = 0;
let hasLostOutput = false;

/** Writes directly, since setting up `process.stdout` takes longer than a small run. False if the pipe is full. */
function tryWrite(write: Write): boolean {
  try {
    while (write.bytes.length > 0) {
      write.bytes = write.bytes.subarray(writeSync(write.descriptor, write.bytes));
      lastProgress = Date.now();
    }
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'EAGAIN') return false;
    if (code === 'EPIPE' || code === 'EBADF') closedByReader.add(write.descriptor);
    else if (write.descriptor === STDOUT && !hasLostOutput) {
      hasLostOutput = true;
      pendingWrites.push({
        descriptor: STDERR,
        bytes: Buffer.from(errorLine(cannot('write the output', error).message)),
      });
    }
  }
  return true;
}

function writePending(): void {
  clearTimeout(retry);
  while (pendingWrites.length > 0) {
    const isDone = tryWrite(pendingWrites[0]!);
    if (isDone) pendingWrites.shift();
    else if (mayBlock) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, RETRY_MS);
    else {
      retry = setTimeout(writePending, RETRY_MS).unref();
      return;
    }
  }
}

/** Never throws. Returns false if the reader has gone, which is not an error. */
function writeTo(descriptor: number, data: string | Uint8Array): boolean {
  pendingWrites.push({ descriptor, bytes: Buffer.from(data) });
  writePending();
  return !closedByReader.has(descriptor);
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
export const isBackedUp = (): boolean => pendingWrites.length > 0;

/** Waits until all is written, or until `isOverdue` and the reader has stalled. False if any output was lost. */
export async function flushOutput(isOverdue: () => boolean): Promise<boolean> {
  lastProgress = Date.now();
  while (isBackedUp()) {
    if (isOverdue() && Date.now() - lastProgress > STALL_TIMEOUT_MS) return false;
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
  return !hasLostOutput;
}

/** A message may quote outside text, so control characters are escaped before they reach the terminal. */
function errorLine(message: string): string {
  const escape = (character: string): string => `\\x${character.charCodeAt(0).toString(16).padStart(2, '0')}`;
  return `weir: ${message.replace(/\p{Cc}/gu, escape)}\n`;
}

/** Says what went wrong in one line on stderr. */
export const printErrorLine = (message: string): boolean => printError(errorLine(message));

const CAUSES: Record<string, string> = {
  ENOENT: 'no such file',
  EISDIR: 'it is a folder',
  EACCES: 'permission denied',
  ENOTDIR: 'part of the path is not a folder',
  ENOSPC: 'the disk is full',
  EADDRINUSE: 'it is in use',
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
