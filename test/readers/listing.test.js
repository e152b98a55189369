import t from 'tap';
import { compact } from '../../dist/index.js';
import { capture, lines } from '../support/index.js';
import { needs } from '../support/programs.js';
import { word } from './samples.js';
import { includesAll, report, workspace } from './support.js';

t.test('every top folder is named', async (t) => {
  const { output, options, facts } = capture('structured/listing');
  includesAll(t, report(output, { ...options, budget: 1000 }).text, [...facts, '996 entries']);
});

t.test('real find and ls agree on the counts, and show the odd one out', async (t) => {
  const { write, digest } = workspace(t);
  for (let i = 0; i < 400; i++) write(`app/${i % 2 ? 'views' : 'my models'}/${word(i)}_error.py`, '');
  write('app/views/server.pem', 'x'.repeat(9000));
  for (const command of ['find app', 'ls -R app', 'ls -lR app', 'ls -laR app']) {
    const { text, kind, failures } = digest(command, { budget: 1500 });
    t.strictSame({ kind, failures }, { kind: 'listing', failures: 0 }, command);
    includesAll(t, text, ['app/views/  [201 entries]', 'app/my models/  [200 entries]', 'app/views/server.pem']);
  }
  t.match(digest('ls -lR app').text, /9000 .* server\.pem/);
  t.match(digest('find app nowhere').text, 'No such file or directory');
});

t.test('a tree', async (t) => {
  const files = (indent) => lines(300, (i) => `${indent}${i < 299 ? '├' : '└'}── ${word(i)}.c`);
  const input = `lib\n├── core\n${files('│\xa0\xa0 ')}└── util\n${files('    ')}\n3 directories, 600 files\n`;
  includesAll(t, report(input, {}).text, [
    'lib/core/  [300 entries]',
    'lib/util/  [300 entries]',
    '3 directories, 600 files',
  ]);
});

t.test('dates in another language', async (t) => {
  const input = `total 1200\n${lines(300, (i) => `-rw-r--r-- 1 ana ana ${100 + i} 12 dic. 09:15 informe ${word(i)}.odt`)}`;
  includesAll(t, report(input, { command: 'ls -l' }).text, ['300 entries', `informe ${word(5)}.odt`]);
});

t.test('counts stay true past the limit on names, and a late folder is still named', async (t) => {
  const count = 48_000;
  const input = `${lines(count, (i) => `./node_modules/${word(i % 900)}/lib/${word(i)}.js`)}./src/main.js\n`;
  const { text } = report(input, {});
  includesAll(t, text, ['48,001 entries', './src/main.js']);
  t.match(text, /node_modules\/ +\[48,000 entries\]/);
});

t.test('each of several trees keeps its own files', async (t) => {
  const tree = (root) => `${root}\n${lines(300, (i) => `${i < 299 ? '├' : '└'}── ${root}_${word(i)}.c`)}`;
  const { text } = report(tree('lib') + tree('docs'), { command: 'tree lib docs' });
  includesAll(t, text, ['lib/  [300 entries] lib_', 'docs/  [300 entries] docs_']);
});

/** A workspace of 300 files, and the path of the one that is large. */
function packages(t) {
  const { write, ...tools } = workspace(t);
  for (let i = 0; i < 300; i++)
    write(`app/${word(i % 150)}_package/${word(i)}.py`, 'x\n'.repeat(i === 170 ? 90_000 : 2));
  const folder = `app/${word(20)}_package`;
  return { ...tools, folder, file: `${folder}/${word(170)}.py` };
}

t.test('real tar shows its largest row', needs('tar'), async (t) => {
  const { digest, file } = packages(t);
  t.match(digest('tar cf - app | tar tvf -', { budget: 2000 }), { kind: 'listing', text: ` ${file}\n` });
});

t.test('real du, wc, grep -c and numstat show their largest rows', async (t) => {
  const { run, digest, folder, file } = packages(t);
  run('git add -A');
  const rows = {
    'du -k app': `\t${folder}\n`,
    'wc -l app/*/*': `90000 ${file}\n`,
    'grep -rc x app': `${file}:90000\n`,
    'git diff --cached --numstat': `90000\t0\t${file}\n`,
  };
  for (const [command, row] of Object.entries(rows)) {
    const { text, kind } = digest(command, { budget: 2000 });
    t.equal(kind, 'listing', command);
    includesAll(t, text, [row]);
  }
  includesAll(t, digest('wc -l app/*/*').text, ['300 entries', '90598 total']);
  includesAll(t, digest('du -s app; find app -type f').text, ['301 entries']);
  includesAll(
    t,
    report(
      lines(400, (i) => `${i} ${word(i)}.mp4`),
      { command: 'ls' },
    ).text,
    [`1 ${word(1)}.mp4,`],
  );
});

