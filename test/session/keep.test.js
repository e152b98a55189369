import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { mock } from 'node:test';
import t from 'tap';
import { createSession } from '../../dist/index.js';
import { CopyFolder, removeCopies } from '../../dist/session/keep.js';
import { BIN, CLEAN_ENV, lines, routine, weir } from '../support/index.js';
import { FAILURE, failingLog, python, readFile, startServer, temporaryFolder, terminal } from './support.js';

const savedAs = ({ text }) => /saved as (.*?\.txt)/.exec(text)?.[1];

t.test('shortened output is saved privately, and the lines that markers name can be read there', async (t) => {
  const keep = join(temporaryFolder(t), 'kept');
  const session = createSession({ keep });
  const file = savedAs(await session.compact(terminal('make', failingLog())));
  t.equal(readFileSync(file, 'utf8'), failingLog());
  t.same([statSync(keep).mode & 0o777, statSync(file).mode & 0o777], [0o700, 0o600]);
  const back = readFile(file, failingLog(), { offset: 2, limit: 450 });
  t.equal((await session.compact(back)).text, back.result);
  t.equal(savedAs(await createSession({ keep }).compact(terminal('make', failingLog()))), file);
  t.equal(readdirSync(keep).length, 1);
});

t.test('nothing is saved that fits, is private, is a file already, or cannot be named', async (t) => {
  const keep = join(temporaryFolder(t), 'kept');
  const calls = [
    terminal('ls', 'a'),
    terminal('make', failingLog(), {}, { private: true }),
    readFile('a.py', python(99)),
  ];
  for (const call of calls) await createSession({ keep }).compact(call);
  await createSession({ keep: join(keep, 'deep'.repeat(30)), budget: 300 }).compact(terminal('make', failingLog()));
  t.notOk(existsSync(keep));
});

t.test('a digest names no file that does not hold all of the output', async (t) => {
  const folder = temporaryFolder(t);
  const logged = [];
  writeFileSync(join(folder, 'file'), '');
  for (const options of [{ keep: folder, keepMegabytes: 0.001 }, { keep: join(folder, 'file', 'kept') }]) {
    const digest = await createSession({ ...options, log: (line) => logged.push(line) }).compact(
      terminal('x', failingLog()),
    );
    t.equal(savedAs(digest), undefined);
    t.match(digest, { mode: 'compacted', text: FAILURE });
  }
  t.match(logged, [/^weir: output was not saved: /]);
});

t.test("the caps on size and age remove only Weir's own files", async (t) => {
  const keep = temporaryFolder(t);
  const [old, foreign] = [join(keep, `weir-${'0'.repeat(32)}.txt`), join(keep, 'notes.txt')];
  for (const file of [old, foreign]) {
    writeFileSync(file, '');
    utimesSync(file, 1, 1);
  }
  const session = createSession({ keep, keepMegabytes: 0.1 });
  for (let index = 0; index < 20; index++) {
    t.ok(existsSync(savedAs(await session.compact(terminal('make', routine(500 + index))))));
    t.same([existsSync(old), existsSync(foreign)], [false, true]);
  }
  t.ok(readdirSync(keep).reduce((sum, name) => sum + statSync(join(keep, name)).size, 0) <= 100_000);
});

t.test('old copies go at the start, and later while nothing is saved', async (t) => {
  const keep = temporaryFolder(t);
  const plantOld = () => {
    const path = join(keep, `weir-${'0'.repeat(32)}.txt`);
    writeFileSync(path, 'token');
    utimesSync(path, 1, 1);
  };
  plantOld();
  weir(['serve', '--keep', keep], { input: '' });
  t.same(readdirSync(keep), []);
  mock.timers.enable({ apis: ['setTimeout'] });
  createSession({ keep });
  const left = [1, 2].map(() => {
    plantOld();
    mock.timers.tick(60 * 60 * 1000);
    return readdirSync(keep);
  });
  mock.timers.reset();
  t.same(left, [[], []]);
});

t.test('processes that share a folder share its cap', async (t) => {
  const keep = temporaryFolder(t);
  const servers = [1, 2, 3, 4].map(() => startServer(['--keep', keep, '--keep-megabytes', '1']));
  const sizes = [];
  for (let round = 0; round < 16; round++) {
    // Most are small enough to be written without a count of the folder.
    const output = (index) => `${round} ${index}\n${routine(round % 4 === 0 ? 3000 : 200)}`;
    const ask = (server, index) => server.ask('compact', { session: 's', ...terminal('make', output(index)) });
    const digests = await Promise.all(servers.map(ask));
    t.ok(digests.every((digest) => existsSync(savedAs(digest))));
    sizes.push(readdirSync(keep).reduce((sum, name) => sum + statSync(join(keep, name)).size, 0));
  }
  await Promise.all(servers.map((server) => server.stop()));
  t.ok(Math.max(...sizes) <= 1e6 && sizes.at(-1) > 5e5, sizes.join());
});

t.test('bytes are saved as they are, and removing the copies leaves other files', async (t) => {
  const keep = temporaryFolder(t);
  const keeper = new CopyFolder(keep, { bytes: 1000, ageMs: 60_000 }, t.threw);
  const contents = [Uint8Array.of(0xff, 0, 13, 10), Buffer.from('caf\xe9', 'utf16le'), 'caf\xe9', ''];
  const saved = contents.map((content) => keeper.save(content));
  t.same(
    saved.map((path) => readFileSync(path)),
    contents.map((content) => Buffer.from(content)),
  );
  writeFileSync(join(keep, 'weir-notes.txt'), '');
  removeCopies(keep);
  t.same(readdirSync(keep), ['weir-notes.txt']);
  t.doesNotThrow(() => removeCopies(join(keep, 'absent')));
});

