import { readSync } from 'node:fs';
import { Socket, type SocketConstructorOpts } from 'node:net';
import type { Readable } from 'node:stream';

/** The capacity of a pipe on Linux. */
const PIPE_BYTES = 64 << 10;
const END_POLL_MS = 100;

/**
 * Reads a pipe into one reused buffer, so that a flood makes no garbage. The bytes are only valid during `onBytes`.
 * `hadWriter` is false for a named pipe that was opened without waiting for a writer.
 */
export function readPipe(fd: number, onBytes: (bytes: Buffer) => void, hadWriter = false): Readable {
  const buffer = Buffer.allocUnsafe(PIPE_BYTES);
  const callback = (length: number): void => {
    hadWriter = true;
    onBytes(buffer.subarray(0, length));
  };
  const socket = new Socket({ fd, writable: false, onread: { buffer, callback } } as SocketConstructorOpts);
  if (process.platform === 'linux') return socket;

  // kqueue does not report the end of a named pipe, so poll for it. A read returns 0 only when there is no writer.
  const timer = setInterval(() => {
    try {
      const length = readSync(fd, buffer);
      if (length > 0) callback(length);
      else if (hadWriter) socket.push(null);
    } catch {
      hadWriter = true;
    }
  }, END_POLL_MS).unref();
  const stop = (): void => clearInterval(timer);
  return socket.on('end', stop).on('close', stop).resume();
}
