import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { BIN, CLEAN_ENV, routine, weir } from '../support/index.js';
import { needs } from '../support/programs.js';
import { isAlive, start, startWeir, until, withEnoughTime } from './support.js';

const sh = (script, flags = [], options = {}) => weir(['run', ...flags, '--', 'sh', '-c', script], options);
const FLOOD = 'awk \'BEGIN { for (i = 0; i < 5000; i++) print "INFO worker handled job", i }\'';
const pidsIn = (file) => (existsSync(file) ? readFileSync(file, 'utf8').match(/\d+/g) : undefined) ?? [];

t.test('output that fits goes as it is, each stream to its own descriptor', async (t) => {
  const { stdout, stderr, status } = sh('printf "a\\033[1m\\r\\n\\351"; printf "b" >&2', [], { encoding: 'latin1' });
  t.strictSame([stdout, stderr, status], ['a\x1b[1m\r\n\xe9', 'b', 0]);
});

t.test('exits as the command did, and keeps its stderr', async (t) => {
  for (const code of [0, 1, 2, 3, 255]) t.has(sh(`echo why >&2; exit ${code}`), { status: code, stderr: 'why\n' });
  t.has(sh('kill -s TERM $$'), { status: 143, stderr: '[weir: ended by SIGTERM]\n' });
  t.has(sh('printf half; kill -s KILL $$'), { status: 137, stdout: 'half', stderr: '\n[weir: ended by SIGKILL]\n' });
});

t.test('a command that cannot start', async (t) => {
  const folder = t.testdir({ plain: 'echo no\n' });
  for (const flags of [[], ['--follow']]) {
    t.match(weir(['run', ...flags, 'no-such-command']), { status: 127, stdout: /^$/, stderr: /command not found\n$/ });
    t.match(weir(['run', ...flags, join(folder, 'plain')]), { status: 126, stderr: /permission denied\n$/ });
  }
  t.has(weir(['run', folder]), { status: 126 });
  t.match(weir(['run', join(folder, 'plain', 'x')]), { status: 126, stderr: /not a folder/ });
  t.match(weir(['run']), { status: 2, stderr: /needs a command/ });
  t.match(weir(['run', '--timeout', 'soon', 'true']), { status: 2, stderr: /--timeout must be a number/ });
});

t.test('long output gives one digest, with the command, the exit code and stderr marked', async (t) => {
  const { stdout, stderr, status } = sh(`${FLOOD}; echo "the disk sighed" >&2; ${FLOOD}; exit 4`, ['--budget', '900']);
  t.strictSame([status, stderr], [4, '']);
  t.match(stdout, /^\[weir: shortened view, .* · exit 4 · .*\$ sh\]/);
  t.match(stdout, '\n2> the disk sighed\n');
  t.ok(stdout.length <= 900);
});

t.test('the header names the program alone, while its arguments still hint at the kind', async (t) => {
  for (const flags of [[], ['--follow'], ['--json'], ['--follow', '--json']]) {
    const { stdout } = weir(['run', ...flags, '--', 'sh', '-c', FLOOD, '--password=made-up']);
    t.match(stdout, '$ sh]');
    t.notMatch(stdout, 'made-up');
  }
  const cwd = t.testdir({ 'notes.py': routine(500) });
  const kindOf = (...args) => JSON.parse(weir(args, { cwd, input: routine(500) }).stdout).kind;
  t.equal(kindOf('run', '--json', 'cat', 'notes.py'), kindOf('--json', '--command', 'cat notes.py'));
});

t.test('a real-time signal is no success', { skip: process.platform !== 'linux' }, async (t) => {
  t.has(sh('kill -s 35 $$'), { status: 163, stderr: '[weir: ended by signal 35]\n' });
  t.has(sh('sleep 2 & kill -s 64 $$', ['--follow']), { status: 192 }, 'also while a child of its own holds the pipes');
  t.has(sh('exit 163'), { status: 163, stderr: '' });
});

