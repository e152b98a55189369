import { spawnSync } from 'node:child_process';
import { appendFileSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import t from 'tap';
import { BIN, CLEAN_ENV, lines } from '../support/index.js';
import { needs } from '../support/programs.js';
import { until } from './support.js';

const traffic = (from) => lines(200, (index) => `INFO GET /orders/${from + index} 200 from ${'a browser '.repeat(9)}`);

/** Runs `weir tail` in a terminal of 60 columns. A socket's path must be short, so its folder is not the test's own. */
function onScreen(t, env) {
  const cwd = mkdtempSync(join(tmpdir(), 'weir-'));
  const options = { cwd, encoding: 'utf8', env: { ...CLEAN_ENV, NO_COLOR: '', ...env } };
  const tmux = (...args) => spawnSync('tmux', ['-u', '-f', '/dev/null', '-S', join(cwd, 's'), ...args], options).stdout;
  const write = (text) => appendFileSync(join(cwd, 'app.log'), text);
  write('ready\n');
  tmux('new-session', '-d', '-x', '60', '-y', '30', process.execPath, BIN, 'tail', 'app.log');
  t.teardown(() => (tmux('kill-session'), rmSync(cwd, { recursive: true })));
  const screen = (...flags) => tmux('capture-pane', '-p', ...flags).trimEnd();
  const shows = (text) => until(() => screen().includes(text), screen);
  return { write, screen, shows };
}

t.test('on a terminal a failure stays in colour, and routine traffic is one line', needs('tmux'), async (t) => {
  const { write, screen, shows } = onScreen(t);
  await shows('ready');
  write(traffic(0));
  await shows('201 lines');
  write(`TypeError: cart is undefined\n    at total (src/cart.js:9:3)\n${traffic(200)}`);
  await shows('403 lines');
  write(traffic(400));
  await shows('603 lines');
  const rows = screen('-J').split('\n');
  t.match(rows, {
    length: 5,
    0: 'ready',
    2: 'TypeError',
    3: 'at total',
    4: /^603 lines · INFO GET \/orders\/599 .{0,40}…$/,
  });
  t.match(screen('-e'), '\x1b[31mTypeError');
});

t.test('NO_COLOR is minded', needs('tmux'), async (t) => {
  const { write, screen, shows } = onScreen(t, { NO_COLOR: '1' });
  write('ERROR no database\n');
  await shows('2 lines');
  t.equal(screen('-e'), 'ready\nERROR no database\n2 lines · ERROR no database');
});
