import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { PassThrough, type Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { setImmediate as nextPoll, setTimeout as sleep } from 'node:timers/promises';
import { exitCodeOf } from '../../live/exit-codes.js';
import type { Messages } from './messages.js';
import { Outbox, relay } from './relay.js';

const FORWARDED_SIGNALS = ['SIGHUP', 'SIGINT', 'SIGQUIT', 'SIGTERM', 'SIGUSR1', 'SIGUSR2'] as const;
/** How long a server's output may stay open after its exit, for a filter such as `tee` to finish. */
const LINGER_MS = 250;
/** The most to read after the server's exit. A pipe holds less, so anything beyond this was written after the exit. */
const LINGER_BYTES = 1 << 20;

/** The server has closed its stdin. The client then notices the broken pipe just as it would without a proxy. */
const ignoreBrokenPipe = (): void => {};

/**
 * Forwards what the server wrote before it exited, however slow the client is. It does not wait for the end of the
 * pipe, which a child of the server may hold open for ever.
 */
async function drain(stdout: Readable, output: PassThrough): Promise<void> {
  const limit = output.writableLength + LINGER_BYTES;
  stdout.unpipe(output).on('data', (chunk: Buffer) => {
    output.write(chunk);
    if (output.writableLength > limit) stdout.destroy();
  });
  // After a slow digest the timer fires before the pipe has been read, so wait for one more turn of the event loop.
  const deadline = sleep(LINGER_MS, undefined, { ref: false }).then(() => nextPoll());
  if (!stdout.closed) await Promise.race([once(stdout.resume(), 'close'), deadline]);
  stdout.destroy();
  output.end();
}

/**
 * Runs the server, and relays between it and this process's client until it exits. Returns its exit code, as a shell
 * would.
 */
export async function proxy([program = '', ...args]: string[], messages: Messages): Promise<number> {
  const server = spawn(program, args, { stdio: ['pipe', 'pipe', 'inherit'] });
  const forward = (signal: NodeJS.Signals): unknown => server.kill(signal);
  for (const signal of FORWARDED_SIGNALS) process.on(signal, forward);
  await once(server, 'spawn');
  const outbox = new Outbox();
  const requests = relay((line) => {
    const answer = messages.fromClient(line);
    if (answer === undefined) return undefined;
    outbox.send(answer);
    return '';
  });
  const replies = relay((line) => messages.fromServer(line));
  const output = server.stdout.pipe(new PassThrough(), { end: false });
  pipeline(process.stdin, requests, server.stdin).catch(ignoreBrokenPipe);
  const delivered = pipeline(output, replies, outbox, process.stdout, { end: false }).catch(() => {
    server.stdout.destroy();
  });
  const [code, signal] = (await once(server, 'exit')) as [number | null, NodeJS.Signals];
  for (const name of FORWARDED_SIGNALS) process.off(name, forward);
  await drain(server.stdout, output);
  await delivered;
  process.stdin.destroy();
  return code ?? exitCodeOf(signal);
}
