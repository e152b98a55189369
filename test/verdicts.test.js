// Checkers that are run in a loop. The lines are those of mypy, ruff, Go and Maven, some left out.
import t from 'tap';
import { createCompactor } from '../dist/index.js';
import { routine } from './support/index.js';

const mypy = {
  bad: `cart.py:3: error: Incompatible return value type (got "str", expected "int")  [return-value]
Found 1 error in 1 file (checked 2 source files)\n`,
  good: 'Success: no issues found in 2 source files\n',
};
const ruff = {
  bad: `F401 [*] \`os\` imported but unused
 --> cart.py:1:8
  |
1 | import os
  |        ^^
help: Remove unused import: \`os\`

Found 1 error.
[*] 1 fixable with \`--fix\`.\n`,
  good: 'All checks passed!\n',
};
const go = {
  bad: `--- FAIL: Test_cart (0.00s)
    a_test.go:3: got 3, want 2
FAIL
FAIL\tshop/cart\t0.007s
ok  \tshop/tax\t0.012s
FAIL\n`,
  good: 'ok  \tshop/cart\t0.002s\nok  \tshop/tax\t(cached)\n',
};
const COMPILES = `[INFO] Scanning for projects...
[INFO] --- maven-compiler-plugin:3.13.0:compile (default-compile) @ shop ---
[INFO] Recompiling the module because of changed source code.\n`;
const maven = {
  bad: `${COMPILES}[ERROR] COMPILATION ERROR :
[ERROR] /shop/src/main/java/Cart.java:[1,35] cannot find symbol
  symbol:   variable rate
[INFO] 1 error
[INFO] BUILD FAILURE
[ERROR] Failed to execute goal org.apache.maven.plugins:maven-compiler-plugin:3.13.0:compile (default-compile) on project shop: Compilation failure
[ERROR] /shop/src/main/java/Cart.java:[1,35] cannot find symbol
[ERROR] -> [Help 1]\n`,
  good: `${COMPILES}[INFO] BUILD SUCCESS\n`,
};

/** The look after the last run, when one was taken after each. */
function lastLook(runs, command) {
  const compactor = createCompactor({ command });
  let look;
  for (const run of runs) {
    compactor.write(run);
    look = compactor.look().text;
  }
  return look;
}

const loop = (command) => `while sleep 1; do ${command}; done`;
const COMMANDS = new Map([
  [mypy, 'mypy src'],
  [ruff, 'ruff check src'],
  [go, 'go test ./...'],
]);
const ALL_IN_A_LOOP = loop([...COMMANDS.values()].join('; '));

t.test('a good verdict on the same work ends its failures', async (t) => {
  for (const checker of [mypy, ruff, go, maven]) {
    const { bad, good } = checker;
    const command = COMMANDS.has(checker) ? loop(COMMANDS.get(checker)) : undefined;
    for (const runs of [[bad], [bad, bad], [good, bad], [bad, good, bad], [routine(500), bad, routine(500)]]) {
      const look = lastLook([...runs, good], command);
      t.match(look, 'not printed again');
      t.notMatch(look, 'may still apply');
    }
    t.match(lastLook([bad, good, bad, ''], command), 'may still apply', 'and they may return');
  }
  t.notMatch(
    lastLook([ruff.bad, mypy.bad, ruff.good, mypy.good], ALL_IN_A_LOOP),
    'may still apply',
    'of two checkers too',
  );
});

t.test('an echoed command shows that the work is the same', async (t) => {
  for (const [{ bad, good }, command] of COMMANDS) {
    const echo = `make[1]: Entering directory '/shop'\n${command}\n`;
    t.match(lastLook([echo + bad, echo + good], './check.sh'), 'not printed again');
  }
});

const otherError = mypy.bad.replace('cart.py', 'tax.py').replace('Incompatible return', 'Unsupported');

t.test('a second bad verdict on the same work ends the failures that it lacks', async (t) => {
  t.match(lastLook([mypy.bad, otherError], loop('mypy src')), 'not printed again in this run: Incompatible');
});

