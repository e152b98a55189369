import t from 'tap';
import { createSession } from '../../dist/index.js';
import { routine } from '../support/index.js';
import { poll } from './support.js';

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
    _weir: 'the same command was started before, as proc_a (pid 41)',
  });
});

t.test('polls of a sliding window add up to the output, each line once', async (t) => {
  const session = createSession();
  let seen = '';
  for (const count of [3, 10, 10, 30, 45, 46, 70]) seen += await previewOf(session, poll(routine(count)));
  t.equal(seen, routine(70));
});

t.test('a poll with nothing new says so, and keeps the status', async (t) => {
  const session = createSession();
  await session.compact(poll(routine(90)));
  t.match(await fieldsOf(session, poll(routine(90))), { status: 'running', output_preview: /^$/, _weir: /last poll/ });
});

t.test('a line that grew is shown whole, and output without an overlap is untouched', async (t) => {
  const session = createSession();
  await session.compact(poll('step 1\ntest_pay ... '));
  t.equal(await previewOf(session, poll('step 1\ntest_pay ... FAILED\n')), 'test_pay ... FAILED\n');
  t.equal((await session.compact(poll(routine(500)))).mode, 'unchanged');
  t.equal((await session.compact(poll(routine(500), {}, 'proc_2'))).mode, 'unchanged', 'another process');
});

t.test('a wait goes on from the polls before it', async (t) => {
  const session = createSession();
  for (const count of [20, 40, 60]) await session.compact(poll(routine(count)));
  const result = JSON.stringify({ status: 'exited', exit_code: 2, output: `${routine(60)}make: stop\n`.slice(-2000) });
  const call = { tool: 'process', args: { action: 'wait', session_id: 'proc_1' }, result };
  t.has(await fieldsOf(session, call), { status: 'exited', exit_code: 2, output: 'make: stop\n' });
});

t.test('a poll is whole again once an earlier one may have left the context', async (t) => {
  const session = createSession();
  await session.compact(poll(routine(3), { id: 'a' }));
  await session.compact(poll(routine(4), { id: 'b' }));
  session.forget(['a']);
  t.equal(await previewOf(session, poll(routine(5), { id: 'c' })), routine(5));
  t.equal(await previewOf(session, poll(routine(6), { id: 'd', dedupe: false })), routine(6));
});
