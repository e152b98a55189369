import fc from 'fast-check';
import t from 'tap';
import { createSession } from '../../dist/index.js';
import { capture, lines, routine, seeded } from '../support/index.js';
import { FAILURE, failingLog, python, terminal } from './support.js';

const compact = (call, options) => createSession(options).compact(call);

/** The digest's object, once its size has been checked. */
async function opened(t, call, budget = 4000) {
  const { text, mode } = await compact(call);
  t.equal(mode, 'compacted');
  t.ok(text.length <= budget, `${text.length} is within ${budget}`);
  return JSON.parse(text);
}

t.test('a result that fits is returned byte for byte', async (t) => {
  const result = '{ "id": 12345678901234567890, "next": null, "body": "{\\"a\\": 1}" }';
  t.match(await compact({ tool: 'anything', result }), { text: result, mode: 'unchanged', outputChars: result.length });
});

t.test('a failing command keeps its keys, their order, and the way to the full output', async (t) => {
  const small = { exit_code: 2, error: null, full_output_path: '/cache/out.log', output_total_chars: 912_345 };
  const digest = await opened(t, terminal('make check', failingLog(), small));
  t.same(Object.keys(digest), ['output', ...Object.keys(small)]);
  t.has(digest, small);
  t.match(digest.output, /^\[weir: .* exit 2 · \$ make check\]\n/);
  t.match(digest.output, FAILURE);
});

t.test('numbers keep their text, and odd keys their place', async (t) => {
  const rest = '"id":12345678901234567890,"7":1.0,"__proto__":1e400,"0":-0.10}';
  const { text } = await compact({ tool: 'terminal', result: `{"output":${JSON.stringify(routine(900))},${rest}` });
  t.ok(text.endsWith(rest));
});

t.test('real runs keep their facts inside the envelope', async (t) => {
  for (const name of ['runs/pytest-verbose', 'runs/jest-vitest-color', 'runs/cargo', 'runs/java-caused-by']) {
    const { output, options, facts } = capture(name);
    const digest = await opened(t, terminal(options.command, output, { exit_code: options.exitCode }));
    const kept = facts.filter((fact) => digest.output.includes(fact));
    t.ok(kept.length >= 0.75 * facts.length, `${name}: ${kept.length} of ${facts.length}`);
  }
});

t.test('an error survives a flood of warnings, a long line and a bytes value', async (t) => {
  const warnings = lines(500, (index) => `12:00:${index % 60} WARNING pool: slow query`);
  const outputs = [
    `${warnings}${FAILURE}\n${routine(50)}`,
    `${warnings}${FAILURE}`,
    `${'word '.repeat(200_000)}${FAILURE} ${'word '.repeat(200_000)}`,
    `${routine(400)}b'${'\\x9f\\x03'.repeat(16)}'\n${FAILURE}\n`,
  ];
  for (const output of outputs) t.match((await opened(t, terminal('./job', output))).output, FAILURE);
});

t.test('a command that follows git does not lose its error', async (t) => {
  const commits = lines(3, (index) => `a1b2c3${index} Change ${index}`);
  const call = terminal('git log --oneline -3 && make migrate', commits + failingLog(), { exit_code: 2 });
  t.match((await opened(t, call)).output, FAILURE);
});

t.test('JSON in the output stays JSON, and shows the record that failed', async (t) => {
  const records = Array.from({ length: 5000 }, (_, id) => ({ id, status: id === 3100 ? 'failed' : 'completed' }));
  const wrapped = await opened(t, terminal('curl api/jobs', JSON.stringify(records, null, 1)));
  const direct = await opened(t, { tool: 'list_jobs', result: JSON.stringify({ count: 5000, records }) });
  t.match(JSON.stringify(JSON.parse(wrapped.output)), /3100.{0,12}failed/);
  t.match(JSON.stringify(direct), /3100.{0,12}failed/);
  t.equal(direct.count, 5000);
});

