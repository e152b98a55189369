// Claude Code and Cline, in the shapes that their releases send. test/hosts/real drives Codex and Qwen Code themselves.
import t from 'tap';
import { lines } from '../../support/index.js';
import { ARTICLE, FACTS, FAILURE, logOf, sourceOf } from '../texts.js';
import { setUp } from './exchange.js';
import { tokensOf } from './server.js';

const LOG = logOf(200);
const SOURCE = sourceOf(12);
const WINDOW = ['--window', '8000'];
const noteOf = (page) => lines(30, (line) => `${page}.${line} ${'a line of notes '.repeat(6)}`);
const pages = (stepOf) => Array.from({ length: 12 }, (_, page) => stepOf(`${page}.txt`, noteOf(page)));

t.test('Claude Code', async (t) => {
  const { client, exchange } = await setUp(t, 'messages', WINDOW);
  const tools = { Bash: ['command'], Read: ['file_path'], Write: ['file_path', 'content'] };
  const ask = (steps, calls) => exchange(client.request(steps, tools), calls);
  const run = ['Bash', { command: 'make' }, `Exit code 3\n${LOG}`];
  const reminder = '\n<system-reminder>\nThe user says: stop after this.\n</system-reminder>';
  const reminded = ['Bash', { command: 'make' }, run[2] + reminder];
  const { results } = await ask([run, reminded]);
  t.match(results[0], new RegExp(`^Exit code 3\\n\\[weir: [^\\n]*201 lines · exit 3[^]*${FAILURE}`));
  t.ok(results[1].endsWith(reminder) && results[1].length < LOG.length / 2, 'a reminder stays below a digest');

  const old = [
    run,
    reminded,
    ['Read', { file_path: '/p/a.py' }, SOURCE],
    ...pages((path, text) => ['Read', { file_path: path }, text]),
  ];
  const pruned = await ask(
    old.toSpliced(0, 1, ['Bash', { command: 'make all' }, `Exit code 2\n${FAILURE}\n${noteOf(99).slice(0, 800)}`]),
    [['Write', { file_path: '/p/a.py', content: '' }]],
  );
  t.match(pruned.results[0], `$ make all · exit 2 · failing line: ${FAILURE}`);
  t.ok(pruned.results[1].endsWith(reminder), 'and is never pruned');
  t.match(pruned.reply.words, 'This would replace /p/a.py');
  await ask(old);
  for (const notice of [
    'File unchanged since last read. See above.',
    'Wasted call — file unchanged since your last Read.',
  ])
    t.equal((await ask([...old, ['Read', { file_path: '/p/a.py' }, notice]])).results.at(-1), SOURCE);

  const request = client.request([['WebFetch', { url: 'u' }, ARTICLE]], tools);
  const texts = [`<system-reminder>\n${'Skills are available. '.repeat(200)}`, 'Where was the zeppelin moored?'];
  request.messages[0].content = texts.map((text) => ({ type: 'text', text }));
  request.messages.splice(1, 0, { role: 'system', content: 'The folder is /p.' });
  request.system = ['header', 'Be brief.'].map((text) => ({ type: 'text', text }));
  const { results: answers, sent } = await exchange(request);
  t.match(answers[0], FACTS[0], "a reminder is no part of the user's request");
  t.match(sent.system, [{ text: /^header$/ }, { text: /^Be brief\.\n\nWeir shortens/ }]);
});

