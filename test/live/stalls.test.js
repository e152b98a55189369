// Whatever holds Weir up, its timeout and signals still work.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, constants, existsSync, openSync, readFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { BIN, CLEAN_ENV, routine, weir } from '../support/index.js';
import { until } from './support.js';

const MODES = [[], ['--follow']];

/** Starts `weir run` with its stdout on a pipe that is full, and that nobody reads. */
function runIntoFullPipe(t, flags, script) {
  const cwd = t.testdir();
  spawnSync('mkfifo', ['pipe'], { cwd });
  const held = openSync(join(cwd, 'pipe'), constants.O_RDWR | constants.O_NONBLOCK);
  t.throws(
    () => {
      for (;;) writeSync(held, Buffer.alloc(4096));
    },
    { code: 'EAGAIN' },
  );
  const stdio = ['ignore', openSync(join(cwd, 'pipe'), 'w'), 'ignore'];
  const child = spawn(process.execPath, [BIN, 'run', ...flags, 'sh', '-c', script], { cwd, stdio, env: CLEAN_ENV });
  t.teardown(() => {
    child.kill('SIGKILL');
    [held, stdio[1]].forEach((descriptor) => closeSync(descriptor));
  });
  return { child, cwd, status: once(child, 'exit').then(([code]) => code) };
}

t.test('a full pipe that nobody reads', async (t) => {
  t.jobs = 8;
  for (const mode of MODES) {
    for (const rest of ['exec sleep 100', 'true']) {
      t.test(`--timeout ${mode}, with a command that ends in ${rest}`, async (t) => {
        t.equal(await runIntoFullPipe(t, [...mode, '--timeout', '1'], `echo a; ${rest}`).status, 124);
      });
    }
    t.test(`SIGTERM ${mode}`, async (t) => {
      const { child, cwd, status } = runIntoFullPipe(t, mode, 'echo a; sleep 0.5; touch ready; exec sleep 100');
      await until(() => existsSync(join(cwd, 'ready')));
      child.kill('SIGTERM');
      t.equal(await status, 143);
    });
  }
});

t.test('a pattern that backtracks', async (t) => {
  const input = `${routine(300)}${'a'.repeat(60)}!\n${routine(300)}aaa\n${routine(300)}`;
  const run = (pattern) => weir(['run', '--timeout', '100', '--keep-pattern', pattern, 'cat'], { input });
  t.match(run('^(a+)+$'), { status: 0, stdout: /^aaa$/m, stderr: /^$/ }, 'still matches, where V8 has a linear way');
  t.match(run('^(?=a)(a+)+$'), { status: 0, stderr: /^weir: the pattern .* is no longer used\n$/ }, 'or is given up');
  t.match(run('^(?=a)a+.*!'), { status: 0, stdout: /^a+!$/m, stderr: /^$/ }, 'and one that only might is not');
});

t.test(
  'a full disk under stdout is told once, and the command goes on',
  { skip: !existsSync('/dev/full') },
  async (t) => {
    const cwd = t.testdir();
    const stdio = ['ignore', openSync('/dev/full', 'w'), 'pipe'];
    const script = 'echo one; sleep 0.6; echo "error: two"';
    for (const mode of MODES) {
      const result = weir(['run', ...mode, '--keep', 'out', 'sh', '-c', script], { cwd, stdio });
      t.has(result, { status: 1, stderr: 'weir: cannot write the output: the disk is full\n' });
      t.equal(readFileSync(join(cwd, 'out'), 'utf8'), 'one\nerror: two\n');
    }
  },
);
