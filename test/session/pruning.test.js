import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { createSession } from '../../dist/index.js';
import { weir } from '../support/index.js';
import { Host, output, RECORD } from './pruning-host.js';
import { FAILURE, failingLog, python, readFile, startServer, temporaryFolder, terminal } from './support.js';

const copyOf = (record) => readFileSync(/saved as (\S+)\]$/.exec(record)[1], 'utf8');

t.test('a record says what ran, how it ended and where its text is', async (t) => {
  const host = new Host(t);
  host.put('a.py', python(12));
  const short = await host.call(terminal('make lint', `${output('lint')}${FAILURE}\n`, { exit_code: 1 }));
  const long = await host.call(terminal('make check', failingLog(), { exit_code: 2 }));
  const range = await host.read('a.py', { offset: 13, limit: 60 });
  await host.fill(2);
  t.match(host.recordAt(short), `· $ make lint · exit 1 · failing line: ${FAILURE} · saved as `);
  t.ok(copyOf(host.recordAt(short)).startsWith(`${output('lint')}${FAILURE}\n`));
  t.match(host.recordAt(long), `· $ make check · exit 2 · failing line: ${FAILURE} · saved as `);
  t.equal(copyOf(host.recordAt(long)), failingLog(), "a digest's record names the copy of the whole");
  t.match(host.recordAt(range), /chars · read_file a\.py, lines 13-72\]$/);
  for (const record of host.pruned.records.values()) t.match(record, RECORD);
  t.same(host.pruned.paths, ['a.py']);
  t.ok(host.pruned.fits);
});

t.test('instructions, plans, whole tools and pinned results stay', async (t) => {
  const host = new Host(t, { policy: { notes: 'whole' } });
  const staying = [await host.call(readFile('AGENTS.md', output('rule', 20)))];
  for (const tool of ['skill_view', 'todo', 'notes', 'mcp_update_plan'])
    staying.push(await host.call({ tool, args: {}, result: output(tool, 30) }));
  staying.push(await host.call(terminal('make', output('make', 30)), { isPinned: true }));
  staying.push(await host.call(terminal('env', output('env', 30)), { isPrivate: true }));
  await host.fill(3);
  t.same(staying.filter(host.recordAt), []);
});

t.test('without keep, only reads and searches are pruned', async (t) => {
  const host = new Host(t, { keep: undefined });
  const run = await host.call(terminal('./deploy | head -99', output('deploy')));
  const removal = await host.call(terminal('find . -print -delete', output('old')));
  const read = await host.call(readFile('a.py', python(6)));
  await host.fill(2);
  t.same([run, removal, read].filter(host.recordAt), [read]);
  t.notMatch([...host.pruned.records.values()].join(), 'saved as');
});

t.test('a result that cannot be saved stays', async (t) => {
  const keep = join(temporaryFolder(t), 'file');
  writeFileSync(keep, '');
  const host = new Host(t, { keep, log: () => {} });
  for (let step = 0; step < 40; step++) await host.call(terminal('make', output(step)));
  t.notOk(host.request().fits);
  t.equal(host.pruned.records.size, 0);
});

t.test('nothing is pruned without a limit, or with prune off, and window lowers the limit', async (t) => {
  const prunedBy = async (options, size) => {
    const host = new Host(t, options, size);
    for (let step = 0; step < 40; step++) await host.call(terminal('make', output(step)));
    return host.request().records.size;
  };
  t.equal(await prunedBy({}, {}), 0);
  t.equal(await prunedBy({ prune: false }), 0);
  t.equal(await prunedBy({ enabled: false }), 0);
  t.equal(await prunedBy({}, { limit: 100_000 }), 0);
  t.ok(await prunedBy({ window: 12_000 }, { limit: 100_000 }));
});

