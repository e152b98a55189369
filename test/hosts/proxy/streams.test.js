import { mock } from 'node:test';
import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import t from 'tap';
import { stringifyChanged } from '../../../dist/hosts/common/members.js';
import { CHAT } from '../../../dist/hosts/proxy/apis/chat.js';
import { MESSAGES } from '../../../dist/hosts/proxy/apis/messages.js';
import { RESPONSES } from '../../../dist/hosts/proxy/apis/responses.js';
import { checkStream } from '../../../dist/hosts/proxy/replies.js';
import { seeded } from '../../support/index.js';
import { APIS } from './apis.js';
import { CLIENTS } from './client.js';

const MAPPINGS = { chat: CHAT, responses: RESPONSES, messages: MESSAGES };
const callOf = (name, at) => ({ id: `c${at}`, name, args: JSON.stringify({ at }) });

async function checked(api, chunks, usages = []) {
  const hooks = { noteUsage: (tokens) => usages.push(tokens), check: (tool) => (tool === 'bad' ? 'No.' : undefined) };
  let text = '';
  for await (const part of checkStream(api, chunks, hooks, (error) => t.error(error))) text += part;
  return text;
}

for (const [name, api] of Object.entries(MAPPINGS)) {
  t.test(`${name}: only the stopped calls go, however the stream is chunked`, async (t) => {
    const tools = fc.array(fc.constantFrom('good', 'bad'), { maxLength: 4 });
    const property = fc.asyncProperty(tools, fc.integer({ min: 1, max: 500 }), async (names, size) => {
      const stream = APIS[name].events({ words: 'So.', calls: names.map(callOf), tokens: 77 }).join('');
      const usages = [];
      const text = await checked(api, stream.match(new RegExp(`[^]{1,${size}}`, 'g')), usages);
      const kept = names.flatMap((tool, at) => (tool === 'good' ? [[tool, { at }]] : []));
      const reasons = '\n\n[weir: a call of bad was stopped. No.]\n'.repeat(names.length - kept.length);
      t.same(CLIENTS[name].parse(text, true), { words: `So.${reasons}`, calls: kept, callsTools: kept.length > 0 });
      return usages.at(-1) === 77 && (kept.length < names.length || text === stream);
    });
    await fc.assert(property, seeded(40));
  });

  t.test(`${name}: a call that takes long does not leave the stream silent`, async (t) => {
    mock.timers.enable({ apis: ['Date'] });
    t.teardown(() => mock.timers.reset());
    const events = APIS[name].events({ calls: [callOf('good', 0)], tokens: 1 });
    function* slowly() {
      for (const event of events) {
        mock.timers.tick(6000);
        yield event;
      }
    }
    const text = await checked(api, slowly());
    t.ok(text.split('\n\n').length >= events.length + 3, 'an event stands in for each that waits');
    t.notMatch(text, 'response.in_progress', "OpenAI's SDK would take that for all of the reply so far");
    t.same(CLIENTS[name].parse(text, true), { words: '', calls: [['good', { at: 0 }]], callsTools: true });
  });
}

t.test('chat: whole calls under one index, and a stream without a reason for its end', async (t) => {
  const chunk = (name, id) => ({
    choices: [{ delta: { tool_calls: [{ index: 0, id, function: { name, arguments: '{}' } }] } }],
  });
  const timings = { choices: [], timings: { prompt_n: 5, cache_n: 70 } };
  const events = [chunk('bad', 'a'), chunk('good', 'b'), timings].map((data) => JSON.stringify(data));
  const usages = [];
  const text = await checked(
    CHAT,
    [...events, '[DONE]'].map((data) => `data: ${data}\n\n`),
    usages,
  );
  t.match(CLIENTS.chat.parse(text, true), { words: 'was stopped', calls: { length: 1, 0: ['good', {}] } });
  t.ok(text.endsWith('data: [DONE]\n\n'));
  t.same(usages, [75], "llama-server's timings count as usage");
});

t.test('chat: a server that ends the reply with each call, or twice', async (t) => {
  const chunk = (...calls) => {
    const pieces = calls.map(([index, name]) => ({ index, id: name, function: { name, arguments: '{}' } }));
    return `data: ${JSON.stringify({ choices: [{ delta: { tool_calls: pieces }, finish_reason: 'tool_calls' }] })}\n\n`;
  };
  const replyTo = async (...chunks) => CLIENTS.chat.parse(await checked(CHAT, chunks), true);
  t.same((await replyTo(chunk([0, 'bad']), chunk([1, 'good']))).calls, [['good', {}]]);
  t.equal((await replyTo(chunk([0, 'bad']), chunk())).callsTools, false);
});

t.test('a changed copy keeps the order of keys and the text of numbers', async (t) => {
  const json = '{"seed":12345678901234567890,"9":1.50,"2":[1e400],"text":"long"}';
  const parsed = JSON.parse(json);
  t.equal(stringifyChanged(json, parsed, { ...parsed, text: 'short' }), json.replace('long', 'short'));
});

t.test('a changed copy of any JSON is written as its own value', (t) => {
  const property = fc.property(fc.jsonValue(), fc.jsonValue(), fc.jsonValue(), (shared, before, after) => {
    const json = JSON.stringify({ list: [shared, before], shared, before }, null, 1);
    const parsed = JSON.parse(json);
    const changed = { list: [after, ...parsed.list], shared: parsed.shared, before: after };
    return isDeepStrictEqual(JSON.parse(stringifyChanged(json, parsed, changed)), JSON.parse(JSON.stringify(changed)));
  });
  t.doesNotThrow(() => fc.assert(property, seeded(300)));
  t.end();
});
