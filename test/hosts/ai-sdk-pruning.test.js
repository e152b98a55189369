import { existsSync, readFileSync, rmSync, statSync, utimesSync } from 'node:fs';
import t from 'tap';
import { weirMiddleware } from 'weir/ai-sdk';
import { MARKER_SENTENCES } from '../../dist/session/system-prompt.js';
import { output, RECORD } from '../session/pruning-host.js';
import { scratch } from './scratch.js';
import { ARTICLE, logOf } from './texts.js';

const toolWith = (name, ...keys) => ({
  type: 'function',
  name,
  inputSchema: { properties: Object.fromEntries(keys.map((key) => [key, {}])) },
});
const TOOLS = [toolWith('bash', 'command'), toolWith('readFile', 'path'), toolWith('writeFile', 'path', 'content')];
const SOURCE = output('let a =', 100);
const CALLS = { unified: 'tool-calls', raw: 'tool_calls' };
const callOf = (toolName, input, toolCallId = 'x') => ({
  type: 'tool-call',
  toolCallId,
  toolName,
  input: JSON.stringify(input),
});

class Application {
  prompt = [
    { role: 'system', content: 'Be brief.' },
    { role: 'user', content: [{ type: 'text', text: 'Build.' }] },
  ];

  constructor(t, options, tools = TOOLS) {
    this.middleware = weirMiddleware({
      window: 10_000,
      budget: 4000,
      keep: scratch(t),
      log: (line) => t.fail(line),
      ...options,
    });
    this.tools = tools;
  }

  transform = () => this.middleware.transformParams({ params: { prompt: this.prompt, tools: this.tools } });

  /** Adds a call with its result, and returns a function that gives that result's output in the latest prompt. */
  async add(toolName, input, value, type = 'text') {
    const call = { toolCallId: `call_${this.prompt.length}`, toolName };
    const length = this.prompt.push(
      { role: 'assistant', content: [{ type: 'tool-call', ...call, input }] },
      { role: 'tool', content: [{ type: 'tool-result', ...call, output: { type, value } }] },
    );
    this.params = await this.transform();
    return () => this.params.prompt[length - 1].content[0].output;
  }

  async fill(steps = 30) {
    for (let step = 0; step < steps; step++) await this.add('bash', { command: 'make' }, output(this.prompt.length));
  }

  generate(content, usage) {
    const doGenerate = async () => ({ content, usage, finishReason: CALLS });
    return this.middleware.wrapGenerate({ params: this.params, doGenerate });
  }

  /** Returns the text that takes a call's place, if it is stopped. */
  reasonFor = async (tool, input) => (await this.generate([callOf(tool, input)])).content[0].text;
}

t.test('old results become records of a type that fits, and images stay', async (t) => {
  const app = new Application(t);
  const image = [
    { type: 'text', text: output('page') },
    { type: 'file', mediaType: 'image/png', data: 'A'.repeat(99_000) },
  ];
  const json = await app.add('query', { id: 1 }, { rows: output('row').split('\n') }, 'json');
  const error = await app.add('bash', { command: 'make' }, output('bad'), 'error-text');
  const shot = await app.add('screenshot', {}, image, 'content');
  await app.fill(2);
  t.equal(json().type, 'json', "an image's data is no text");
  await app.fill();
  t.match(json(), { type: 'text', value: RECORD });
  t.match(error(), { type: 'error-text', value: '· $ make · failed · saved as' });
  t.same(shot().value, image);
});

t.test('reads stay if no tool for writing is known, and all stays without a window', async (t) => {
  for (const app of [new Application(t, {}, TOOLS.slice(0, 2)), new Application(t, { window: undefined })]) {
    const read = await app.add('readFile', { path: 'a.js' }, SOURCE);
    const cat = await app.add('bash', { command: 'cat b.js' }, `${SOURCE}b`);
    await app.fill();
    t.same([read().value, cat().value], [SOURCE, `${SOURCE}b`]);
  }
});

t.test('the usage of a reply counts for the next prompt', async (t) => {
  const app = new Application(t, { window: 20_000 });
  const first = await app.add('bash', { command: 'make' }, output('first'));
  await app.fill(15);
  t.notMatch(first().value, RECORD);
  await app.generate([], { inputTokens: { total: 18_000 } });
  await app.fill(1);
  t.match(first().value, RECORD);
});

t.test('a repeat of a pruned result is a digest again', async (t) => {
  const app = new Application(t);
  const first = await app.add('bash', { command: 'make all' }, ARTICLE);
  const digest = first().value;
  await app.fill();
  t.match(first().value, RECORD);
  t.equal((await app.add('bash', { command: 'make all' }, ARTICLE))().value, digest);
});

t.test('each copy that a prompt names is renewed or saved again, and the prompt stays the same', async (t) => {
  const app = new Application(t);
  await app.add('bash', { command: 'make old' }, logOf(2000));
  await app.fill();
  await app.add('bash', { command: 'make all' }, logOf(2002));
  await app.add('bash', { command: 'make all' }, logOf(2002));
  await app.add('query', {}, { out: logOf(2004), err: logOf(2006), rows: ARTICLE.split(' ') }, 'json');
  const texts = [2008, 2010].map((count) => ({ type: 'text', text: logOf(count) }));
  await app.add('fetch', {}, texts, 'content');
  const sent = JSON.stringify(app.params.prompt);
  const copies = [...new Set(sent.match(/(?<=saved as )\S+?\.txt/g))];
  t.ok(copies.length > 10);
  const contents = () => copies.map((path) => existsSync(path) && readFileSync(path, 'utf8'));
  const saved = contents();

  for (const path of copies) utimesSync(path, 1, 1);
  await app.transform();
  t.ok(copies.every((path) => statSync(path).mtimeMs > 1000));

  for (const path of copies) rmSync(path);
  t.equal(JSON.stringify((await app.transform()).prompt), sent);
  t.same(contents(), saved);
});

