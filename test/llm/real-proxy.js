// `weir proxy` before llama-server and a real model. `npm run test:llm` runs it.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import t from 'tap';
import { APIS } from '../hosts/proxy/apis.js';
import { CLIENTS } from '../hosts/proxy/client.js';
import { startProxy } from '../hosts/proxy/proxy.js';
import { logOf } from '../hosts/texts.js';
import { lines } from '../support/index.js';
import { KEY, PATIENCE_SECONDS, startLlama } from './llama.js';

const WINDOW = 2048;
// The model's own template has no tools.
const template = fileURLToPath(new URL('tools.jinja', import.meta.url));
const { origin, get } = await startLlama(t, WINDOW, '--chat-template-file', template);
const proxy = await startProxy(t, origin);
const timeout = 1000 * PATIENCE_SECONDS;
const headers = { authorization: `Bearer ${KEY}`, 'content-type': 'application/json' };
const pageOf = (page) => lines(14, (line) => `${page}.${line} ${'a line of notes '.repeat(6)}`);
const STEPS = [
  ...Array.from({ length: 6 }, (_, page) => ['read_file', { path: `${page}.txt` }, pageOf(page)]),
  ['bash', { command: 'make' }, logOf(2000)],
];

function bodyOf(name, fields, steps = STEPS) {
  const request = { ...CLIENTS[name].request(steps), max_tokens: 8, max_output_tokens: 8, ...fields };
  // The server wants reasoning as text.
  if (request.input) request.input = request.input.filter(({ type }) => type !== 'reasoning');
  return JSON.stringify(request);
}

for (const [name, { path }] of Object.entries(APIS)) {
  t.test(`${name}: a history that the server refuses fits through the proxy`, { timeout }, async (t) => {
    const direct = await fetch(origin + path, { method: 'POST', headers, body: bodyOf(name) });
    t.match(await direct.text(), 'exceed_context_size_error');
    for (const stream of [false, true]) {
      const { status, text } = await proxy.send(path, { headers, body: bodyOf(name, { stream }) });
      t.equal(status, 200, text.slice(0, 200));
      // A stream may have no words, since the server streams nothing of a call that the token limit cuts short.
      t.match(text, /"(?:predicted_n|output_tokens)":[1-9]/, 'the model answers');
      if (!stream) t.match(CLIENTS[name].parse(text, stream).words, /\w/, 'its words arrive');
    }
  });

  const skip = name === 'messages' && 'the server takes no bias in this API, so the model makes no call';
  t.test(`${name}: the server's own stream of a call is passed or stopped`, { timeout, skip }, async (t) => {
    // The bias starts a call, and a schema with only one value makes the model write that call.
    async function replyWith(content) {
      const properties = { path: { enum: ['a.txt'] }, content: { enum: [content] } };
      const schema = { type: 'object', properties, required: ['path', 'content'], additionalProperties: false };
      const [tool] = CLIENTS[name].request([], { write_file: [] }).tools;
      Object.assign(tool.function ?? tool, { parameters: schema });
      const fields = {
        tools: [tool],
        tool_choice: 'required',
        parallel_tool_calls: false,
        stream: true,
        cache_prompt: false,
        temperature: 0,
        logit_bias: [['<tool_call>', 12]],
      };
      const body = bodyOf(name, { ...fields, max_tokens: 300, max_output_tokens: 300 }, STEPS.slice(-1));
      return CLIENTS[name].parse((await proxy.send(path, { headers, body })).text, true);
    }
    t.match(await replyWith('done'), { calls: [['write_file', { content: 'done' }]], callsTools: true });
    t.match(await replyWith('[… lines 2-999]'), { calls: { length: 0 }, callsTools: false, words: 'was stopped' });
  });
}

t.test("the window is the server's, and its refusals pass", { timeout }, async (t) => {
  t.equal(proxy.log, "weir: the server's window is 2,048 tokens\n");
  t.match(await proxy.send(APIS.chat.path, { body: bodyOf('chat') }), { status: 401, text: 'Invalid API Key' });
});

t.test('a client that goes away stops the model', { timeout }, async (t) => {
  const body = bodyOf('chat', { stream: true, ignore_eos: true, max_tokens: 500 });
  const [reply] = await once(proxy.open(APIS.chat.path, { headers, body }), 'response');
  await once(reply, 'data');
  reply.destroy();
  const slot = async () => (await (await get('/slots')).json())[0];
  while ((await slot()).is_processing) await sleep(200);
  t.ok([(await slot()).next_token].flat()[0].n_decoded < 100);
});
