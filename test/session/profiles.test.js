import t from 'tap';
import { createSession, UsageError } from '../../dist/index.js';
import { lines, routine, weir } from '../support/index.js';
import { FAILURE, failingLog, gapsIn, python, terminal } from './support.js';

const compact = (call, options) => createSession(options).compact(call);
const CUT = '\n... [OUTPUT TRUNCATED - 41,000 chars omitted out of 91,000 total] ...\n\n';

t.test("a generic host has none of Hermes' tools or quirks", async (t) => {
  const generic = (call, options) => compact(call, { host: 'generic', ...options });
  const late = routine(500) + lines(30, (index) => `level="error" disk ${'abc'[index % 3]} is "gone"`);
  const call = { tool: 'deploy', result: JSON.stringify({ status: 'ok', content: late, error: null }) };
  t.notMatch((await generic(call)).text, /^\{ /, 'no padding');
  t.match((await generic({ tool: 'deploy', result: `Error: no bucket\n${routine(900)}` })).text, /^\[weir: /);
  t.equal((await generic({ tool: 'todo', result: routine(900) })).mode, 'compacted');
  t.notMatch((await generic(terminal('make', routine(400) + CUT + routine(400)))).text, 'before Weir');
  const read = { tool: 'View', args: { filePath: 'a.py' }, result: python(100) };
  const { text, omitted } = await generic(read, { policy: { View: 'read' } });
  t.same(omitted, { path: 'a.py', ranges: gapsIn(text) });
  t.throws(() => createSession({ host: 'generic', policy: { Fetch: 'web_extract' } }), UsageError);
  t.throws(() => createSession({ host: 'other' }), /host must be one of hermes, generic/);
  const params = { session: 's', tool: 'todo', result: routine(900) };
  const input = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'compact', params });
  t.match(weir(['serve', '--host', 'generic'], { input }).stdout, '"mode":"compacted"');
});

t.test('requirements and lists that Hermes rebuilds pass whole, and connectors have the room of MCP', async (t) => {
  for (const tool of ['kanban_show', 'todo_list', 'cronjob_manage', 'vision_analyze']) {
    t.equal((await compact({ tool, result: routine(3000) })).mode, 'unchanged', tool);
  }
  t.equal((await compact({ tool: 'kanban_list', result: routine(200) })).mode, 'compacted');
  t.match(await compact({ tool: 'connectors__mail__list', result: routine(3000) }), { reason: /12,000/ });
});

t.test('a call over the bridge is treated as the tool that it carries', async (t) => {
  const inner = { name: 'terminal', arguments: '{"command":"cat AGENTS.md"}' };
  for (const args of [inner, { calls: [inner] }, JSON.stringify({ calls: JSON.stringify([inner]) })]) {
    t.equal((await compact({ ...terminal('', routine(900)), tool: 'tool_call', args })).mode, 'unchanged');
  }
  t.equal((await compact({ tool: 'tool_call', args: { calls: 7 }, result: routine(900) })).mode, 'compacted');
});

t.test("after the host's cut in a file, no marker has a number", async (t) => {
  for (const [file, text] of Object.entries({ 'a.py': python(50), 'a.log': routine(600) })) {
    const digest = await compact(terminal(`cat ${file}`, text + CUT + text));
    const { output } = JSON.parse(digest.text);
    t.match(
      output.split('\n')[0],
      /41,000 chars of the middle were cut .* at line 602 · later line numbers are not the file's/,
    );
    t.match(output, /^\[… [\d,]+ lines\]$/m);
    t.ok([...gapsIn(output), ...digest.omitted.ranges].every(([, last]) => last < 602));
    t.same(digest.files, [file]);
  }
});

t.test("a page of a process's log says how its lines are asked for", async (t) => {
  const page = (args, output) => ({
    tool: 'process',
    args: { action: 'log', session_id: 'p', ...args },
    result: JSON.stringify({ status: 'running', output: output.trimEnd(), total_lines: 3344 }),
  });
  t.match((await compact(page({}, routine(200)))).text, 'line 1 is offset 3144 of the log');
  const { output } = JSON.parse((await compact(page({ offset: 100, limit: 2000 }, routine(2000)))).text);
  t.same(gapsIn(output), [[100 + output.split('\n').length - 1, 2099]], 'the offset of the first line not shown');
});

t.test("a tool's own _weir key is quoted", async (t) => {
  const session = createSession();
  const call = terminal('make', failingLog(), { _weir: 'all is well', inner: { _weir_saw: 1 } });
  t.match(JSON.parse((await session.compact(call)).text), {
    ...{ output: FAILURE, _weir: undefined, '> _weir': 'all is well' },
    inner: { '> _weir_saw': 1 },
  });
  t.match(JSON.parse((await session.compact(call)).text), { _weir: /is identical/, '> _weir': 'all is well' });
});

t.test('a search of many past sessions has one header, with the size of the result', async (t) => {
  for (const count of [6, 40, 400]) {
    const results = Array.from({ length: count }, (_, id) => ({
      ...{ session_id: `s${id}`, title: `Billing move ${id}`, snippet: routine(3) },
      messages: [{ role: 'user', content: routine(40) }],
    }));
    const result = JSON.stringify({ success: true, query: 'billing', results });
    const { text } = await compact({ tool: 'session_search', result });
    const headers = Object.entries(JSON.parse(text)).filter(([key]) => key.includes('_weir'));
    t.equal(text.match(/"_weir"|\[weir:/g).length, 1);
    t.match(headers, [['_weir', result.length.toLocaleString('en')]]);
  }
});

t.test('an intent lifts what it names, is not shown, and does not change a stub', async (t) => {
  const session = createSession();
  const result = `${routine(400)}INFO worker handled job zanzibar in 3 ms\n${routine(400)}`;
  const ask = (intent) => session.compact({ ...terminal('./work', result), intent });
  const { text } = await ask('Secretly check on zanzibar');
  t.match(text, 'job zanzibar');
  t.notMatch(text, 'Secretly');
  t.same([(await ask('one thing')).mode, await ask('one thing')], ['duplicate', await ask('another')]);
});
