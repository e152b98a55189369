import t from 'tap';
import { compact } from '../../dist/index.js';
import { capture, lines } from '../support/index.js';
import { word } from './samples.js';
import { includesAll, report, workspace } from './support.js';

t.test('distinct changes come before mechanical ones and lock files', async (t) => {
  const { output, options, facts } = capture('structured/git-diff');
  for (const input of [output, output.replaceAll('\n', '\r\n')]) {
    const { text } = report(input, options);
    includesAll(t, text, [...facts, '18 files +1,132 -48', 'package-lock.json  [+1,084 -0]', '×45 alike']);
    t.notMatch(text, 'integrity');
  }
});

t.test('a real diff of 190 files', async (t) => {
  const { run, write, digest } = workspace(t);
  const paths = Array.from({ length: 190 }, (_, i) => `pkg${i % 5}/${word(i)}.js`);
  const code = (i, call) => `function ${word(i)}() {\n  ${call}${word(i).toUpperCase()}(1);\n  return limit;\n}\n`;
  paths.forEach((path, i) => write(path, code(i, 'get')));
  write('old name.txt', lines(20, word));
  write('gone.txt', 'gone\n');
  run('git add -A && git commit -qm Start && git mv "old name.txt" "new name.txt" && git rm -q gone.txt');
  paths.forEach((path, i) => write(path, code(i, 'fetch').replace('limit', i === 170 ? '-limit' : 'limit')));
  write('logo.png', '\0\x01');
  run('git add -A && git commit -qm "Rename the getters"');
  for (const command of [
    'git diff HEAD~',
    'git diff --color HEAD~',
    'git show --stat -p',
    'git format-patch -1 --stdout',
  ]) {
    const { text, kind } = digest(command);
    t.equal(kind, 'diff', command);
    includesAll(t, text, ['193 files +191 -192', '+  return -limit;', 'gone.txt', 'new name.txt']);
    if (!command.includes('diff')) t.match(text, 'Rename the getters');
  }
  includesAll(t, digest('git diff HEAD~', { budget: 1500 }).text, ['pkg4/  [38 files, +38 -38]', '+  return -limit;']);
  includesAll(t, digest('git show --stat').text, ['Rename the getters', '193 files changed']);
  includesAll(t, digest('git diff HEAD~').text, [...paths, 'gone.txt  [deleted, +0 -1]']);
  includesAll(t, digest('git diff HEAD~; git nonsense', { exitCode: 1 }).text, [
    "git: 'nonsense' is not a git command",
  ]);
});

t.test('content that looks like a header is content', async (t) => {
  const { write, digest } = workspace(t);
  write('a/q.sql', lines(400, (i) => `-- note ${word(i)}`) + 'bar 1\rbar 2\nend\n');
  write('b/q.sql', lines(400, (i) => `++ note ${word(i)}`) + 'bar 1\rbar 2\nEND\n');
  t.match(digest('diff -ru a b').text, '1 file +401 -401');
  t.match(digest('diff a/q.sql b/q.sql').text, /\+401 -401.*\n< -- note.*\n> \+\+ note/s);
});

t.test('a conflict comes first', async (t) => {
  const { run, write, digest } = workspace(t);
  const fill = (seed) => Array.from({ length: 60 }, (_, i) => write(`f${i}.txt`, `${word(i + seed)}\n`));
  fill(0);
  run('echo 0 > z.txt && git add -A && git commit -qm 0 && git checkout -qb other && echo theirs > z.txt');
  run('git commit -qam 1 && git checkout -q main && echo ours > z.txt && git commit -qam 2 && git merge other');
  fill(100);
  includesAll(t, digest('git diff', { budget: 1000 }).text, ['z.txt', '++<<<<<<< HEAD\n +ours\n++=======\n+ theirs']);
});

t.test('an edit deep in a long line is shown, and a diff by word has no false counts', async (t) => {
  const { run, write, digest } = workspace(t);
  const paragraph = (i, days) =>
    `- ${lines(90, (j) => word(i + j)).replaceAll('\n', ' ')}for ${days} days. ${'More. '.repeat(99)}`;
  write(
    'terms.md',
    lines(9, (i) => paragraph(i, 30)),
  );
  run('git add -A');
  write(
    'terms.md',
    lines(9, (i) => paragraph(i, i === 4 ? 14 : 30)),
  );
  includesAll(t, digest('git diff').text, ['1 file +1 -1', 'for 30 days', 'for 14 days']);
  includesAll(t, digest('git diff --word-diff').text, ['1 file ·', 'for [-30-]{+14+} days']);
});

t.test('without prefixes, folders named as prefixes stay', async (t) => {
  const { run, write, digest } = workspace(t);
  const fill = (seed) =>
    ['b', 'w', 'src'].map((folder) =>
      write(
        `${folder}/main.c`,
        lines(99, (i) => word(i + seed)),
      ),
    );
  fill(0);
  run('git add -A');
  fill(500);
  for (const flags of ['', '--no-prefix'])
    t.match(digest(`git diff ${flags}`, { budget: 2000 }).text, /3 files .*\nb\/main.c .*\nsrc\/main.c .*\nw\/main.c /);
  t.match(digest('git -c diff.mnemonicPrefix diff', { budget: 2000 }).text, /3 files .*\nb\/main.c /);
});

