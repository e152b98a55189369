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

t.test('a good verdict on the same work ends its failures', async (t) => {
  for (const { bad, good } of [mypy, ruff, go, maven]) {
    for (const runs of [[bad], [bad, bad], [good, bad], [bad, good, bad], [routine(500), bad, routine(500)]]) {
      const look = lastLook([...runs, good]);
      t.match(look, 'not printed again');
      t.notMatch(look, 'no fix seen');
    }
    t.match(lastLook([bad, good, bad, '']), 'no fix seen', 'and they may return');
  }
  t.notMatch(lastLook([ruff.bad, mypy.bad, ruff.good, mypy.good]), 'no fix seen', 'of two checkers too');
});

const vet = 'cart/a.go:2:27: undefined: rate\n';
const OTHER_WORK = {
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

for (const [name, [runs, command]] of Object.entries(OTHER_WORK)) {
  t.test(`nothing is called gone for ${name}`, async (t) => {
    const look = lastLook(runs, command);
    t.notMatch(look, 'not printed again');
    t.match(look, 'no fix seen');
  });
}
