// The round trip with llama-server and a real model. `npm run test:llm` runs it.
import { setTimeout as sleep } from 'node:timers/promises';
import t from 'tap';
import { compact } from '../../dist/index.js';
import { KEY, PATIENCE_SECONDS, startLlama } from './llama.js';
import { fallsBack, LOG, PROSE } from './server.js';

const { origin, get } = await startLlama(t, 1024);

/** Each call has a model name of its own, which llama-server ignores, so that failures do not add up to a pause. */
let calls = 0;
const llm = (changes) => ({
  ...{ baseUrl: origin, apiKey: KEY, model: `call-${calls++}`, deadlineSeconds: PATIENCE_SECONDS, inputChars: 700 },
  ...changes,
});
const timeout = 1000 * PATIENCE_SECONDS;

t.test('the model writes a summary that passes the checks', { timeout }, async (t) => {
  // So small a model sometimes invents a number, which the checks refuse. Whether it does varies with the processor.
  const digests = [];
  for (const inputChars of [300, 500, 700])
    digests.push(await compact(PROSE, { llm: llm({ inputChars }), kind: 'prose' }));
  const { text, mode, reason } = digests.find((digest) => digest.mode === 'summarized') ?? digests[0];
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
