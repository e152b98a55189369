import t from 'tap';
import { failingLog, startServer, terminal } from './support.js';

const user = (content) => ({ role: 'user', content });
const called = (id, content, name = 'terminal') => [
  { role: 'assistant', content: null, tool_calls: [{ id, function: { name, arguments: '{"command":"make"}' } }] },
  { role: 'tool', tool_call_id: id, content },
];

function open(t) {
  const server = startServer();
  t.teardown(server.stop);
  const ask = (method, params) => server.ask(method, { session: 's', ...params });
  const run = (id, params) =>
    ask('compact', { ...terminal('make', failingLog(), { exit_code: 2 }, { id }), ...params });
  return { ask, run };
}

t.test('a stub needs its copy in the history of its own request', async (t) => {
  const { ask, run } = open(t);
  await ask('observe', { messages: [user('Build it')], request: 'r1' });
  const { text } = await run('a');
  t.match(await ask('observe', { from: 1, messages: called('a', `<w>${text}</w>`), request: 'r2' }), { known: true });
  t.match(await run('b', { request: 'r2' }), { duplicateOf: 'a' });
  t.equal((await run('c', { request: 'of a fork' })).mode, 'compacted');
  const { forgotten } = await ask('observe', { from: 1, messages: called('a', '[pruned]') });
  t.same(forgotten[0], { id: 'a', tool: 'terminal' });
  t.equal((await run('d')).mode, 'compacted');
  t.equal((await run('d')).mode, 'compacted', 'a stub never names its own id');
  await ask('sent', { tool: 'terminal', id: 'd', text: 'reworded' });
  t.same((await ask('observe', { messages: called('d', 'reworded') })).forgotten, [{ id: 'a', tool: 'terminal' }]);
});

t.test("the intent is the user's request and the model's last words", async (t) => {
  const { ask } = open(t);
  const intentOf = async (messages, userText) => (await ask('observe', { messages, userText })).intent;
  const start = [{ role: 'system', content: 'Be brief' }, user('Old'), { role: 'assistant', content: 'Done' }];
  const asked = [...start, user([{ type: 'text', text: 'Fix it' }])];
  const thought = { role: 'assistant', content: ' ', reasoning: 'Look first' };
  const notice = 'Background process proc_1 completed (exit code 0)';
  t.equal(await intentOf(asked), 'Fix it');
  t.equal((await ask('reply', { message: thought })).intent, 'Fix it\nLook first');
  t.equal(await intentOf([...asked, thought, ...called('a', 'ok'), user(notice)], notice), 'Fix it\nLook first');
  t.equal(await intentOf([...asked, thought, user('[Summary]')], 'Fix it'), 'Fix it\nLook first');
  const long = [user(`a${'x'.repeat(5000)}`), { role: 'assistant', content: `${'y'.repeat(5000)}z` }];
  t.match(await intentOf(long), /^ax{1999}\ny{999}z$/);
  t.equal(await intentOf([{}, { role: 'assistant', content: [null, 1], tool_calls: [null, 7] }]), '');
});

t.test('a history may come in parts, and a gap is reported', async (t) => {
  const { ask } = open(t);
  t.same(await ask('observe', { from: 1, messages: [] }), { known: false });
  t.same(await ask('observe', { messages: [user('Fix it')], more: true }), { known: true });
  t.match(await ask('observe', { from: 1, messages: called('a', 'ok') }), { intent: 'Fix it' });
  await t.rejects(ask('observe', { from: -1, messages: [] }), /from must/);
  for (const session of ['x', 'y']) await ask('observe', { session, messages: called('a', 'x'.repeat(17e6)) });
  t.same(await ask('observe', { from: 3, messages: [] }), { known: false }, 'the oldest history made room');
});
