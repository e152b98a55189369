import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text as readAll } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import t from 'tap';
import { BIN, CLEAN_ENV, lines, weir } from '../support/index.js';
import { copyIn } from './copies.js';
import { scratch } from './scratch.js';
import { ARTICLE, FAILURE, logOf, sourceOf } from './texts.js';

const LOG = logOf(600);
const env = { XDG_CACHE_HOME: scratch(t) };
const line = (message) => `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`;
const call = (id, name = 'build', args = {}) => line({ id, method: 'tools/call', params: { name, arguments: args } });
const textBlock = (text) => ({ type: 'text', text });
const answer = (id, text) => line({ id, result: { content: [textBlock(text)] } });
const isDigest = (text) => text.startsWith('[weir: shortened');

/** With `cat` as the server, what follows the client's requests comes back as the server's messages. */
const echoed = (input, ...flags) => weir(['mcp', ...flags, '--', 'cat'], { input, env, maxBuffer: 1e9 }).stdout;
const lastResult = (...args) =>
  JSON.parse(
    echoed(...args)
      .trimEnd()
      .split('\n')
      .at(-1),
  ).result;
const resultsOf = (results) =>
  echoed(results.map((result, id) => call(id) + line({ id, result })).join(''))
    .trimEnd()
    .split('\n')
    .flatMap((message) => JSON.parse(message).result ?? []);
const start = (script, ...flags) =>
  spawn(process.execPath, [BIN, 'mcp', ...flags, '--', 'sh', '-c', script], { env: { ...CLEAN_ENV, ...env } });

/** A client that waits for each answer. It gives the server's result itself, or none where the proxy must answer. */
function connect(t, server = 'cat', ...flags) {
  const proxy = start(server, ...flags);
  t.teardown(() => proxy.stdin.end());
  const messages = createInterface({ input: proxy.stdout })[Symbol.asyncIterator]();
  const send = async (message) => {
    proxy.stdin.write(line(message));
    return JSON.parse((await messages.next()).value);
  };
  let lastId = 0;
  const exchange = async (request, result) => {
    const id = ++lastId;
    const first = await send({ id, ...request });
    if (Boolean(first.method) !== Boolean(result)) throw new Error(`unexpected: ${JSON.stringify(first)}`);
    const response = result ? await send({ id, result }) : first;
    return response.result ?? response.error;
  };
  const callTool = (name, args, result) =>
    exchange({ method: 'tools/call', params: { name, arguments: args } }, result);
  return { send, exchange, callTool };
}

t.test('all but the answers to tool calls pass byte for byte', async (t) => {
  const input = Buffer.concat(
    [
      call(1),
      line({ id: 1, method: 'sampling/createMessage', params: { result: LOG } }),
      answer('1', LOG),
      line({ id: 1, error: { code: -1, message: LOG } }),
      answer(1, LOG),
      call(2) + line({ method: 'notifications/cancelled', params: { requestId: 2 } }),
      `${call(3)}{ "id" : 3, "result": {"content": [{"type":"text", "text":"\\u00e9"}], "n": 1.0} }\r\n`,
      '\n\xff\xfe not JSON\nnull\n[]\n{"id":4',
    ].map((text) => Buffer.from(text, 'latin1')),
  );
  const { stdout } = weir(['mcp', 'cat'], { input, env, encoding: 'buffer' });
  t.ok(stdout.equals(input));
});

t.test('only the text of a result is shortened', async (t) => {
  const others = [
    { type: 'image', data: 'A'.repeat(9000), mimeType: 'image/png' },
    { type: 'resource_link', uri: 'x:1', name: 'x' },
    textBlock('The build took 3 s.'),
  ];
  const content = [textBlock(LOG), ...others, { type: 'resource', resource: { uri: 'x:2', text: LOG } }];
  const rest = '"structuredContent":{"id":12345678901234567890,"a\\"":["}",1.0]},"isError":true';
  const output = echoed(`${call(7)}{"result":{"content":${JSON.stringify(content)},${rest}},"id":7}\n`).split('\n')[1];
  const [text, ...blocks] = JSON.parse(output).result.content;
  t.match(output, `${rest}},"id":7}`);
  t.same(blocks.slice(0, 3), others);
  t.match(text.text, FAILURE);
  t.same(blocks[3].resource, { uri: 'x:2', text: text.text }, 'a repeat is no stub');
});

