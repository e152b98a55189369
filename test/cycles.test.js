import t from 'tap';
import { createCompactor } from '../dist/index.js';
import { lines, routine } from './support/index.js';

const CLEAR = '\x1b[2J\x1b[3J\x1b[H';
const BROKEN = "src/cart.ts(1,72): error TS2304: Cannot find name 'c'.\n";
const build = (errors = '') =>
  `${CLEAR}10:12:49 PM - Compiling...\n\n${errors}10:12:50 PM - Found ${errors ? 1 : 0} errors. Watching for file changes.\n`;
const CRASH = 'Traceback (most recent call last):\n  File "app.py", line 4, in <module>\nRuntimeError: no database\n';
const life = (attempt) => `starting worker (attempt ${attempt})\nListening on 127.0.0.1:8080\n`;

/** What is not on Weir's own lines. */
const quoted = (text) => text.replace(/^\[(?:weir|…).*\n/gm, '');

function fed(...texts) {
  const compactor = createCompactor({ command: 'watch' });
  for (const text of texts) compactor.write(text);
  return compactor;
}

const ENDINGS = {
  'clears the screen': [build(BROKEN), build()],
  'says that a file changed': [`ready\n${BROKEN}`, 'src/cart.ts changed, reloading.\nready\n'],
  'restarts and gets further': [`${life(1)}${BROKEN}`, `restarting in 2s\n${life(2)}connected to the database\n`],
  'repeats its banner': [`Running checks at 10:00:01\n${BROKEN}`, 'Running checks at 10:00:09\nall good\n'],
  'only gives a verdict each time': [`${BROKEN}bundler 5 compiled with 1 error\n`, 'bundler 5 compiled successfully\n'],
  'names the changed file alone': [`change:src/cart.ts\n${BROKEN}`, 'change:src/cart.ts\nall good\n'],
  'prints a failure or a good build': [`Watching for changes.\n${BROKEN}`, 'Compiled src/cart.ts to cart.js.\n'],
};
for (const [what, [red, green]] of Object.entries(ENDINGS)) {
  t.test(`a failure is over once a watcher ${what}`, async (t) => {
    const compactor = fed(red, green);
    for (const { text } of [compactor.snapshot(), compactor.update()]) {
      t.match(
        text,
        "[weir: compared with the previous cycle, not printed again in this run: TS2304: Cannot find name 'c'. (src/cart.ts)]",
      );
      t.notMatch(quoted(text), 'TS2304');
      t.ok(text.endsWith(green.replace(CLEAR, '')));
    }
  });
}

t.test('a test that passes after it failed ends the cycle, where nothing else marks one', async (t) => {
  const red = 'not ok 1 - adds\nnot ok 2 - rounds\n# fail 2\n';
  const compactor = fed(red, '# Subtest: rounds\nok 3 - rounds up the sum\n');
  t.notMatch(compactor.snapshot().text, 'not printed again');
  compactor.write('not ok 1 - adds\nok 2 - rounds\n# fail 1\n');
  const { text } = compactor.update();
  t.match(text, 'not printed again in this run: rounds]');
  t.strictSame(quoted(text).match(/^not ok.*/gm), ['not ok 1 - adds']);
});

t.test('so does a file of tests', async (t) => {
  const red = 'FAIL test/cart.test.js\n  ● cart › adds\nTests: 1 failed, 8 passed\n';
  const { text } = fed(red, 'PASS test/cart.test.js (5.1 s)\nTests: 9 passed\n').update();
  t.match(text, 'not printed again in this run: adds]');
  t.notMatch(quoted(text), 'FAIL');
});

t.test('a suite that recurs may gain a test', async (t) => {
  const red = '.F\nFAILED t.py::test_vat\n1 failed, 1 passed in 0.2s\n';
  const green = (count) => `${'.'.repeat(count)}\n${count} passed in 0.1s\n`;
  t.match(fed(green(2), red, green(3)).update().text, 'not printed again in this run: test_vat]');
  t.notMatch(fed(red, green(3)).update().text, 'not printed again');
});

t.test('a failure may name its file on a line of its own', async (t) => {
  const red = 'ready in 200 ms\nInternal server error: Unexpected token\n  File: /app/src/main.ts:3:4\n';
  t.match(fed(red, 'page reload src/main.ts\n').update().text, 'not printed again');
  t.notMatch(fed(red, 'page reload src/menu.ts\n').update().text, 'not printed again');
});

t.test('one message for several files gives each file, also where its lines are routine', async (t) => {
  const error = (sheet) =>
    `Error: Undefined variable.\n  ╷\n1 │ a { top: $gap }\n  ╵\n  ${sheet}.scss 1:10  root stylesheet\n`;
  const compactor = fed('Watching for changes.\n', error('cart'));
  compactor.update();
  compactor.write(['page', 'menu', 'page', 'page'].map(error).join(''));
  t.match(compactor.update().text, /page\.scss 1:10[\s\S]*menu\.scss 1:10/);
});

const NO_ENDINGS = {
  'good requests': [`${life(1)}${BROKEN}`, lines(300, (index) => `GET /orders/${index} 200`)],
  'the next job of a loop': [`Starting job 1\n${BROKEN}`, 'Starting job 2\njob 2 done\n'],
  'a banner alone': [build(BROKEN), `${CLEAR}10:12:55 PM - Compiling...\n`],
  'a restart that has got no further': [`${life(1)}${BROKEN}`, life(2)],
  'the restart of something else': [`ready\n${BROKEN}`, 'Reloading the price cache\nrestarting job 7\ndone\n'],
  "another program's cycle": [`api  | ready\napi  | ${BROKEN}`, 'web  | Change detected: a.css\nweb  | ready\n'],
  "another file's good build": [`Watching for changes.\n${BROKEN}`, 'Compiled src/menu.ts to menu.js.\n'],
};
for (const [what, texts] of Object.entries(NO_ENDINGS)) {
  t.test(`a failure is not over after ${what}`, async (t) => {
    const compactor = fed(...texts);
    for (const { text } of [compactor.snapshot(), compactor.update()]) {
      t.match(quoted(text), 'TS2304');
      t.notMatch(text, 'not printed again');
    }
  });
}

// Each prints a failure, and then what follows its fix. Tailwind prints "Done" after a failure too.
const UNPROVEN_FIXES = {
  make: ['cc -o app a.c\na.c:1:2: error: no rate\nmake: *** [Makefile:2: app] Error 1\n', 'cc -o app a.c\n'],
  Tailwind: ['Done in 350ms\nCssSyntaxError: /shop/a.css:1:1: Missing closing }\nDone in 843ms\n', 'Done in 143ms\n'],
  air: ['building...\nfailed to build, error: exit status 1\n', 'main.go has changed\nbuilding...\nrunning...\n'],
  supervisor: [`INFO spawned: 'w' with pid 5\n${CRASH}`, "INFO spawned: 'w' with pid 6\nconnected\n"],
  swc: ['Watching for file changes.\nCaused by:\n    Syntax Error\n', 'Successfully compiled a.js with swc (75ms)\n'],
};
for (const [tool, [red, green]] of Object.entries(UNPROVEN_FIXES)) {
  t.test(`a failure is called neither current nor gone where ${tool} gives no proof of its fix`, async (t) => {
    const compactor = fed(red);
    compactor.look();
    compactor.write(green);
    const { text } = compactor.look();
    const ownLines = text.match(/^\[weir: .*/gm).slice(1);
    t.ok(
      ownLines.length > 0 && ownLines.every((line) => line.startsWith('[weir: earlier error, may still apply')),
      text,
    );
    t.equal(quoted(text), green);
  });
}

t.test('a failure that only moved is the same, and one that came is named as new', async (t) => {
  const compactor = fed(build(BROKEN));
  compactor.update();
  compactor.write(build(`${BROKEN.replace('1,72', '9,3')}src/tax.ts(2,7): error TS2322: Wrong type.\n`));
  t.strictSame(compactor.update().text.match(/^\[weir: compared with.*/gm), [
    '[weir: compared with the previous cycle, new: TS2322: Wrong type. (src/tax.ts)]',
  ]);
});

t.test('a cycle is found amid a flood, and its lines keep their numbers', async (t) => {
  const compactor = fed(build(BROKEN) + routine(50_000) + build() + routine(50_000) + 'done\n');
  for (const { text } of [compactor.snapshot(), compactor.update()]) {
    t.match(
      text,
      /latest cycle from line 50005[\s\S]*not printed again in this run: TS2304[\s\S]*\n\[… lines 1-50004\]\n/,
    );
    t.notMatch(quoted(text), 'TS2304');
  }
});

t.test('a crash loop costs one life, and says how long it has gone on', async (t) => {
  const compactor = fed(life(1) + CRASH);
  compactor.update();
  for (let attempt = 2; attempt <= 30; attempt++) compactor.write(life(attempt) + CRASH);
  compactor.write(life(31));
  const { text } = compactor.update();
  t.match(text, '[weir: 30 cycles in a row have had the same failures]');
  t.equal(quoted(text), life(30) + CRASH + life(31));
});

t.test('a command that fails by itself was a run, whose every failure is quoted', async (t) => {
  const compactor = fed(build(BROKEN), routine(500), build());
  t.match(quoted(compactor.snapshot({ exitCode: 1 }).text), 'TS2304');
  t.notMatch(quoted(compactor.snapshot({ exitCode: 130 }).text), 'TS2304');
});

t.test('nothing is claimed of a cycle with too many failures to hold', async (t) => {
  const many = lines(1500, (index) => `src/f${index}.ts(1,1): error TS2322: Wrong type.`);
  t.notMatch(fed(build(BROKEN), build(BROKEN + many)).update().text, '[weir: compared with');
});

t.test('`failure` carries the line, and fires again when a failure returns', async (t) => {
  const compactor = createCompactor();
  const seen = [];
  compactor.on('failure', (failure) => failure.text.includes('TS2304') && seen.push(failure));
  for (const errors of [BROKEN, BROKEN, '', BROKEN]) compactor.write(build(errors));
  const failure = { text: BROKEN.trim(), stderr: false };
  t.strictSame(
    seen,
    [3, 14].map((line) => ({ line, ...failure })),
  );
});

t.test('a look with nothing new tells the silence, the failure, the address and the last line', async (t) => {
  const compactor = fed(`${life(1)}${CRASH}waiting\n`);
  t.equal(createCompactor().look().text, '[weir: no output yet]\n');
  compactor.look();
  const { text } = compactor.look({ silentSeconds: 70 });
  t.equal(
    text,
    `[weir: no new output · silent for a minute or more]
[weir: earlier error, may still apply (line 5): RuntimeError: no database]
[weir: line 2 said: listening on 127.0.0.1:8080]
[weir: the last line printed was line 6]
waiting
`,
  );
  t.equal(compactor.look({ silentSeconds: 200 }).text, text);
  compactor.write('tick\n');
  t.match(compactor.look().text, /RuntimeError[\s\S]*8080\]\ntick\n$/);
});

t.test('a full look tells all again, and moves on', async (t) => {
  for (const traffic of ['', routine(2000)]) {
    const compactor = fed(life(1), traffic, CRASH);
    compactor.look();
    compactor.write('tick\n');
    const { text } = compactor.look({ full: true, silentSeconds: 12 });
    for (const fact of ['silent for 10 seconds', '127.0.0.1:8080', 'app.py", line 4', 'RuntimeError'])
      t.match(text, fact);
    t.equal(compactor.update().text, '');
  }
});

t.test('every look fits a small budget', async (t) => {
  const errors = (name) =>
    lines(40, (index) => `src/${name}${index}.ts(1,1): error TS2304: ${`"${name}${index}" `.repeat(30)}`);
  const measure = (text) => JSON.stringify(text).length - 2;
  const compactor = createCompactor();
  compactor.write(life(1) + build(errors('a')) + build(errors('b')));
  for (const full of [false, false, true]) {
    const { text } = compactor.look({ budget: 300, measure, full, silentSeconds: 99 });
    t.ok(text.includes('TS2304') && measure(text) <= 300, text);
  }
});
