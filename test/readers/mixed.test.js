import t from 'tap';
import { compact } from '../../dist/index.js';
import { isToolOutput } from '../../dist/readers/document/tool-output.js';
import { lines } from '../support/index.js';
import { includesAll, report } from './support.js';

const code = lines(300, (index) => `export function step${index}(a) {\n  return a + ${index};\n}`);
const notes = lines(90, (index) => `## Part ${index}\n\nThis part says how the thing is used by those who need it.\n`);
const tests = `TAP version 13\n${lines(80, (index) => `# Subtest: case ${index}\n${index === 55 ? 'not ' : ''}ok ${index} - case ${index}`)}# fail 1\n`;

t.test("a later program's failure survives after a file", async (t) => {
  for (const [file, kind] of [
    [code, 'source'],
    [notes, 'prose'],
  ]) {
    t.match((await compact(file + tests, { kind })).text, 'not ok 55 - case 55');
    t.match(
      (await compact(`${file}Illegal division by zero at -e line 1.\n`, { kind })).text,
      'Illegal division by zero',
    );
  }
});

t.test('a dump in YAML keeps its failed state', async (t) => {
  const pods = lines(
    200,
    (index) => `- metadata:\n    name: web-${index}\n  status:\n    phase: ${index === 120 ? 'Failed' : 'Running'}`,
  );
  t.match((await compact(`items:\n${pods}`, { path: 'pods.yaml' })).text, 'phase: Failed');
});

t.test('an error in a saved page is a failure', async (t) => {
  const rows = lines(200, (index) => `  <tr>\n    <td>Item ${index}</td>\n  </tr>`);
  const errors = [
    '<b>Fatal error</b>:  Uncaught TypeError: round() takes a number in /srv/cart.php:88',
    '    <td><br />\nParse error: syntax error, unexpected end of file in /srv/cart.php on line 9',
  ];
  for (const error of errors) {
    const page = `<html>\n${rows}${error}\n${rows}<footer>\n  <p>\n    <a>Imprint</a>\n</html>\n`;
    const numbered = page.replace(/^(?=.)/gm, (_, at) => `${page.slice(0, at).split('\n').length}|`);
    for (const [input, hints] of [
      [page, { path: 'a.html' }],
      [page, { command: 'cat a.html' }],
      [numbered, { tool: 'read_file', path: 'a.html' }],
    ]) {
      const { text, failures } = report(input, hints);
      includesAll(t, text, [error.split('\n').at(-1), 'Imprint']);
      t.ok(failures > 0);
    }
  }
});

t.test('what programs print, and what code and prose only mention', async (t) => {
  const printed = [
    'Traceback (most recent call last):',
    "KeyError: 'port'",
    'error[E0382]: borrow of moved value',
    'Exception in thread "main" java.lang.NullPointerException',
    "thread 'main' panicked at src/main.rs:2:5:",
    'Segmentation fault (core dumped)',
    'Killed',
    'npm ERR! code 1',
    'npm error code 1',
    '--- FAIL: TestTotal (0.00s)',
    'ERROR could not reach the database',
    'WARNING: disk is nearly full',
    '2025-01-01 10:00:00 started',
    "src/a.ts(3,7): error TS2322: Type 'string' is wrong",
    'make: *** [Makefile:4: all] Error 1',
    'bash: pytest: command not found',
    'cat: notes: No such file or directory',
    'ok 3 - adds',
    '===== test session starts =====',
  ];
  const written = [
    'class ParseError(Exception):',
    'except ImportError:',
    'ERROR = 40',
    'from app import ParseError',
    '# error: see below',
    'description: cannot be used twice',
    'Warning: this cannot be undone.',
    'Common errors: see the list',
    'error will be thrown',
    'Implements [`destroy([error, callback])`](a.md#destroy).',
    'It then raises a TypeError',
    '- Error: the file is missing',
    'test_error_handling.py',
  ];
  t.strictSame(
    printed.filter((text) => !isToolOutput(text)),
    [],
  );
  t.strictSame(written.filter(isToolOutput), []);
});
