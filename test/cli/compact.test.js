import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import t from 'tap';
import { startWeir } from '../live/support.js';
import { BIN, CLEAN_ENV, routine, weir } from '../support/index.js';

const log = `${routine(2000)}error: no route to db\n${routine(2000)}`;

t.test('a file and a pipe give the same digest', async (t) => {
  const folder = t.testdir({ 'build.log': log });
  const fromFile = weir([`${folder}/build.log`, '--command', 'make', '--exit-code', '-9']);
  t.match(fromFile, { status: 0, stdout: /exit -9 · \$ make\]\n[\s\S]*no route to db/ });
  t.equal(fromFile.stderr, '');
  t.equal(weir(['-', '--command=make', '--exit-code=-9'], { input: log }).stdout, fromFile.stdout);
});

t.test('input that fits comes out byte for byte', async (t) => {
  for (const input of ['', 'no line end', '\ufeffa\r\n\x1b[1mb\n']) t.equal(weir([], { input }).stdout, input);
});

t.test('--json and --explain', async (t) => {
  const { stdout, stderr } = weir(['--json', '--explain'], { input: log });
  t.match(JSON.parse(stdout), { mode: 'compacted', kind: 'log', inputChars: log.length, inputLines: 4001 });
  t.match(stderr, /^kind: log, because /);
  t.match(stderr, /2001 .*failure.* error: no route to db/);
});

t.test("a flag beats a variable, which beats the older plugin's", async (t) => {
  const fits = (args, env) => weir(args, { input: 'x '.repeat(250), env }).stdout.length === 500;
  t.notOk(fits([], { TOOL_SLIM_MAX_CHARS: '400' }));
  t.ok(fits([], { TOOL_SLIM_MAX_CHARS: 'many' }));
  t.ok(fits([], { TOOL_SLIM_MAX_CHARS: '400', WEIR_BUDGET: '600' }));
  t.notOk(fits(['--budget', '400'], { WEIR_BUDGET: '600' }));
});

t.test('patterns may be given more than once', async (t) => {
  const { stdout } = weir(['--keep-pattern', 'job 71 ', '--keep-pattern', 'job 72 ', '--drop-pattern', 'route'], {
    input: log,
  });
  t.match(stdout, /job 71 [\s\S]*job 72 /);
  t.notMatch(stdout, 'route');
});

t.test('blank lines in a variable of patterns are ignored', async (t) => {
  const { stdout } = weir([], { input: log, env: { WEIR_DROP_PATTERNS: '\nhandled\r\n  \n' } });
  t.match(stdout, 'no route to db');
  t.notMatch(stdout, 'handled');
});

t.test('a pattern may use Unicode classes, beside escapes that only older patterns allow', async (t) => {
  const input = `${log}ERROR Ж-7 is full\n${routine(50)}`;
  t.match(weir([], { input }).stdout, 'is full');
  t.notMatch(weir(['--drop-pattern', '\\p{Lu}\\-\\d'], { input }).stdout, 'is full');
});

for (const [signal, code] of Object.entries({ SIGINT: 130, SIGTERM: 143 })) {
  t.test(`${signal} gives a digest of what was read`, async (t) => {
    const run = startWeir(t, []);
    // More than a pipe holds, so the write ends only once Weir is reading.
    await new Promise((resolve) => run.child.stdin.write(log + routine(20_000), resolve));
    run.child.kill(signal);
    t.equal(await run.status, code);
    t.match(run.stdout, new RegExp(`input cut short by ${signal}[\\s\\S]*no route to db`));
  });
}

t.test('each fault gets one clear line', async (t) => {
  const faults = [
    [['missing.log'], 1, 'cannot read missing.log: no such file'],
    [['.'], 1, 'cannot read .: it is a folder'],
    [['--bugdet', '5'], 2, 'unknown flag --bugdet'],
    [['--budget'], 2, '--budget needs a value'],
    [['--budget', '12'], 2, '--budget must be a whole number of at least 300, not "12"'],
    [['--kind', 'xml'], 2, '--kind must be one of log, json'],
    [['--encoding', 'klingon'], 2, '--encoding must be the label of an encoding'],
    [['--drop-pattern='], 2, "--drop-pattern must be regular expressions in JavaScript's dialect"],
    [['--keep-pattern', '[[:digit:]]+'], 2, "--keep-pattern must be regular expressions in JavaScript's dialect"],
    [['\x1b]0;x\x07\x9b.log'], 1, 'cannot read \\x1b]0;x\\x07\\x9b.log'],
    [['--\x1b[2J'], 2, 'unknown flag --\\x1b[2J'],
    [['run', '\x1b[2J'], 127, 'cannot run \\x1b[2J: command not found'],
    [['a', 'b'], 2, 'unexpected argument "b"'],
  ];
  for (const [args, status, message] of faults) {
    const result = weir(args, { input: '' });
    t.same([result.status, result.stdout, result.stderr.split('\n').length], [status, '', 2]);
    t.match(result.stderr, `weir: ${message}`);
  }
  t.match(weir([], { env: { WEIR_BUDGET: 'big' } }), { status: 2, stderr: 'WEIR_BUDGET must be' });
});

t.test('--help and --version', async (t) => {
  t.match(weir(['--help']), { status: 0, stdout: /--budget N .*WEIR_BUDGET[\s\S]*weir run/ });
  t.equal(weir(['--version']).stdout, `${JSON.parse(readFileSync('package.json', 'utf8')).version}\n`);
});

t.test('a closed stdout ends Weir quietly', async (t) => {
  const child = spawn(process.execPath, [BIN], { env: CLEAN_ENV });
  let stderr = '';
  child.stderr.on('data', (data) => (stderr += data));
  child.stdout.destroy();
  child.stdin.end(log);
  t.same([await once(child, 'close'), stderr], [[0, null], '']);
});

t.test('a slow input shows progress on a terminal, and clears it', async (t) => {
  // The input stays open until the progress line has been seen.
  const driver = `
import os, pty, subprocess, sys
screen, terminal = pty.openpty()
child = subprocess.Popen(sys.argv[1:], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=terminal)
seen = os.read(screen, 999)
child.communicate(b"done")
sys.stdout.buffer.write(seen + os.read(screen, 999))`;
  const { stdout } = spawnSync('python3', ['-c', driver, process.execPath, BIN], {
    encoding: 'utf8',
    env: CLEAN_ENV,
    timeout: 60_000,
  });
  t.match(stdout, /weir: read 0\.0 MB in \d+ s/);
  t.ok(stdout.endsWith('\r\x1b[K'));
});
