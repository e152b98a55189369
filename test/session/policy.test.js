import t from 'tap';
import { createSession, UsageError } from '../../dist/index.js';
import { lines, routine } from '../support/index.js';
import { failingLog, python, readFile, terminal } from './support.js';

const modeOf = async (call, options) => (await createSession(options).compact(call)).mode;
/** Over the budget, and under three times that. */
const MIDDLING = python(20);

t.test('what the agent asked to read has more room', async (t) => {
  const reads = [
    'cat a.py',
    'cd src && cat a.py b.py',
    'head -n 900 a.py',
    'tail -n 500 a.log',
    'git diff | head -999',
  ];
  for (const command of [...reads, 'git -C x show HEAD', 'tar --help', 'cat a; echo ---; cat b']) {
    t.equal(await modeOf(terminal(command, MIDDLING)), 'unchanged', command);
  }
  for (const command of ['make', 'make | head -n 900', 'cat a.py && pytest', 'cat a | sort', 'sed s/a/b/ a.py']) {
    t.equal(await modeOf(terminal(command, MIDDLING)), 'compacted', command);
  }
  t.equal(await modeOf(readFile('a.py', MIDDLING)), 'unchanged');
  t.equal(await modeOf({ tool: 'mcp__git__show', result: MIDDLING }), 'unchanged');
  t.equal(await modeOf({ tool: 'mcp__git__show', result: python(40) }), 'compacted');
});

t.test('instructions and answers are never cut or stubbed', async (t) => {
  const result = routine(3000);
  const session = createSession();
  const calls = [
    ...['skill_view', 'clarify', 'todo', 'memory', 'delegate_task'].map((tool) => ({ tool, result })),
    ...['AGENTS.md', 'C:\\app\\CLAUDE.md', '/h/skills/deploy/references/steps.md'].map((path) =>
      readFile(path, result),
    ),
    terminal('cat docs/AGENTS.md', result),
    terminal('ls; cat AGENTS.md && git status', result),
  ];
  for (const call of [...calls, ...calls]) t.equal((await session.compact(call)).text, call.result);
  t.equal(await modeOf(readFile('NOT_AGENTS.md', result)), 'compacted');
});

t.test('minSaving lets a result pass that is barely over', async (t) => {
  const run = (chars) => ({ tool: 'run', result: routine(400).slice(0, chars) });
  t.equal(await modeOf(run(4000)), 'unchanged');
  t.equal(await modeOf(run(4001)), 'compacted');
  t.equal(await modeOf(run(4499), { minSaving: 500 }), 'unchanged');
  t.equal(await modeOf(run(4500), { minSaving: 500 }), 'compacted');
});

t.test('a policy overrides the table', async (t) => {
  const policy = {
    read_file: 5000,
    'mcp_*': '1x',
    'mcp_docs_*': 'whole',
    todo: 4000,
    Read: 'read_file',
    Sh: 'terminal',
  };
  const plain = (tool, args) => ({ tool, args, result: MIDDLING });
  t.equal(await modeOf(readFile('a.py', MIDDLING), { policy }), 'compacted');
  t.equal(await modeOf(terminal('cat a.py', MIDDLING), { policy }), 'compacted');
  t.equal(await modeOf(plain('mcp_git_show'), { policy }), 'compacted');
  t.equal(await modeOf(plain('mcp_docs_get'), { policy }), 'unchanged');
  t.equal(await modeOf(plain('todo'), { policy }), 'compacted');
  t.equal(await modeOf(plain('constructor'), { policy }), 'compacted');
  t.equal(await modeOf(plain('Sh', { command: 'sed -n 1,240p a.py' }), { policy }), 'unchanged');
  const outline = await createSession({ policy }).compact(plain('Read', { file_path: 'a.py' }));
  t.match(outline, { kind: 'source', reason: /5,000/, omitted: { path: 'a.py' } });
});

