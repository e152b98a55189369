import t from 'tap';
import { compact } from '../../../dist/index.js';
import { lines, routine } from '../../support/index.js';
import { word } from '../samples.js';

const digestOf = async (input, options) => (await compact(input, { kind: 'log', ...options })).text;
const countOf = (text, part) => text.split(part).length - 1;

t.test('a record that differs from the others is shown whole, and those others once', async (t) => {
  const finding = (index) => {
    const [title, severity] = index === 41 ? ['Call with a shell', 'High'] : ['Use of assert', 'Low'];
    return `>> Issue: ${title}\n   Severity: ${severity}\n   Location: app/m${index}.py:4\n4\t${word(index)}()\n`;
  };
  const text = await digestOf(lines(90, finding));
  t.ok(text.includes(finding(41).trim()), text);
  t.ok(countOf(text, 'Severity: Low') <= 2, text);
});

t.test('failures with one cause have one example, and the other tests are named', async (t) => {
  const causes = ['KeyError: currency', 'TimeoutError: no reply from the ledger', 'ValueError: bad date'];
  const failure = (index) =>
    `____ test_${word(index)} ____\n\n    def test_${word(index)}():\n>       ${word(index + 99)}()\nE       ${causes[index % 3]}\n`;
  const text = await digestOf(`${routine(200)}${lines(57, failure)}=== 57 failed in 2.1s ===\n`, { exitCode: 1 });
  for (const index of causes.keys()) t.match(text.replace(/ {2}\[×.*/g, ''), failure(index));
  // The last test's source is shown too, as it is among the last lines.
  t.ok(countOf(text, '>       ') <= causes.length + 1, text);
  t.ok(countOf(text, '___ test_') > 20, text);
});

t.test('a long line of records keeps the one that differs', async (t) => {
  const record = (_, index) => `Payout(id=${index}, to='a), b', state=${index === 150 ? 'HELD' : 'OK'})`;
  const text = await digestOf(`[${Array.from({ length: 300 }, record).join(', ')}]\n`);
  t.match(text, "Payout(id=0, to='a), b', state=OK)");
  t.match(text, "Payout(id=150, to='a), b', state=HELD)");
});

t.test('pairs of lines stay together', async (t) => {
  for (const pair of [
    'E501 Line is much longer than allowed\n  --> app/views.py:12:89',
    '    [javac]         sensor.driver(quota);\n    [javac]         ^',
  ])
    t.match(await digestOf(`${routine(900)}${pair}\n${routine(900)}`, { budget: 700 }), pair);
});

t.test('the totals of a build come before its plain lines', async (t) => {
  const names = lines(600, (index) => `${word(index)}.c`);
  const { text } = await compact(`${names}\nTotal number of errors: 0\nTotal number of warnings: 37\n`, {
    kind: 'text',
  });
  t.match(text, 'Total number of errors: 0\nTotal number of warnings: 37');
  t.match(await digestOf(`${names}    [javac] 12 warnings\n${names}`, { budget: 600 }), '12 warnings');
});

t.test('a recursion shows a few of its frames', async (t) => {
  const frames = lines(140, (index) => `#${index}  0x55551dc in eval (depth=${140 - index}) at expr.c:10`);
  const text = await digestOf(
    `Program received signal SIGSEGV, Segmentation fault.\n${frames}#140 main () at expr.c:14\n`,
  );
  t.ok(countOf(text, 'in eval') < 10, text);
  t.match(text, 'main () at expr.c:14');
});

t.test('spare room goes to whole parts, and leaves no lone lines', async (t) => {
  const needs = (index) => lines(7, (at) => `├── ${word(7 * index + at)}${'-core'.repeat(at % 3)} [required: >=1.0]`);
  const { text } = await compact(
    lines(14, (index) => `${word(900 + index)}==1.0\n${needs(index).trimEnd()}`),
    { budget: 2500 },
  );
  t.notMatch(text, /^\[… line \d+\]$/m);
  t.ok(countOf(text, '[…') <= 7, text);
});

t.test('with room to spare, a short line is shown in place of its marker', async (t) => {
  const verdicts = ['FAILED', 'PASSED', 'FAILED']
    .map((verdict, at) => `tests/test_cart.py::test_${word(at)} ${verdict}\n`)
    .join('');
  t.match(await digestOf(`${routine(300)}${verdicts}${routine(300)}`, { exitCode: 1 }), `test_${word(1)} PASSED`);
});

t.test('where the runner lists the failed tests, they are named from the top of that list', async (t) => {
  const causes = ['KeyError: currency', 'TimeoutError: no reply', 'ValueError: bad date'];
  const failure = (index) =>
    `___ test_${word(index)} ___\n\n    def test_${word(index)}():\n${lines(4, (at) => `        ${word(900 + 4 * index + at)} = load()`)}>       pay()\nE       ${causes[index % 3]}\n`;
  const name = (index) => `FAILED tests/test_${word(index % 9)}.py::test_${word(index)} - ${causes[index % 3]}`;
  const input = `${lines(83, failure)}=== short test summary info ===\n${lines(83, name)}=== 83 failed in 2.1s ===\n`;
  const text = (await digestOf(input, { exitCode: 1 })).replace(/ {2}\[×.*/g, '');
  for (const index of causes.keys()) t.match(text, failure(index));
  t.equal(countOf(text, '___ test_'), causes.length);
  t.match(text, lines(20, name));
  t.ok(countOf(text, '[…') <= 3, text);
});

t.test('a heading that the intent matches brings its body', async (t) => {
  const body = (index) =>
    lines(6, (at) => `  ${16 * index + at}:\t${index === 40 && at === 4 ? 'div' : 'mov'}    %esi`);
  const section = (index) => `<${index === 40 ? 'bucket_of' : word(index)}>:\n${body(index)}`;
  for (const kind of ['log', 'text', 'tree'])
    t.match(await digestOf(lines(90, section), { kind, intent: 'What does bucket_of compile to?' }), section(40), kind);
});

t.test('outside a log, too, a record that differs from most is shown whole', async (t) => {
  const order = (index) =>
    `{\n  id: 'o${index}',\n  buyer: { name: '${word(index % 17)}' },\n  items: [ { sku: 7, qty: ${index === 70 ? 'undefined' : 2} } ]\n},`;
  t.match(await digestOf(lines(90, order), { kind: 'tree', budget: 1500 }), order(70).slice(0, -2));
});

t.test('rows of hex among text fill no spare room', async (t) => {
  const hex = (index) => lines(9, (at) => `    ${`${(160 + at + index).toString(16)}:`.repeat(15)}`);
  const text = await digestOf(
    lines(12, (index) => `Key ${word(index)}:\n${hex(index)}    Issued by ${word(index + 50)}`),
    { kind: 'text', budget: 1500 },
  );
  t.equal(countOf(text, 'Issued by'), 12);
  t.ok([...text.matchAll(/^ {4}(?:\w\w:){15}/gm)].length <= 2, text);
});

t.test('the header says how many lines of a log with a named term are not shown', async (t) => {
  const others = (index) => lines(30, (at) => [1, 2, 3].map((step) => word(step * 2000 + 30 * index + at)).join(' '));
  const input = lines(
    40,
    (index) => `${others(index)}${word(index)} ${word(index + 70)} now needs gizmo ${word(index + 200)}`,
  );
  const text = await digestOf(input, { intent: 'Who needs gizmo?', budget: 1000 });
  const [, more] = /at least (\d+) more lines with "(?:needs|gizmo)"/.exec(text) ?? [];
  t.equal(Number(more) + countOf(text, ' needs gizmo '), 40, text);
});

t.test('an outlier in another unit is shown', async (t) => {
  const input = lines(
    400,
    (index) => `request ${index} served in ${index === 233 ? '12s' : `${100 + ((index * 37) % 850)}ms`}`,
  );
  t.match(await digestOf(input), 'request 233 served in 12s');
});

t.test('the same error on another host is shown, and ids are not taken for hosts', async (t) => {
  const errors = (name) => lines(400, (index) => `ERROR cannot reach ${name(index)}: connection refused`);
  const text = await digestOf(errors((index) => (index === 233 ? 'db07' : 'db01')));
  t.match(text, 'cannot reach db07');
  t.match(text, '×400 alike but for names');
  t.ok(countOf(await digestOf(errors((index) => `job-${index}`)), 'ERROR') <= 6);
});

t.test("a run's totals do not bring the title of the last failed test", async (t) => {
  const report =
    '  ● cart › adds\n\n    Expected: 3\n    Received: 4\n\n' +
    lines(9, (at) => `    ${at} | ${word(at)}(cart, options, defaults);`);
  const input = `${report}${routine(300)}${report}\nTest Suites: 1 failed, 1 total\nTests:       1 failed, 9 passed, 10 total\n`;
  const text = await digestOf(input, { exitCode: 1, budget: 300, command: 'npx jest --runInBand' });
  t.match(text, 'Expected: 3');
  t.equal(countOf(text, '● cart'), 1, text);
});

t.test("a warning in a failed test's report comes before the test's source", async (t) => {
  const source = lines(30, (at) => `        ${word(at)} = load("${word(at + 40)}")`);
  const report = `___ test_reminders ___\n${source}E       assert 47 == 48\n${routine(40)}WARNING invoice 17 has no terms\n`;
  t.match(
    await digestOf(`${report}${routine(40)}=== 1 failed in 2s ===\n`, { exitCode: 1, budget: 600 }),
    'has no terms',
  );
});

t.test('a line with a rule on its left alone is a heading', async (t) => {
  const run = (index) => `=== RUN   Test${word(index)}\n`;
  const passed = (from) => lines(200, (index) => `${run(from + index)}--- PASS: Test${word(from + index)} (0.00s)`);
  const output = lines(12, (at) => `    cart_test.go:${at}: ${word(at)}`);
  const text = await digestOf(`${passed(0)}${run(900)}${output}--- FAIL: Test${word(900)} (0.00s)\n${passed(300)}`, {
    exitCode: 1,
    budget: 500,
  });
  t.match(text, run(900));
});

t.test('the frames of a library are not shown as records', async (t) => {
  const frame = (at) =>
    `  File "/app/site-packages/${word(at)}.py", line 9, in call\n    ${at === 12 ? 'raise exc' : `await ${word(at + 50)}(scope)\n    ^^^^^`}`;
  const input = `${routine(300)}Traceback (most recent call last):\n${lines(24, frame)}KeyError: 'b'\n${routine(300)}`;
  t.notMatch(await digestOf(input), 'raise exc');
});

t.test('a line comes with its own heading where bodies are not indented', async (t) => {
  for (const heading of [(name) => `# app/${name}`, (name) => `ld: ${name}.o: in function 'open_${name}':`]) {
    const error = (name, line) => `${name}.c:${line}:3: error: undefined reference to 'append'`;
    const input = lines(30, (i) => [heading(word(i)), ...[1, 2, 3, 4].map((at) => error(word(i), at))].join('\n'));
    const text = await digestOf(input, { exitCode: 1, budget: 2000 });
    const names = new Set(text.match(/^\w+(?=\.c:)/gm));
    t.ok(names.size > 2, text);
    for (const name of names) t.ok(text.includes(`${heading(name)}\n${name}.c:`), name);
  }
});

t.test("a program's closing lines do not bring the last heading", async (t) => {
  const block = (i) => `ld: a.o: in function 'f${i}':\n${lines(2, () => "a.c:3: undefined reference to 'append'")}`;
  const input = `${lines(90, (i) => block(i).trimEnd()).trimEnd()}\n${'note: skipped\n'.repeat(20)}cc: error: ld returned 1\n`;
  const text = await digestOf(input, { exitCode: 1, budget: 1000 });
  t.match(text, 'ld returned 1');
  t.notMatch(text, "'f89':\n[…");
});

t.test(
  'a rare finding comes with the underlined name of its file, when only a total says that they are errors',
  async (t) => {
    const usual = ['A101 3:0 Avoid inline styles.', 'A207 4:0 Quote this attribute.', 'A330 5:0 Add a caption.'];
    const report = (at) =>
      `\n${word(at)}.html\n${'─'.repeat(60)}\n${[...usual, ...(at === 30 ? ['B990 8:0 Unclosed element.'] : [])].join('\n')}`;
    const text = await digestOf(`${lines(60, report)}\nChecked 60 files, found 181 errors.\n`, { exitCode: 1 });
    const above = text.slice(0, text.indexOf('B990 8:0'));
    t.equal(above.match(/^\w+\.html/gm).at(-1), `${word(30)}.html`, text);
  },
);

t.test("a linter's findings are counted, and not taken for frames", async (t) => {
  const text = await digestOf(
    lines(300, (at) => `app/${word(at)}.py:${at}: unused import 'os' (90% confidence)`),
    { exitCode: 3 },
  );
  t.match(text, /unused import 'os' \(90% confidence\) {2}\[×300 /);
});

t.test('a count says that its lines have other paths, and a bare path has no count', async (t) => {
  const text = await digestOf(lines(400, (at) => `GET /${word(at % 7)}/${word(at % 5)} answered 200\nlib/${word(at)}`));
  t.match(text, /answered 200 {2}\[×400 alike but for names/);
  t.notMatch(text, /^lib\/\w+ {2}\[×/m);
});

t.test('each failure keeps its place, though their frames look alike', async (t) => {
  const failure = (at) =>
    ` FAIL  a.test.ts > ${word(at)}\nTypeError: no ${word(at + 50)}\n\n ❯ a.test.ts:${at + 10}:5\n` +
    `      ${at + 9}|   open();\n      ${at + 10}|   ${word(at + 70)}();\n       |   ^\n`;
  const text = await digestOf(`${routine(300)}${lines(6, failure)}`, { exitCode: 1 });
  for (let at = 0; at < 6; at++) {
    t.match(text, `❯ a.test.ts:${at + 10}:5`);
    t.match(text, `|   ${word(at + 70)}();`);
  }
});

t.test('errors that are printed twice leave room for every file', async (t) => {
  const error = (tag) => (at) =>
    `[ERROR] /home/dev/shop/src/main/java/com/example/shop/${word(at >> 2)}.java:[${at},9] cannot find symbol\n` +
    `${tag}  symbol:   method ${word(at + 90)}()\n${tag}  location: variable item`;
  const text = await digestOf(`${lines(32, error(''))}${lines(32, error('[ERROR] '))}`, { exitCode: 1 });
  for (let file = 0; file < 8; file++) t.match(text, `/${word(file)}.java`);
});

t.test('errors with a place in brackets or before a dash are counted', async (t) => {
  for (const place of [(at) => `a.ts(${at},4):`, (at) => `a.ts:${at}:4 -`]) {
    const input = lines(200, (at) => `src/${place(at + 1)} error TS2339: Property 'shift' does not exist.`);
    t.match(await digestOf(input, { exitCode: 2 }), /exist\. {2}\[×200 alike/);
  }
});

t.test('files with many findings do not stand for each other', async (t) => {
  const finding = (file, at) =>
    `    mod/${word(file)}.lua:${at + 1}:5: ${file === 17 && at === 2 ? 'undefined name' : `unused ${word((file + at * at) % 9)}`} here`;
  const input = lines(
    40,
    (file) => `Checking mod/${word(file)}.lua\n\n${lines(4 + (file % 5), (at) => finding(file, at))}`,
  );
  t.match(await digestOf(input, { exitCode: 1 }), finding(17, 2));
});

t.test('underlined source is never shown without its finding', async (t) => {
  const finding = (at) =>
    `src/a.c:${at + 1}:9: warning: name is too short\nint ${word(at)}(${word(at + 400)} k)\n        ^`;
  const shown = (await digestOf(lines(300, finding), { exitCode: 0 })).split('\n');
  const quotes = [...shown.keys()].filter((at) => shown[at].startsWith('int '));
  t.ok(quotes.length > 0);
  for (const at of quotes) t.match(shown[at - 1], /^src\/a\.c:/);
});

t.test('a match brings its paragraph', async (t) => {
  const entry = (at) => `ask ${word(at)}\nanswer ${at === 200 ? 'ferry' : word(at + 900)}\n`;
  t.match(await digestOf(lines(400, entry), { intent: 'what about the ferry?' }), entry(200).trim());
});

t.test('records that each start with a comment are compared with each other', async (t) => {
  const change = (at) =>
    at === 31
      ? `  # bucket.${word(at)} will be destroyed\n  - resource {\n      - size = 9\n    }\n`
      : `  # server.${word(at)} will be updated\n  ~ resource {\n      ~ image = 1 -> 2\n    }\n`;
  t.match(await digestOf(lines(120, change), { exitCode: 0 }), change(31).trim());
});

t.test('findings in rows with bars are no quoted source, and come with their file', async (t) => {
  const rule = '-'.repeat(60);
  const report = (file) =>
    `\nFILE: src/${word(file)}.php\n${rule}\nFOUND 3 ERRORS\n${rule}\n` +
    lines(
      3,
      (at) => ` 1${at} | ERROR | ${file === 40 && at === 1 ? 'Visibility must be declared' : 'Expected one space'}`,
    );
  const text = await digestOf(lines(90, report), { exitCode: 2 });
  t.equal(
    text
      .slice(0, text.indexOf('Visibility must'))
      .match(/^FILE: \S+/gm)
      .at(-1),
    `FILE: src/${word(40)}.php`,
  );
});

t.test('a message comes with the place above it', async (t) => {
  const finding = (at) =>
    `src/${word(at)}.svelte:${at + 1}:3\nWarn: ${at === 150 ? 'Unused selector' : 'Missing label'}\n`;
  t.match(await digestOf(lines(300, finding), { exitCode: 1 }), finding(150).trim());
});

t.test('what tests printed as they passed does not fill the digest', async (t) => {
  const printed = lines(60, (at) => `____ test_${word(at)} ____\nfixture ${word(at % 9)} has ${word(at % 4)} rows`);
  const passed = lines(120, (at) => `PASSED tests/a.py::test_${word(at)}`);
  const text = await digestOf(`${printed}${passed}=== 120 passed in 2.1s ===\n`, { exitCode: 0 });
  t.ok(text.length < 1200, text);
});

t.test('a weak match does not bring a trace again', async (t) => {
  const trace =
    'Traceback (most recent call last):\n  File "app.py", line 27, in give_back\n    close_loan(n)\nTypeError: no rate\n';
  const input = lines(3, () => `${trace}${routine(200)}`);
  const text = await digestOf(input, {
    exitCode: 0,
    intent: 'A member cannot hand a tool back at the desk today, says the note.',
  });
  t.equal(countOf(text, 'in give_back'), 1, text);
});

t.test('a message below its quoted source comes with its own place, and with no other', async (t) => {
  const report = (at) =>
    `m.f90:${at}:6:\n\n  ${at} |   b = ${word(at)}\n      |      1\n` +
    (at === 60 ? 'Error: Cannot convert CHARACTER to INTEGER at (1)' : 'Warning: Possible change of value at (1)');
  const text = await digestOf(lines(120, report), { exitCode: 1 });
  t.match(text, `${report(60)}\n[… lines`);
});

t.test('a failed TAP assertion comes with the comment that names its test', async (t) => {
  const test = (at) =>
    `# the ${word(at)} is kept\nok ${2 * at + 1} should be equal\n${at === 70 ? 'not ' : ''}ok ${2 * at + 2} should be equal`;
  const text = await digestOf(`TAP version 13\n${lines(200, test)}# tests 400\n# fail  1\n`, { exitCode: 1 });
  t.same(text.match(/^# the .*/gm), [`# the ${word(70)} is kept`]);
});

t.test('an error after the totals of tests that passed is not taken for one that they caused', async (t) => {
  const tests = `${lines(300, (at) => `ok ${at + 1} ${word(at)}`)}# tests 300\n# pass 300\n`;
  const error = 'CONFLICT (content): Merge conflict in cart.js';
  const steps = (first) => lines(40, (at) => `${word(first + at)} ${word(first + at + 50)} ${word(at + 900)}`);
  t.match(await digestOf(`${tests}${steps(400)}${error}\n${steps(600)}`, { exitCode: 0, budget: 1500 }), error);
});

t.test('spaces and rules that are part of a value, or place a pointer, stay as they are', async (t) => {
  const report = [
    "AssertionError: 'total:          12 ----------' != 'total:         12 ---------'",
    "E         -         'minutes': 480,",
    'E         ?                     ^',
    "E                   'paid': True,",
  ].join('\n');
  t.match(await digestOf(`${routine(300)}${report}\n`, { exitCode: 1 }), report);
});

t.test('errors with the same first line are told apart by the place below it', async (t) => {
  const error = (at) =>
    `error[E0308]: mismatched types\n --> src/main.rs:${10 + at}:5\n  |\n${10 + at} |     ${word(at)}\n  |     ^^^ expected u32\n`;
  const text = await digestOf(`${routine(100)}${lines(20, error)}error: aborting\n`, { exitCode: 1 });
  t.equal(countOf(text, '--> src/main.rs:'), 20, text);
});

t.test('the place below one message is not shown above the next', async (t) => {
  const finding = (at) =>
    `  ⚠  ${at === 90 ? 'unreachable code after this statement' : 'should have a comment'}\n  pkg/${word(at)}.go:7:6\n`;
  const text = await digestOf(lines(200, finding), { exitCode: 1 });
  t.match(text, finding(90).trim());
  t.notMatch(text, /\]\n {2}pkg\/\S+\n\n {2}⚠/);
});

t.test('a record that starts with several comments is known by the first', async (t) => {
  const record = (at) =>
    `# file: share/${word(at)}\n# owner: www\n# group: staff\nuser::rwx\nother::${at === 150 ? '---' : 'r-x'}\n`;
  t.match(await digestOf(lines(300, record), { exitCode: 0 }), record(150).trim());
});

t.test('a quoted line of code that ends in a colon is no heading of the next finding', async (t) => {
  const finding = (at) =>
    `src/${word(at)}.py:${at}: ${at === 150 ? 'leftover conflict marker' : 'trailing whitespace.'}\n+def ${word(at)}(row):`;
  t.notMatch(await digestOf(lines(300, finding), { exitCode: 2, budget: 1000 }), `]\n+def ${word(149)}`);
});

t.test('a test that ran out of time is found among those whose lines end in their verdict', async (t) => {
  const result = (at) => `tests/check.c:${at}:P:io:${word(at)}:0: ${at === 150 ? 'Test timeout expired' : 'Passed'}`;
  const text = await digestOf(lines(300, result), { exitCode: 2 });
  t.match(text, result(150));
  t.match(text, '299 passing lines');
});

t.test('an underline behind a gutter and a tag stays under its code', async (t) => {
  const report = [
    'web build: ✘ [ERROR] Duplicate key "thu"',
    'web build:       35 │ export const days = { thu: 3, thu: 4 };',
    'web build:          ╵                               ~~~',
  ].join('\n');
  t.match(await digestOf(`${routine(300)}${report}\n`, { exitCode: 1 }), report);
});
