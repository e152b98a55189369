import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import t from 'tap';
import { BIN, CLEAN_ENV, weir } from '../support/index.js';
import { scratch } from './scratch.js';
import { FAILURE, logOf, sourceOf } from './texts.js';

const LOG = logOf(600);
const env = { XDG_CACHE_HOME: scratch(t) };
const line = (message) => `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`;
const call = (id, name = 'build', args = {}) => line({ id, method: 'tools/call', params: { name, arguments: args } });
const answer = (id, text, more) => line({ id, result: { content: [{ type: 'text', text }], ...more } });

/** With `cat` as the server, what follows the client's requests comes back as the server's messages. */
const echoed = (input, ...flags) => weir(['mcp', ...flags, '--', 'cat'], { input, env, maxBuffer: 1e9 }).stdout;
const lastResult = (...args) =>
  JSON.parse(
    echoed(...args)
      .trimEnd()
      .split('\n')
      .at(-1),
  ).result;
const start = (script) => spawn(process.execPath, [BIN, 'mcp', 'sh', '-c', script], { env: { ...CLEAN_ENV, ...env } });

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

t.test('only the text of a result is shortened, and what was cut is saved', async (t) => {
  const others = [
    { type: 'image', data: 'A'.repeat(9000), mimeType: 'image/png' },
    { type: 'resource_link', uri: 'x:1', name: 'x' },
  ];
  const content = [{ type: 'text', text: LOG }, ...others, { type: 'resource', resource: { uri: 'x:2', text: LOG } }];
  const rest = '"structuredContent":{"id":12345678901234567890,"a\\"":["}",1.0]},"isError":true';
  const output = echoed(`${call(7)}{"result":{"content":${JSON.stringify(content)},${rest}},"id":7}\n`).split('\n')[1];
  const [text, ...blocks] = JSON.parse(output).result.content;
  t.match(output, `${rest}},"id":7}`);
  t.same(blocks.slice(0, 2), others);
  t.match(text.text, FAILURE);
  t.equal(blocks[2].resource.text, text.text, 'a repeat is no stub');
  t.equal(readFileSync(/saved as ([^\s\]]+)/.exec(text.text)[1], 'utf8'), LOG);

  const pieces = LOG.split('\n').map((text) => ({ type: 'text', text }));
  t.match(lastResult(call(1) + line({ id: 1, result: { content: pieces } })).content, {
    length: 1,
    0: { text: FAILURE },
  });
});

t.test('structuredContent goes only on request', async (t) => {
  const flag = '--drop-structured';
  t.same(Object.keys(lastResult(call(1) + answer(1, LOG, { structuredContent: { LOG } }), flag)), ['content']);
  const tools = [{ name: 'a', outputSchema: {} }];
  const listing = line({ id: 1, method: 'tools/list' }) + line({ id: 1, result: { tools } });
  t.same(lastResult(listing), { tools });
  t.same(lastResult(listing, flag), { tools: [{ name: 'a' }] });
});

t.test('a read of a file passes whole, unless a policy says otherwise', async (t) => {
  const source = sourceOf();
  const reads = [
    ['read_text_file', { path: 'a.py' }],
    ['getFileContents', { name: 'a.py' }],
    ['view', { file_path: 'a.py' }],
    ['run', { command: 'cat a.py' }],
  ];
  const input = reads.map(([name, args], id) => call(id, name, args) + answer(id, source)).join('');
  t.ok(echoed(input) === input);
  t.match(
    lastResult(call(1, 'view', { path: 'a.py' }) + answer(1, source), '--policy', 'view=2x').content[0].text,
    '[… line',
  );
  t.match(lastResult(call(1, 'run', { command: 'cat a.log' }) + answer(1, LOG)).content[0].text, /^\[weir/);
});

t.test('the result of a task is shortened', async (t) => {
  const proxy = start('exec cat');
  proxy.stdin.write(call(1) + line({ id: 1, result: { task: { taskId: 'a' } } }));
  let output = '';
  proxy.stdout.on('data', (text) => (output += text));
  while (!output.includes('taskId')) await once(proxy.stdout, 'data');
  proxy.stdin.end(line({ id: 2, method: 'tasks/result', params: { taskId: 'a' } }) + answer(2, LOG));
  await once(proxy, 'close');
  t.match(output, '"text":"[weir: ');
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
