import { execFileSync, spawn } from 'node:child_process';
import { closeSync, constants, mkdtempSync, openSync, rmSync } from 'node:fs';
import { Socket, type SocketConstructorOpts } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Readable } from 'node:stream';

/** What a pipe holds on Linux. */
const PIPE_BYTES = 64 << 10;

interface Pipe {
  read: number;
  write: number;
}

export function openToRead(path: string): number {
  // Without this flag, opening a named pipe waits for its writer.
  return openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
}

/**
 * Pipes for a child's stdout and stderr, or nothing where Node's own will have to do. Those are sockets, which Linux
 * cannot open as /dev/stderr. macOS can, and does not tell an event loop when a named pipe has ended.
 */
export function realPipes(): Pipe[] | undefined {
  if (process.platform !== 'linux') return undefined;
  let folder: string | undefined;
  try {
    folder = mkdtempSync(join(tmpdir(), 'weir-'));
    const paths = [join(folder, 'stdout'), join(folder, 'stderr')];
    execFileSync('mkfifo', ['--', ...paths], { stdio: 'ignore' });
    return paths.map((path) => ({ read: openToRead(path), write: openSync(path, 'w') }));
  } catch {
    // With no folder to write in, the command should still run.
    return undefined;
  } finally {
    if (folder) rmSync(folder, { recursive: true });
  }
}

/** Reads a pipe into one buffer, so that a flood makes no garbage. `take` must not hold on to the bytes. */
export function readPipe(fd: number, take: (bytes: Buffer) => void): Readable {
  const buffer = Buffer.allocUnsafe(PIPE_BYTES);
  const onread = { buffer, callback: (length: number) => void take(buffer.subarray(0, length)) };
  return new Socket({ fd, writable: false, onread } as SocketConstructorOpts);
}

export function closePipes(pipes: Pipe[] | undefined, end: keyof Pipe): void {
  for (const pipe of pipes ?? []) closeSync(pipe[end]);
}

/**
 * Stops reading a pipe that some process still holds. With no reader its next write would kill it, so `cat` takes
 * over, and ends by itself when the last writer does.
 */
export function abandon(reader: Readable): void {
  if (reader.destroyed) return;
  spawn('cat', { stdio: [reader, 'ignore', 'ignore'], detached: true, cwd: '/' })
    .on('error', () => {})
    .unref();
  reader.destroy();
}
