import t from 'tap';
import { createSession } from '../../dist/index.js';
import { lines } from '../support/index.js';

const PASSING = lines(300, (index) => `tests/test_a.py::test_case_${index} PASSED`);
const pytest = (...names) =>
  PASSING +
  names.map((name) => `____ ${name} ____\nE   assert ${name}() == 2\n\ntests/test_a.py:7: AssertionError\n`).join('') +
  names.map((name) => `FAILED tests/test_a.py::${name} - assert ${name}() == 2\n`).join('') +
  `==== ${names.length} failed, 300 passed in 0.2s ====\n`;

/** Gives a function that runs a command in one session, and returns the output that the model gets. */
function shell(session = createSession()) {
  let calls = 0;
  return async (output, args = {}) => {
    const result = JSON.stringify({ output, exit_code: 1 });
    const call = { tool: 'terminal', args: { command: 'make check', ...args }, result, id: `call_${++calls}` };
    return JSON.parse((await session.compact(call)).text).output ?? '';
  };
}
const changes = (text) => text.match(/^\[weir: compared with.*/gm) ?? [];

t.test('a rerun names the tests that are new and those that are not printed again in this run', async (t) => {
  const run = shell();
  t.strictSame(changes(await run(pytest('test_rate', 'test_cap', 'test_hour'))), []);
  const second = await run(pytest('test_cap', 'test_vat'));
  t.strictSame(changes(second), [
    '[weir: compared with call call_1, new: test_vat]',
    '[weir: compared with call call_1, not printed again in this run: test_rate, test_hour]',
  ]);
  for (const fact of ['E   assert test_vat() == 2', 'test_cap', '2 failed, 300 passed']) t.match(second, fact);
});

const RUNNERS = {
  go: (name, ms) => `--- FAIL: ${name} (0.0${ms}s)`,
  cargo: (name) => `test cart::${name} ... FAILED`,
  jest: (name, ms) => `    ✕ ${name} (${ms} ms)\n  ● cart › ${name}`,
  tap: (name, ms) => `not ok ${ms} - ${name}`,
  unittest: (name) => `ERROR: ${name} (tests.CartTest.${name})`,
  googletest: (name, ms) => `[  FAILED  ] ${name} (${ms} ms)`,
};
for (const [runner, failed] of Object.entries(RUNNERS)) {
  t.test(`a test of ${runner} is known by its name, whatever its time or number`, async (t) => {
    const run = shell();
    await run(`${failed('test_old', 1)}\n${failed('test_same', 2)}\n`);
    t.strictSame(changes(await run(`${PASSING}${failed('test_same', 3)}\n`)), [
      '[weir: compared with call call_1, not printed again in this run: test_old]',
    ]);
  });
}

t.test('another failure is known by its file and message, and a new one is shown amid hundreds', async (t) => {
  const errors = (line) =>
    lines(300, (index) => `src/f${index}.c:${line}:5: error: ‘v${index}’ undeclared at 0x${line}f`);
  const run = shell();
  await run(`${errors(3)}src/a.c:1:1: error: unknown type name ‘glyph_t’\n`);
  const [before, after] = [errors(8).slice(0, 9000).replace(/.*$/, ''), errors(8)];
  const second = await run(`${before}src/pump.c:10:5: error: ‘relay’ undeclared at 0x0\n${after}`);
  t.strictSame(changes(second), [
    '[weir: compared with call call_1, new: ‘relay’ undeclared at 0x0 (src/pump.c)]',
    '[weir: compared with call call_1, not printed again in this run: unknown type name ‘glyph_t’ (src/a.c)]',
  ]);
  t.match(second, '\nsrc/pump.c:10:5: error');
});

t.test('failures with one message are told apart by the lines below them', async (t) => {
  const errors = (from) =>
    lines(100 - from, (index) => `error[E0308]: mismatched types\n --> src/part${from + index}.rs:3:1\n  |\n  |`);
  const run = shell();
  await run(errors(0));
  t.strictSame(changes(await run(errors(1))), [
    '[weir: compared with call call_1, not printed again in this run: error[E0308] in src/part0.rs]',
  ]);
});

t.test('nothing is claimed of another command or folder, a forgotten call, or a run not seen whole', async (t) => {
  const session = createSession();
  const run = shell(session);
  await run(pytest('test_a'));
  t.strictSame(changes(await run(pytest('test_b'), { command: 'make all' })), []);
  t.strictSame(changes(await run(pytest('test_c'), { workdir: '/elsewhere' })), []);
  session.forget(['call_1']);
  t.strictSame(changes(await run(pytest('test_d'))), []);
  const cut = '\n\n... [OUTPUT TRUNCATED - 5000 chars omitted out of 55000 total] ...\n\n';
  t.strictSame(changes(await run(PASSING + cut + pytest('test_e'))), []);
  await run(pytest('test_f'));
  t.strictSame(changes(await run(lines(1500, (index) => `--- FAIL: Test${index} (0.00s)`))), []);
});

t.test('a command with several parts that fails anew may not have reached the part that failed before', async (t) => {
  const lint = (...names) =>
    `${PASSING}${names.map((name) => `${name}.ts(1,7): error TS2304: No ${name}.\n`).join('')}Found 1 error.\n`;
  const saysGone = async (command, before, now) => {
    const run = shell();
    await run(lint(...before), { command });
    return (await run(lint(...now), { command })).includes('not printed again');
  };
  for (const command of ['tsc -p a && tsc -p b', 'make lint', 'npm run lint', 'python tools/lint.py', 'mvn verify']) {
    t.notOk(await saysGone(command, ['tax'], ['cart']), command);
    t.ok(await saysGone(command, ['cart', 'tax'], ['cart']), command);
  }
  t.ok(await saysGone('cd app && tsc 2>&1', ['tax'], ['cart']));
});

t.test('a rerun that fits stays untouched', async (t) => {
  const run = shell();
  await run(pytest('test_a'));
  t.equal(await run('FAILED tests/test_a.py::test_b\n'), 'FAILED tests/test_a.py::test_b\n');
  t.match(changes(await run(pytest('test_b'))), ['[weir: compared with call call_2, the same failing tests]']);
});