const fetched = (index) => ({
  url: `https://example.org/${index}`,
  content: [
    `${python(40)}\n[... middle omitted — see footer ...]\n\n${python(10)}`,
    `${'─'.repeat(8)} [TRUNCATED] ${'─'.repeat(8)}`,
    'Showing 11,250 chars (head) + 3,750 chars (tail) of 90,000 total clean characters.',
    `Full text saved to: /cache/web/page ${index}.md`,
    `To read the omitted middle: read_file path="/cache/web/page ${index}.md" offset=482 limit=200  (the whole page).`,
    '─'.repeat(29),
  ].join('\n'),
});

t.test('each pointer of the host survives, without its offset, however little room its field has', async (t) => {
  for (const count of [1, 5, 18]) {
    const results = Array.from({ length: count }, (_, index) => fetched(index));
    const { text } = await createSession().compact({ tool: 'web_extract', result: JSON.stringify({ results }) });
    t.ok(text.length <= 4000 && JSON.parse(text));
    t.ok(results.every((_, index) => text.includes(`/cache/web/page ${index}.md`)));
    if (count < 18) t.notMatch(text, 'offset=');
  }
  const rows = lines(400, (index) => `- button "Add item ${index}" [ref=e${index}]`);
  const snapshot = `${rows}\n[... 90 more lines truncated — full snapshot: read_file path="/cache/s.txt" offset=401 limit=200]`;
  const resource = `${routine(900)}[MCP resource saved to /cache/a b.pdf (application/pdf, 9 bytes)]\n${routine(900)}`;
  const keys = Object.fromEntries(Array.from({ length: 900 }, (_, index) => [`key_${index}`, index]));
  const cases = [
    ['browser_snapshot', { snapshot }, 'full text in /cache/s.txt'],
    ['mcp_mail_attachment', { result: resource }, 'the tool saved /cache/a b.pdf'],
    [
      'execute_code',
      { ...keys, output: routine(900), stdout_spill_path: '/cache/exec/out.txt' },
      '/cache/exec/out.txt',
    ],
  ];
  for (const [tool, fields, pointer] of cases) {
    t.match((await createSession().compact({ tool, result: JSON.stringify(fields) })).text, pointer);
  }
});

t.test('a result whose parts have no room to name a copy is saved whole', async (t) => {
  const keep = temporaryFolder(t);
  const messages = Array.from({ length: 90 }, (_, id) => ({ id, role: 'user', content: routine(id + 9) }));
  const calls = [
    {
      tool: 'execute_code',
      result: JSON.stringify({ output: 'ok', ...Array.from({ length: 30 }, (_, at) => python(9 + at)) }),
    },
    { tool: 'session_search', result: JSON.stringify({ messages }) },
  ];
  for (const call of calls) {
    const { text } = await createSession({ keep }).compact(call);
    t.ok(text.length <= 4000);
    t.equal(readFileSync(savedAs({ text: JSON.parse(text)._weir }), 'utf8').replaceAll('\n', ''), call.result);
  }
});

t.test('what the host would have saved is saved here, or left to it', async (t) => {
  const call = { tool: 'mcp_db_dump', result: JSON.stringify({ result: routine(4000) }), mustKeep: true };
  t.equal(
    readFileSync(savedAs(await createSession({ keep: temporaryFolder(t) }).compact(call)), 'utf8'),
    routine(4000),
  );
  for (const options of [{}, { keep: temporaryFolder(t), keepMegabytes: 0.01 }]) {
    t.equal((await createSession(options).compact(call)).text, call.result);
  }
  t.equal(savedAs(await createSession().compact({ ...call, saved: '/host/dump.txt' })), '/host/dump.txt');
});

t.test('a disk that takes no more leaves no half of a file, and is reported once', async (t) => {
  const keep = temporaryFolder(t);
  const audit = join(temporaryFolder(t), 'audit.jsonl');
  const call = (id) => ({
    jsonrpc: '2.0',
    id,
    method: 'compact',
    params: { session: 's', ...terminal('make', failingLog(400 + id)) },
  });
  const input = lines(12, (id) => JSON.stringify(call(id)));
  const command = [
    '-c',
    'ulimit -f 1; exec "$@"',
    'sh',
    process.execPath,
    BIN,
    'serve',
    '--keep',
    keep,
    '--audit',
    audit,
  ];
  const { stdout, stderr } = spawnSync('sh', command, { input, env: CLEAN_ENV, encoding: 'utf8' });
  t.equal(stdout.split(FAILURE).length - 1, 12);
  t.match(stderr, /^weir: output was not saved: .*\nweir: the audit log was not written: .*\n$/);
  t.same(readdirSync(keep), []);
  await createSession({ audit }).compact({ tool: 'after_the_tear', result: '' });
  t.match(weir(['stats', audit]), { stdout: 'after_the_tear', stderr: /skipped 1 line/ });
});

t.test('JSON on one line is saved in lines that a read tool does not clip', async (t) => {
  const json = `[${lines(900, (id) => `{"id":9007199254740993${id},"code":"a,\\"b,${id}"},`).replaceAll('\n', '')}0]`;
  const digest = await createSession({ keep: temporaryFolder(t) }).compact(terminal('curl api/codes', json));
  const saved = readFileSync(savedAs(digest), 'utf8');
  t.equal(saved.replaceAll('\n', ''), json);
  t.equal(JSON.parse(saved).length, 901);
  t.ok(saved.split('\n').every((line) => line.length < 2000));
});
