import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import t from 'tap';
import { routine, weir } from '../support/index.js';
import { jsonLines, startWeir, until, withEnoughTime } from './support.js';

// `cat` prints what the test tells it to, and with an interval of an hour only an early update can show.
const HOURLY = ['run', '--follow', '--interval', '3600'];

t.test('the first output and a new failure come early, and the rest waits', async (t) => {
  const run = startWeir(t, [...HOURLY, 'cat']);
  run.child.stdin.write('ready on port 5173\n');
  await run.shows(/5173\n/);
  t.equal(run.stdout, '[weir: line 1 · still running · $ cat]\nready on port 5173\n');
  run.child.stdin.write(routine(3000));
  await sleep(800);
  t.notMatch(run.stdout, 'worker');
  run.child.stdin.write(`TypeError: cart is undefined\n    at total (src/cart.js:9:3)\n${routine(3000)}`);
  await run.shows(/TypeError: cart is undefined\n {4}at total \(src\/cart.js:9:3\)\n/);
  run.child.stdin.end('bye\n');
  t.equal(await run.status, 0);
  t.match(run.stdout, /\[weir: [^\n]*exit 0 · [^\n]*\$ cat\]\n(?:[^[].*\n|\[….*\n)*bye\n$/);
});

t.test('routine output comes each interval, and silence prints nothing', async (t) => {
  const run = startWeir(t, ['run', '--follow', '--json', '--interval', '0.1', 'sh', '-c', 'cat; exit 3']);
  for (const word of ['one', 'two', 'Continue? ']) {
    run.child.stdin.write(word.endsWith(' ') ? word : `${word}\n`);
    await run.shows(new RegExp(word.slice(0, 3)));
  }
  await sleep(800);
  run.child.stdin.end();
  t.equal(await run.status, 3);
  const updates = jsonLines(run.stdout);
  t.strictSame(
    updates.map(({ text, running }) => [text.split('\n')[1], running]),
    [
      ['one', true],
      ['two', true],
      ['Continue? ', true],
      ['', false],
    ],
  );
  t.match(updates[3], { exitCode: 3, text: /^\[weir: exit 3 · \$ sh/ });
});

t.test('a flood of new failures gives three updates a second at most, each within the budget', async (t) => {
  // Not Node: tap loads itself into that, which makes its stdout non-blocking, and a full pipe would end the flood.
  const flood = `function letter() { return sprintf("%c", 103 + int(20 * rand())) }
    function word() { return letter() letter() letter() letter() }
    BEGIN { for (;;) print "error:", word(), word(), word() }`;
  const started = performance.now();
  const flags = ['--follow', '--json', '--interval', '0', '--budget', '500'];
  const run = startWeir(t, ['run', ...flags, 'awk', flood]);
  await until(() => run.stdout.split('\n').length > 6);
  run.child.kill();
  await run.status;
  const updates = jsonLines(run.stdout);
  t.ok(updates.length <= 2 + (3 * (performance.now() - started)) / 1000);
  t.ok(updates.every(({ text }) => text.length <= 500));
});

t.test('with --timeout and --keep', async (t) => {
  const cwd = t.testdir();
  const command = ['--keep', 'out', 'sh', '-c', 'echo a >&2; : > ready; exec sleep 100'];
  const { stdout, status, seconds } = await withEnoughTime(
    (limit) => weir([...HOURLY, '--timeout', String(limit), ...command], { cwd }),
    () => existsSync(join(cwd, 'ready')),
  );
  t.equal(status, 124);
  t.match(stdout, /^2> a$/m);
  t.match(stdout, `exit 124 · timed out after ${seconds} s · all output in out`);
  t.equal(readFileSync(join(cwd, 'out'), 'utf8'), 'a\n');
});

t.test('the command is ended when nobody reads the updates any more', async (t) => {
  const run = startWeir(t, ['run', '--follow', '--interval', '0', 'sh', '-c', 'while sleep 0.1; do echo tick; done']);
  await run.shows(/^tick/m);
  run.child.stdout.destroy();
  t.equal(await run.status, 143);
  t.equal(run.stderr, '');
});
