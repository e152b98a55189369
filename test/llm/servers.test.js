// Each server acts as the source and docs of its namesake say.
import { once } from 'node:events';
import t from 'tap';
import { compact } from '../../dist/index.js';
import { completion, fallsBack, LOG, says, serve, SUMMARY } from './server.js';

const THOUGHT = 'Let me think about job 987654.';
const ANALYSIS = '<|channel|>analysis<|message|>Let me think about the jobs.<|end|>';
const FINAL = '<|start|>assistant<|channel|>final<|message|>';
const byTemplate = (body) => body.chat_template_kwargs?.enable_thinking === false;
const byEffort = (body) => body.reasoning_effort === 'none';
const fault = (status, body, headers) => ({ status, body, headers });
const detailed = { error: { message: 'private words', type: 'error', param: null, code: null } };

const SERVERS = {
  'mlx_lm.server': {
    stopsThinking: byTemplate,
    thinking: [
      { reasoning: THOUGHT, content: SUMMARY },
      { content: `${ANALYSIS}${FINAL}${SUMMARY}` },
      { content: `${FINAL}${SUMMARY}<|return|>` },
    ],
    midThought: { reasoning: THOUGHT, content: null },
    faults: [fault(404, { error: 'private words' })],
  },
  oMLX: {
    stopsThinking: byTemplate,
    thinking: [{ reasoning_content: THOUGHT, content: SUMMARY }],
    midThought: { content: 'Let me think about the jobs' },
    faults: [
      ...[400, 401, 409].map((status) => fault(status, detailed)),
      fault(422, { detail: 'private words' }),
      fault(503, detailed, { 'retry-after': '1' }),
    ],
  },
  'LM Studio': {
    stopsThinking: byEffort,
    thinking: [
      { reasoning_content: THOUGHT, content: SUMMARY },
      { reasoning: THOUGHT, content: SUMMARY },
      { content: `<think>${THOUGHT}</think>\n\n${SUMMARY}` },
    ],
    midThought: { reasoning_content: THOUGHT, content: '' },
    faults: [fault(400, { error: 'private words' })],
  },
  Ollama: {
    stopsThinking: byEffort,
    thinking: [{ reasoning: THOUGHT, content: SUMMARY }],
    midThought: { reasoning: THOUGHT, content: '' },
    faults: [400, 404, 503].map((status) => fault(status, detailed)),
  },
  'llama-server': {
    stopsThinking: (body) => byTemplate(body) || byEffort(body),
    thinking: [{ reasoning_content: THOUGHT, content: SUMMARY }, { content: `${THOUGHT}\n</think>\n${SUMMARY}` }],
    midThought: { reasoning_content: THOUGHT, content: '' },
    faults: [fault(503, { error: { code: 503, message: 'private words', type: 'unavailable_error' } })],
  },
};

for (const [name, { stopsThinking, thinking, midThought, faults }] of Object.entries(SERVERS)) {
  t.test(name, async (t) => {
    const obeying = await serve(t, (body) =>
      stopsThinking(body) && body.max_tokens === 700 ? says(SUMMARY)() : completion(midThought, 'length'),
    );
    const summarized = await compact(LOG, { llm: obeying.llm });
    t.equal(summarized.mode, 'summarized', 'thinking is turned off, and the reply is capped');

    for (const message of thinking) {
      const { llm } = await serve(t, () => completion(message));
      t.same(await compact(LOG, { llm }), summarized, 'reasoning that comes all the same is dropped');
    }
    await fallsBack(t, LOG, { llm: (await serve(t, () => completion(midThought, 'length'))).llm }, /was cut off/);
    for (const reply of faults) {
      const { llm } = await serve(t, () => reply);
      t.notMatch(await fallsBack(t, LOG, { llm }, new RegExp(`answered ${reply.status} \\(|answered 422`)), /private/);
    }
  });
}

t.test('status 200 without a summary', async (t) => {
  for (const [body, reason] of [
    [{ error: 'context overflow' }, /reported an error/],
    [{ choices: [] }, /was empty/],
    [{ choices: [null] }, /was empty/],
    ['null', /was empty/],
    ['<html>Sign in</html>', /not JSON/],
    [completion({ content: 'x'.repeat(1 << 20) }).body, /over \d+ KB/],
  ]) {
    await fallsBack(t, LOG, { llm: (await serve(t, () => ({ body }))).llm }, reason);
  }
});

t.test('channels without a final one are no summary', async (t) => {
  await fallsBack(t, LOG, { llm: (await serve(t, says(ANALYSIS))).llm }, /no final channel/);
});

const event = (data) => `data: ${JSON.stringify(data)}\r\n\r\n`;
const delta = (delta, reason = null) => event({ choices: [{ delta, finish_reason: reason }] });