t.test('a result has three times the budget, for all of its texts together', async (t) => {
  const page = (n) => `${n} ${ARTICLE}`;
  const resource = (n) => ({ type: 'resource', resource: { uri: `note:${n}`, text: page(n).slice(0, 3200) } });
  const [fits, one, three, many] = resultsOf([
    { content: [textBlock(ARTICLE.slice(0, 12_000))] },
    { content: [textBlock(ARTICLE)] },
    { content: [1, 2, 3].map((n) => textBlock(page(n))) },
    { content: Array.from({ length: 100 }, (_, n) => resource(n)) },
  ]).map(({ content }) => content.map(({ text }) => text));
  t.same(fits, [ARTICLE.slice(0, 12_000)]);
  t.equal(three.length, 3);
  for (const texts of [one, three, many]) t.ok(texts.join('').length <= 12_000 && texts.every(isDigest));
  t.ok(one[0].length > 8000);
  t.match(many[0], '==> note:0 <==');
});

t.test('texts are joined only with those for the same audience', async (t) => {
  const secret = { ...textBlock('The token is for your eyes only.'), annotations: { audience: ['user'] } };
  const pieces = LOG.split('\n').map((text, n) => ({
    ...textBlock(text),
    annotations: { audience: ['assistant'], priority: n / 1000 },
  }));
  const [{ content }] = resultsOf([{ content: [pieces[0], secret, ...pieces.slice(1)] }]);
  t.match(content, { length: 2, 0: { text: FAILURE } });
  t.same([content[0].annotations, content[1]], [{ audience: ['assistant'] }, secret]);
  t.notMatch(content[0].text, 'token');
});

t.test("a server's closing notice stays", async (t) => {
  const notices = [
    '<error>Content truncated. Call the fetch tool with a start_index of 50000 to get more content.</error>',
    'Showing 200 of 913. Pass after="Y3Vyc29y" for the rest.',
    '(Suite avec debut=200)',
  ];
  const results = resultsOf(notices.map((notice) => ({ content: [textBlock(`${ARTICLE}\n${notice}`)] })));
  for (const [n, { content }] of results.entries()) {
    t.ok(isDigest(content[0].text) && content[0].text.endsWith(`\n${notices[n]}`) && content[0].text.length <= 12_000);
  }
});

t.test('a last row that speaks of a cursor is still counted as a row', async (t) => {
  const table = `id,editor,seats\n${lines(2000, (n) => `${n},${n % 2 ? 'cursor' : 'vim'},${n % 7}`)}`;
  t.match(lastResult(call(1) + answer(1, table)).content[0].text, '2,001 lines');
});

t.test('a listing spends its room on names', async (t) => {
  const day = (n) => new Date(n * 864e5).toISOString().slice(0, 10);
  const listing = lines(900, (n) => (n % 100 ? `[FILE] report-${day(n)}` : `[DIR] archive ${n}`));
  const [{ text }] = lastResult(call(1, 'list_directory', { path: '.' }) + answer(1, listing)).content;
  t.ok(text.length > 10_800 && text.length <= 12_000);
  t.match(text, '[DIR] archive 800');
  t.notMatch(text, 'alike');
});

