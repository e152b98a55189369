import { writeSync } from 'node:fs';

const STDOUT = 1;
const STDERR = 2;
const RETRY_MS = 5;

/**
 * Writes straight to a descriptor, since setting up `process.stdout` takes longer than a small run.
 * Returns false if its reader has gone, which is no fault.
 */
function writeAll(descriptor: number, data: string | Uint8Array): boolean {
  const bytes = typeof data === 'string' ? Buffer.from(data) : data;
  for (let at = 0; at < bytes.length;) {
    try {
      at += writeSync(descriptor, bytes, at);
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code === 'EPIPE' || code === 'EBADF') return false;
      if (code !== 'EAGAIN') throw error;
      // Another process has made the shared pipe non-blocking, and it is full.
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, RETRY_MS);
    }
  }
  return true;
}

export const print = (data: string | Uint8Array): boolean => writeAll(STDOUT, data);
export const printError = (data: string | Uint8Array): boolean => writeAll(STDERR, data);

const CAUSES: Record<string, string> = {
  ENOENT: 'no such file',
  EISDIR: 'it is a folder',
  EACCES: 'permission denied',
  ENOTDIR: 'part of the path is not a folder',
  ENOSPC: 'the disk is full',
};

/** The cause of a fault in a few words, on one line. */
export function causeOf(error: unknown): string {
  const { code = '', message = String(error) } = Object(error) as NodeJS.ErrnoException;
  return CAUSES[code] ?? message.replaceAll('\n', ' ');
}

/** Such as "cannot read a.log: no such file". */
export function cannot(action: string, cause: unknown): Error {
  return new Error(`cannot ${action}: ${causeOf(cause)}`, { cause });
}