t.test('a file that comes again is counted once, also past the limit on names', async (t) => {
  const patch = (i) => `diff --git a/d/f${i} b/d/f${i}\n--- a/d/f${i}\n+++ b/d/f${i}\n@@ -1 +1 @@\n-a\n+b`;
  t.match((await compact(lines(4500, patch) + lines(500, (i) => patch(4000 + i)))).text, '4,500 files +5,000 -5,000');
});

t.test('context spends the room, and the intent lifts a late hunk', async (t) => {
  const hunk = (i, name) =>
    `@@ -${9 * i},3 +${9 * i},3 @@\n def ${word(i)}():\n-    return None\n+    return ${name}\n # end`;
  const diff = (hunks) =>
    `--- a/app.py\n+++ b/app.py\n${lines(hunks, (i) => hunk(i, i === 700 ? 'refund_window' : word(i)))}`;
  const { text } = await compact(diff(60));
  t.ok(text.length > 3600);
  t.match(text, hunk(0, word(0)));
  t.notMatch((await compact(diff(900))).text, 'refund_window');
  t.match((await compact(diff(900), { intent: 'Check the refund window' })).text, hunk(700, 'refund_window'));
});

t.test('a short rewrite is whole, and an edit in a word diff is counted', (t) => {
  const { run, write, digest } = workspace(t);
  const file = (i, limit, body) => `const limit = ${limit};\n${'// kept\n'.repeat(9)}function f${i}() {\n${body}}\n`;
  for (let i = 0; i < 20; i++) write(`f${i}.js`, file(i, 'low', '  one();\n  two();\n  three();\n  four();\n'));
  run('git add . && git commit -qm first');
  const body = `  a();\n  b();\n  c();\n  d();\n  e();\n`;
  for (let i = 0; i < 20; i++) write(`f${i}.js`, file(i, 'high', body.replaceAll('()', `(n${i})`)));
  const { text } = digest('git diff', { budget: 2000 });
  t.ok(text.includes('-  one();'));
  t.equal(text.match(/^\+ {2}e\(/gm).length, text.match(/^- {2}one\(/gm).length);
  run('git commit -qam second');
  for (let i = 0; i < 20; i++) write(`f${i}.js`, run(`cat f${i}.js`).replace('high', 'low'));
  t.match(digest('git diff --word-diff', { budget: 2000 }).text, '[-high;-]{+low;+}  [×20 alike');
  t.end();
});

const history = () =>
  lines(40, (i) => {
    const head = `commit ${String(i + 10).repeat(20)}\n\n    Tune ${word(i)}\n\ndiff --git a/app.py b/app.py\n`;
    if (i === 39) return `${head}--- /dev/null\n+++ b/app.py\n@@ -0,0 +1,1 @@\n+pool_size = 40\n`;
    const body =
      i === 30 ? ' x = 1\n-pool_size = 40\n+pool_size = 4' : `-x = ${word(i + 1)}\n+x = ${word(i)}\n pool_size = 4`;
    return `${head}--- a/app.py\n+++ b/app.py\n@@ -1,2 +1,2 @@\n${body}\n`;
  });

t.test('a file with several diffs has no status, and its sums say what they cover', async (t) => {
  const { text } = await compact(history());
  includesAll(t, text, ['app.py  [40 diffs, +40 -39]', '1 file +40 -39 summed over 40 diffs']);
});

t.test('a change that the intent names comes before context that it names', async (t) => {
  const { text } = await compact(history(), { intent: 'Who changed the pool size?', budget: 2000 });
  t.match(text, '-pool_size = 40\n+pool_size = 4\n');
});

t.test('words that git tells apart by colour get marks, however the bytes arrive', async (t) => {
  const { run, write } = workspace(t);
  const page = (name, days) =>
    lines(400, (at) => (at === 250 ? `Test every ${days} days.` : `The ${name} checks ${word(at)}.`));
  write('rules.md', page('operator', 30));
  run('git add . && git commit -qm Start');
  write('rules.md', page('attendant', 90));
  const command = 'git diff --color-words';
  const output = run(command);
  const { text } = await compact(output, { command });
  includesAll(t, text, ['Test every [-30-]{+90+} days.', 'The [-operator-]{+attendant+} checks']);
  t.equal((await compact(output.match(/[\s\S]{1,3}/g), { command })).text, text);
});

t.test('an edit with one more of a sign that the others add too is not alike', async (t) => {
  const row = (at, sign, date) => `${word(at)} ${sign}${100 + at} g ${date}`;
  const edit = (at) => `-${row(at, '', '16/09/2031')}\n+${row(at, at === 90 ? '-' : '', '2031-09-16')}\n ---`;
  const { text } = await compact(`--- a/stock.txt\n+++ b/stock.txt\n@@ -1,300 +1,300 @@\n${lines(150, edit)}`);
  includesAll(t, text, [`+${row(90, '-', '2031-09-16')}`, '×149 alike edits']);
});
