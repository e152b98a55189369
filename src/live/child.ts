// Runs the command of `weir run`: starts it, forwards signals, enforces the timeout, and reads all of its output.
import type { StdioOptions } from 'node:child_process';
import { once } from 'node:events';
import type { Readable } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { isatty } from 'node:tty';
import { load } from '../packages/load.js';
import { timerMs } from '../settings/setting.js';
import { isFilterRunning } from './descriptors.js';
import { detachReader, closePipes, type Pipe, createNamedPipes } from './pipes.js';
import { readPipe } from './read-pipe.js';
import { type Child, type ExitStatus, exitStatusOf, spawnDirectly, spawnFromThread } from './spawn.js';
import { ProcessTree } from './tree.js';

/** How long output is still read after the command has ended: always, and while a filter such as `tee` is running. */
const LINGER_MS = 250;
const FILTER_MS = 5000;
/** Between SIGTERM and SIGKILL. */
const GRACE_MS = 2000;
const FORWARDED_SIGNALS = ['SIGHUP', 'SIGINT', 'SIGQUIT', 'SIGTERM', 'SIGUSR1', 'SIGUSR2'] as const;
const KEYBOARD_SIGNALS = ['SIGINT', 'SIGQUIT'];

export interface CommandOutcome extends ExitStatus {
  timedOut: boolean;
  /** Whether a process that the command left behind still held its stdout or stderr. */
  leftOpen: boolean;
  /** Whether that process may be a filter with some of the command's output left to print. */
  mayHoldOutput: boolean;
}

export interface RunOptions {
  /** Receives the output. The bytes are only valid during the call. */
  take(bytes: Buffer, stderr: boolean): void;
  /** In seconds. */
  timeout?: number | undefined;
  /** Ends the command and all that it started. */
  stop?: AbortSignal | undefined;
  /** The descriptors above stderr that the command gets. */
  descriptors: number[];
}

/** The command could not be started. */
export class StartError extends Error {
  override readonly name = 'StartError';
}

/** Whether `work` settles in time. */
function settlesWithin(work: Promise<unknown>, milliseconds: number): Promise<boolean> {
  const { default: pTimeout } = load('p-timeout');
  return pTimeout(
    work.then(() => true),
    { milliseconds, fallback: () => false },
  );
}

async function start(words: string[], detached: boolean, descriptors: number[], pipes?: Pipe[]): Promise<Child> {
  const [file = '', ...args] = words;
  const stdio: StdioOptions = [0, pipes?.[0]!.write ?? 'pipe', pipes?.[1]!.write ?? 'pipe'];
  for (let at = stdio.length; at <= Math.max(...descriptors); at++)
    stdio.push(descriptors.includes(at) ? at : 'ignore');
  // Python buffers what it prints to a pipe, and loses that output when it is killed.
  const env = { PYTHONUNBUFFERED: '1', ...process.env };
  try {
    return await (pipes ? spawnFromThread : spawnDirectly)(file, args, { stdio, env, detached });
  } catch (cause) {
    closePipes(pipes, 'read');
    throw new StartError(file, { cause });
  } finally {
    closePipes(pipes, 'write');
  }
}

/** Waits for output that is still on its way, but not for a daemon. Returns whether a filter may still be running. */
async function waitForOutput(drained: Promise<unknown>, pipes: Pipe[] | undefined): Promise<boolean> {
  // Without real pipes, Weir cannot tell a filter from a daemon.
  if (!pipes) return !(await settlesWithin(drained, GRACE_MS));
  const deadline = Date.now() + FILTER_MS;
  const ends = pipes.map(({ read }) => read);
  while (Date.now() < deadline) {
    const isDrained = await settlesWithin(drained, LINGER_MS);
    if (isDrained || !isFilterRunning(ends)) return false;
  }
  return true;
}

/** Runs a command to its end, with no shell in between. It shares Weir's stdin, and gets the signals that Weir gets. */
export async function runCommand(
  words: string[],
  { take, timeout, stop, descriptors }: RunOptions,
): Promise<CommandOutcome> {
  // Node can give a child its own group only with its own session, where it could not ask for a password on /dev/tty.
  const sharesTerminal = isatty(0);
  const earlySignals: NodeJS.Signals[] = [];
  let forward = (signal: NodeJS.Signals): unknown => earlySignals.push(signal);
  // The listeners are never removed, so that a late signal cannot kill Weir before it prints the digest.
  for (const signal of FORWARDED_SIGNALS) process.on(signal, () => forward(signal));
  const pipes = createNamedPipes();
  const child = await start(words, !sharesTerminal, descriptors, pipes);
  const tree = new ProcessTree(child.pid, !sharesTerminal);
  const release = tree.killIfWeirDies();
  // The terminal has already sent a key's signal to the command, and many take a second one as "skip the clean-up".
  forward = (signal) => {
    if (!sharesTerminal || !KEYBOARD_SIGNALS.includes(signal)) tree.signalGroup(signal);
  };
  for (const signal of earlySignals) tree.signalGroup(signal);

  const readers = [child.stdout, child.stderr].map((socket, at): Readable => {
    const pass = (bytes: Buffer): void => take(bytes, at === 1);
    return pipes ? readPipe(pipes[at]!.read, pass) : socket!.on('data', pass);
  });
  const isOpen = (): boolean => readers.some(({ destroyed }) => !destroyed);
  const drained = Promise.all(readers.map((reader) => new Promise((resolve) => reader.on('close', resolve))));
  let status = exitStatusOf([null, 'SIGKILL']);
  const exited = child.ended.then((real) => (status = real));

  const ended = stop ? Promise.race([exited, once(stop, 'abort')]) : exited;
  const timedOut = !(await (timeout ? settlesWithin(ended, timerMs(timeout)) : ended));
  if (timedOut || stop?.aborted) {
    tree.signalAll('SIGTERM');
    await settlesWithin(Promise.all([exited, drained]), GRACE_MS);
    tree.signalAll('SIGKILL');
    // Weir may have no right to end a process of another user, as under sudo.
    await settlesWithin(exited, GRACE_MS);
    child.unref();
  }
  forward = () => {};
  release();
  const mayBeFilter = isOpen() ? await waitForOutput(drained, pipes) : false;
  // On a busy machine the timer can fire before the pipes have been polled.
  await nextTurn();
  const leftOpen = isOpen();
  readers.forEach(detachReader);
  return { ...status, timedOut, leftOpen, mayHoldOutput: leftOpen && mayBeFilter };
}
