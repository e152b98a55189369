import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { pipeline } from 'node:stream/promises';
import { exitCodeOf } from '../../live/exit-codes.js';
import type { Answers } from './answers.js';
import { relay } from './relay.js';

const FORWARDED_SIGNALS = ['SIGHUP', 'SIGINT', 'SIGQUIT', 'SIGTERM', 'SIGUSR1', 'SIGUSR2'] as const;

/** A pipe breaks when its reader has gone. Its writer then finds out as it would without a proxy. */
const ignoreBrokenPipe = (): void => {};

/** Stands between this process's client and a server until the server ends. Gives its exit code, as a shell would. */
export async function proxy([program = '', ...args]: string[], answers: Answers): Promise<number> {
  const server = spawn(program, args, { stdio: ['pipe', 'pipe', 'inherit'] });
  const forward = (signal: NodeJS.Signals): unknown => server.kill(signal);
  for (const signal of FORWARDED_SIGNALS) process.on(signal, forward);
  await once(server, 'spawn');
  const requests = relay((line) => answers.expect(line));
  const replies = relay((line) => answers.rewrite(line));
  pipeline(process.stdin, requests, server.stdin).catch(ignoreBrokenPipe);
  const delivered = pipeline(server.stdout, replies, process.stdout, { end: false }).catch(ignoreBrokenPipe);
  const [code, signal] = (await once(server, 'exit')) as [number | null, NodeJS.Signals];
  for (const name of FORWARDED_SIGNALS) process.off(name, forward);
  await delivered;
  process.stdin.destroy();
  return code ?? exitCodeOf(signal);
}
