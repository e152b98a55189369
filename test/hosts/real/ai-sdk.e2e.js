import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import t from 'tap';
import { scratch } from '../scratch.js';
import { ARTICLE, FACTS, FAILURE, logOf, runOf, sourceOf, TWENTY_MEGABYTES } from '../texts.js';
import { APP, listening, packages } from './host.js';

const ai = await packages();

/** Runs an agent whose model is `script`. A call names what its tool gives, or throws. */
async function run(
  t,
  script,
  { options, prepareStep, generate = ai.generateText, finish = (model) => model.say('Done.') } = {},
) {
  const scripted = await listening(t);
  let next;
  const tool = ai.tool({
    inputSchema: ai.jsonSchema({ type: 'object' }),
    execute: async () => (next instanceof Error ? Promise.reject(next) : next),
  });
  const call = async (name, args, result) => {
    next = result;
    return (await scripted.callAll([[name, args]]))[0];
  };
  const model = ai.wrapLanguageModel({
    model: ai.createOpenAICompatible({ name: 'mock', baseURL: scripted.url })('m'),
    middleware: ai.weirMiddleware(options),
  });
  const tools = { bash: tool, readFile: tool, query: tool, loadSkill: tool };
  const properties = { path: { type: 'string' }, content: { type: 'string' } };
  tools.writeFile = ai.tool({
    inputSchema: ai.jsonSchema({ type: 'object', properties }),
    execute: async () => 'written',
  });
  const prompt = 'Where was the zeppelin moored?';
  const agent = async () => (await generate({ model, tools, prompt, prepareStep, stopWhen: ai.stepCountIs(50) })).text;
  const [text] = await Promise.all([agent(), script(call, scripted).then(() => finish(scripted))]);
  return text;
}

