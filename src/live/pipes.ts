// Creates and closes the pipes that carry a command's output.
import { execFileSync, spawn } from 'node:child_process';
import { closeSync, constants, mkdtempSync, openSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Readable } from 'node:stream';

export interface Pipe {
  read: number;
  write: number;
}

export function openToRead(path: string): number {
  // Without this flag, opening a named pipe waits for its writer.
  return openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
}

/**
 * Named pipes for a child's stdout and stderr, or undefined if Node's default must be used. Node's default is sockets,
 * which Linux cannot open as /dev/stderr. macOS can, and does not report the end of a named pipe to an event loop.
 */
export function createNamedPipes(): Pipe[] | undefined {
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

export function closePipes(pipes: Pipe[] | undefined, end: keyof Pipe): void {
  for (const pipe of pipes ?? []) closeSync(pipe[end]);
}

/**
 * Stops reading a pipe that some process still has open. Without a reader, that process would die at its next write, so
 * `cat` takes over until the last writer ends.
 */
export function detachReader(reader: Readable): void {
  if (reader.destroyed) return;
  spawn('cat', { stdio: [reader, 'ignore', 'ignore'], detached: true, cwd: '/' })
    .on('error', () => {})
    .unref();
  reader.destroy();
}