t.test('a streamed reply', async (t) => {
  const streams = async (body) =>
    (await serve(t, () => ({ headers: { 'content-type': 'text/event-stream' }, body }))).llm;
  const words = SUMMARY.split(/(?= )/).map((content) => delta({ content }));
  const start = `: keepalive\n\n${delta({ role: 'assistant', content: null, reasoning: THOUGHT })}${words.join('')}`;
  const whole = await compact(LOG, { llm: (await serve(t, says(SUMMARY))).llm });
  for (const end of [`${delta({}, 'stop')}${event({ choices: [], usage: {} })}data: [DONE]\n\n`, 'data:[DONE]'])
    t.same(await compact(LOG, { llm: await streams(start + end) }), whole);
  await fallsBack(t, LOG, { llm: await streams(start) }, /was cut off/);
  await fallsBack(t, LOG, { llm: await streams(`${start}${delta({}, 'length')}data: [DONE]\n\n`) }, /was cut off/);
  await fallsBack(t, LOG, { llm: await streams(start + event(detailed)) }, /reported an error/);
});

t.test('a server that notices a lost client only by writing can stop', async (t) => {
  const stop = new AbortController();
  let written;
  const { llm, requests } = await serve(t, (body, request, response) => {
    written = once(response, 'close');
    response.write(delta({ content: 'Release' }), () => stop.abort());
  });
  await t.rejects(compact(LOG, { llm, signal: stop.signal }));
  t.equal(requests[0].body.stream, true);
  await t.resolves(written);
});

t.test('status 101 holds up neither this summary nor the next', async (t) => {
  for (const headers of ['Connection: upgrade\r\nUpgrade: websocket\r\n', '']) {
    const { llm, requests } = await serve(t, (body, { socket }) =>
      requests.length > 1 ? says(SUMMARY)() : void socket.end(`HTTP/1.1 101 Switching Protocols\r\n${headers}\r\n`),
    );
    await fallsBack(t, LOG, { llm }, /without an answer|answered 101/);
    t.equal((await compact(LOG, { llm })).mode, 'summarized');
  }
});

t.test('a strict server is asked once more, without the fields for thinking', async (t) => {
  for (const status of [400, 422]) {
    const isExtended = (body) => 'reasoning_effort' in body || 'chat_template_kwargs' in body;
    const { llm, requests } = await serve(t, (body) => (isExtended(body) ? fault(status, detailed) : says(SUMMARY)()));
    t.equal((await compact(LOG, { llm })).mode, 'summarized');
    t.equal(requests.length, 2);
  }
});

t.test('no model is named unless one is set, since that could unload the loaded one', async (t) => {
  const { llm, requests } = await serve(t, says(SUMMARY));
  await compact(LOG, { llm });
  await compact(LOG, { llm: { ...llm, model: 'small', maxTokens: 90 } });
  t.notOk('model' in requests[0].body);
  t.match(requests[1].body, { model: 'small', max_tokens: 90, temperature: 0 });
});

t.test('each way to write the address reaches the same route', async (t) => {
  const { llm, origin, requests } = await serve(t, says(SUMMARY));
  const paths = ['', '/', '/v1', '/v1/', '/v1/chat/completions'];
  for (const path of paths) await compact(LOG, { llm: { ...llm, baseUrl: origin + path } });
  t.same(
    requests.map(({ url }) => url),
    paths.map(() => '/v1/chat/completions'),
  );
});

t.test('the key goes to the server and nowhere else', async (t) => {
  const other = await serve(t, says(SUMMARY));
  const { llm, requests } = await serve(t, () => fault(307, '', { location: `${other.origin}/v1/chat/completions` }));
  await fallsBack(t, LOG, { llm: { ...llm, apiKey: 'made-up-key\n' } }, /answered 307$/);
  t.equal(requests[0].headers.authorization, 'Bearer made-up-key');
  t.same(other.requests, []);
  t.notMatch(await fallsBack(t, LOG, { llm: { ...llm, apiKey: 'made\nup' } }, /ERR_INVALID_CHAR/), /made/);
});

t.test('a broken connection', async (t) => {
  const silent = await serve(t, (body, request) => void request.socket.destroy());
  await fallsBack(t, LOG, { llm: silent.llm }, /request failed \(ECONNRESET\)/);
  const halfway = await serve(t, (body, request, response) => void response.write('{', () => response.destroy()));
  await fallsBack(t, LOG, { llm: halfway.llm }, /request failed \(ECONNRESET\)/);
  silent.close();
  await fallsBack(t, LOG, { llm: silent.llm }, /request failed \(ECONNREFUSED\)/);
});
