import { execFileSync } from 'node:child_process';
import {
  appendFileSync,
  closeSync,
  constants,
  existsSync,
  openSync,
  renameSync,
  rmSync,
  truncateSync,
  writeFileSync,
  writeSync,
} from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import t from 'tap';
import { FollowedFile } from '../../dist/live/followed-file.js';
import { BIN, routine, weir } from '../support/index.js';
import { jsonLines, start, startWeir, until } from './support.js';

function tail(t, files, flags = ['--interval', '0']) {
  const cwd = t.testdir(files);
  return [startWeir(t, ['tail', 'app.log', ...flags], { cwd }), join(cwd, 'app.log')];
}

t.test('starts with one digest of all that the file holds, and then prints what is new', async (t) => {
  const [run, path] = tail(t, { 'app.log': `${routine(200_000)}ERROR payment declined\n${routine(200_000)}` });
  await run.shows(/payment declined/);
  t.match(run.stdout, /^\[weir: [^\n]*400,001 lines/);
  appendFileSync(path, 'shutting down\n');
  await run.shows(/\n\[weir: line 400002\]\nshutting down\n$/);
  run.child.kill('SIGINT');
  t.equal(await run.status, 130);
});

t.test('waits for a file, and follows it through rotation, truncation and removal', async (t) => {
  const [run, path] = tail(t, {});
  await run.shows(/^\[weir: app.log is not there yet\]\n$/);
  writeFileSync(path, '\ufeffone\r\ntwo\r\n');
  await run.shows(/\[weir: lines 1-2\]\none\ntwo\n$/);
  renameSync(path, `${path}.1`);
  writeFileSync(path, '');
  appendFileSync(`${path}.1`, 'late\n');
  await run.shows(/\[weir: line 3\]\nlate\n$/);
  appendFileSync(path, 'rotated\n');
  await run.shows(/\[weir: line 1 · app.log was replaced\]\nrotated\n$/);
  truncateSync(path);
  await run.shows(/\[weir: app.log was truncated\]\n$/);
  appendFileSync(path, 'again\n');
  await run.shows(/\[weir: line 1\]\nagain\n$/);
  rmSync(path);
  writeFileSync(path, 'anew\n');
  await run.shows(/was replaced\]\nanew\n$/);
  t.equal(run.stderr, '');
});

t.test('a file that was emptied and has grown back between two looks is read from its start', async (t) => {
  const path = join(t.testdir({ log: 'first run\n' }), 'log');
  const file = new FollowedFile(path);
  const read = () => file.read()?.toString();
  t.strictSame([read(), read()], ['first run\n', undefined]);
  writeFileSync(path, 'second run, which is longer\n');
  t.strictSame([read(), read(), read()], ['truncated', 'second run, which is longer\n', undefined]);
  file.close();
});

t.test('a signal prints what was still waiting', async (t) => {
  const [run, path] = tail(t, { 'app.log': 'one\n' }, ['--interval', '3600', '--json']);
  await run.shows(/one/);
  appendFileSync(path, 'two\n');
  run.child.kill('SIGTERM');
  t.equal(await run.status, 143);
  t.strictSame(
    jsonLines(run.stdout).map(({ text }) => text),
    ['[weir: line 1]\none\n', '[weir: line 2]\ntwo\n'],
  );
});

t.test('follows stdin to its end, or until a signal', async (t) => {
  for (const [stop, status] of [
    [(child) => child.stdin.end(), 0],
    [(child) => child.kill('SIGINT'), 130],
  ]) {
    const run = startWeir(t, ['tail']);
    run.child.stdin.write('one\n');
    await run.shows(/one\n/);
    stop(run.child);
    t.equal(await run.status, status);
  }
  t.has(weir(['tail'], { input: '' }), { status: 0, stdout: '' });
  const input = Buffer.from('échec\n', 'utf16le');
  t.equal(weir(['tail', '-', '--encoding', 'utf-16le'], { input }).stdout, '[weir: line 1]\néchec\n');
});

t.test('follows a named pipe', async (t) => {
  const path = join(t.testdir(), 'pipe');
  execFileSync('mkfifo', [path]);
  const run = startWeir(t, ['tail', path]);
  await writeFile(path, 'through\n');
  await t.resolves(run.shows(/through\n/));
});

t.test('ends when nobody reads any more', async (t) => {
  const [run, path] = tail(t, { 'app.log': 'one\n' });
  await run.shows(/one/);
  run.child.stdout.destroy();
  appendFileSync(path, 'two\n');
  t.equal(await run.status, 0);
});

t.test('a folder is refused', async (t) => {
  t.has(weir(['tail', '.']), { status: 1, stderr: 'weir: cannot read .: it is a folder\n' });
});

t.test('a reader that takes nothing holds up neither --timeout nor a signal', async (t) => {
  const cwd = t.testdir({ 'app.log': 'ready\n' });
  const fifo = join(cwd, 'out');
  execFileSync('mkfifo', [fifo]);
  const full = openSync(fifo, constants.O_RDWR | constants.O_NONBLOCK);
  t.teardown(() => closeSync(full));
  t.throws(
    () => {
      for (;;) writeSync(full, Buffer.alloc(4096));
    },
    { code: 'EAGAIN' },
  );
  const stuck = (...flags) =>
    start(t, 'sh', ['-c', 'exec "$@" > out', 'sh', process.execPath, BIN, 'tail', ...flags], { cwd });
  t.equal(await stuck('app.log', '--timeout', '0.5').status, 124);
  const run = stuck('-');
  // More than a pipe holds, so that Weir has been reading by the time it is written.
  await new Promise((resolve) => run.child.stdin.write(routine(50_000), resolve));
  run.child.kill('SIGTERM');
  t.equal(await run.status, 143);
});

t.test('a full disk is one line, once', { skip: !existsSync('/dev/full') }, async (t) => {
  const run = start(t, 'sh', ['-c', 'exec "$@" > /dev/full', 'sh', process.execPath, BIN, 'tail']);
  run.child.stdin.write('one\n');
  await until(() => run.stderr !== '');
  run.child.stdin.end('two\n');
  t.equal(await run.status, 1);
  t.equal(run.stderr, 'weir: cannot write the output: the disk is full\n');
});
