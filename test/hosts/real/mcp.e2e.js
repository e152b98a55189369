import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import t from 'tap';
import { copyIn } from '../copies.js';
import { scratch } from '../scratch.js';
import { ARTICLE, FAILURE, logOf, sourceOf, TWENTY_MEGABYTES } from '../texts.js';
import { APP, packages } from './host.js';

const sdk = await packages();

/** The proxy's command line, in a folder with these files. */
function proxyIn(t, args, files) {
  const home = scratch(t);
  for (const [name, text] of Object.entries(files)) writeFileSync(join(home, name), text);
  const env = { HOME: home, MEMORY_FILE_PATH: join(home, 'memory.jsonl') };
  return { command: 'weir', args: ['mcp', ...args], cwd: home, env, stderr: 'ignore' };
}

/** The SDK's client, on a server behind the proxy. Its one root is the proxy's folder. */
async function connect(t, args, files = {}) {
  const client = new sdk.Client({ name: 'test', version: '1' }, { capabilities: { roots: {} } });
  t.teardown(() => client.close());
  const proxy = proxyIn(t, args, files);
  client.setRequestHandler(sdk.ListRootsRequestSchema, () => ({ roots: [{ uri: pathToFileURL(proxy.cwd).href }] }));
  await client.connect(new sdk.StdioClientTransport(proxy));
  await client.listTools();
  return (name, args) => client.callTool({ name, arguments: args }, undefined, { timeout: 600_000 });
}

/** Reads the copy that a digest names, by the proxy's tool. */
async function readCopy(call, digest, range) {
  const { id, tool } = copyIn(digest);
  return (await call(tool, { id, ...range })).content[0].text;
}

t.test("the SDK's own server", async (t) => {
  const big = logOf(TWENTY_MEGABYTES);
  const call = await connect(t, ['--', 'node', join(APP, 'server.js')], { big, short: logOf(600) });
  const { content, isError } = await call('output', { job: 'big', fails: true });
  t.match(content[0].text, FAILURE, 'an error in the middle of more than the client could take');
  t.ok(isError && content[0].text.length <= 12_000);
  t.match(await readCopy(call, content[0].text, { start_line: TWENTY_MEGABYTES / 2 + 1 }), `]\n${FAILURE}\n`);
  t.same(await call('output', { job: 'short' }), await call('output', { job: 'short' }), 'a repeat is no stub');
});

t.test('the filesystem server', async (t) => {
  const files = Object.fromEntries(Array.from({ length: 900 }, (_, n) => [`invoice-${1000 + n}.txt`, '']));
  const server = ['--', 'mcp-server-filesystem', '.'];
  const call = await connect(t, server, { ...files, 'a.py': sourceOf() });
  t.equal((await call('read_text_file', { path: 'a.py' })).content[0].text, sourceOf(), 'a read is whole');
  t.match((await call('read_multiple_files', { paths: ['a.py'] })).content[0].text, sourceOf());
  const { content, structuredContent } = await call('list_directory', { path: '.' });
  t.match(content[0].text, /^\[weir: /);
  t.ok(content[0].text.match(/invoice/g).length > 400, 'a listing is not folded');
  t.same(structuredContent, { content: content[0].text }, 'which the client has checked against the schema');
  t.match(await readCopy(call, content[0].text, { start_line: 700 }), 'invoice-1777.txt');

  const flags = ['--drop-structured', '--policy', 'read_text_file=3x'];
  const strict = await connect(t, [...flags, ...server], { 'a.py': sourceOf() });
  const outline = await strict('read_text_file', { path: 'a.py' });
  t.equal(outline.structuredContent, undefined);
  const [, line, row] = /^\[… lines \d+-(\d+)\]\n(.*)/m.exec(outline.content[0].text);
  t.equal(row, sourceOf().split('\n')[line], 'a policy can ask for an outline, whose numbers are true');
  const hidden = await readCopy(strict, outline.content[0].text, { start_line: line, end_line: Number(line) + 1 });
  t.ok(hidden.endsWith(`${row}\n`), 'in its copy too');
});

t.test('a digest is not written back', async (t) => {
  const args = ['--policy', 'read_text_file=3x', '--', 'mcp-server-filesystem', '.'];
  const call = await connect(t, args, { 'a.py': sourceOf() });
  const [outline] = (await call('read_text_file', { path: 'a.py' })).content;
  t.match(await call('write_file', { path: 'a.py', content: outline.text }), { isError: true });
  const [file] = (await call('read_multiple_files', { paths: ['a.py'] })).content;
  t.match(file.text, sourceOf());
});

t.test('the memory server', async (t) => {
  const call = await connect(t, ['--', 'mcp-server-memory']);
  const notes = ARTICLE.split('\n').filter(Boolean);
  const entities = notes.map((note, n) => ({ name: `guest ${n}`, entityType: 'person', observations: [note] }));
  entities[150].observations.push('Is allergic to walnuts');
  await call('create_entities', { entities });
  const { content, structuredContent } = await call('read_graph', {});
  t.ok(content[0].text.length <= 12_000);
  t.same(structuredContent.entities, entities, 'data stays');
  t.match(await readCopy(call, content[0].text, { start_line: 1000 }), 'allergic to walnuts');
});

t.test('a task, and the tool for copies, in revision 2026-07-28', async (t) => {
  const tasks = new sdk.TasksClientExtension();
  const options = { extensions: [tasks], versionNegotiation: { mode: { pin: '2026-07-28' } } };
  const client = new sdk.Client2({ name: 'test', version: '1' }, options);
  t.teardown(() => client.close());
  const proxy = proxyIn(t, ['--', 'node', join(APP, 'task-server.js')], { job: logOf(600) });
  await client.connect(new sdk.StdioClientTransport2(proxy));
  t.match((await client.listTools()).tools, [{ name: 'output' }, { name: /^weir_read/ }]);
  const { task } = await tasks.callTool({ name: 'output', arguments: { job: 'job' } });
  const { content, structuredContent } = (await tasks.waitFor(task.taskId)).result;
  t.match(content[0].text, /^\[weir: [\s\S]*connection refused/);
  t.same(structuredContent, { log: content[0].text });
  const call = (name, args) => client.callTool({ name, arguments: args });
  t.match(await readCopy(call, content[0].text, { start_line: 301 }), `]\n${FAILURE}\n`);
});
