import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { weirMiddleware } from 'weir/ai-sdk';
import { scratch } from './scratch.js';
import { ARTICLE, FAILURE, logOf, sourceOf } from './texts.js';

const LOG = logOf(600);
const TOOLS = [
  { type: 'function', name: 'bash' },
  { type: 'provider', name: 'sh', id: 'openai.shell' },
  { type: 'provider', name: 'discover', id: 'openai.tool_search' },
  { type: 'provider', name: 'paint', id: 'other.paint' },
];
const request = (text) => ({ role: 'user', content: [{ type: 'text', text }] });

function step(toolCallId, value, type = 'text', toolName = 'bash', input = { command: 'make' }) {
  const call = { toolCallId, toolName };
  return [
    { role: 'assistant', content: [{ type: 'tool-call', ...call, input }] },
    { role: 'tool', content: [{ type: 'tool-result', ...call, output: { type, value } }] },
  ];
}

async function outputs(middleware, ...messages) {
  const { prompt } = await middleware.transformParams({ params: { prompt: messages.flat(), tools: TOOLS } });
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

t.test("a provider's tool keeps its shape, and its strings share the budget", async (t) => {
  const commands = Array.from({ length: 12 }, (_, n) => `make part${n}`);
  const output = commands.map((_, n) => ({
    stdout: logOf(40 + 2 * n),
    stderr: '',
    outcome: { type: 'exit', exitCode: n },
  }));
  const tools = commands.map((name) => ({ type: 'function', name, description: ARTICLE }));
  const picture = { url: `data:image/png;base64,${'iVBOR'.repeat(9000)}`, rows: Array(9000).fill(1) };
  const [shell, found, painted, mixed] = await outputs(
    weirMiddleware(),
    step('a', { output }, 'json', 'sh', { action: { commands } }),
    step('b', { tools }, 'json', 'discover', {}),
    step('c', picture, 'json', 'paint', {}),
    step('d', { output: [{ stdout: LOG }, { stdout: ARTICLE }] }, 'json', 'sh', {
      action: { commands: ['make', 'cat a.md'] },
    }),
  );
  const withoutTexts = (items) => items.map((item) => ({ ...item, stdout: '' }));
  t.same({ ...shell, output: withoutTexts(shell.output) }, { output: withoutTexts(output) });
  t.ok(shell.output.every(({ stdout }) => stdout.includes(FAILURE)));
  t.ok(shell.output.map(({ stdout }) => stdout).join('').length <= 4000);
  t.match(shell.output[2].stdout, 'exit 2');
  t.same([found, painted], [{ tools }, picture]);
  t.match(mixed.output, [{ stdout: /^\[weir: / }, { stdout: ARTICLE }], 'each command is judged by itself');
});

t.test('skills, and files from any shell, pass whole', async (t) => {
  const passes = async (text, tool, input, options) =>
    (await outputs(weirMiddleware(options), step('a', text, 'text', tool, input)))[0] === text;
  t.ok(await passes(ARTICLE, 'loadSkill', { name: 'pdf' }));
  const reads = [
    { action: { commands: ['ls', 'cat a.md'] } },
    { action: { command: ['bash', '-lc', 'cd docs && cat a.md'] } },
    { command: ['cat', 'my notes.md'] },
    { cmd: 'for f in *.md; do cat "$f"; done' },
    { command: 'if test -f a.md; then cat a.md; fi' },
    { command: 'find . -name "*.md" -exec cat {} +' },
    { command: 'git ls-files | xargs cat' },
    { command: '(cd docs; cat a.md)' },
    { command: 'git show HEAD:a.md' },
  ];
  for (const input of reads) t.ok(await passes(ARTICLE, 'run', input), JSON.stringify(input));
  const remote = { command: 'docker exec web python3 show.py' };
  t.ok(await passes(sourceOf(), 'run', remote), 'source is known by its text');
  t.notOk(await passes(sourceOf(), 'run', remote, { policy: { run: '1x' } }), "but the user's rule wins");
  const runs = [['bash', '-c', 'make'], 'for f in *.log; do cat $f; done', 'make | tail -n 900', 'tail -n 900 a.log'];
  for (const command of runs) t.notOk(await passes(LOG, 'run', { command }), String(command));
});

t.test('without a copy, a repeat is answered in full', async (t) => {
  const middleware = weirMiddleware({ budget: 1000 });
  for (const log of [LOG, logOf(60)]) {
    const [first, second] = await outputs(middleware, step('a', log), step('b', log));
    t.match(first, /^\[weir: shortened/);
    t.ok(second === log);
  }
});

t.test('a fault passes the prompt as it is, and wrong options are refused at once', async (t) => {
  const logged = [];
  const value = { count: 1n };
  t.same(await outputs(weirMiddleware({ log: (line) => logged.push(line) }), step('a', value, 'json')), [value]);
  t.match(logged, [/passed unchanged/]);
  t.throws(() => weirMiddleware({ budget: 1 }), /budget must be/);
});