t.test('strings in structuredContent that repeat a shortened text are shortened too', async (t) => {
  const other = logOf(700);
  const data = `{"id":12345678901234567890,"logs":[${JSON.stringify(LOG)}],"other":${JSON.stringify(other)}}`;
  const input = `${call(1)}{"id":1,"result":{"content":${JSON.stringify([textBlock(LOG)])},"structuredContent":${data}}}\n`;
  const output = echoed(input).split('\n')[1];
  const { content, structuredContent } = JSON.parse(output).result;
  t.ok(isDigest(content[0].text));
  t.match(structuredContent, { logs: { length: 1 }, other });
  t.equal(structuredContent.logs[0], content[0].text);
  t.match(output, '"id":12345678901234567890,');
  t.match(echoed(input, '--whole-structured'), data);
  t.same(Object.keys(lastResult(input, '--drop-structured')), ['content']);

  const run = { stdout: LOG, code: 1 };
  const texts = [JSON.stringify(run, null, 2), `Output:\n${LOG}`];
  for (const result of resultsOf(texts.map((text) => ({ content: [textBlock(text)], structuredContent: run })))) {
    t.match(result.structuredContent, { stdout: /^\[weir: [\s\S]*connection refused/, code: 1 });
  }
});

t.test("a string stays whole where the tool's schema might reject its digest", async (t) => {
  const schemas = [
    [true, { properties: { log: { type: 'string', minLength: 1 }, day: { format: 'date' } } }],
    [true, { properties: { log: { type: 'string' } }, $defs: { level: { enum: ['high', 'low'] } } }],
    [false, { properties: { log: { pattern: '^[^[]' } } }],
    [false, { properties: { log: { anyOf: [{ minLength: 20_000 }, { type: 'null' }] } } }],
    [false, { properties: { log: { $ref: '#/$defs/text' } }, $defs: { text: { contentMediaType: 'text/csv' } } }],
    [false, { additionalProperties: { const: LOG } }],
  ];
  const tools = schemas.map(([, outputSchema], n) => ({ name: `t${n}`, outputSchema }));
  const client = connect(t);
  await client.exchange({ method: 'tools/list' }, { tools });
  for (const [n, [isShortened]] of schemas.entries()) {
    const result = await client.callTool(`t${n}`, {}, { content: [textBlock(LOG)], structuredContent: { log: LOG } });
    t.same([isDigest(result.content[0].text), isDigest(result.structuredContent.log)], [true, isShortened]);
  }
  const listing = line({ id: 1, method: 'tools/list' }) + line({ id: 1, result: { tools } });
  t.same(lastResult(listing, '--drop-structured', '--keep', 'false'), { tools: tools.map(({ name }) => ({ name })) });
});

t.test('the tool for copies is on the last page of tools, under a name that is free', async (t) => {
  const client = connect(t);
  const list = async (tools, more) => (await client.exchange({ method: 'tools/list' }, { tools, ...more })).tools;
  const [{ name }] = await list([]);
  t.same(await list([{ name }], { nextCursor: 'b' }), [{ name }]);
  const [, added] = await list([{ name: 'build' }]);
  t.not(added.name, name);
  const { content } = await client.callTool(name, {}, { content: [textBlock(LOG)] });
  t.equal(copyIn(content[0].text).tool, added.name, "the server's own tool is still reached");
});

t.test('all of a copy can be read in pages, also within a very long line', async (t) => {
  const client = connect(t);
  const whole = `${LOG}${'word 🙂 '.repeat(5000)}\r\nlast`;
  const { content } = await client.callTool('build', {}, { content: [textBlock(whole)] });
  const { id, tool } = copyIn(content[0].text);
  const read = async (range) => (await client.callTool(tool, { id, ...range })).content[0].text;
  t.equal(await read({ start_line: 301, end_line: '301' }), `[weir: line 301 of 603]\n${FAILURE}\n`);
  let [all, next] = ['', [undefined, 1]];
  while (next) {
    const page = await read({ start_line: next[1], start_column: next[2] });
    t.ok(page.length <= 12_000 && page.isWellFormed());
    all += page.slice(page.indexOf('\n') + 1);
    next = /start_line=(\d+)(?:, start_column=(\d+))?\]\n/.exec(page);
  }
  t.ok(all === whole);
  t.match(await read({ start_line: 604 }), 'ends at line 603');
  t.match(await read({ start_line: 9, end_line: 3 }), 'before');
});

t.test("the tool takes an id, and serves only its own server's copies", async (t) => {
  const keep = scratch(t);
  const [first, restarted, other] = ['cat', 'cat', 'cat -'].map((server) => connect(t, server, '--keep', keep));
  const copyFrom = async (client, text) =>
    copyIn((await client.callTool('build', {}, { content: [textBlock(text)] })).content[0].text);
  const { id, tool } = await copyFrom(first, LOG);
  const [file] = readdirSync(keep);
  const { tool: otherTool } = await copyFrom(other, logOf(700));
  t.not(otherTool, tool);
  t.match(await restarted.callTool(tool, { id, start_line: 301 }), { content: [{ text: FAILURE }] });
  t.match(await other.callTool(otherTool, { id }), { isError: true, content: [{ text: 'no copy' }] });
  for (const id of [join(keep, file), file, undefined]) {
    t.match(await first.callTool(tool, { id }), { isError: true, content: [{ text: 'The id must be' }] });
  }
  rmSync(join(keep, file));
  t.match(await first.callTool(tool, { id }), { isError: true, content: [{ text: 'Old copies are removed' }] });
});

