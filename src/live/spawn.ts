// Starts a child process, and reports its true exit status.
import { type ChildProcess, spawn, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { Worker } from 'node:worker_threads';
import { EXIT, exitCodeOf } from './exit-codes.js';

export interface ExitStatus {
  /** As a shell would report it. */
  exitCode: number;
  /** The signal that ended the command, such as `SIGTERM`, or `signal 35` for one without a name. */
  signal: string | null;
}

export interface Child extends Partial<Pick<ChildProcess, 'stdout' | 'stderr'>> {
  pid: number;
  ended: Promise<ExitStatus>;
  /** Lets Weir exit while the child still runs. */
  unref(): void;
}

type Exit = [code: number | null, signal: NodeJS.Signals | null];

export const exitStatusOf = ([code, signal]: Exit): ExitStatus => ({ exitCode: code ?? exitCodeOf(signal!), signal });

export async function spawnDirectly(file: string, args: string[], options: SpawnOptions): Promise<Child> {
  const child = spawn(file, args, options);
  await once(child, 'spawn');
  const ended = once(child, 'exit').then((exit) => exitStatusOf(exit as Exit));
  return { pid: child.pid!, stdout: child.stdout, stderr: child.stderr, ended, unref: () => child.unref() };
}

/** The thread sleeps until `wakeFlag` is set, so that its event loop does not collect the child's status early. */
const PARENT_THREAD = `
  const { parentPort, workerData: { file, args, options, wakeFlag } } = require('node:worker_threads');
  const child = require('node:child_process').spawn(file, args, options);
  child.on('exit', (...exit) => parentPort.postMessage(exit));
  if (child.pid) {
    parentPort.postMessage(child.pid);
    Atomics.wait(wakeFlag, 0, 0);
  }`;

const SIGNAL_BITS = 0x7f;
/** Numbers of fields in /proc/PID/stat, as in proc(5). Fields 3 and 4 are the state and the parent. */
const FIRST_OTHER_FIELD = 5;
const STATUS_FIELD = 52;

/** For an ended process that has not been reaped: the signal that ended it, or 0 if none. Undefined while it runs. */
function fatalSignal(pid: number): number | undefined {
  try {
    const [state, parent, ...rest] = readFileSync(`/proc/${pid}/stat`, 'latin1').split(') ').at(-1)!.split(' ');
    // In a sandbox, /proc may number processes as the outside does.
    if (Number(parent) !== process.pid) return 0;
    return state === 'Z' ? Number(rest[STATUS_FIELD - FIRST_OTHER_FIELD]) & SIGNAL_BITS : undefined;
  } catch {
    return 0;
  }
}

/**
 * For Linux, where Node reports a child that a real-time signal ended as one that exited with 0. The true status can be
 * read only before Node collects it, so the child is started from a thread that is held back until then.
 */
export async function spawnFromThread(file: string, args: string[], options: SpawnOptions): Promise<Child> {
  const wakeFlag = new Int32Array(new SharedArrayBuffer(4));
  const workerData = { file, args, options, wakeFlag };
  const thread = new Worker(PARENT_THREAD, {
    eval: true,
    workerData,
    execArgv: [],
    env: {},
    stdout: true,
    stderr: true,
  });
  const [pid] = (await once(thread, 'message')) as [number];
  let signal: number | undefined;
  const checkForExit = (): void => {
    signal ??= fatalSignal(pid);
    if (signal === undefined) return;
    Atomics.store(wakeFlag, 0, 1);
    Atomics.notify(wakeFlag, 0);
  };
  const ended = once(thread, 'message').then(([exit]: Exit[]) =>
    signal && !exit![1] ? { exitCode: EXIT.signalled + signal, signal: `signal ${signal}` } : exitStatusOf(exit!),
  );
  process.on('SIGCHLD', checkForExit);
  checkForExit();
  return { pid, ended, unref: () => thread.unref() };
}