t.test('the header says when the host had cut the middle', async (t) => {
  const cut = '\n\n... [OUTPUT TRUNCATED - 1,204,000 chars omitted out of 1,254,000 total] ...\n\n';
  const { output } = await opened(t, terminal('make', routine(400) + cut + routine(400)));
  t.match(output.split('\n')[0], '1,204,000 chars of the middle were cut before Weir saw it');
});

t.test('execute_code and unknown tools share the room among their large fields', async (t) => {
  const script = { status: 'error', output: routine(900), error: failingLog(), tool_calls_made: 3 };
  const digest = await opened(t, { tool: 'execute_code', result: JSON.stringify(script) });
  t.match(digest, { status: 'error', output: /^\[weir: /, error: FAILURE, tool_calls_made: 3 });
  const run = { stdout: routine(900), stderr: failingLog(), returncode: 1 };
  t.match(await opened(t, { tool: 'run', result: JSON.stringify(run) }), { stderr: FAILURE, returncode: 1 });
});

t.test('a patch is still a success, with its files and its lint', async (t) => {
  const small = { success: true, files_modified: ['/p/a.py'], lint: { status: 'error', output: 'a.py:3: bad indent' } };
  const { output: diff } = capture('structured/git-diff');
  const digest = await opened(t, { tool: 'patch', result: JSON.stringify({ ...small, diff }) });
  t.has(digest, small);
  t.match(digest.diff, /^\[weir: /);
});

t.test('a search keeps its count and the hint after the JSON', async (t) => {
  const hint = '\n\n[Hint: Results truncated. Use offset=300 to see more.]';
  const matches = lines(
    60,
    (file) => `src/m${file}.py\n${lines(10, (at) => `  ${at + 1}: rate = find(${at})`).trimEnd()}`,
  );
  const result = JSON.stringify({ total_count: 812, matches_text: matches, truncated: true }) + hint;
  const { text } = await compact({ tool: 'search_files', args: { pattern: 'rate' }, result });
  t.ok(text.length <= 4000 && text.endsWith(hint));
  t.match(JSON.parse(text.slice(0, -hint.length)), { total_count: 812, matches_text: 'src/m29.py', truncated: true });
  const files = Array.from({ length: 900 }, (_, index) => `src/part${index % 9}/file${index}.py`);
  const listed = await opened(t, { tool: 'search_files', result: JSON.stringify({ total_count: 900, files }) });
  t.match(listed, { total_count: 900, files: [/^\[weir: [\s\S]*part8/] });
});

t.test('each fetched page keeps its address and a share of the room', async (t) => {
  const page = (index) => ({
    url: `https://example.org/${index}`,
    title: `Page ${index}`,
    content: lines(80, (at) => `## Part ${at}\n\nThe river ${index} rises in the hills. It is ${at} miles long.\n`),
    error: null,
  });
  const result = JSON.stringify({ results: [0, 1, 2].map(page) }, null, 2);
  const { results } = await opened(t, { tool: 'web_extract', result });
  for (const index of [0, 1, 2]) t.match(results[index], { ...page(index), content: /^\[weir: [\s\S]*Part 0/ });
});

t.test('a query is the focus', async (t) => {
  const result = `${routine(400)}INFO worker handled job zanzibar in 3 ms\n${routine(400)}`;
  for (const args of [{ query: 'zanzibar' }, '{"query":"zanzibar"}']) {
    t.match((await compact({ tool: 'lookup', args, result })).text, 'zanzibar');
  }
});

t.test('a page keeps the refs of its controls, though their rows look alike', async (t) => {
  const row = (index) =>
    `  - listitem:\n    - text: ${'About this item. '.repeat(9)}\n    - button "Add item ${index}" [ref=e${index}]`;
  const snapshot = `- list:\n${lines(60, row)}- alert: Card declined\n- textbox "Coupon" [ref=e99]`;
  const result = JSON.stringify({ success: true, snapshot, element_count: 61 });
  const digest = await opened(t, { tool: 'browser_snapshot', result });
  t.equal(digest.snapshot.match(/\[ref=e\d+\]/g).length, 61);
  t.match(digest, { success: true, element_count: 61, snapshot: 'Card declined' });
});

t.test('a past session keeps its first request, actions, errors and last answers', async (t) => {
  const ran = (command, output, fields) => [
    {
      role: 'assistant',
      content: null,
      tool_calls: [{ function: { name: 'terminal', arguments: `{"command":"${command}"}` } }],
    },
    { role: 'tool', tool_name: 'terminal', content: terminal(command, output, fields).result },
  ];
  const messages = [
    { role: 'user', content: '[CONTEXT COMPACTION] An earlier error was discussed.' },
    { role: 'user', content: 'Move billing to the new cluster' },
    ...ran('grep old-host', 'no match', { exit_code: 1, exit_code_meaning: 'No matches found (not an error)' }),
    ...Array.from({ length: 30 }, () => ran('kubectl get pods', routine(40))).flat(),
    ...ran('make migrate', failingLog(40), { exit_code: 2 }),
    ...Array.from({ length: 30 }, (_, index) => ({
      role: 'assistant',
      content: `Note ${index}. ${'More. '.repeat(60)}`,
    })),
    { role: 'assistant', content: 'Billing now runs on cluster-b.' },
  ].map((message, id) => ({ id, ...message }));
  const result = JSON.stringify({ success: true, session_id: 's1', message_count: messages.length, messages });
  const digest = await opened(t, { tool: 'session_search', result });
  const text = JSON.stringify(digest);
  for (const fact of ['Move billing', 'make migrate', FAILURE, 'cluster-b', 'Note 29']) t.match(text, fact);
  t.equal(text.match(/kubectl get pods/g).length, 1);
  const counts = digest.messages.map((item) => (typeof item === 'string' ? Number(/\d+/.exec(item)) : 1));
  t.equal(
    counts.reduce((sum, count) => sum + count),
    digest.message_count,
    'every message is shown or counted',
  );
});

t.test('JSON that is broken or very deep is still shortened', async (t) => {
  const whole = terminal('make', failingLog()).result;
  for (const result of [whole.slice(0, -9), whole + whole, `${'{"a":'.repeat(5000)}1${'}'.repeat(5000)}`]) {
    const { text, mode } = await compact({ tool: 'terminal', result });
    t.ok(mode === 'compacted' && text.length <= 4000);
  }
});

t.test('any envelope stays valid, within its budget and a failure', async (t) => {
  const long = fc.oneof(
    fc.constantFrom(failingLog(60), python(20), '"\\\t'.repeat(900), '😀'.repeat(3000), '\n'.repeat(3000)),
    fc.tuple(fc.string({ unit: 'binary' }), fc.nat(400)).map(([text, count]) => `${text}\n`.repeat(count)),
  );
  const value = fc.oneof(
    long,
    fc.jsonValue(),
    fc.array(long, { maxLength: 4 }),
    fc.record({ role: long, content: long }),
  );
  const keys = fc.constantFrom('content', 'snapshot', 'files', 'diff', 'result', 'messages', 'hint');
  const tools = [
    'terminal',
    'process',
    'read_file',
    'search_files',
    'patch',
    'browser_click',
    'session_search',
    'mcp_a',
    'x',
  ];
  const inputs = [fc.constantFrom(...tools), long, fc.dictionary(keys, value), fc.integer({ min: 300, max: 5000 })];
  const holds = async (tool, output, fields, budget) => {
    const result = JSON.stringify({ output, ...fields, exit_code: 3 });
    const session = createSession({ budget, policy: { '*': budget }, dedupeMinChars: 0, log: t.fail });
    for (const id of ['first', 'repeat']) {
      const { text } = await session.compact({ tool, args: { path: 'a.py' }, result, id });
      if (text.length > budget || !text.isWellFormed() || JSON.parse(text).exit_code !== 3)
        throw new Error(`${tool} ${budget} ${text.length}: ${text}`);
    }
  };
  await t.resolves(fc.assert(fc.asyncProperty(...inputs, holds), { ...seeded(150), endOnFailure: true }));
});
