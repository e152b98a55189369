// The plugins' pruning and sentences, in stand-ins for their hosts. The tests in real/ run the hosts themselves.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import * as openCode from '../../dist/hosts/opencode/plugin.js';
import * as pi from '../../dist/hosts/pi/plugin.js';
import { MARKER_SENTENCES } from '../../dist/session/system-prompt.js';
import { lines } from '../support/index.js';
import { scratch } from './scratch.js';
import { logOf, runOf } from './texts.js';

const RESULTS = Array.from({ length: 20 }, (_, n) => ({
  id: `call_${n}`,
  input: { command: `make part${n}` },
  text: lines(100, (line) => `part ${n} step ${line} took ${line * 7} ms`),
}));
/** It passes whole in the usual budget. */
const NEXT = { input: { command: 'make' }, text: logOf(80) };
const IMAGE = { type: 'image' };
const textBlock = ({ text }) => ({ type: 'text', text });
const SESSION = { sessionID: 'one' };

/**
 * Each starts its plugin, makes one request, and gives the system prompt and the results as the model would get them,
 * with `next` for a result after it. `window` is a function that gives the model's window. The first result has an image.
 */
const HOSTS = {
  async 'OpenCode 1'(installed, { window, usage }) {
    const models = () => ({ m: { limit: { context: window(), output: 4000 } } });
    const providers = async () => ({ data: { providers: [{ id: 'mock', models: models() }] } });
    const hooks = openCode.start({ directory: '.', client: { config: { providers } } }, installed);
    const tokens = { input: 100, cache: { read: usage - 100, write: 0 } };
    const parts = RESULTS.map(({ id, input, text }, n) => {
      const state = { input, output: text, attachments: n ? [] : [IMAGE] };
      return { type: 'tool', id, callID: id, tool: 'bash', state };
    });
    const messages = [
      { info: { ...SESSION, role: 'user', model: { providerID: 'mock', modelID: 'm' } }, parts: [] },
      ...parts.map((part) => ({ info: { ...SESSION, role: 'assistant', tokens }, parts: [part] })),
    ];
    const system = ['Be brief.'];
    await hooks['experimental.chat.messages.transform']({}, { messages });
    await hooks['experimental.chat.system.transform'](SESSION, { system });
    const next = { output: NEXT.text };
    await hooks['tool.execute.after']({ ...SESSION, tool: 'bash', callID: 'next', args: NEXT.input }, next);
    return { system, next: next.output, results: parts.map(({ state }) => state.output) };
  },

  async 'OpenCode 2'(installed, { window, usage }) {
    const hooks = {};
    const hook = (name, callback) => (hooks[name] = callback);
    const model = { providerID: 'mock', id: 'm' };
    const list = async () => ({ data: [{ ...model, limit: { context: window() } }] });
    const context = async () => [{ type: 'assistant', tokens: { input: 100, cache: { read: usage - 100, write: 0 } } }];
    const host = { tool: { hook }, session: { hook, context }, model: { list }, event: { subscribe: () => [] } };
    await openCode.setup(host, installed);
    const messages = RESULTS.flatMap(({ id, input, text }, n) => {
      const result = n ? { type: 'text', value: text } : { type: 'content', value: [{ type: 'text', text }, IMAGE] };
      return [
        { role: 'assistant', content: [{ type: 'tool-call', id, name: 'shell', input }] },
        { role: 'tool', content: [{ type: 'tool-result', id, name: 'shell', result }] },
      ];
    });
    const event = { ...SESSION, model, system: [{ text: 'Be brief.' }], messages };
    await hooks.context(event);
    const values = event.messages.flatMap(({ content: [{ result }] }) => (result ? [result.value] : []));
    const next = { ...SESSION, tool: 'shell', id: 'next', input: NEXT.input, result: { content: [textBlock(NEXT)] } };
    await hooks['execute.after'](next);
    return {
      next: next.result.content[0].text,
      system: event.system.map(({ text }) => text),
      results: values.map((value) => value[0].text ?? value),
    };
  },

  async pi(installed, { window, usage }) {
    const hooks = {};
    pi.start({ on: (name, callback) => (hooks[name] = callback) }, installed);
    const model = Object.defineProperty({}, 'contextWindow', { get: window });
    const context = { model, sessionManager: { getSessionId: () => 'one' } };
    const messages = RESULTS.flatMap(({ id, input, text }, n) => [
      {
        role: 'assistant',
        content: [{ type: 'toolCall', id, name: 'bash', arguments: input }],
        usage: { input: 100, cacheRead: usage - 100, cacheWrite: 0 },
      },
      {
        role: 'toolResult',
        toolCallId: id,
        toolName: 'bash',
        content: [{ type: 'text', text }, ...(n ? [] : [IMAGE])],
      },
    ]);
    await hooks.context({ messages }, context);
    const withSystem = [{ role: 'system', content: 'Be brief.' }, ...messages];
    const sent = (await hooks.context_with_system({ messages: withSystem }, context)).messages;
    const next = { toolName: 'bash', toolCallId: 'next', input: NEXT.input, content: [textBlock(NEXT)] };
    const withRole = (wanted) => sent.filter(({ role }) => role === wanted);
    return {
      next: ((await hooks.tool_result(next, context)) ?? next).content[0].text,
      system: withRole('system').map(({ content, sections = {} }) =>
        [content, ...Object.values(sections)].join('\n\n'),
      ),
      results: withRole('toolResult').map(({ content }) => content[0].text),
    };
  },
};

