import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text as textOf } from 'node:stream/consumers';
import fc from 'fast-check';
import t from 'tap';
import { LOG, says, serve as serveModel, SUMMARY } from '../llm/server.js';
import { BIN, CLEAN_ENV, lines, routine, seeded, weir } from '../support/index.js';
import { FAILURE, failingLog, poll, startServer, terminal } from './support.js';

const request = (id, method, params) => JSON.stringify({ jsonrpc: '2.0', id, method, params });
const run = (session, id) => ({ session, ...terminal('make', failingLog(), { exit_code: 2 }, { id }) });

/** The replies of a server that is given all of its input at once. */
function repliesTo(input, args = [], env = {}) {
  const { stdout, stderr, status } = weir(['serve', ...args], { input, env, maxBuffer: Infinity });
  assert.equal(status, 0);
  return Object.assign(stdout.split('\n').slice(0, -1).map(JSON.parse), { stderr });
}

t.test('sessions are apart, and can be forgotten, counted and closed', async (t) => {
  const server = startServer();
  const modeOf = async (...call) => (await server.ask('compact', run(...call))).mode;
  t.same(await server.ask('ping'), { protocol: 1 });
  t.match(await server.ask('compact', { ...run('a', '1'), dedupe: null }), { mode: 'compacted', text: FAILURE });
  t.match(await server.ask('compact', run('a', '2')), { mode: 'duplicate', duplicateOf: '1' });
  t.equal(await modeOf('b', '3'), 'compacted');
  await server.ask('forget', { session: 'a', ids: ['1'] });
  t.equal(await modeOf('a', '4'), 'compacted');
  t.match(await server.ask('stats', { session: 'a' }), { calls: 3, text: /terminal +duplicate/ });
  await server.ask('close', { session: 'a' });
  t.equal(await modeOf('a', '5'), 'compacted');
  t.match(await server.ask('stats'), { calls: 5 });
  t.equal(await server.stop(), 0);
  t.same([server.stderr, server.strays], ['', []]);
});

t.test('requests take effect in their order, and all are answered before the exit', async (t) => {
  const forget = JSON.stringify({ jsonrpc: '2.0', method: 'forget', params: { session: 's' } });
  const call = (id, session) => request(id, 'compact', run(session));
  // Each has its own session, since a repeat that still waits for its original when that is forgotten gets a digest.
  const [repeated, forgotten] = [
    [call(1, 'r'), call(2, 'r')],
    [call(3, 's'), forget, call(4, 's')],
  ];
  const replies = repliesTo(`\ufeff${[...repeated, '', ...forgotten].join('\r\n')}`);
  t.same(replies.map(({ id, result }) => `${id} ${result.mode}`).sort(), [
    '1 compacted',
    '2 duplicate',
    '3 compacted',
    '4 compacted',
  ]);
});

t.test('a summary that is awaited holds up nothing else, and is still sent after the input closes', async (t) => {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  const { llm } = await serveModel(t, () => released.then(says(SUMMARY)));
  const server = startServer(['--llm', '--llm-base-url', llm.baseUrl, '--llm-deadline-seconds', '120']);
  const slow = server.ask('compact', { session: 's', ...terminal('./release.sh', LOG) });
  t.same(await server.ask('ping'), { protocol: 1 });
  t.match(await server.ask('compact', run('s')), { mode: 'compacted' });
  const stopped = server.stop();
  release();
  t.match(await slow, { mode: 'summarized', text: SUMMARY });
  t.equal(await stopped, 0);
});

t.test('a bad message gets a clear error, and the server goes on', async (t) => {
  const huge = 'x'.repeat(32 << 20);
  const cases = [
    ['{"jsonrpc":', null, -32700, /not JSON/],
    ['[]', null, -32600, /an object/],
    ['{"id":1,"method":"ping"}', 1, -32600, /jsonrpc/],
    [request({}, 'ping'), null, -32600, /id must/],
    [request(2, 'toString'), 2, -32601, /there are compact/],
    [request(3, 'compact', []), 3, -32602, /params must/],
    [request(4, 'compact', { session: 's', tool: 't', result: {} }), 4, -32602, /result must be a string/],
    [request(5, 'forget', { session: 's', ids: 'a' }), 5, -32602, /ids must be an array/],
    [request(6, 'compact', { id: 'inner', result: huge }), 6, -32600, /32 MiB/],
    [JSON.stringify({ params: { id: 'inner', result: huge }, id: 'last' }), 'last', -32600, /32 MiB/],
    [`[${'{},'.repeat(2e6)}{}]`, null, -32600, /1,000 requests/],
    [request(8, 'compact', { args: Array(1e6).fill([]) }), 8, -32600, /500,000 values/],
  ];
  const replies = repliesTo(`${cases.map(([line]) => line).join('\n')}\n[${request(7, 'ping')},1]\n`);
  for (const [at, [, id, code, message]] of cases.entries()) t.match(replies[at], { id, error: { code, message } });
  t.match(replies.at(-1), [{ id: 7, result: {} }, { error: { code: -32600 } }]);
});

t.test('an id comes back as it was written', async (t) => {
  const ids = ['9007199254740993', '1.0', '-1e400', '"\\""'];
  const pings = ids.map((id) => `{"params":{"id":1},"method":"ping","x":"id", "id": ${id},"jsonrpc":"2.0"}`);
  const { stdout } = weir(['serve'], { input: `${pings.join('\n')}\n[${pings.join()}]` });
  t.same(stdout.match(/(?<="id":)[^,]+/g), [...ids, ...ids]);
});

/** The modes of the last calls, which come after all the others. */
function modesAfter(earlier, last, args) {
  const input = [...earlier, ...last].map((params, id) => request(id, 'compact', params)).join('\n');
  const replies = repliesTo(input, args).sort((a, b) => a.id - b.id);
  return replies.slice(earlier.length).map(({ result }) => result.mode);
}
const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));

