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
