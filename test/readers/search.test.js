import t from 'tap';
import { compact } from '../../dist/index.js';
import { capture, lines } from '../support/index.js';
import { word } from './samples.js';
import { bodyOf, includesAll, report, workspace } from './support.js';

t.test('definitions and rare forms come first', async (t) => {
  const { output, options, facts } = capture('structured/grep');
  includesAll(t, report(output, { ...options, budget: 2000 }).text, [...facts, '504 hits in 34 files']);
});

t.test('real grep: every row is one of its own, and counts are true', async (t) => {
  const { run, write, digest } = workspace(t);
  for (let file = 0; file < 20; file++) {
    write(
      `src/v-1-${word(file)}.py`,
      lines(15, (i) => `# step: ${i}\n${word(file * 15 + i)} = load("error ${i}")\n\n\n`),
    );
  }
  write('src/z/core.py', 'import os\ndef load(name):\n    return os.environ[name]\n');
  for (const command of ['grep -rn load src', 'grep -r load src', 'grep -rn -C1 load src', 'grep -r -B1 load src']) {
    const { text, failures } = digest(command);
    includesAll(t, text, ['301 hits in 21 files', 'def load(name):', 'src/z/core.py  [1 hit]', '[15 hits each]']);
    const own = new Set(run(command).split('\n'));
    const rows = bodyOf(text).filter((row) => !/^\[…|hits?(?: each)?\]$/.test(row));
    t.strictSame(
      rows.filter((row) => !own.has(row.replace(/ {2}\[×.*/, ''))),
      [],
      command,
    );
    t.equal(failures, 0);
  }
  includesAll(t, digest('grep -rn load src nowhere').text, ['nowhere: No such file or directory']);
});

t.test('a hit under a heading is shown with it', async (t) => {
  const forms = {
    ripgrep: (number, text) => `${number}:${text}`,
    search_files: (number, text) => `  ${number}: ${text}`,
  };
  for (const row of Object.values(forms)) {
    const file = (i) =>
      `src/${word(i)}.go\n${lines(20, (j) => row(j + 1, i === 25 && j === 9 ? 'func Load() {' : `Load(${j})`))}`;
    const { text, kind } = report(lines(40, file), {});
    t.equal(kind, 'search');
    t.match(text, '800 lines in 40 files');
    t.equal(
      bodyOf(text.slice(0, text.indexOf('func Load'))).findLast((line) => line.startsWith('src/')),
      `src/${word(25)}.go`,
    );
  }
});

t.test("a later program's error is a failure, and no hit", async (t) => {
  const errors = [
    "a.c:1:20: error: 'x' undeclared\na.c:1:20: note: reported once\n",
    './a.go:2:19: undefined: y\n',
    'app/a.py:12: error: Missing return statement\n',
    'java.lang.IllegalStateException: pool is closed\n',
    '2025-01-01 10:00:00 ERROR pool is closed\n',
  ];
  for (const place of [(i) => `:${i}:`, () => ':']) {
    const hits = lines(300, (i) => `src/${word(i % 30)}.c${place(i)}${i % 9 ? `load(${i});` : ' * error: see load'}`);
    for (const error of errors) {
      const { text, failures } = report(hits + error, { command: 'grep -r load src && make', exitCode: 1 });
      includesAll(t, text, ['300 hits in 30 files', error.split('\n')[0]]);
      if (!error.includes('.go')) t.equal(failures, 1, error);
    }
  }
});

t.test('context stays while there is room, and a gap gives no line numbers', async (t) => {
  const { write, digest } = workspace(t);
  const body = (name) => `func ${name}() {\n${lines(70, (i) => `\t${word(i)} := step("${name}", ${i})`)}}\n`;
  write('a.go', body('Load') + body('LoadAll'));
  const { text } = digest('grep -Hn -A 70 "func Load" a.go');
  includesAll(t, text, ['a.go:1:func Load() {', 'step("Load", 35)', 'a.go:73:func LoadAll() {', 'step("LoadAll", 35)']);
  t.ok(text.length > 3600);
  t.match(text, /^\[… \d+ lines\]$/m);
  t.notMatch(text, /lines? \d/);
});

t.test('a long folder that all hits share is said once', async (t) => {
  const folder = '/home/ana/projects/billing/service/';
  const input = lines(300, (i) => `${folder}${word(i >> 6)}.py:${i}:total = ${word(i)}(order)`);
  const { text } = await compact(input, { command: 'grep -rn total' });
  includesAll(t, text, [
    `${folder} removed from the paths of hits`,
    `${folder}${word(0)}.py, `,
    `\n${word(0)}.py:0:total = `,
  ]);
});

t.test("OpenCode's grep has a colon after each file, and a word before each number", async (t) => {
  const file = (i) => `/app/${word(i)}.py:\n${lines(9, (j) => `  Line ${j + 1}: ${word(i + j)} = price(order)\n`)}`;
  const { text, kind } = await compact(`${lines(40, file)}/app/core.py:\n  Line 12: def price(order):\n`, {
    command: 'grep price',
  });
  t.equal(kind, 'search');
  includesAll(t, text, ['361 hits in 41 files', '/app/core.py:\n  Line 12: def price(order):']);
});

t.test('the intent lifts a late hit in a crowded file', async (t) => {
  const input = lines(5000, (i) => `app.py:${i}:log(${i === 4000 ? 'refund_window' : word(i)})`);
  t.notMatch((await compact(input)).text, 'refund_window');
  t.match((await compact(input, { intent: 'Change the refund window' })).text, 'app.py:4000:log(refund_window)');
});

t.test('files are counted once, or the count says that it is too low', async (t) => {
  const hits = (files) => lines(files, (i) => `src/${word(i)}.py:1:load()`);
  t.match((await compact(hits(4500).repeat(2), { tool: 'grep' })).text, '9,000 hits in 4,500 files');
  t.match((await compact(hits(51_000), { tool: 'grep' })).text, '51,000 hits in at least 50,000 files');
});

t.test('a line of context that differs from the rest is shown', async (t) => {
  const hit = (at) =>
    `lib/${word(at)}.rb:7:  db.commit\nlib/${word(at)}.rb-8-  ${at === 170 ? 'cache.purge!' : 'cache.touch(self)'}\n--`;
  includesAll(t, (await compact(lines(240, hit), { command: 'grep -rn -A1 commit lib' })).text, ['cache.purge!']);
});

t.test('a program that fails and names places is no search', async (t) => {
  const input = lines(300, (at) => `src/${word(at >> 3)}.cc:${at}:  Tab found  [whitespace]`);
  t.equal((await compact(input, { command: 'check src', exitCode: 1 })).kind, 'log');
  t.equal((await compact(input, { command: 'check src', exitCode: 0 })).kind, 'search');
});

t.test('context above a hit is shown if the intent names it, down to that hit', async (t) => {
  const block = (at) =>
    `app/${word(at)}.py-1-@${at % 100 === 60 ? 'admin_only' : 'login_required'}\n` +
    `app/${word(at)}.py-2-def ${word(at)}(request):\napp/${word(at)}.py:3:    db.delete(row)`;
  const input = lines(300, (at) => `${block(at)}\n--`);
  const { text } = await compact(input, { command: 'grep -rn -B2 delete app', intent: 'Which are admin only?' });
  includesAll(t, text, [60, 160, 260].map(block));
});