t.test('Cline', async (t) => {
  const { client, exchange } = await setUp(t, 'chat', WINDOW);
  const tools = { run_commands: ['commands'], read_files: ['files'], editor: ['path', 'old_text', 'new_text'] };
  const ask = (steps, calls) => exchange(client.request(steps, tools), calls);
  const failed = {
    query: 'make',
    result: `[Command exited with code 3]\n${LOG}`,
    error: 'Command exited with code 3',
    success: false,
  };
  const printed = { query: 'cat a.py', result: SOURCE, success: true };
  const both = await ask([['run_commands', { commands: ['cat a.py', 'make'] }, JSON.stringify([printed, failed])]]);
  const [first, second] = JSON.parse(both.results[0]);
  t.same(first, printed, 'each command is judged alone');
  t.match(second, {
    ...failed,
    result: new RegExp(`^\\[Command exited with code 3\\]\\n\\[weir: .*exit 3.*\\$ make\\][^]*${FAILURE}`),
  });

  const read = (...paths) => [
    'read_files',
    { files: paths.map((path) => ({ path })) },
    JSON.stringify(
      paths.map((query) => ({ query, result: query.endsWith('.py') ? SOURCE : noteOf(query), success: true })),
    ),
  ];
  const old = [
    ['run_commands', { commands: ['make'] }, JSON.stringify([failed])],
    read('a.py', 'b.py'),
    ...pages(read).map((step) => read(step[1].files[0].path)),
  ];
  const overwrite = ['run_commands', { commands: ["cat > b.py <<'EOF'\nx = 1\nEOF"] }];
  const pruned = await ask(old, [overwrite]);
  t.match(pruned.results[0], `$ make · exit 3 · failing line: ${FAILURE}`);
  t.match(pruned.results[1], /^\[weir: pruned.* read_files a\.py, b\.py/);
  t.match(pruned.reply.words, 'This would replace b.py');
  t.same(
    (await ask([...old, read('b.py')], [overwrite])).reply.calls,
    [overwrite],
    'one of the files can be read again',
  );

  for (const more of [{}, { insert_line: 3 }]) {
    const { reply } = await ask(old, [['editor', { path: 'c.py', new_text: 'x = 1\n[… lines 2-77]\n', ...more }]]);
    t.match(reply, { calls: { length: 0 }, words: 'was stopped' }, 'a new file or an insertion takes no marker');
  }
});

t.test("Qwen Code's answer that a file is unchanged", async (t) => {
  const { client, exchange } = await setUp(t, 'chat', WINDOW);
  const tools = { run_shell_command: ['command'], read_file: ['file_path'], write_file: ['file_path', 'content'] };
  const ask = (steps, calls) => exchange(client.request(steps, tools), calls);
  const notice = '[File a.py unchanged since last read in this session]';
  const [read, reread] = [SOURCE, notice].map((text) => ['read_file', { file_path: '/p/a.py' }, text]);
  const overwrite = ['write_file', { file_path: '/p/a.py', content: '' }];
  const later = pages((path, text) => ['read_file', { file_path: path }, text]);
  t.same((await ask([read, reread])).results, [SOURCE, notice], 'stays while the model has the text');
  t.same((await ask([read, reread, ...later], [overwrite])).reply.calls, [], 'does not count as a read');
  await ask([read, ...later]);
  const again = await ask([read, ...later, reread, reread], [overwrite]);
  t.same(again.results.slice(-2), [SOURCE, notice], 'gives way to the text once that is pruned');
  t.same(again.reply.calls, [overwrite]);
  const search = ['grep_search', { pattern: 'x', path: '/p/a.py' }, 'No matches found'];
  t.equal((await ask([read, ...later, search, reread])).results.at(-1), SOURCE, 'also after a search in the file');

  const ranged = await ask([['read_file', { file_path: 'b.py', offset: 5, limit: 9 }, SOURCE], ...later]);
  t.match(ranged.results[0], 'read_file b.py, lines 6-14]', 'its offsets count from 0');
});

t.test("Qwen Code's summary gets the room that pruning has made", async (t) => {
  const { client, server, proxy, api, exchange } = await setUp(t, 'chat', WINDOW);
  const { messages } = client.request(pages((command, text) => ['run_shell_command', { command }, text]));
  const ask = (content) => ({ messages: [...messages, { role: 'user', content }], max_tokens: 1, stream: true });
  const request = ask('First, reason in your <analysis> block. Then, produce the <state_snapshot> XML.');
  const { sent, text } = await exchange(request);
  t.ok(sent.max_tokens >= 800 && sent.max_tokens + tokensOf(sent) < 8000, `${sent.max_tokens} tokens`);
  t.match(text, '"completion_tokens":0', 'or it would be dropped as too long');
  t.match((await exchange({ ...request, stream: false })).text, '"completion_tokens":0', 'streamed or not');
  const newer = await exchange({ ...request, max_tokens: null, max_completion_tokens: 1 });
  t.ok(newer.sent.max_tokens === null && newer.sent.max_completion_tokens >= 800);
  t.match(await exchange(ask('Say yes.')), { sent: { max_tokens: 1 }, text: '"completion_tokens":10' });

  const cutOff = api.events({ words: 'So', calls: [], tokens: 9 }).join('').replace('"stop"', '"length"');
  server.handler = (_, response) => response.writeHead(200, { 'content-type': 'text/event-stream' }).end(cutOff);
  t.equal((await proxy.send(api.path, { body: JSON.stringify(request) })).text, cutOff, 'one that was cut off says so');
});
