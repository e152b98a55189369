import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import t from 'tap';
import { scratch } from '../scratch.js';
import { FAILURE, logOf, sourceOf, TWENTY_MEGABYTES } from '../texts.js';
import { APP, packages } from './host.js';

const { Client, StdioClientTransport, ListRootsRequestSchema } = await packages();

/** The SDK's client, on a server behind the proxy. Its one root is a folder with these files. */
async function connect(t, args, files) {
  const client = new Client({ name: 'test', version: '1' }, { capabilities: { roots: {} } });
  t.teardown(() => client.close());
  const home = scratch(t);
  for (const [name, text] of Object.entries(files)) writeFileSync(join(home, name), text);
  client.setRequestHandler(ListRootsRequestSchema, () => ({ roots: [{ uri: pathToFileURL(home).href }] }));
  const transport = { command: 'weir', args: ['mcp', ...args], cwd: home, env: { HOME: home }, stderr: 'ignore' };
  await client.connect(new StdioClientTransport(transport));
  await client.listTools();
  return (name, args) => client.callTool({ name, arguments: args }, undefined, { timeout: 600_000 });
}

t.test("the SDK's own server", async (t) => {
  const big = logOf(TWENTY_MEGABYTES);
  const call = await connect(t, ['--', 'node', join(APP, 'server.js')], { big, short: logOf(600) });
  const { content, isError } = await call('output', { job: 'big', fails: true });
  t.match(content[0].text, FAILURE, 'an error in the middle of more than the client could take');
  t.ok(isError && content[0].text.length <= 4000);
  t.ok(readFileSync(/saved as ([^\s\]]+)/.exec(content[0].text)[1], 'utf8') === big);
  t.same(await call('output', { job: 'short' }), await call('output', { job: 'short' }), 'a repeat is no stub');
});

t.test('the filesystem server', async (t) => {
  const files = Object.fromEntries(Array.from({ length: 900 }, (_, n) => [`invoice-${n}.txt`, '']));
  const server = ['--', 'mcp-server-filesystem', '.'];
  const call = await connect(t, server, { ...files, 'a.py': sourceOf() });
  t.equal((await call('read_text_file', { path: 'a.py' })).content[0].text, sourceOf(), 'a read is whole');
  t.match((await call('read_multiple_files', { paths: ['a.py'] })).content[0].text, sourceOf());
  const listing = await call('list_directory', { path: '.' });
  t.match(listing.content[0].text, /^\[weir: /);
  t.match(listing.structuredContent.content, 'invoice-555.txt');

  const flags = ['--drop-structured', '--policy', 'read_text_file=3x'];
  const strict = await connect(t, [...flags, ...server], { 'a.py': sourceOf() });
  const outline = await strict('read_text_file', { path: 'a.py' });
  t.equal(outline.structuredContent, undefined);
  const [, line, row] = /^\[… lines \d+-(\d+)\]\n(.*)/m.exec(outline.content[0].text);
  t.equal(row, sourceOf().split('\n')[line], 'a policy can ask for an outline, whose numbers are true');
});