const vet = 'cart/a.go:2:27: undefined: rate\n';
const tsc = (file, message) => `${file}(1,7): error TS2304: ${message}\nFound 1 error.\n`;
const TWO_PROJECTS = [tsc('a.ts', 'No name.'), tsc('b.ts', 'Wrong type.')];
const twoFailedTests = `--- FAIL: Test_tax (0.00s)\n${go.bad}`;
const inFolder = (folder) => `make[1]: Entering directory '/${folder}'\nruff check .\n`;
const OTHER_WORK = {
  'a script that runs ruff silently': [[ruff.bad, ruff.good], './check.sh'],
  'a script that runs mypy silently, under a watcher': [[mypy.bad, mypy.good], 'watchexec ./check.sh'],
  'a second folder that fails too': [[mypy.bad, otherError], 'watchexec ./check.sh'],
  'a second project that fails too': [[tsc('a.ts', 'No name.'), tsc('b.ts', 'Wrong type.')], './check.sh'],
  'a second folder with as many tests': [
    ['FAILED t.py::test_vat\n1 failed, 1 passed\n', '..\n2 passed\n'],
    './test.sh',
  ],
  'two projects in a loop': [TWO_PROJECTS, loop('tsc -p a; tsc -p b')],
  'two projects in a script, under a watcher': [TWO_PROJECTS, 'watchexec ./check.sh'],
  'two workspaces': [TWO_PROJECTS, 'npm run lint -w a -w b'],
  'a second project that passes': [[TWO_PROJECTS[0], 'Found 0 errors.\n'], 'watchexec make check'],
  'two projects after one change': [['restarting due to changes...\n', ...TWO_PROJECTS], ''],
  'two projects in each pass': [[...TWO_PROJECTS, 'waiting for changes\n', TWO_PROJECTS[0]], ''],
  'a pass that stops at an earlier project': [
    [TWO_PROJECTS[1], 'restarting due to changes...\n', TWO_PROJECTS[0]],
    "nodemon -x 'tsc -p a && tsc -p b'",
  ],
  'a second folder with as many tests, under a watcher': [
    ['FAILED t.py::test_vat\n1 failed, 1 passed\n', '..\n2 passed\n'],
    'watchexec npm test',
  ],
  'tests that may have been filtered': [[go.bad, go.good], './test.sh'],
  'tests that may have been filtered, after an echo': [[`go test ./...\n${go.bad}`, go.good], './test.sh'],
  'a test that was not run again': [
    [twoFailedTests, `--- PASS: Test_cart (0.00s)\n${go.good}`],
    './test.sh',
    'Test_tax',
  ],
  'two commands in a loop': [[go.bad, go.good], loop('go test ./...; go test -run Tax ./...')],
  'arguments that vary': [[ruff.bad, ruff.good], 'while read folder; do ruff check $folder; done'],
  'one command in two folders': [[inFolder('a') + ruff.bad, inFolder('b') + ruff.good], 'make lint'],
  'another tool': [[ruff.bad, mypy.good]],
  'another tool, the other way round': [[mypy.bad, ruff.good]],
  'another tool that fails too': [[ruff.bad, mypy.bad]],
  'one of two tools': [[ruff.bad, mypy.bad, mypy.good]],
  'a tool that counts in the same words': [
    ["a.ts(1,7): error TS2304: Cannot find name 'c'.\nFound 1 error.\n", ruff.good],
  ],
  'other files': [[mypy.bad, mypy.good.replace('2', '5')]],
  'a single file': [[mypy.bad, mypy.good].map((run) => run.replace('2 source files', '1 source file'))],
  'another echoed command': [[`ruff check src\n${ruff.bad}`, `ruff check tests\n${ruff.good}`]],
  'a command with two runs': [[ruff.bad, ruff.good], 'ruff check src; ruff check tests'],
  'a loop over folders': [[mypy.bad, mypy.good], 'for d in a b; do mypy $d; done'],
  'another program': [[mypy.bad.replace(/^(?=.)/gm, 'api  | '), `web  | ${mypy.good}`]],
  'another package': [[go.bad, 'ok  \tshop/tax\t(cached)\n']],
  'no tests': [[go.bad, 'ok  \tshop/cart\t0.002s [no tests to run]\n']],
  'a failure that is printed again': [[vet + go.bad, vet + go.good]],
  'a failure of something else': [['Error: connect ECONNREFUSED\n', mypy.bad, mypy.good]],
  'another project': [[maven.bad, maven.good.replace('@ shop', '@ bank')]],
  'another goal': [
    [maven.bad, '[INFO] --- maven-clean-plugin:2.5:clean (default-clean) @ shop ---\n[INFO] BUILD SUCCESS\n'],
  ],
  'a verdict that is too far back': [[mypy.bad, routine(11_000), mypy.good]],
};

for (const [name, [runs, command = ALL_IN_A_LOOP, failure = '']] of Object.entries(OTHER_WORK)) {
  t.test(`nothing is called gone for ${name}`, async (t) => {
    const look = lastLook(runs, command);
    t.notMatch(look, new RegExp(`not printed again.*${failure}`));
    t.match(look, new RegExp(`may still apply.*${failure}`));
  });
}

t.test("a loop of one tool, or a wait for a change, shows that another tool's work is the same", async (t) => {
  for (const command of [loop('cd app && tsc'), 'watchexec tsc', 'npm run dev'])
    t.match(lastLook(TWO_PROJECTS, command), 'not printed again in this run: TS2304: No name', command);
  t.match(lastLook([TWO_PROJECTS[0], 'waiting for changes\n', TWO_PROJECTS[1]]), 'not printed again');
});