t.test('a line that a filter still holds reaches the reader', async (t) => {
  const late = (code, env) =>
    weir(['run', 'bash', '-c', `exec > >(sleep 0.7; cat); echo ERROR late; exit ${code}`], { env });
  t.has(late(1), { status: 1, stdout: 'ERROR late\n', stderr: '' });
  t.has(late(0), { status: 0, stdout: 'ERROR late\n', stderr: '' });
  const env = { TMPDIR: join(t.testdir(), 'gone') };
  t.has(late(0, env), { stdout: 'ERROR late\n', stderr: '' }, "with Node's own pipes, as off Linux");
});

t.test('output that a filter may still hold is not dropped in silence', async (t) => {
  const cwd = t.testdir();
  const script = 'exec > >(until [ -e go ]; do sleep 0.1; done; touch gone); echo late';
  const { stderr } = weir(['run', 'bash', '-c', script], { cwd, env: { TMPDIR: join(cwd, 'absent') } });
  t.equal(stderr, '[weir: a process that it started still runs, and may hold more output]\n');
  writeFileSync(join(cwd, 'go'), '');
  await until(() => existsSync(join(cwd, 'gone')));
});

t.test('a failure says that a daemon may have more to tell', async (t) => {
  const { stdout, stderr } = sh('sleep 100 | cat & echo $!; jobs -p; exit 1');
  t.teardown(() => stdout.match(/\d+/g).forEach((pid) => process.kill(Number(pid))));
  t.match(stderr, /^\[weir: a process that it started still runs/);
});

t.test("the command inherits Weir's descriptors, and none of Node's", async (t) => {
  const options = { cwd: t.testdir({ file: 'nine\n' }), encoding: 'utf8', env: CLEAN_ENV };
  const inShell = (rest) => spawnSync('bash', ['-c', `"$0" "$1" run ${rest}`, process.execPath, BIN], options).stdout;
  t.equal(inShell('cat /dev/fd/9 9<file'), 'nine\n');
  t.equal(inShell('cat <(echo piped)'), 'piped\n');
  if (process.platform !== 'linux') return;
  t.equal(inShell("sh -c 'cat <&3' 3<file"), 'nine\n');
  const listed = spawnSync('bash', ['-c', "sh -c 'ls /proc/$$/fd; true' 5<file"], options).stdout;
  t.equal(inShell("--keep out sh -c 'ls /proc/$$/fd; true' 5<file"), listed);
});

t.test('a notice counts against the budget', async (t) => {
  const { stdout, stderr } = sh('cat; kill $$', ['--budget', '400'], { input: routine(20).slice(0, 395) });
  t.ok(stdout.length + stderr.length <= 400);
  t.match(stdout, 'exit 143 · ended by SIGTERM');
});

t.test('redraws leave their last frame', async (t) => {
  const bar = 'awk \'BEGIN { for (i = 1; i <= 2000; i++) printf "\\rdownloading %d/2000", i; print "" }\'';
  const { stdout } = sh(`${bar}; echo "error: checksum mismatch"; exit 1`);
  t.strictSame(stdout.split('\n').slice(1), ['downloading 2000/2000', 'error: checksum mismatch', '']);
});

t.test('arguments reach the command as they are, with or without --', async (t) => {
  const args = ['$HOME', '*', 'a b', '; echo x', '', '--json', '--', "it's"];
  for (const dashes of [['--'], []]) {
    t.equal(weir(['run', ...dashes, 'printf', '%s\\n', ...args]).stdout, `${args.join('\n')}\n`);
  }
});

t.test('stdin, /dev/stderr and the environment', async (t) => {
  t.equal(sh('cat', [], { input: 'piped\n' }).stdout, 'piped\n');
  const TMPDIR = t.testdir();
  t.has(sh('echo a > /dev/stdout; echo b > /dev/stderr', [], { env: { TMPDIR } }), { stdout: 'a\n', stderr: 'b\n' });
  t.strictSame(readdirSync(TMPDIR), []);
  t.has(sh('echo a', [], { env: { TMPDIR: join(TMPDIR, 'gone') } }), { stdout: 'a\n', status: 0 });
  t.equal(sh('echo $PYTHONUNBUFFERED', [], { env: { PYTHONUNBUFFERED: undefined } }).stdout, '1\n');
  t.equal(sh('echo "[$PYTHONUNBUFFERED]"', [], { env: { PYTHONUNBUFFERED: '' } }).stdout, '[]\n');
});

t.test('--json', async (t) => {
  const facts = { text: 'hi\n', mode: 'unchanged', exitCode: 5, signal: null, timedOut: false };
  t.has(JSON.parse(sh('echo hi; exit 5', ['--json']).stdout), facts);
  t.has(JSON.parse(sh('sleep 100', ['--json', '--timeout', '0.2']).stdout), { exitCode: 124, timedOut: true });
});

for (const [signal, code] of Object.entries({ SIGINT: 130, SIGTERM: 143, SIGHUP: 129 })) {
  t.test(`${signal} reaches the whole group, and the digest is still printed`, needs('ps'), async (t) => {
    const cwd = t.testdir();
    const script = `${FLOOD}; sh -c 'echo $$ > pid; exec sleep 100'; true`;
    const run = startWeir(t, ['run', 'sh', '-c', script], { cwd });
    await until(() => pidsIn(join(cwd, 'pid')).length === 1);
    run.child.kill(signal);
    t.equal(await run.status, code);
    t.match(run.stdout, `exit ${code} · ended by ${signal}`);
    t.match(run.stdout, 'handled job 4999');
    await until(() => !isAlive(pidsIn(join(cwd, 'pid'))[0]));
  });
}

t.test('a command that handles a signal decides the exit code', async (t) => {
  const script = `process.on('SIGINT', () => { console.log('cleaned up'); process.exit(7); });
    console.log('ready'); setInterval(() => {}, 1000);`;
  const run = startWeir(t, ['run', '--follow', process.execPath, '-e', script]);
  await run.shows(/^ready$/m);
  run.child.kill('SIGINT');
  t.equal(await run.status, 7);
  t.match(run.stdout, /^cleaned up$/m);
});

t.test('the command does not outlive a Weir that is killed', needs('ps'), async (t) => {
  const run = startWeir(t, ['run', '--follow', 'sh', '-c', 'echo $$; exec sleep 100']);
  await run.shows(/^\d+$/m);
  run.child.kill('SIGKILL');
  await t.resolves(until(() => !isAlive(run.stdout.match(/^\d+$/m)[0])));
});

t.test('--timeout ends the whole tree, also what ignores SIGTERM or has left the group', needs('ps'), async (t) => {
  const script = `const { spawn } = require('node:child_process');
    process.on('SIGTERM', () => {});
    console.log(String(process.pid));
    for (const detached of [false, true]) spawn('sh', ['-c', 'trap "" TERM; echo $$; exec sleep 100'], { detached, stdio: 'inherit' });`;
  const { stdout, stderr, status, seconds } = await withEnoughTime(
    (limit) => weir(['run', '--timeout', String(limit), process.execPath, '-e', script]),
    ({ stdout }) => stdout.match(/\d+/g)?.length === 3,
  );
  t.strictSame([status, stderr], [124, `[weir: timed out after ${seconds} s]\n`]);
  t.equal(stdout.match(/\d+/g).length, 3);
  await until(() => !stdout.match(/\d+/g).some(isAlive));
});

t.test('a timeout that is not reached holds up nothing, however long it is', async (t) => {
  for (const seconds of ['0', '1000', '1e9']) t.has(sh('sleep 0.1', ['--timeout', seconds]), { status: 0, stderr: '' });
});

for (const pipes of ['real', "Node's own"]) {
  t.test(`a daemon neither holds up the result nor dies of it, with ${pipes} pipes`, async (t) => {
    const cwd = t.testdir();
    const env = pipes === 'real' ? {} : { TMPDIR: join(cwd, 'gone') };
    const daemon = `(until [ -e go ]; do sleep 0.1; done; ${FLOOD} && ${FLOOD} >&2 && touch alive) < /dev/null &`;
    t.has(sh(`${daemon} echo started`, [], { cwd, env }), { status: 0, stdout: 'started\n' });
    writeFileSync(join(cwd, 'go'), '');
    await until(() => existsSync(join(cwd, 'alive')));
  });
}

t.test('--keep writes a private copy, in which the line numbers of markers hold', async (t) => {
  const cwd = t.testdir({ 'out.log': 'older and longer\n'.repeat(99_999) });
  const script = `${FLOOD} >&2 & ${FLOOD}; wait; echo "error: lost" >&2; ${FLOOD}; printf end`;
  const { stdout } = sh(script, ['--keep', 'out.log'], { cwd });
  const kept = readFileSync(join(cwd, 'out.log'), 'utf8').split('\n');
  t.equal(statSync(join(cwd, 'out.log')).mode & 0o777, 0o600);
  t.match(stdout, 'all output in out.log');
  t.strictSame(
    kept.filter((line) => !/^INFO worker handled job \d+$/.test(line)),
    ['error: lost', 'end'],
  );
  t.equal(kept.length, 15_002);
  // The streams may come in any order, and the digest and the copy agree on it.
  const gaps = [...stdout.matchAll(/-(\d+)\]\n(?:2> )?(.*?)(?: {2}\[×.*)?\n/g)];
  t.ok(gaps.length > 0 && gaps.every(([, end, next]) => kept[end] === next), stdout);
});

t.test('--keep with a folder gives each run a file of its own, under the caps', async (t) => {
  const cwd = t.testdir();
  const folder = join(cwd, 'runs');
  const runs = ['one', 'two'].map((name) =>
    startWeir(t, ['run', '--keep', 'runs/', 'sh', '-c', `echo ${name}; ${FLOOD}`], { cwd }),
  );
  await Promise.all(runs.map(({ status }) => status));
  const paths = runs.map(({ stdout }) => /all output in (\S+)/.exec(stdout)[1]);
  t.match(readFileSync(paths[0], 'utf8'), /^one\n[\s\S]*job 4999\n$/);
  t.match(readFileSync(paths[1], 'utf8'), /^two\n[\s\S]*job 4999\n$/);
  t.same([statSync(folder).mode & 0o777, statSync(paths[0]).mode & 0o777], [0o700, 0o600]);
  t.has(sh('echo short', ['--keep', folder, '--keep-days', '0']), { stdout: 'short\n' });
  t.same(readdirSync(folder), [], 'old copies go, and output that came out whole leaves none');
  t.match(sh(FLOOD, ['--keep', folder, '--keep-megabytes', '0.1']).stdout, "then the folder's cap was reached");
});

t.test('--keep with a wrong path runs nothing', async (t) => {
  const cwd = t.testdir();
  t.has(sh('touch ran', ['--keep', 'no/out'], { cwd }), {
    status: 1,
    stderr: 'weir: cannot write no/out: no such file\n',
  });
  t.strictSame(readdirSync(cwd), []);
});

t.test('a copy that cannot be finished is called partial, and the command goes on', async (t) => {
  const options = { cwd: t.testdir(), encoding: 'utf8', env: CLEAN_ENV };
  const limited = ['-c', 'ulimit -f 1; exec "$@"', 'sh', process.execPath, BIN, 'run', '--keep', 'out', 'sh', '-c'];
  const long = spawnSync('sh', [...limited, `${FLOOD}; echo finished; exit 3`], options);
  t.match(long, { status: 3, stdout: /partial copy \([\d,]+ bytes, then .*\) in out[\s\S]*\nfinished\n$/ });
  t.notMatch(long.stdout, 'all output');
  t.match(spawnSync('sh', [...limited, `${FLOOD} | head -n 80`], options).stderr, /^\[weir: partial copy/);
});

t.test('in a terminal, the command can ask on /dev/tty, and gets Ctrl-C once', async (t) => {
  const script = `let count = 0;
    process.on('SIGINT', () => count++ || setTimeout(() => process.exit(10 + count), 500));
    require('node:fs').writeFileSync('/dev/tty', 'Password:'); setInterval(() => {}, 1000);`;
  const terminal = 'import os, pty, sys; sys.exit(os.WEXITSTATUS(pty.spawn(sys.argv[1:])))';
  const run = start(t, 'python3', ['-c', terminal, process.execPath, BIN, 'run', process.execPath, '-e', script]);
  await run.shows(/Password:/);
  run.child.stdin.write('\x03');
  t.equal(await run.status, 11);
});
