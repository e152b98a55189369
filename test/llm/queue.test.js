import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import t from 'tap';
import { compact } from '../../dist/index.js';
import { fallsBack, LOG, says, serve, SUMMARY } from './server.js';

/** A server that leaves its response open. `arrived` gives that response. */
async function stalled(t) {
  let arrive;
  const arrived = new Promise((resolve) => (arrive = resolve));
  return { ...(await serve(t, (body, request, response) => void arrive(response))), arrived };
}

/** Gives a function that puts the clock forward. */
function clock(t) {
  const now = performance.now.bind(performance);
  let ahead = 0;
  performance.now = () => now() + ahead;
  t.teardown(() => delete performance.now);
  return (seconds) => (ahead += 1000 * seconds);
}

t.test('the deadline covers a body that trickles, and the request is aborted', async (t) => {
  const { llm, arrived } = await stalled(t);
  const timers = t.capture(globalThis, 'setTimeout', setTimeout);
  const result = fallsBack(t, LOG, { llm: { ...llm, deadlineSeconds: 150 } }, /deadline of 150 s passed/);
  const response = await arrived;
  // The timer that was set before the request is the one that ends it, whatever has come since.
  const [expire] = timers.args().find(([, milliseconds]) => milliseconds === 150_000);
  for (let piece = 0; piece < 5; piece++) await sleep(20, response.write(' '));
  expire();
  await Promise.all([result, once(response, 'close')]);
  t.notOk(response.writableEnded);
});

t.test('deadlines at the ends of their range', async (t) => {
  await fallsBack(t, LOG, { llm: { ...(await stalled(t)).llm, deadlineSeconds: 0 } }, /deadline of 0 s/);
  const { llm } = await serve(t, () => sleep(20).then(says(SUMMARY)));
  t.equal((await compact(LOG, { llm: { ...llm, deadlineSeconds: 1e9 } })).mode, 'summarized');
});

t.test('one request runs at a time', async (t) => {
  let running = 0;
  let most = 0;
  const { llm } = await serve(t, async () => {
    most = Math.max(most, ++running);
    await sleep(50);
    running--;
    return says(SUMMARY)();
  });
  const digests = await Promise.all([1, 2, 3, 4].map(() => compact(LOG, { llm })));
  t.same([...new Set(digests.map(({ mode }) => mode))], ['summarized']);
  t.equal(most, 1);
});

t.test(
  'time in the queue counts, and a call that expires there is neither sent nor held against the server',
  async (t) => {
    const first = await stalled(t);
    const ahead = compact(LOG, { llm: first.llm });
    const response = await first.arrived;
    const { llm, requests } = await serve(t, says(SUMMARY));
    for (let call = 0; call < 4; call++)
      await fallsBack(t, LOG, { llm: { ...llm, deadlineSeconds: 0.01 } }, /deadline/);
    response.end(JSON.stringify(says(SUMMARY)().body));
    t.equal((await ahead).mode, 'summarized');
    t.equal((await compact(LOG, { llm })).mode, 'summarized');
    t.equal(requests.length, 1);
  },
);

t.test("the caller's signal rejects, and aborts the request", async (t) => {
  const { llm, arrived } = await stalled(t);
  const controller = new AbortController();
  const result = compact(LOG, { llm, signal: controller.signal });
  const closed = once(await arrived, 'close');
  controller.abort(new Error('no longer wanted'));
  await t.rejects(result, { message: 'no longer wanted' });
  await closed;
});

t.test('three failures in a row pause calls for a minute', async (t) => {
  const advance = clock(t);
  let answer = () => ({ status: 500, body: {} });
  const { llm, requests } = await serve(t, () => answer());
  const call = (reason) => fallsBack(t, LOG, { llm }, reason);
  for (const reason of [/500/, /500/, /500/, /paused after 3 failures in a row/]) await call(reason);
  t.equal(requests.length, 3);
  t.equal((await compact(LOG, { llm: (await serve(t, says(SUMMARY))).llm })).mode, 'summarized', 'not other servers');

  advance(61);
  for (const reason of [/500/, /paused after 4 failures/]) await call(reason);
  advance(61);
  answer = says(SUMMARY);
  t.equal((await compact(LOG, { llm })).mode, 'summarized');
  answer = says('');
  for (const reason of [/empty/, /empty/, /empty/, /paused after 3/]) await call(reason);
});

t.test('Retry-After is heeded, up to five minutes', async (t) => {
  const advance = clock(t);
  const { llm } = await serve(t, () => ({ status: 503, headers: { 'retry-after': '86400' }, body: {} }));
  await fallsBack(t, LOG, { llm }, /503/);
  advance(200);
  await fallsBack(t, LOG, { llm }, /paused after the server asked/);
  advance(101);
  await fallsBack(t, LOG, { llm }, /503/);
});