t.test('a result that cannot be saved passes whole', async (t) => {
  t.ok(lastResult(call(1) + answer(1, LOG), '--keep-megabytes', '0.001').content[0].text === LOG);
});

t.test('a call that carries a marker of a digest never reaches the server', async (t) => {
  const client = connect(t);
  const { content } = await client.callTool('read_note', { identifier: 'a' }, { content: [textBlock(ARTICLE)] });
  const note = { identifier: 'a', note: { body: content[0].text } };
  t.match(await client.callTool('write_note', note), { isError: true, content: [{ text: /Weir/ }] });
  const asTask = { method: 'tools/call', params: { name: 'write_note', arguments: note, task: {} } };
  t.match(await client.exchange(asTask), { message: /Weir/ });
  t.same(await client.callTool('write_note', { body: ARTICLE }, { content: [] }), { content: [] });
});

t.test('a read of a file passes whole, unless a policy says otherwise', async (t) => {
  const source = sourceOf();
  const reads = [
    ['read_text_file', { path: 'a.py' }],
    ['getFileContents', { name: 'a.py' }],
    ['view', { file_path: 'a.py' }],
    ['git_show', { repo_path: '.', revision: 'HEAD:a.py' }],
    ['run', { command: 'cat a.py' }],
    ['run', { command: ['cat', 'a.py'] }],
  ];
  const input = reads.map(([name, args], id) => call(id, name, args) + answer(id, source)).join('');
  t.ok(echoed(input) === input);
  t.match(
    lastResult(call(1, 'view', { path: 'a.py' }) + answer(1, source), '--policy', 'view=2x').content[0].text,
    '[… line',
  );
  t.match(lastResult(call(1, 'run', { command: 'cat a.log' }) + answer(1, LOG)).content[0].text, /^\[weir/);
});

t.test('the result of a task is shortened, in both revisions', async (t) => {
  const client = connect(t);
  const result = { content: [textBlock(LOG)] };
  const digest = { content: [{ text: /^\[weir: / }] };
  await client.callTool('build', {}, { task: { taskId: 'a' } });
  t.match(await client.exchange({ method: 'tasks/result', params: { taskId: 'a' } }, result), digest);

  await client.callTool('build', {}, { resultType: 'task', taskId: 'b', status: 'working' });
  const done = { taskId: 'b', status: 'completed', result };
  t.match(await client.exchange({ method: 'tasks/get', params: { taskId: 'b' } }, done), { ...done, result: digest });
  t.match((await client.send({ method: 'notifications/tasks', params: done })).params, { ...done, result: digest });
});

t.test('a message over the limit passes unread', async (t) => {
  const huge = call(1) + answer(1, 'x'.repeat(64 << 20));
  const output = echoed(huge + call(2) + answer(2, LOG));
  t.ok(output.startsWith(huge) && output.length < huge.length + 4000);
});

t.test('a client that does not read holds the server up', async (t) => {
  const proxy = start('yes "$(printf %0999d 0)" | head -n 20000; echo finished >&2');
  let [said, bytes] = ['', 0];
  proxy.stderr.on('data', (text) => (said += text));
  await once(proxy.stdout, 'readable');
  await sleep(500);
  t.equal(said, '');
  for await (const chunk of proxy.stdout) bytes += chunk.length;
  t.equal(bytes, 20e6, 'and nothing is lost at its end');
});

t.test('it ends with the server, though a child of that holds its output', async (t) => {
  const proxy = start('exec 3<&0; cat <&3 2>/dev/null & echo last; exit 3');
  const [output, [code]] = await Promise.all([readAll(proxy.stdout), once(proxy, 'exit')]);
  t.same([output, code], ['last\n', 3]);
});

t.test("the server's stderr, signals and exit code are passed on", async (t) => {
  const proxy = start('trap "echo ended >&2; exit 5" TERM; echo ready; while :; do sleep 0.1; done');
  await once(proxy.stdout, 'data');
  proxy.kill();
  const [[said], [code]] = await Promise.all([once(proxy.stderr, 'data'), once(proxy, 'exit')]);
  t.same([String(said), code], ['ended\n', 5]);
  t.same(await once(start('kill -KILL $$'), 'exit'), [137, null], 'while the client is still there');
  t.match(weir(['mcp', '--', './no-such-server']), { status: 1, stderr: /^weir: cannot start .*no such file\n$/ });
  t.equal(weir(['mcp']).status, 2);
});
