// Reports that look like code, a search or a history, and findings whose place is on a line of its own.
import t from 'tap';
import { compact } from '../../dist/index.js';
import { capture, lines } from '../support/index.js';
import { word } from './samples.js';
import { includesAll } from './support.js';

const digestOf = async (input, options) => (await compact(input, { budget: 2000, ...options })).text;

t.test('an error among echoed statements is shown, also with the program before its place', async (t) => {
  const error = 'db:up.sql:250: ERROR:  relation "gone" does not exist';
  const input = lines(400, (i) => (i === 250 ? error : `CREATE TABLE ${word(i)} (id bigint);`));
  includesAll(t, await digestOf(input, { exitCode: 0 }), [error]);
});

t.test('a finding keeps the place on the line below it', async (t) => {
  const finding = (i) => (i === 70 ? 'R34 90000 is above the maximum' : 'R10 this setting is not needed');
  const input = lines(150, (i) => `${finding(i)}\nstack.yaml:${3 * i}:7\n`);
  t.match(await digestOf(input, { exitCode: 1 }), 'above the maximum\nstack.yaml:210:7\n');
});

t.test('each file that heads some lines is named', async (t) => {
  const files = ['cart', 'order', 'stock', 'user'].map((name) => `Changes in src/${name}.rs:1:`);
  const input = files.map((file) => `${file}\n${lines(60, (i) => `-let a=${i};\n+let a = ${i};`)}`).join('');
  includesAll(t, await digestOf(input, { exitCode: 1 }), files);
});

t.test('the totals say nothing of a column whose name another has too', async (t) => {
  const row = (i) => `${word(i).padEnd(20)}  ${i === 50 ? 900 : 10 + (i % 7)}  ${i === 90 ? 7000 : 20 + (i % 5)}`;
  const table = (second) => `${'NAME'.padEnd(20)}  MS  ${second}\n${lines(300, row)}`;
  t.match(await digestOf(table('KB')), 'highest MS: 900');
  t.notMatch(await digestOf(table('MS')), 'highest MS');
});

t.test('code behind a column of counts is not outlined', async (t) => {
  const body = (i) => [`int ${word(i)}(int c) {`, '  if (c > 9)', '    return c;', '  return 0;', '}'];
  const row = (text, at) => `${(at === 302 ? '#####' : '60').padStart(9)}:${String(at + 1).padStart(5)}:${text}\n`;
  const code = Array.from({ length: 90 }, (_, i) => body(i)).flat();
  t.notMatch(await digestOf(code.map(row).join('')), 'also defined');
});

t.test('places with a column of figures are a table, whose odd figure is shown', async (t) => {
  const input = lines(300, (i) => `app/${word(i >> 2)}.go:${i}:\t${word(i)}\t${i === 201 ? 0 : 80 + (i % 2) * 20}.0%`);
  includesAll(t, await digestOf(input), [`${word(201)}\t0.0%`]);
});

t.test('hashes that point to hashes are not commits', async (t) => {
  const hash = (i) => `a${(Math.imul(i + 1, 0x9e3779b1) >>> 0).toString(16).padStart(8, '0')}`;
  const input = lines(300, (i) => `${hash(i)} -> ${hash(i + 1)}, add ${word(i)}`);
  t.equal((await compact(input, { budget: 2000 })).kind, 'text');
});

t.test('a pointer behind any gutter stays under its code', async (t) => {
  const report = [' 5 | const isText = typeof x === "strnig";', `   : ${' '.repeat(28)}^^^^^^^^`].join('\n');
  const input = `${lines(300, (i) => `INFO checked file ${i}`)}error: invalid comparison\n${report}\n`;
  t.match(await digestOf(input, { exitCode: 1 }), report);
});

t.test('a diagnostic stands under its own function', async (t) => {
  const warning = (i) => (i === 40 ? 'double free of buf' : 'dereference of a null pointer');
  const input = lines(
    90,
    (i) => `io.c: In function 'f${i}':\nio.c:${i}:6: warning: ${warning(i)}\n    ${i} |   *p = 1;`,
  );
  t.match(await digestOf(input, { exitCode: 0 }), "function 'f40':\nio.c:40:6: warning: double free");
});

t.test('a long listing shows a row of each mode', async (t) => {
  const row = (i) => `${i === 170 ? '-rw-------' : '-rw-r--r--'} 1 root root 1000 Dec 31 07:53 ${word(i)}.html`;
  includesAll(t, await digestOf(lines(300, row), { command: 'ls -l' }), [row(170)]);
});

t.test('a rare line in one of many like records is shown under its heading', async (t) => {
  const { output, options } = capture('fresh-3/radon-complexity');
  t.match(await digestOf(output, options), 'pricing/discount.py\n    F 23:0 merge_discount - E (35)');
});

t.test("a line of a failed test's diff comes with its assertion, and has no count", async (t) => {
  const name = (index) => `${String.fromCharCode(97 + (index % 26), 97 + Math.floor(index / 26))}ware`;
  const failure = (index) =>
    `${'_'.repeat(20)} test_${name(index)} ${'_'.repeat(20)}\n\n${lines(12, (at) => `        step(${at})`)}` +
    `>       assert shown == wanted\nE       AssertionError: assert 'select a' == 'select b'\nE         \n` +
    `E           select\nE         -   from ${name(index + 100)} join ${name(index + 200)}\nE         +   table${index}\n\n` +
    `tests/test_sql.py:${index + 10}: AssertionError`;
  const input = `=== FAILURES ===\n${lines(80, failure)}=== 80 failed in 1.20s ===\n`;
  const { text } = await compact(input, { command: 'pytest', exitCode: 1 });
  const withDiff = text.split(/^_{3,} test_/m).filter((test) => /^E +[-+] /m.test(test));
  t.ok(withDiff.length > 3);
  for (const test of withDiff) t.match(test, 'AssertionError: assert');
  t.notMatch(text, /table\d+ +\[×/);
});
