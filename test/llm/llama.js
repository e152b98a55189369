import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

export const KEY = 'made-up-key';
export const PATIENCE_SECONDS = 900;

/** A real llama-server with a small model, on a port that the system picks. */
export async function startLlama(t, window, ...more) {
  t.setTimeout(2000 * PATIENCE_SECONDS);
  const script = fileURLToPath(new URL('serve.sh', import.meta.url));
  const flags = ['--port', 0, '--api-key', KEY, '--ctx-size', window, '--threads', 1, ...more];
  const server = spawn('bash', [script, ...flags], { stdio: ['ignore', 'ignore', 'pipe'] });
  t.teardown(() => server.kill('SIGKILL'));
  process.on('exit', () => server.kill('SIGKILL'));

  let log = '';
  server.stderr.on('data', (text) => (log += text));
  const ended = once(server, 'exit');
  const address = () => /listening on (http:\S+)\s/.exec(log)?.[1];
  while (!address())
    if (await Promise.race([ended, sleep(200)])) throw new Error(`llama-server ended:\n${log.slice(-2000)}`);
  const get = (path) => fetch(address() + path, { headers: { authorization: `Bearer ${KEY}` } });
  while (!(await get('/health')).ok) await sleep(200);
  return { origin: address(), get };
}