t.test('the session that was used longest ago gives way', async (t) => {
  const others = many(999, (index) => ({ session: `${index}`, tool: 't', result: '' }));
  t.same(modesAfter([run('idle'), run('busy'), ...others], [run('busy'), run('idle')]), ['duplicate', 'compacted']);
});

t.test('all sessions together remember a bounded number of results and polls', async (t) => {
  const call = (session, result) => ({ session: `${session}`, tool: 't', result: `${result}` });
  const results = many(70 * 50, (index) => call(Math.floor(index / 50), index % 50));
  const repeats = [69, 20, 0].map((session) => call(session, 0));
  t.same(modesAfter(results, repeats, ['--dedupe-min-chars', '0']), ['duplicate', 'duplicate', 'unchanged']);
  const look = (session, process) => ({ session: `${session}`, ...poll(routine(2), {}, `proc_${process}`) });
  const polls = many(60 * 60, (index) => look(Math.floor(index / 60), index % 60));
  t.same(modesAfter(polls, [look(59, 0), look(0, 0)]), ['compacted', 'unchanged']);
});

t.test("settings come from flags, Weir's variables and the older plugin's", async (t) => {
  const input = [1, 2]
    .map((id) => request(id, 'compact', { session: 's', tool: 'run', result: routine(150) }))
    .join('\n');
  const cases = [
    [{}, 'compacted duplicate'],
    [{ TOOL_SLIM_ENABLED: 'off' }, 'unchanged unchanged'],
    [{ TOOL_SLIM_MAX_CHARS: '12000' }, 'unchanged duplicate'],
    [{ TOOL_SLIM_MAX_CHARS: '12000', WEIR_BUDGET: '4000' }, 'compacted duplicate'],
    [{ TOOL_SLIM_MIN_SAVING_CHARS: '2000', TOOL_SLIM_DEDUP: 'false' }, 'unchanged unchanged'],
    [{ TOOL_SLIM_DEDUP_MIN_CHARS: '9000', TOOL_SLIM_MAX_CHARS: 'junk' }, 'compacted compacted'],
    [{ TOOL_SLIM_DEDUP_WINDOW: '0' }, 'compacted compacted'],
    [{ WEIR_POLICY: 'todo=2x, r* = whole' }, 'unchanged unchanged'],
  ];
  for (const [env, modes] of cases) {
    t.equal(
      repliesTo(input, [], env)
        .map(({ result }) => result.mode)
        .join(' '),
      modes,
      JSON.stringify(env),
    );
  }
  t.match(repliesTo(input, [], { TOOL_SLIM_AUDIT: 'true' }).stderr, '"mode":"duplicate"');
  t.match(weir(['serve', '--policy', 'run']), { status: 2, stderr: /TOOL=RULE/ });
});

t.test('whatever comes, however it is chunked, each request gets one valid reply', async (t) => {
  const any = fc.jsonValue({ maxDepth: 2 });
  const mostly = (...values) => fc.oneof({ weight: 5, arbitrary: fc.constantFrom(...values) }, any);
  const params = fc.record({
    session: mostly('a', 'b'),
    tool: mostly('terminal', 'read_file', 'process', 'session_search'),
    result: fc.oneof(mostly(failingLog(80), run().result, '😀'), fc.json()),
    args: fc.dictionary(fc.constantFrom('command', 'path', 'offset', 'limit', 'action', 'query'), any),
    ids: mostly(null, ['1']),
  });
  const message = fc.record({ method: mostly('compact', 'compact', 'forget', 'close', 'stats', 'ping'), params });
  const junk = fc.uint8Array().map((bytes) => Buffer.from(bytes.filter((byte) => byte !== 10)));
  const server = startServer();
  const holds = async (messages, size) => {
    const lines = messages.map((next, id) => (next.params ? Buffer.from(request(id, next.method, next.params)) : next));
    const bytes = Buffer.concat(lines.flatMap((line) => [line, Buffer.from('\n')]));
    for (let at = 0; at < bytes.length; at += size) {
      await new Promise((written) => server.child.stdin.write(bytes.subarray(at, at + size), written));
    }
    const asked = messages.flatMap((next, id) => (next.params ? [id] : []));
    do await server.ask('ping');
    while (server.strays.filter(({ id }) => typeof id === 'number').length < asked.length);
    const replies = server.strays.splice(0);
    const answered = replies.flat().flatMap(({ id }) => id ?? []);
    const isValid = (reply) => 'result' in reply !== 'error' in reply && reply.error?.code !== -32603;
    return replies.flat().every(isValid) && answered.sort((a, b) => a - b).join() === asked.join();
  };
  const inputs = [fc.array(fc.oneof(message, message, junk)), fc.integer({ min: 300, max: 70_000 })];
  await t.resolves(fc.assert(fc.asyncProperty(...inputs, holds), seeded(60)));
  t.same([await server.stop(), server.stderr], [0, '']);
});

t.test('a log that nobody reads holds up neither the answers nor the end', async (t) => {
  const input = lines(1500, (id) => request(id, 'compact', { session: 's', tool: 'ls', result: 'a' }));
  const child = spawn(process.execPath, [BIN, 'serve', '--log-decisions'], { env: CLEAN_ENV });
  t.teardown(() => child.kill('SIGKILL'));
  child.stdin.end(input);
  const [replies, [code]] = await Promise.all([textOf(child.stdout), once(child, 'exit')]);
  t.same([replies.match(/"unchanged"/g).length, code], [1500, 0]);
  t.equal(repliesTo(input, ['--log-decisions']).stderr.match(/"unchanged"/g).length, 1500, 'a reader gets all');
});
