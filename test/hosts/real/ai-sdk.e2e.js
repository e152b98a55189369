import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import t from 'tap';
import { ARTICLE, FACTS, FAILURE, logOf, runOf, sourceOf, TWENTY_MEGABYTES } from '../texts.js';
import { APP, listening, packages } from './host.js';

const ai = await packages();

/** Runs an agent whose model is `script`. A call names what its tool gives, or throws. */
async function run(t, script, { options, prepareStep, generate = ai.generateText } = {}) {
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
  const tools = { bash: tool, readFile: tool, query: tool };
  const prompt = 'Where was the zeppelin moored?';
  const agent = async () => (await generate({ model, tools, prompt, prepareStep, stopWhen: ai.stepCountIs(50) })).text;
  await Promise.all([agent(), script(call, scripted).then(() => scripted.say('Done.'))]);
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

    await call('bash', { command: 'make check' }, logOf(600));
    t.match(await call('bash', { command: 'make check' }, logOf(600)), /identical to/);
    await call('bash', { command: 'pytest' }, runOf('test_tax', 'test_total'));
    t.match(await call('bash', { command: 'pytest' }, runOf('test_total', 'test_refund')), /no longer.*test_tax/is);
    t.same(model.messages.slice(0, prefix.length), prefix, 'a prompt cache holds');
  }),
);

t.test('a repeat after the application has pruned, in a stream', (t) => {
  const prepareStep = ({ messages }) => ({ messages: [messages[0], ...messages.slice(1).slice(-4)] });
  const script = async (call, model) => {
    await call('bash', { command: 'make' }, logOf(600));
    t.match(await call('bash', { command: 'make' }, logOf(600)), /identical to/);
    await call('bash', { command: 'true' }, '');
    t.match(model.messages[2].content, /^\[weir: shortened[\s\S]*connection refused/, 'the stub is a digest again');
  };
  return run(t, script, { prepareStep, generate: ai.streamText });
});

t.test('a broken Weir', (t) => {
  const logged = [];
  const script = async (call) => {
    const [{ from }, log] = [Buffer, logOf(600)];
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
