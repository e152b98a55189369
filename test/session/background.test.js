import t from 'tap';
import { createSession } from '../../dist/index.js';
import { routine } from '../support/index.js';
import { FAILURE, poll } from './support.js';

const start = (id, pid, workdir = '/app') => ({
  tool: 'terminal',
  args: { command: 'npm run dev', background: true, workdir },
  result: JSON.stringify({
    ...{ output: 'Background process started', session_id: id, pid, exit_code: 0, error: null },
    ...{ approval: 'approved by the user', hint: 'Long general advice. '.repeat(30) },
  }),
});

const fieldsOf = async (session, call) => JSON.parse((await session.compact(call)).text);
const previewOf = async (session, call) => (await fieldsOf(session, call)).output_preview;

t.test("a start keeps the host's hints, and names an earlier start of the same command", async (t) => {
  const session = createSession();
  t.same(await fieldsOf(session, start('proc_a', 41)), {
    ...{ output: 'Background process started', session_id: 'proc_a', pid: 41, exit_code: 0, error: null },
    hint: 'Long general advice. '.repeat(30),
    ...{ approval: 'approved by the user', cwd: '/app', command: 'npm run dev' },
  });
  t.equal((await fieldsOf(session, start('proc_a', 41)))._weir, undefined, 'the same process');
  t.equal((await fieldsOf(session, start('proc_b', 42, '/other')))._weir, undefined, 'another folder');
  session.forget();
  t.has(await fieldsOf(session, start('proc_c', 43)), {
    session_id: 'proc_c',
    _weir: 'the same command was started before, as proc_a (pid 41), which may have ended since',
  });
});

t.test('a start says that the earlier process has ended, once a result has shown that', async (t) => {
  const noticeAfter = async (action, status, id = 'proc_a') => {
    const session = createSession();
    await session.compact(start('proc_a', 41));
    await session.compact({ tool: 'process', args: { action, session_id: id }, result: JSON.stringify({ status }) });
    return (await fieldsOf(session, start('proc_b', 42)))._weir;
  };
  t.match(await noticeAfter('kill', 'killed'), /proc_a \(pid 41\), which has ended$/);
  t.match(await noticeAfter('kill', 'already_exited'), /which has ended$/);
  t.match(await noticeAfter('wait', 'exited'), /which has ended$/);
  t.match(await noticeAfter('poll', 'running'), /which may have ended since$/);
  t.match(await noticeAfter('kill', 'killed', 'proc_z'), /which may have ended since$/, 'another process');
});

/** What a poll quotes of the output. */
const quotedBy = async (session, call) => (await previewOf(session, call)).replace(/^\[weir: .*\n/gm, '');

t.test('polls of a sliding window account for each line once, and fold what is routine', async (t) => {
  const session = createSession();
  await session.compact(poll(routine(3)));
  let before = 3;
  for (const count of [10, 30, 45, 70]) {
    const preview = await previewOf(session, poll(routine(count)));
    t.match(preview, `job ${count - 1} in ${count - 1} ms  [×${count - before} alike]`);
    before = count;
  }
  t.equal(await quotedBy(session, poll(`${routine(70)}compiled in 2 s\n`)), 'compiled in 2 s\n');
});

t.test('a poll with nothing new stands alone: the silence, the failure, the address and the prompt', async (t) => {
  const session = createSession();
  let now = Date.now();
  t.capture(Date, 'now', () => now);
  const output = `Listening on http://127.0.0.1:8000\n${FAILURE}\n${routine(50)}Overwrite? [y/N] `;
  for (const chars of [300, 900, 1500, Infinity]) await session.compact(poll(output.slice(0, chars)));
  now += 400_000;
  const idle = await fieldsOf(session, poll(output));
  t.equal(idle.status, 'running');
  for (const fact of ['no new output', 'silent for', FAILURE, '127.0.0.1:8000', '[y/N]'])
    t.match(idle.output_preview, fact);
  now += 5000;
  t.same(await fieldsOf(session, poll(output)), idle, 'a host can still find the loop');
});

t.test('a line that grew is shown whole, and output without an overlap is untouched', async (t) => {
  const session = createSession();
  await session.compact(poll('step 1\ntest_pay ... '));
  t.equal(await quotedBy(session, poll('step 1\ntest_pay ... FAILED\n')), 'test_pay ... FAILED\n');
  t.equal((await session.compact(poll(routine(500)))).mode, 'unchanged');
  t.equal((await session.compact(poll(routine(500), {}, 'proc_2'))).mode, 'unchanged', 'another process');
});

t.test('a wait goes on from the polls before it', async (t) => {
  const session = createSession();
  for (const count of [20, 40, 60]) await session.compact(poll(routine(count)));
  const result = JSON.stringify({ status: 'exited', exit_code: 2, output: `${routine(60)}make: stop\n`.slice(-2000) });
  const call = { tool: 'process', args: { action: 'wait', session_id: 'proc_1' }, result };
  t.match(await fieldsOf(session, call), { status: 'exited', exit_code: 2, output: /^\[weir: .*\]\nmake: stop\n$/ });
});

t.test('a poll is whole again once an earlier one may have left the context', async (t) => {
  const session = createSession();
  await session.compact(poll(routine(3), { id: 'a' }));
  await session.compact(poll(routine(4), { id: 'b' }));
  session.forget(['a']);
  t.equal(await previewOf(session, poll(routine(5), { id: 'c' })), routine(5));
  t.equal(await previewOf(session, poll(routine(6), { id: 'd', dedupe: false })), routine(6));
});