t.test('reported usage decides, and a request that is sent again keeps its batch', async (t) => {
  const host = new Host(t, {}, { limit: 30_000 });
  for (let step = 0; step < 20; step++) await host.call(terminal('make', output(step)));
  t.equal(host.request().records.size, 0);
  host.usage = 27_000;
  const { records } = host.request();
  t.ok(records.size > 0);
  t.same(host.request().records, records);
  host.resume();
  t.same(host.request().records, records);
});

t.test('a lost or damaged batch is made up for, whatever the usage says', async (t) => {
  const host = new Host(t);
  await host.fill(4);
  for (const [index, name] of readdirSync(host.options.keep).entries()) {
    if (index % 2) rmSync(join(host.options.keep, name));
    else writeFileSync(join(host.options.keep, name), '[1e9, -1]');
  }
  host.resume();
  t.match(host.request(), { isNewBatch: true, fits: true });
  t.ok(host.sent.join('').length / 4 < 12_000);
});

t.test('a stub goes with its target, and a pruned result is no ground for a new one', async (t) => {
  const host = new Host(t);
  const run = () => host.call(terminal('make', failingLog(), { exit_code: 2 }));
  const first = await run();
  for (let step = 0; step < 16; step++) await host.call(terminal('make docs', output(step)));
  const stub = await run();
  t.match(host.history[stub].text, 'identical to that of call call_0');
  while (!host.recordAt(first)) await host.fill();
  t.equal(copyOf(host.recordAt(stub)), failingLog());
  t.notMatch(host.history[await run()].text, /call_\d/);
});

for (const [name, prepare] of Object.entries({
  'in one process': () => {},
  'after a resume': (host) => host.resume(),
  'on another machine': (host) => (host.remote = true),
})) {
  t.test(`the guard counts a pruned read as hidden, ${name}`, async (t) => {
    const host = new Host(t);
    host.put('a.py', python(6));
    prepare(host);
    const read = await host.read('a.py');
    await host.fill();
    prepare(host);
    t.match(await host.tryWrite('b.py', `${host.recordAt(read)}\n`), "Weir's marker");
    t.match(await host.tryWrite('a.py', 'pass\n'), /would drop lines 1-7\d of a\.py/);
    const again = await host.read('a.py');
    t.equal(host.history[again].text, host.history[read].text);
    t.equal(await host.tryWrite('a.py', 'pass\n'), undefined);
  });
}

t.test('the pages that a refusal asked for outlast a batch', async (t) => {
  const host = new Host(t, {}, { limit: 6000 });
  host.put('a.py', python(6));
  await host.read('a.py');
  await host.fill();
  t.ok(await host.tryWrite('a.py', 'pass\n'));
  const page = await host.read('a.py');
  await host.fill(2);
  t.notOk(host.recordAt(page));
});

t.test('a part of the history gets the same records, and more if it would not fit', async (t) => {
  const host = new Host(t);
  await host.fill(2);
  const part = host.history.slice(4);
  const expected = [...host.pruned.records].filter(([at]) => at >= 4).map(([at, text]) => [at - 4, text]);
  t.same([...host.conversation.prunePart(part, { limit: 12_000 }).records], expected);
  t.match(host.conversation.prunePart(part, { limit: 5000 }), { fits: true });
  t.notOk(host.request().isNewBatch);
});

t.test('the protocol gives records by message, the same in a new process', async (t) => {
  const keep = temporaryFolder(t);
  const messages = [{ role: 'user', content: 'Build it' }];
  for (let step = 0; step < 30; step++) {
    const call = { id: `c${step}`, function: { name: 'terminal', arguments: '{"command":"make"}' } };
    const { result } = terminal('make', output(step));
    messages.push({ role: 'assistant', tool_calls: [call] }, { role: 'tool', tool_call_id: call.id, content: result });
  }
  const open = () => {
    const server = startServer(['--keep', keep]);
    t.teardown(server.stop);
    return (method, params) => server.ask(method, { session: 's', limit: 30_000, ...params });
  };
  const ask = open();
  t.same(await ask('prune', { from: 3, messages }), { known: false });
  t.same(await ask('prune', { messages: messages.slice(0, 9), more: true }), { known: true });
  const first = await ask('prune', { from: 9, messages: messages.slice(9), usage: 28_000 });
  t.match(first, { known: true, newBatch: true, fits: true, records: [{ index: 2, text: RECORD }, { index: 4 }] });
  t.same((await ask('prunePart', { messages: messages.slice(1, 3) })).records, [{ ...first.records[0], index: 1 }]);
  t.same((await open()('prune', { messages })).records, first.records);
  const other = [...messages, ...messages.slice(1)].slice(3);
  t.same((await ask('prune', { messages: other, private: true })).records, []);
});

