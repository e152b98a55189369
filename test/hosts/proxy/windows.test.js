import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import t from 'tap';
import { lines } from '../../support/index.js';
import { setUp } from './exchange.js';

/** About 12,000 tokens. */
const STEPS = Array.from({ length: 12 }, (_, page) => [
  'read_file',
  { path: `${page}.txt` },
  lines(30, (line) => `${page}.${line} ${'a line of notes '.repeat(6)}`),
]);
const OTHER = 500_000;

const SERVERS = {
  'llama-server': { '/props': { default_generation_settings: { n_ctx: 8192 } } },
  'llama-server with several models': {
    '/props': { default_generation_settings: { n_ctx: 0 } },
    '/v1/models': { data: [{ id: 'scripted', meta: { n_ctx: 8192, n_ctx_train: OTHER } }] },
  },
  vLLM: {
    '/v1/models': {
      data: [
        { id: 'other', max_model_len: OTHER },
        { id: 'scripted', max_model_len: 8192 },
      ],
    },
  },
  'LM Studio': {
    '/props': { error: 'Unexpected endpoint or method.' },
    '/v1/models': { data: [{ id: 'scripted' }] },
    '/api/v1/models': {
      models: [
        { key: 'other', loaded_instances: [] },
        {
          key: 'scripted',
          max_context_length: OTHER,
          loaded_instances: [{ id: 'i', config: { context_length: 8192 } }],
        },
      ],
    },
  },
  Ollama: { '/api/ps': { models: [{ name: 'scripted:latest', context_length: 8192 }] } },
};

async function setUpWith(t, answers, flags) {
  const setup = await setUp(t, 'chat', flags);
  setup.server.answers = answers;
  const isPruned = async () =>
    (await setup.exchange(setup.client.request(STEPS))).results[0].startsWith('[weir: pruned');
  return { ...setup, isPruned };
}

for (const [name, answers] of Object.entries(SERVERS)) {
  t.test(`the window comes from ${name}`, async (t) => {
    const { server, proxy, isPruned } = await setUpWith(t, answers);
    t.ok(await isPruned());
    t.equal(server.requests[0].headers.authorization, 'Bearer made-up-key', "it is asked with the agent's key");
    await proxy.stop();
    t.equal(proxy.log, "weir: the server's window is 8,192 tokens\n");
  });
}

t.test('without a window, one line asks for it and nothing is pruned', async (t) => {
  const { proxy, isPruned } = await setUpWith(t, { '/v1/models': { data: [{ id: 'scripted' }] } });
  t.same([await isPruned(), await isPruned(), await isPruned()], [false, false, false]);
  while (!proxy.log) await sleep(20);
  await proxy.stop();
  t.match(proxy.log, /^weir: nothing is pruned.*--window\n$/);
});

t.test('a model that is loaded by its first request gets its window then', async (t) => {
  const { server, proxy, client, api, isPruned } = await setUpWith(t, { '/api/ps': { models: [] } });
  const reply = proxy.send(api.path, { body: JSON.stringify(client.request([])) });
  await server.asked();
  server.answers = SERVERS.Ollama;
  await server.say('Loaded.');
  await reply;
  while (!proxy.log.includes('8,192')) await sleep(20);
  t.ok(await isPruned());
});

t.test('it gets its window too if the agent leaves at the last event', async (t) => {
  const { server, proxy, client, api } = await setUpWith(t, {});
  const outgoing = proxy.open(api.path, { body: JSON.stringify(client.request([])) });
  const { response } = await server.asked();
  server.answers = SERVERS.Ollama;
  response.writeHead(200, { 'content-type': 'text/event-stream' }).write('data: [DONE]\n\n');
  await once((await once(outgoing, 'response'))[0], 'data');
  outgoing.destroy();
  while (!proxy.log) await sleep(20);
  t.equal(proxy.log, "weir: the server's window is 8,192 tokens\n");
});

t.test('a server that was down or loading is asked again before the next request', async (t) => {
  const failures = { 502: ({ socket }) => socket.destroy(), 503: (_, response) => response.writeHead(503).end() };
  for (const [status, handler] of Object.entries(failures)) {
    const { server, proxy, client, api, isPruned } = await setUpWith(t, SERVERS['llama-server']);
    server.handler = handler;
    t.equal((await proxy.send(api.path, { body: JSON.stringify(client.request(STEPS)) })).status, Number(status));
    server.handler = undefined;
    t.ok(await isPruned());
    await proxy.stop();
    t.equal(proxy.log, "weir: the server's window is 8,192 tokens\n", 'and --window is not asked for');
  }
});

t.test("the lower of --window and the server's counts", async (t) => {
  t.ok(await (await setUpWith(t, SERVERS.Ollama, ['--window', String(OTHER)])).isPruned());
  const large = { '/props': { default_generation_settings: { n_ctx: OTHER } } };
  t.ok(await (await setUpWith(t, large, ['--window', '8192'])).isPruned());
});