t.test("BSD's ls -lT is read as ls -l is", async (t) => {
  const listed = (date) => lines(400, (i) => `-rw-r--r--  1 ana  staff  ${100 + i} ${date} ${word(i)}_notes.txt`);
  const { text } = await compact(listed('Mar  2 10:15:42 2026'), { command: 'ls -lT' });
  t.match(text, `${word(100)}_notes.txt, ${word(101)}_notes.txt`);
});

t.test('rows spend the room that their names leave', async (t) => {
  const input = lines(120, (i) => `-rw-r--r-- 1 ana ana ${100 + i} Mar  2 10:15 ${word(i)}.txt`);
  const { text } = await compact(input, { command: 'ls -l' });
  includesAll(t, text, [input.split('\n').slice(0, 30).join('\n'), `${word(110)}.txt`, input.split('\n')[118]]);
  t.ok(text.length > 3600);
});

t.test('the intent names a path in full, even one that is otherwise only counted', async (t) => {
  const input = lines(9000, (i) => `./data/${i === 8500 ? 'refund_ledger' : word(i)}.csv`);
  t.notMatch((await compact(input)).text, 'refund_ledger');
  const { text } = await compact(input, { intent: 'Where is the ledger of refunds?' });
  t.match(text, '\n./data/refund_ledger.csv\n');
  const [, names, more] = /\[9,000 entries\] (.*), \[… ([\d,]+) more\]/.exec(text);
  t.equal(names.split(', ').length + 1 + Number(more.replace(',', '')), 9000);
});

t.test('spaces after the paths change nothing', async (t) => {
  const listed = (end) => compact(lines(900, (i) => `./src/${word(i % 9)}/${word(i)}.c${end}`));
  t.equal((await listed('  ')).text.split('\n')[1].slice(0, 200), (await listed('')).text.split('\n')[1].slice(0, 200));
});

t.test('a line of spaces is no entry', async (t) => {
  const input = lines(900, (i) => `./src/${word(i % 9)}/${word(i)}.c`);
  t.match((await compact(`${input}   \n`, { command: 'find . -type f' })).text, '· 900 entries by folder');
});

t.test('a tree with sizes has an exact count', async (t) => {
  const input = `[4.0K]  src\n${lines(400, (at) => `├── [ 12K]  ${word(at)}.ts`)}`;
  const { text } = await compact(input, { command: 'tree -h src' });
  t.match(text, /· 401 entries by folder/);
  t.match(text, /^src\//m);
});

t.test('paths after one label are folded, and the header has the label', async (t) => {
  const { run, write, digest } = workspace(t);
  for (let at = 0; at < 300; at++) write(`out/${word(at % 3)}/${word(at)}.tmp`, '');
  write('out/draft.sql', '');
  for (const folder of ['', ...[0, 1, 2].map(word)]) write(`out/${folder}/kept`, '');
  run('git add "*kept"');
  includesAll(t, digest('git clean -n').text, ['301 entries', 'each path came after "Would remove"', 'draft.sql']);
  const padded = lines(600, (at) => `Would remove out/${word(at)}.tmp  `);
  t.match((await compact(padded, { command: 'sweep -n' })).text, '600 entries');
  const spaced = lines(600, (at) => `My Files/${word(at)}.txt`);
  t.match((await compact(spaced, { command: 'git ls-files' })).text, 'My Files/');
});

t.test('the first row with another owner is shown, and so is the first empty file', async (t) => {
  const row = (at) =>
    `-rw-r--r-- 1 ${at === 200 ? 'root' : 'www'} www ${at === 300 ? 0 : 900 + at} May  4 10:00 ${word(at)}.jpg`;
  includesAll(t, (await compact(lines(500, row), { command: 'ls -l' })).text, [row(200), row(300)]);
});

t.test('fields before a path are not taken for a folder', async (t) => {
  const row = (at) => `${at === 90 ? 88412044 : 20000 + at} 2027-01-01 02:42 assets/maps/m${at}.png`;
  const { text } = await compact(lines(200, row), { command: "find assets -printf '%s %TF %TR %p\\n'", exitCode: 0 });
  t.match(text, row(90));
});
