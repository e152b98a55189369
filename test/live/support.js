import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { BIN, CLEAN_ENV } from '../support/index.js';

/** Waits for as long as a loaded machine may need. */
export async function until(condition, describe = () => String(condition)) {
  for (const deadline = Date.now() + 60_000; !condition(); await sleep(20)) {
    if (Date.now() > deadline) throw new Error(`still waiting for ${describe()}`);
  }
}

/** Tries with a time limit that doubles, until the limit has left a command the time to get ready. */
export async function withEnoughTime(attempt, wasReady) {
  for (let seconds = 1; ; seconds *= 2) {
    const result = await attempt(seconds);
    if (wasReady(result) || seconds > 30) return { ...result, seconds };
  }
}

/** Starts a program, and collects what it prints. It is killed when the test ends. */
export function start(t, file, args, options = {}) {
  const child = spawn(file, args, { env: CLEAN_ENV, ...options });
  const running = {
    child,
    stdout: '',
    stderr: '',
    status: once(child, 'close').then(([code, signal]) => code ?? signal),
    shows: (pattern) =>
      until(
        () => pattern.test(running.stdout),
        () => `${pattern} in ${JSON.stringify(running.stdout + running.stderr)}`,
      ),
  };
  for (const name of ['stdout', 'stderr'])
    child[name].setEncoding('utf8').on('data', (text) => (running[name] += text));
  child.stdin.on('error', () => {});
  t.teardown(() => child.kill('SIGKILL'));
  return running;
}

export const startWeir = (t, args, options) => start(t, process.execPath, [BIN, ...args], options);

/** A process that has ended but has not been waited for does not count. */
export function isAlive(pid) {
  return /^\s*[^Z\s]/.test(spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).stdout);
}

export const jsonLines = (text) =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