t.test('the default budget shrinks with a window under 32,000, and a given budget stays', async (t) => {
  const budgetOf = (options, window) => {
    const host = new Host(t, options, { window });
    host.request();
    return host.conversation.session.budgetOf('terminal');
  };
  t.same(
    [budgetOf({}), budgetOf({ window: 32_000 }), budgetOf({ window: 16_000 }), budgetOf({ window: 2000 })],
    [4000, 4000, 2000, 1000],
  );
  t.same(
    [budgetOf({}, 16_000), budgetOf({ window: 16_000 }, 64_000), budgetOf({ budget: 4000 }, 16_000)],
    [2000, 2000, 4000],
  );
  const server = startServer([], { WEIR_WINDOW: '16000' });
  t.teardown(server.stop);
  t.equal((await server.ask('compact', { session: 's', ...terminal('make', output('a', 140)) })).mode, 'compacted');
});

t.test('the library forgets a result that is pruned at first sight, and leaves an image', async (t) => {
  const session = createSession({ window: 8000, budget: 5000, keep: temporaryFolder(t) });
  const messages = [];
  const add = (id, content) =>
    messages.push(
      { role: 'assistant', tool_calls: [{ id, function: { name: 'terminal', arguments: '{"command":"make"}' } }] },
      { role: 'tool', tool_call_id: id, content },
    );
  const run = (step, id = `c${step}`) => session.compact(terminal('make', output(step, 190), {}, { id }));
  add('image', [{ type: 'text', text: output('page') }, { type: 'image_url' }]);
  for (let step = 0; step < 8; step++) add(`c${step}`, (await run(step)).text);
  const pruned = session.prune(messages);
  t.equal(pruned.messages[1], messages[1]);
  t.match(pruned.messages[3], { role: 'tool', tool_call_id: 'c0', content: RECORD });
  t.same([(await run(0, 'x')).mode, (await run(7, 'y')).mode], ['unchanged', 'duplicate']);
});

t.test('the library prunes the read of a file only for a program that checks writes', async (t) => {
  const messages = Array.from({ length: 8 }, (_, step) => [
    {
      role: 'assistant',
      tool_calls: [{ id: `c${step}`, function: { name: 'read', arguments: `{"path":"${step}.py"}` } }],
    },
    { role: 'tool', tool_call_id: `c${step}`, content: output(step, 190) },
  ]).flat();
  const prune = (facts) => createSession({ host: 'generic', window: 8000 }).prune(messages, facts);
  t.same(prune().messages, messages);
  t.match(prune({ checksWrites: true }), { messages: { 1: { content: RECORD } }, paths: ['0.py'] });
});

t.test('the audit log and weir stats count each batch once, apart from the calls', async (t) => {
  const audit = join(temporaryFolder(t), 'audit.jsonl');
  const host = new Host(t, { audit });
  await host.fill(2);
  host.resume();
  const { records } = host.request();
  const savedChars = [...records].reduce((sum, [at, record]) => sum + host.history[at].text.length - record.length, 0);
  const stats = JSON.parse(weir(['stats', '--json', audit]).stdout);
  t.match(stats, { calls: host.calls, savedChars: 0, pruned: { batches: 2, results: records.size, savedChars } });
  t.match(weir(['stats', audit]).stdout, `Weir pruned ${records.size} old results in 2 batches`);
});