t.test('a write over a pruned read is stopped until the file is read again', async (t) => {
  const app = new Application(t);
  const write = (path) => app.reasonFor('writeFile', { path, content: 'x' });
  await app.add('readFile', { path: 'src/a.js' }, SOURCE);
  await app.fill();
  t.match(await write('./src/a.js'), /Nothing was written\. This would replace .*a\.js, whose text was pruned/);
  t.match(await write('/project/src/a.js'), 'was pruned');
  t.match(await app.reasonFor('bash', { command: "cat > src/a.js <<'E'\nx\nE" }), 'Nothing was run.');
  t.equal(await write('lib/a.js'), undefined);
  t.equal(await app.reasonFor('edit', { path: 'src/a.js', old_string: 'a', new_string: 'b' }), undefined);

  const stopped = callOf('writeFile', { path: 'src/a.js', content: 'x' });
  t.equal((await app.generate([stopped])).finishReason.unified, 'stop');
  t.same((await app.generate([stopped, callOf('bash', { command: 'ls' })])).finishReason, CALLS);

  await app.add('readFile', { path: 'src/a.js', limit: 5 }, output('let a =', 5));
  t.match(await write('src/a.js'), 'was pruned', 'a part is not enough');
  t.equal((await app.add('readFile', { path: 'src/a.js' }, SOURCE))().value, SOURCE);
  t.equal(await write('src/a.js'), undefined);
});

t.test('only a tool that replaces files is taken for a write', async (t) => {
  const app = new Application(t);
  await app.add('readFile', { path: 'a.js' }, SOURCE);
  await app.fill();
  const reasonFor = (tool) => app.reasonFor(tool, { path: '/api/a.js', content: 'x' });
  for (const tool of ['Write', 'save', 'mcp__disk__create', 'fs_put', 'create_or_update_file', 'update_note'])
    t.match(await reasonFor(tool), 'was pruned', tool);
  for (const tool of ['disk_create', 'saveToDisk', 'create_script']) t.match(await reasonFor(tool), 'was pruned', tool);
  t.match(await app.reasonFor('update', { file_path: 'a.js', content: 'x' }), 'was pruned');
  const editor = { command: 'create', path: 'a.js', file_text: 'x' };
  for (const tool of ['str_replace_based_edit_tool', 'str_replace_editor'])
    t.match(await app.reasonFor(tool, editor), 'was pruned', tool);
  for (const tool of [
    'update',
    'put',
    'http_put',
    'update_index',
    'save_memory',
    'create_file_comment',
    'write_review',
  ])
    t.equal(await reasonFor(tool), undefined, tool);
});

t.test("a call that would write a marker is stopped, unless the marker is a tool's own text", async (t) => {
  const app = new Application(t);
  const first = await app.add('bash', { command: 'make' }, output('first'));
  await app.fill();
  const record = first().value;
  t.match(await app.reasonFor('writeFile', { path: 'b.js', content: record }), "Weir's marker");
  t.match(await app.reasonFor('postComment', { body: record }), "Weir's marker");
  t.match(await app.reasonFor('writeFile', { path: 'b.js', content: 'a\n[… lines 2-9]' }), "Weir's marker");
  t.equal(await app.reasonFor('grep', { pattern: record }), undefined);
  await app.add('readFile', { path: 'b.js' }, 'a\n[… lines 2-9]');
  t.equal(await app.reasonFor('writeFile', { path: 'b.js', content: 'b\n[… lines 2-9]' }), undefined);
});

t.test('in a stream, text passes at once and a call waits until it is complete', async (t) => {
  const app = new Application(t);
  await app.add('readFile', { path: 'a.js' }, SOURCE);
  await app.fill();
  const partsOf = (id, path) => [
    { type: 'tool-input-start', id, toolName: 'writeFile' },
    { type: 'tool-input-delta', id, delta: '{' },
    { type: 'tool-input-end', id },
    callOf('writeFile', { path, content: '' }, id),
  ];
  const [stopped, passed, [unfinished]] = [partsOf('1', 'a.js'), partsOf('2', 'b.js'), partsOf('3', 'c.js')];
  const [text, finish] = [
    { type: 'text-delta', id: 't', delta: 'Now' },
    { type: 'finish', finishReason: CALLS },
  ];
  const through = async (parts) => {
    const doStream = async () => ({ stream: ReadableStream.from(parts) });
    const got = [];
    for await (const part of (await app.middleware.wrapStream({ params: app.params, doStream })).stream) got.push(part);
    return got;
  };
  t.same(await through([passed[0], text, ...passed.slice(1), unfinished, finish]), [
    text,
    ...passed,
    unfinished,
    finish,
  ]);
  t.match(await through([...stopped, finish]), [
    { type: 'text-start' },
    { type: 'text-delta', delta: 'was pruned' },
    { type: 'text-end' },
    { finishReason: { unified: 'stop' } },
  ]);
});

t.test('the first system message explains the markers to a model that has tools', async (t) => {
  const systemOf = async (app) =>
    (await app.transform()).prompt.filter(({ role }) => role === 'system').map(({ content }) => content);
  const withoutSystem = (app) => (app.prompt.shift(), app);
  t.same(await systemOf(new Application(t)), [`Be brief.\n\n${MARKER_SENTENCES}`]);
  t.same(await systemOf(withoutSystem(new Application(t))), [MARKER_SENTENCES]);
  t.same(await systemOf(new Application(t, {}, [])), ['Be brief.']);
  t.same(await systemOf(withoutSystem(new Application(t, { explainMarkers: false }))), []);
});
