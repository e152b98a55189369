// The round trip with llama-server and a real model. `npm run test:llm` runs it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import t from 'tap';
import { compact } from '../../dist/index.js';
import { fallsBack, LOG, PROSE } from './server.js';

const KEY = 'made-up-key';
const PATIENCE_SECONDS = 900;
t.setTimeout(2000 * PATIENCE_SECONDS);

const probe = createServer().listen(0, '127.0.0.1');
await once(probe, 'listening');
const { port } = probe.address();
await once(probe.close(), 'close');

const script = fileURLToPath(new URL('serve.sh', import.meta.url));
const flags = ['--port', port, '--api-key', KEY, '--ctx-size', 1024, '--threads', 1];
const server = spawn('bash', [script, ...flags], { stdio: 'ignore' });
t.teardown(() => server.kill('SIGKILL'));
process.on('exit', () => server.kill('SIGKILL'));

const origin = `http://127.0.0.1:${port}`;
const get = (path) => fetch(origin + path, { headers: { authorization: `Bearer ${KEY}` } }).catch(() => undefined);
while (!(await get('/health'))?.ok) {
  if (server.exitCode !== null || server.signalCode) throw new Error(`llama-server ended: run ${script} to see why`);
  await sleep(200);
}

/** Each call has a model name of its own, which llama-server ignores, so that failures do not add up to a pause. */
let calls = 0;
const llm = (changes) => ({
  ...{ baseUrl: origin, apiKey: KEY, model: `call-${calls++}`, deadlineSeconds: PATIENCE_SECONDS, inputChars: 700 },
  ...changes,
});
const timeout = 1000 * PATIENCE_SECONDS;

t.test('the model writes a summary that passes the checks', { timeout }, async (t) => {
  const { text, mode, reason } = await compact(PROSE, { llm: llm(), kind: 'prose' });
  t.equal(mode, 'summarized', reason);
  const summary = /not a quotation\]\n(.*)\n\[weir: end/s.exec(text)?.[1];
  t.comment(summary);
  t.match(summary, /tide|harbour/i, 'it is about the text');
  t.ok(text.length <= 4000);
});

t.test("the server's refusals and limits leave the plain digest", { timeout }, async (t) => {
  await fallsBack(t, PROSE, { llm: llm({ maxTokens: 2 }), kind: 'prose' }, /was cut off/);
  await fallsBack(t, LOG, { llm: llm({ apiKey: 'another' }) }, /answered 401/);
  await fallsBack(t, PROSE, { llm: llm({ inputChars: 12_000 }), kind: 'prose' }, /answered 400/);
});

t.test('past the deadline, the plain digest comes and the server is left idle', { timeout }, async (t) => {
  await fallsBack(t, LOG, { llm: llm({ deadlineSeconds: 0.05 }) }, /deadline/);
  while ((await (await get('/slots')).json()).some((slot) => slot.is_processing)) await sleep(200);
});
