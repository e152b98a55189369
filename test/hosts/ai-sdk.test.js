import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { weirMiddleware } from 'weir/ai-sdk';
import { scratch } from './scratch.js';
import { FAILURE, logOf } from './texts.js';

const LOG = logOf(600);
const request = (text) => ({ role: 'user', content: [{ type: 'text', text }] });

function step(toolCallId, value, type = 'text') {
  const call = { toolCallId, toolName: 'bash' };
  return [
    { role: 'assistant', content: [{ type: 'tool-call', ...call, input: { command: 'make' } }] },
    { role: 'tool', content: [{ type: 'tool-result', ...call, output: { type, value } }] },
  ];
}

async function outputs(middleware, ...messages) {
  const { prompt } = await middleware.transformParams({ params: { prompt: messages.flat() } });
  return prompt.filter(({ role }) => role === 'tool').map(({ content }) => content[0].output.value);
}

t.test('a result is shortened once, and the application keeps its own', async (t) => {
  const [audit, keep] = [join(scratch(t), 'audit.jsonl'), scratch(t)];
  const middleware = weirMiddleware({ audit, keep });
  const messages = [request('Build.'), ...step('a', LOG)];
  const [digest] = await outputs(middleware, messages);
  const later = await outputs(middleware, structuredClone(messages), request('And now?'), step('b', LOG));
  t.same(messages[2], step('a', LOG)[1]);
  t.equal(later[0], digest);
  t.match(later[1], 'identical to');
  t.equal(readFileSync(audit, 'utf8').trim().split('\n').length, 2);
  t.equal(readdirSync(keep).length, 1);
});

t.test('conversations that share a middleware, ids or a start never see one another', async (t) => {
  const middleware = weirMiddleware();
  const start = [request('Build.'), ...step('0', 'ok')];
  await outputs(middleware, start);
  const branches = await Promise.all(['1', '2'].map((id) => outputs(middleware, start, step(id, LOG))));
  for (const [, digest] of branches) t.match(digest, /^\[weir: shortened/);
  const [other] = await outputs(middleware, request('Build.'), step('0', LOG.replace('billing', 'search')));
  t.match(other, 'search-7');
});

t.test('each type of output keeps its type', async (t) => {
  const file = { type: 'file', mediaType: 'image/png', data: 'A'.repeat(9000) };
  const [blocks, json, denied] = await outputs(
    weirMiddleware(),
    step('a', [file, { type: 'text', text: LOG }], 'content'),
    step('b', { error: 'no luck', log: logOf(700) }, 'error-json'),
    step('c', undefined, 'execution-denied'),
  );
  t.match(blocks, [file, { text: /^\[weir/ }]);
  t.match(json, { error: 'no luck', log: FAILURE });
  t.equal(denied, undefined);
});

t.test('a fault passes the prompt as it is, and wrong options are refused at once', async (t) => {
  const logged = [];
  const value = { count: 1n };
  t.same(await outputs(weirMiddleware({ log: (line) => logged.push(line) }), step('a', value, 'json')), [value]);
  t.match(logged, [/passed unchanged/]);
  t.throws(() => weirMiddleware({ budget: 1 }), /budget must be/);
});