t.test('wrong options and calls are named', async (t) => {
  t.throws(() => createSession({ budget: 10 }), UsageError);
  t.throws(() => createSession({ policy: { terminal: 'big' } }), /the policy for terminal must be a budget/);
  t.throws(() => createSession({ policy: { terminal: 20 } }), UsageError);
  await t.rejects(createSession().compact({ tool: 'terminal', result: {} }), /must be a string, bytes/);
  await t.rejects(createSession().compact({ result: '' }), /its tool's name/);
  for (const args of [null, 7, '{', [], { command: 5, offset: {} }]) {
    t.equal(await modeOf({ ...terminal('', failingLog()), args }), 'compacted');
  }
});

t.test('on a fault the result passes, and only the log has the message', async (t) => {
  const logged = [];
  const args = {
    get command() {
      throw new RangeError('token abc123');
    },
  };
  const call = { ...terminal('', failingLog()), args };
  const digest = await createSession({ log: (line) => logged.push(line) }).compact(call);
  t.has(digest, { text: call.result, mode: 'unchanged', reason: 'a fault in Weir (RangeError)' });
  t.same(logged, ['weir: a result of terminal passed unchanged: token abc123']);
});

t.test('a tool that is treated as another gives its hint too', async (t) => {
  const call = { tool: 'Fetch', result: 'word '.repeat(2000) };
  t.equal((await createSession().compact(call)).kind, 'log');
  t.equal((await createSession({ policy: { Fetch: 'web_extract' } }).compact(call)).kind, 'prose');
});

const table = `id,city,seats\n${lines(2000, (row) => `${row},town ${row % 70},${row % 7}`)}`;
const diff = lines(400, (at) => `--- a/m${at}.py\n+++ b/m${at}.py\n@@ -1 +1 @@\n-rate = ${at}\n+rate = ${at + 1}`);
const sized = (tool, args, text, more) => (chars) => ({ tool, args, result: text.slice(0, chars), ...more });
const read = sized('read_file', { path: 'a.py' }, python(100));
const query = sized('terminal', { command: './query' }, table);

t.test(
  'a run passes whole up to the budget, an answer up to twice that, and SQL rows and files up to more',
  async (t) => {
    const cases = {
      run: [sized('terminal', { command: 'make' }, routine(900)), 4000, 4000],
      'failed query': [sized('terminal', { command: './query' }, table, { exitCode: 1 }), 4000, 4000],
      query: [query, 8000, 4000],
      'SQL query': [sized('terminal', { command: 'sqlite3 -csv shop.db "select * from orders"' }, table), 12_000, 4000],
      'SQL tool': [sized('run_sql', { sql: 'SELECT id,\n  state\nFROM orders' }, table), 12_000, 4000],
      read: [read, 20_000, 6000],
      cat: [sized('terminal', { command: 'cat a.py' }, python(100)), 20_000, 6000],
      diff: [sized('terminal', { command: 'gh pr diff 7' }, diff), 20_000, 6000],
    };
    for (const [name, [call, wholeUpTo, budget]] of Object.entries(cases)) {
      t.equal(await modeOf(call(wholeUpTo)), 'unchanged', name);
      t.ok((await createSession().compact(call(wholeUpTo + 1))).text.length <= budget, name);
    }
  },
);

t.test("the user's own rule or minSaving replaces those sizes", async (t) => {
  const cases = [
    [read, { policy: { read_file: '3x' } }, 12_000],
    [sized('terminal', { command: 'cat a.py' }, python(100)), { policy: { read_file: '3x' } }, 12_000],
    [query, { policy: { terminal: '1x' } }, 4000],
    [query, { minSaving: 500 }, 4499],
    [read, { minSaving: 500 }, 12_499],
    [read, { minSaving: 500, policy: { read_file: 5000 } }, 5499],
  ];
  for (const [call, options, wholeUpTo] of cases) {
    t.equal(await modeOf(call(wholeUpTo), options), 'unchanged');
    t.equal(await modeOf(call(wholeUpTo + 1), options), 'compacted');
  }
});