t.test('results', (t) =>
  run(t, async (call, model) => {
    const digest = await call('bash', { command: 'make' }, logOf(TWENTY_MEGABYTES));
    t.match(digest, FAILURE);
    t.ok(digest.length <= 4000);
    const prefix = model.messages;

    t.match(await call('query', {}, new Error(logOf(800))), /^(?=[\s\S]*connection refused)[\s\S]{1,4000}$/, 'a throw');
    const object = JSON.parse(await call('bash', { command: 'make all' }, { stdout: logOf(900), exitCode: 2 }));
    t.match(object, { stdout: /^\[weir[\s\S]*connection refused/, exitCode: 2 }, 'JSON stays JSON');
    t.equal(await call('readFile', { path: 'a.py' }, sourceOf()), sourceOf(), 'a read is whole');
    t.match(await call('query', { url: 'a' }, ARTICLE), FACTS[0], 'the request is the intent');

    t.equal(await call('loadSkill', { name: 'pdf' }, ARTICLE), ARTICLE, 'a skill is whole');
    t.match(await call('bash', { command: 'make check' }, logOf(600)), /^\[weir: shortened/);
    t.equal(await call('bash', { command: 'make check' }, logOf(600)), logOf(600), 'without a copy, a repeat is whole');
    await call('bash', { command: 'pytest' }, runOf('test_tax', 'test_total'));
    t.match(
      await call('bash', { command: 'pytest' }, runOf('test_total', 'test_refund')),
      /not printed again.*test_tax/,
    );
    t.same(model.messages.slice(0, prefix.length), prefix, 'a prompt cache holds');
  }),
);

t.test('a repeat after the application has pruned, in a stream', (t) => {
  const prepareStep = ({ messages }) => ({ messages: [messages[0], ...messages.slice(1).slice(-4)] });
  const script = async (call, model) => {
    await call('bash', { command: 'make' }, logOf(600));
    t.match(await call('bash', { command: 'make' }, logOf(600)), /identical to/);
    await call('bash', { command: 'true' }, '');
    t.match(model.messages[3].content, /^\[weir: shortened[\s\S]*connection refused/, 'the stub is a digest again');
  };
  return run(t, script, { options: { keep: scratch(t) }, prepareStep, generate: ai.streamText });
});

for (const generate of [ai.generateText, ai.streamText]) {
  t.test(`a run of three windows' length, by ${generate.name}`, async (t) => {
    const window = 12_000;
    const tokensOf = (messages) => Math.round(JSON.stringify(messages).length / 4);
    const source = (name) => `# ${name}\n${sourceOf().slice(0, 4000)}`;
    const script = async (call, model) => {
      for (const path of ['a.py', 'b.py']) await call('readFile', { path }, source(path));
      let batches = 0;
      for (let step = 0; step < 40; step++) {
        const before = model.messages;
        model.promptTokens = tokensOf(before);
        await call('bash', { command: `make part${step}` }, `part ${step}\n${logOf(200).slice(0, 3600)}`);
        t.ok(tokensOf(model.messages) < window);
        if (!isDeepStrictEqual(model.messages.slice(0, before.length), before)) batches++;
      }
      t.ok(batches >= 2 && batches <= 12, `${batches} batches`);
      t.match(model.messages[3].content, /^\[weir: pruned .* readFile a\.py\]$/);
      t.equal(await call('readFile', { path: 'a.py' }, source('a.py')), source('a.py'));
      t.equal(await call('writeFile', { path: 'a.py', content: 'pass' }), 'written');
    };
    // No request follows a reply whose only call is stopped.
    const finish = (model) => void model.callAll([['writeFile', { path: 'b.py', content: 'pass' }]]);
    const text = await run(t, script, { options: { window, budget: 4000, keep: scratch(t) }, generate, finish });
    t.match(text, 'Nothing was written. This would replace b.py');
  });
}

/** Has OpenAI's provider get one canned call of its own tool, and gives the item in which it sends the result back. */
async function sentBack(toolOf, call) {
  const requests = [];
  const fetch = async (_, { body }) => {
    const output = requests.length === 0 ? [{ id: 'item', call_id: 'call', status: 'completed', ...call }] : [];
    requests.push(JSON.parse(body));
    return Response.json({
      id: 'reply',
      created_at: 0,
      model: 'm',
      output,
      usage: { input_tokens: 1, output_tokens: 1 },
    });
  };
  const openai = ai.createOpenAI({ baseURL: 'http://127.0.0.1/v1', apiKey: 'none', fetch });
  const model = ai.wrapLanguageModel({ model: openai.responses('m'), middleware: ai.weirMiddleware() });
  await ai.generateText({ model, tools: { own: toolOf(openai.tools) }, prompt: 'Go.', stopWhen: ai.stepCountIs(2) });
  return requests[1].input.at(-1);
}

t.test("a provider's own tools", async (t) => {
  const commands = [...Array.from({ length: 15 }, (_, n) => `make part${n}`), 'cat a.py'];
  const output = commands.map((command, n) => ({
    stdout: command === 'cat a.py' ? sourceOf() : logOf(200 + 2 * n),
    stderr: '',
    outcome: { type: 'exit', exitCode: n % 2 },
  }));
  const shell = await sentBack((tools) => tools.shell({ execute: () => ({ output }) }), {
    type: 'shell_call',
    action: { commands },
  });
  t.match(shell.output, { length: 16, 1: { stdout: /^\[weir: [\s\S]*connection refused/, outcome: { exit_code: 1 } } });
  t.equal(shell.output[15].stdout, sourceOf());

  const local = await sentBack((tools) => tools.localShell({ execute: () => ({ output: ARTICLE }) }), {
    type: 'local_shell_call',
    action: { type: 'exec', command: ['bash', '-lc', 'cat a.md'] },
  });
  t.equal(local.output, ARTICLE);

  const found = commands.map((_, n) => ({ type: 'function', name: `tool_${n}`, description: ARTICLE.slice(0, 900) }));
  const search = await sentBack(
    (tools) => tools.toolSearch({ execution: 'client', execute: () => ({ tools: found }) }),
    {
      type: 'tool_search_call',
      execution: 'client',
      arguments: {},
    },
  );
  t.same(search.tools, found);
});

t.test('a broken Weir', (t) => {
  const logged = [];
  const script = async (call) => {
    // Only a text this long is hashed through `Buffer.from`.
    const [{ from }, log] = [Buffer, logOf(4000)];
    t.teardown(() => (Buffer.from = from));
    Buffer.from = (value, ...rest) => {
      if (value === log) throw new Error('broken');
      return from(value, ...rest);
    };
    t.ok((await call('bash', { command: 'make' }, log)) === log);
    t.match(logged, [/passed unchanged/]);
  };
  return run(t, script, { options: { log: (line) => logged.push(line) } });
});

t.test('it is typed', async (t) => {
  const checkout = (path) => join(import.meta.dirname, '../../../node_modules', path);
  const flags = ['--noEmit', '--strict', '--skipLibCheck', '--module', 'nodenext', '--target', 'es2023'];
  const types = ['--typeRoots', checkout('@types'), '--types', 'node'];
  const tsc = spawnSync(checkout('.bin/tsc'), ['types.ts', ...flags, ...types], { cwd: APP, encoding: 'utf8' });
  t.match(tsc, { status: 0, stdout: /^$/ });
});
