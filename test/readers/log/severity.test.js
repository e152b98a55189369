import t from 'tap';
import { Engine } from '../../../dist/engine/engine.js';
import { classifySeverity, severityOf } from '../../../dist/signals/failure.js';
import { capture, routine } from '../../support/index.js';
import { CAPTURES } from '../../support/texts.js';

const LINES = {
  failure: [
    'src/a.c:1:2: error: expected expression',
    "src/a.ts(3,1): error TS2304: Cannot find name 'x'.",
    'urllib3.exceptions.MaxRetryError: pool is closed',
    'E       assert 1 == 2',
    '  1) token splits scopes',
    'not ok 4 - user',
    '__________ test_vat __________',
    'flake8.............Failed',
    'make: *** [all] Error 2',
    'Process exited with code 137',
    '3 failed, 12 passed',
    '[ERROR] Failed to execute goal',
    'ERROR/MainProcess] Task convert raised unexpected',
    'E0102 10:00:00.000000 1 sync.go:4] lost the lease',
    '{"level":50,"msg":"no luck"}',
    '127.0.0.1 - - "GET /a HTTP/1.1" 502 0',
    '==41== Invalid read of size 4',
    'WARNING: DATA RACE',
    'FooTest > adds() FAILED',
    'app.py:3:1: F401 os imported but unused',
    'Fehler: Datei nicht gefunden',
    'Ошибка: файл не найден',
    'エラー: ファイルがありません',
    'échec de la connexion',
    '##[error]Process completed with exit code 1.',
  ],
  warning: [
    'src/a.c:1:2: warning: cannot inline error_code',
    'npm warn deprecated left-pad@1.0.0',
    'WARN lease renewal failed',
    'a.py:4: DeprecationWarning: old call',
    'src/a.c:3:1: aviso: variable sin usar',
  ],
  undefined: [
    'tests/test_a.py::test_error_handling PASSED',
    '  ✓ reports an error when the file is missing',
    'test tests::fails_on_bad_input ... ok',
    '=== 9 passed, 1 xfailed in 0.1s ===',
    'Found 0 errors. Watching for file changes.',
    'Tests run: 4, Failures: 0, Errors: 0',
    'page synced errors=0 failed=0',
    'server --log-level=error --port 80',
    'gcc -Werror -Wall -c a.c',
    'Compiling thiserror v1.0.0',
    'Downloading error-ex-1.3.2.tgz',
    'dist/loaders/invalid-import-error-loader.d.ts',
    '    at Object.fail (lib/errors.js:3:1)',
    'INFO GET /feed?page=500 status=200',
    'Process exited with code 0',
    '{"level":30,"msg":"all well"}',
  ],
};

for (const [level, samples] of Object.entries(LINES)) {
  t.test(`lines whose level is ${level}`, async (t) => {
    for (const line of samples) t.equal(String(severityOf(line).level), level, line);
  });
}

t.test('the prefilter hides no failure or warning in the captures', async (t) => {
  const all = CAPTURES.flatMap((name) => capture(name).output.split('\n')).filter(
    (line) => line.length < 400 && !line.includes('\x1b'),
  );
  t.same(
    all.filter((line) => classifySeverity(line) !== severityOf(line)),
    [],
  );
});

t.test('a number that carries meaning makes a template of its own', async (t) => {
  const pairs = [
    ['GET /a 200 4ms', 'GET /a 503 4ms'],
    ['served status=200', 'served status=404'],
    ['shard done: 9 passed, 0 failed', 'shard done: 9 passed, 3 failed'],
    ['host7 : ok=12 unreachable=0 failed=0', 'host7 : ok=12 unreachable=0 failed=1'],
    ['shard 4 failed=0', 'shard 4 failed=2'],
    ['step 4 rc=0', 'step 4 rc=1'],
    ['child exit code 0', 'child exit code 9'],
    ['\x1b[32mjob7 \x1b[1mPASSED\x1b[0m', '\x1b[32mjob7 \x1b[1mFAILED\x1b[0m'],
    ['lint2.....Passed', 'lint2.....Failed'],
  ];
  for (const [usual, odd] of pairs) {
    const engine = new Engine();
    engine.write(`${`${usual}\n`.repeat(900)}${odd}\n${`${usual}\n`.repeat(900)}${routine(50)}`);
    engine.end();
    t.ok(
      engine.report().shown.some(({ line }) => line === 901),
      odd,
    );
  }
});
