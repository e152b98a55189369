import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import type { Readable } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { isatty } from 'node:tty';
import { load } from '../packages/load.js';
import { timerMs } from '../settings/setting.js';
import { abandon, closePipes, readPipe, realPipes } from './pipes.js';
import { ProcessTree } from './tree.js';

/** How long output is still read after the command has ended, for a filter such as `> >(tee log)` to finish. */
const LINGER_MS = 250;
/** Between SIGTERM and SIGKILL. */
const GRACE_MS = 2000;
const FORWARDED_SIGNALS = ['SIGHUP', 'SIGINT', 'SIGQUIT', 'SIGTERM', 'SIGUSR1', 'SIGUSR2'] as const;
const KEYBOARD_SIGNALS = ['SIGINT', 'SIGQUIT'];

export const exitCodeOf = (signal: NodeJS.Signals): number => 128 + constants.signals[signal];

export interface Outcome {
  /** As a shell would report it. */
  exitCode: number;
  /** The signal that ended the command. */
  signal: NodeJS.Signals | null;
  timedOut: boolean;
  /** Whether a process that the command left behind still held its stdout or stderr. */
  leftOpen: boolean;
}

interface RunOptions {
  /** Must not hold on to the bytes. */
  take(bytes: Buffer, stderr: boolean): void;
  /** In seconds. */
  timeout?: number | undefined;
  /** Ends the command and all that it started. */
  stop?: AbortSignal | undefined;
}

/** The command could not be started. */
export class StartError extends Error {
  override readonly name = 'StartError';
}

/** Whether `work` settles in time. */
function within(work: Promise<unknown>, milliseconds: number): Promise<boolean> {
  const { default: pTimeout } = load('p-timeout');
  return pTimeout(
    work.then(() => true),
    { milliseconds, fallback: () => false },
  );
}

/** Gives the child at once, so that no signal can come between its start and Weir's listening for signals. */
function start(
  [file = '', ...args]: string[],
  detached: boolean,
  take: RunOptions['take'],
): [ChildProcess, Readable[]] {
  const pipes = realPipes();
  try {
    const child = spawn(file, args, {
      stdio: ['inherit', pipes?.[0]!.write ?? 'pipe', pipes?.[1]!.write ?? 'pipe'],
      // Python holds back what it prints to a pipe, and loses it when it is killed.
      env: { PYTHONUNBUFFERED: '1', ...process.env },
      detached,
    });
    const readers = [child.stdout, child.stderr].map((socket, at) => {
      const pass = (bytes: Buffer): void => take(bytes, at === 1);
      return pipes ? readPipe(pipes[at]!.read, pass) : socket!.on('data', pass);
    });
    return [child, readers];
  } catch (cause) {
    closePipes(pipes, 'read');
    throw new StartError(file, { cause });
  } finally {
    closePipes(pipes, 'write');
  }
}

/** Runs a command to its end, with no shell in between. It shares Weir's stdin, and gets the signals that Weir gets. */
export async function runCommand(words: string[], { take, timeout, stop }: RunOptions): Promise<Outcome> {
  // Node can give a child its own group only with its own session, where it could not ask for a password on /dev/tty.
  const sharesTerminal = isatty(0);
  const forward = (signal: NodeJS.Signals): void => {
    // The terminal has sent these to the command itself, and many programs take a second one as "skip the clean-up".
    if (!(sharesTerminal && KEYBOARD_SIGNALS.includes(signal))) tree?.signalGroup(signal);
  };
  let tree: ProcessTree | undefined;
  // The listeners stay, so that a late signal cannot cost the digest. They do not keep the process alive.
  for (const signal of FORWARDED_SIGNALS) process.on(signal, forward);
  const [child, readers] = start(words, !sharesTerminal, take);
  if (child.pid === undefined) throw new StartError(words[0], { cause: (await once(child, 'error'))[0] });
  tree = new ProcessTree(child.pid, !sharesTerminal);
  const release = tree.tieToWeir();
  const exited = once(child, 'exit');
  const drained = Promise.all(readers.map((reader) => new Promise((resolve) => reader.on('close', resolve))));

  const ended = stop ? Promise.race([exited, once(stop, 'abort')]) : exited;
  const timedOut = !(await (timeout ? within(ended, timerMs(timeout)) : ended));
  if (timedOut || stop?.aborted) {
    tree.signalAll('SIGTERM');
    await within(Promise.all([exited, drained]), GRACE_MS);
    tree.signalAll('SIGKILL');
    // A process of another user, as under sudo, may not be Weir's to end.
    await within(exited, GRACE_MS);
    child.unref();
  }
  tree = undefined;
  release();
  if (readers.some(({ destroyed }) => !destroyed)) await within(drained, LINGER_MS);
  // On a busy machine the timer can be due before the pipes have been looked at.
  await nextTurn();
  const leftOpen = readers.some(({ destroyed }) => !destroyed);
  readers.forEach(abandon);
  const signal = child.signalCode;
  return { exitCode: child.exitCode ?? exitCodeOf(signal ?? 'SIGKILL'), signal, timedOut, leftOpen };
}
