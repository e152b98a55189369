import t from 'tap';
import { createSession } from '../../dist/index.js';
import { routine } from '../support/index.js';
import { FAILURE, failingLog, python, readFile, terminal } from './support.js';

const run = (more, output = failingLog()) => terminal('make check', output, { exit_code: 2 }, more);

async function modes(session, calls) {
  const found = [];
  for (const call of calls) found.push((await session.compact(call)).mode);
  return found.join(' ');
}

t.test('a repeat is a record that makes sense alone, and is the same each time', async (t) => {
  const session = createSession();
  await session.compact(run({ id: 'call_1' }));
  const stub = await session.compact(run({ id: 'call_2' }));
  t.has(stub, { mode: 'duplicate', duplicateOf: 'call_1' });
  t.ok(stub.text.length <= 600);
  const { _weir: notice, ...rest } = JSON.parse(stub.text);
  t.same(rest, { exit_code: 2, error: null });
  for (const fact of [
    'terminal',
    'ran',
    '30,195 chars',
    'call_1',
    'exit 2',
    '$ make check',
    FAILURE,
    '[check] stopped',
  ]) {
    t.match(notice, fact);
  }
  t.same(await session.compact(run({ id: 'call_3' })), stub);
});

t.test('a stub of plain text has a header, and stays short whatever the call holds', async (t) => {
  const session = createSession();
  const call = {
    tool: 't'.repeat(900),
    args: { command: 'c '.repeat(900) },
    result: failingLog() + 'end '.repeat(900),
  };
  await session.compact(call);
  const { text } = await session.compact(call);
  t.match(text, /^\[weir: .* call 1 of this session .*\]\nfailing line: ERROR db/);
  t.ok(text.length <= 600);
});

t.test('the notice never poses as the content of a file', async (t) => {
  const session = createSession();
  const first = await session.compact(readFile('a.py', python(100)));
  const stub = await session.compact(readFile('a.py', python(100)));
  t.match(JSON.parse(stub.text), { _weir: 'a.py', content: undefined, truncated: undefined });
  t.same(stub.omitted, first.omitted);
  t.same((await session.compact(readFile('b.py', python(100)))).omitted, { ...first.omitted, path: 'b.py' });
});

t.test('only an exact repeat from the same tool counts', async (t) => {
  const text = failingLog();
  const others = [
    text.replace('job 7 ', 'job 8 '),
    text.replaceAll('\n', '\r\n'),
    `${text} `,
    `${text}\ud800`,
    `${text}\ud801`,
  ];
  const calls = [text, ...others].map((result) => ({ tool: 'run', result }));
  t.notMatch(await modes(createSession(), [...calls, { tool: 'other', result: text }]), 'duplicate');
});

t.test('no stub points at a result that the model does not have', async (t) => {
  const session = createSession();
  t.equal(await modes(session, [run({ id: 'a' }), run({ id: 'a' })]), 'compacted compacted', 'the same call twice');
  t.equal(await modes(createSession(), [run({ id: 'b' })]), 'compacted', "a subagent's first");
  session.forget(['unrelated']);
  t.equal(await modes(session, [run({ id: 'b' })]), 'duplicate');
  session.forget(['a']);
  t.equal(await modes(session, [run({ id: 'c' })]), 'compacted');
  t.equal(await modes(session, [run({ id: 'd', dedupe: false })]), 'compacted');
  t.equal((await session.compact(run({ id: 'e' }))).duplicateOf, 'd');
  session.forget();
  t.equal(await modes(session, [run({ id: 'f' })]), 'compacted');
});

t.test('a stub does not stand for a shorter view than the call would get', async (t) => {
  const calls = ['./show', 'cat a.py', 'cat a.py'].map((command) => terminal(command, python(20)));
  t.equal(await modes(createSession(), calls), 'compacted unchanged duplicate');
});

t.test('the least size and the window bound what is remembered', async (t) => {
  const sized = (chars) => ({ tool: 'run', result: routine(400).slice(0, chars) });
  t.equal(await modes(createSession(), [3999, 3999, 4000, 4000].map(sized)), 'unchanged unchanged unchanged duplicate');
  const found = await modes(createSession({ dedupeWindow: 2 }), [5001, 5002, 5001, 5003, 5001, 5002].map(sized));
  t.equal(found, 'compacted compacted duplicate compacted duplicate compacted');
  t.equal(await modes(createSession({ dedupe: false }), [run(), run()]), 'compacted compacted');
});

t.test('a digest that is fed back comes out the same', async (t) => {
  const session = createSession();
  for (const call of [run(), readFile('a.py', python(100))]) {
    const { text } = await session.compact(call);
    t.equal((await session.compact({ ...call, result: text })).text, text);
  }
});

t.test('a long last line is quoted from its start', async (t) => {
  const session = createSession();
  const call = { tool: 'fetch', result: `first\nsummary: ${'many words '.repeat(900)}\n` };
  await session.compact(call);
  t.match((await session.compact(call)).text, '\nlast line: summary: many words');
});

t.test('calls act in their order, also while one is in flight', async (t) => {
  let session = createSession();
  const atOnce = await Promise.all(['a', 'b', 'c'].map((id) => session.compact(run({ id }))));
  t.strictSame(
    atOnce.map(({ duplicateOf }) => duplicateOf),
    [undefined, 'a', 'a'],
  );
  for (const ids of [['a'], undefined]) {
    session = createSession();
    const first = session.compact(run({ id: 'a' }));
    session.forget(ids);
    await first;
    t.equal(await modes(session, [run({ id: 'b' })]), 'compacted');
  }
  session = createSession();
  const pending = ['a', 'b', 'c'].map((id) => session.compact(run({ id })));
  session.forget(['a']);
  t.strictSame(
    (await Promise.all(pending)).map(({ duplicateOf }) => duplicateOf),
    [undefined, undefined, 'b'],
  );
});