for (const [name, send] of Object.entries(HOSTS)) {
  async function request(t, { settings = {}, env = {}, window = () => 64_000, usage = 25_000 }) {
    const folder = scratch(t);
    const [record, logged] = [join(folder, 'weir.json'), []];
    writeFileSync(record, JSON.stringify({ version: 1, settings }));
    Object.assign(process.env, env);
    const sent = await send({ record, keep: folder, log: (line) => logged.push(line) }, { window, usage });
    for (const variable of Object.keys(env)) delete process.env[variable];
    const pruned = [...RESULTS.keys()].filter((n) => sent.results[n] !== RESULTS[n].text);
    return { ...sent, pruned, logged };
  }

  t.test(`${name} prunes near its own limit, or the user's`, async (t) => {
    t.same((await request(t, {})).pruned, []);
    const { pruned, results, logged } = await request(t, { usage: 55_000 });
    t.equal(pruned[0], 1, 'cached tokens count, and a result with an image stays');
    t.match(results[1], /^\[weir: .* \$ make part1 /);
    t.same(logged, []);
    t.equal((await request(t, { settings: { window: 28_000 } })).pruned[0], 1);
    t.equal((await request(t, { env: { WEIR_WINDOW: '28000' } })).pruned[0], 1);
    t.same((await request(t, { usage: 55_000, settings: { prune: false } })).pruned, []);
    t.same((await request(t, { usage: 55_000, env: { WEIR_PRUNE: 'false' } })).pruned, []);
  });

  t.test(`${name} without a window sends the request as it came`, async (t) => {
    const unknown = await request(t, { window: () => 0, usage: 55_000 });
    t.same(unknown.pruned, []);
    t.match(unknown.logged, [/old results are not pruned: .*context/]);
    const given = await request(t, { window: () => 0, settings: { window: 28_000 } });
    t.same([given.pruned[0], given.logged], [1, []], 'unless the user gives one');
    const broken = await request(t, { window: () => JSON.parse('{'), usage: 55_000 });
    t.same(broken.pruned, []);
    t.match(broken.logged, [/JSON/]);
  });

  t.test(`${name} lowers the default budget for a small window`, async (t) => {
    t.equal((await request(t, {})).next, NEXT.text);
    const small = { window: () => 12_000 };
    t.ok((await request(t, small)).next.length <= 1500);
    t.equal((await request(t, { ...small, settings: { budget: 4000 } })).next, NEXT.text);
  });

  t.test(`${name} explains the markers in its first system message`, async (t) => {
    t.same((await request(t, {})).system, [`Be brief.\n\n${MARKER_SENTENCES}`]);
    t.same((await request(t, { settings: { explainMarkers: false } })).system, ['Be brief.']);
  });
}

t.test('a checkpoint of OpenCode 2 that quotes a very long turn is pruned', async (t) => {
  const model = { providerID: 'mock', id: 'm' };
  const quote = ({ input, text }) => `[Assistant tool call]: shell(${JSON.stringify(input)})\n[Tool result]: ${text}`;
  const turn = ['[User]: Build it.', ...RESULTS.map((result) => `[Assistant]: Next.\n${quote(result)}`)].join('\n\n');
  const checkpoint = `<conversation-checkpoint>\n<recent-context>\n${turn}\n</recent-context>\n</conversation-checkpoint>`;
  const installed = { record: join(scratch(t), 'weir.json'), keep: scratch(t), log: t.fail };
  async function send(context) {
    const hooks = {};
    const domain = { hook: (name, callback) => (hooks[name] = callback) };
    const list = async () => ({ data: [{ ...model, limit: { context, output: 2000 } }] });
    await openCode.setup({ tool: domain, session: domain, model: { list }, event: { subscribe: () => [] } }, installed);
    const messages = [{ role: 'user', content: [{ type: 'text', text: checkpoint }] }];
    const event = { ...SESSION, model, system: [], messages, options: { maxTokens: 1024 } };
    await hooks.context(event);
    return { text: event.messages[0].content[0].text, ...event.options };
  }
  t.same(await send(128_000), { text: checkpoint, maxTokens: 1024 }, 'one that fits stays');
  const { text, maxTokens } = await send(16_000);
  t.ok(text.length < checkpoint.length / 2);
  t.match(text, /\[Tool result\]: \[weir: .* \$ make part0 /);
  const withoutResults = (all) => all.replace(/^(?:\[Tool result\]: |part ).*|\n/gm, '');
  t.equal(withoutResults(text), withoutResults(checkpoint), 'only results are removed');
  t.equal(maxTokens, 2000, 'the reply gets its room back');
  t.equal((await send(16_000)).text, text, 'a resumed session gets the same text');
});

t.test('OpenCode 1 may lose the end of a long output, and a digest then claims nothing about the whole', async (t) => {
  const folder = scratch(t);
  const installed = { record: join(folder, 'weir.json'), keep: folder, log() {} };
  const hooks = openCode.start({ directory: folder }, installed);
  const messages = [{ info: { ...SESSION, role: 'user' }, parts: [] }];
  await hooks['experimental.chat.messages.transform']({}, { messages });
  let count = 0;
  async function digestOf(command, saved) {
    const outputPath = join(folder, `tool_${++count}`);
    writeFileSync(outputPath, saved);
    const result = { output: `...output truncated...\n\n${saved.slice(-5000)}`, metadata: { exit: 0, outputPath } };
    await hooks['tool.execute.after']({ ...SESSION, tool: 'bash', callID: `call_${count}`, args: { command } }, result);
    return result.output;
  }
  const NOTE = /^\[weir: .* · the host may have lost the end · saved as /;
  for (const size of [4000, 40_000]) {
    t.match(await digestOf('make', logOf(size).slice(0, -9)), NOTE);
    t.match(await digestOf('make', logOf(size)), NOTE, 'a loss may fall at the end of a line');
    t.notMatch(await digestOf('make', `${logOf(size)}Tests: \x1b[32m9 passed\x1b[0m\nTime: 2 s\n`), NOTE);
  }
  t.notMatch(await digestOf('./api', JSON.stringify(RESULTS, null, 1)), NOTE, 'JSON needs no last line feed');
  t.notMatch(await digestOf('./api', `${JSON.stringify(RESULTS, null, 2)}\n`), NOTE);
  const table = `order,state\n${lines(9000, (n) => `A${n},paid`)}`;
  t.match(await digestOf('./export', table), '[table, this part only: ');

  await digestOf('pytest', runOf('test_tax', 'test_total'));
  const cutRun = `${runOf('test_tax')}tests/test_cart.py::te`;
  t.notMatch(await digestOf('pytest', cutRun), 'not printed again');
  await digestOf('pytest', runOf('test_tax', 'test_total'));
  t.match(await digestOf('pytest', runOf('test_tax')), 'not printed again');
});

t.test('OpenCode 1 also calls the entry of version 2, which is no fault', async (t) => {
  t.equal(await openCode.setup({ agent: {} }, { log: t.fail }), undefined);
});
