// Faults that users of other compactors have reported, each with an input of our own and the right result.
import t from 'tap';
import { compact } from '../../../dist/index.js';
import { lines, routine } from '../../support/index.js';

const passing = (count) =>
  lines(count, (index) => `tests/test_shop.py::test_error_handling_${index} PASSED [ ${index % 99}%]`);
const buried = (text) => `${routine(2500)}${text}\n${routine(2500)}`;
const bars = (label) =>
  Array.from({ length: 200 }, (_, step) => `\r${label} ${step}/200 [${'#'.repeat(step / 10)}]`).join('');

const CASES = {
  'collection errors beside passing tests': {
    input: `${passing(400)}ERROR tests/test_a.py - ImportError: no module named yaml\nERROR tests/test_b.py - SyntaxError: bad token\n=== 40 passed, 2 errors in 1.2s ===\n`,
    exitCode: 2,
    holds: ['exit 2', 'no module named yaml', 'bad token', '=== 40 passed, 2 errors in 1.2s ==='],
  },
  'a suite that did not compile': {
    input: `FAIL src/b.test.js\n  ● Test suite failed to run\n\n    Cannot find module './gone' from 'src/b.test.js'\n\n${lines(400, (index) => `  ✓ adds ${index} items`)}Test Suites: 1 failed, 1 passed, 2 total\nTests:       400 passed, 400 total\nTime: 2 s\n`,
    holds: ["Cannot find module './gone'", 'Test Suites: 1 failed, 1 passed', '400 passed, 400 total'],
  },
  'an unhandled error after green assertions': {
    input: `${lines(400, (index) => ` ✓ case ${index}`)}⎯⎯⎯ Unhandled Rejection ⎯⎯⎯\nTypeError: socket.end is not a function\n ❯ src/pool.ts:31:9\n\n Tests  400 passed (400)\n`,
    holds: ['exit 1', 'Unhandled Rejection', 'socket.end is not a function', 'src/pool.ts:31:9'],
  },
  'long warnings before an error, at the least budget': {
    input: `${lines(10, (index) => `warning: ${`macro${index} expands `.repeat(200)}`)}error: linker exited early\n`,
    budget: 300,
    holds: ['error: linker exited early'],
  },
  'an error in the middle, with its context and line number': {
    input: buried("src/io.c:88:3: error: 'fd' undeclared\n   88 |   close(fd);\n      |         ^~"),
    holds: ["src/io.c:88:3: error: 'fd' undeclared\n   88 |   close(fd);", /-2499\]\nINFO.*\nsrc|-2500\]\nsrc/],
  },
  'a listing in another language': {
    input: lines(400, (index) => `-rw-r--r-- 1 ana ana ${index} ene ${index % 28} 10:00 informe${index}`),
    holds: ['informe0'],
  },
  'one long line without a line end': {
    input: `start ${'word '.repeat(16_000)}end`,
    holds: [/start word.*\[… 7\d,\d{3} chars\].*word end/],
  },
  'one long line with a line end': {
    input: `start ${'word '.repeat(16_000)}end\n`,
    holds: [/start word.*\[… 7\d,\d{3} chars\].*word end/],
  },
  'an error inside a 2 MB line': {
    input: `start ${'lorem '.repeat(170_000)}ERROR: quota exhausted ${'ipsum '.repeat(170_000)}end`,
    holds: ['start lorem', 'ERROR: quota exhausted', 'ipsum end'],
  },
  'redraws and then an error': {
    input: `${Array.from({ length: 2000 }, (_, step) => `\rfetching ${step + 1}/2000`).join('')}\nerror: checksum differs\n`,
    holds: ['\nfetching 2000/2000\nerror: checksum differs\n'],
    lacks: ['1999/2000'],
  },
  'results between progress bars': {
    input: `${bars('train')}\naccuracy: 0.81\n${bars('train')}\naccuracy: 0.93\n${bars('test')}\nsaved\n`,
    exitCode: 0,
    holds: ['6 lines', 'accuracy: 0.81', 'accuracy: 0.93'],
  },
  'a printed bytes value': { input: `${routine(400)}b'${'\\x9f\\x86'.repeat(16)}'\n`, holds: ["b'\\x9f\\x86"] },
  "a CI runner's time before every line": {
    input: buried('FAILED tests/test_a.py::test_x - KeyError: 3').replace(/^(?=.)/gm, '2026-01-02T03:04:05.1234567Z '),
    holds: ['timestamps removed', '\nFAILED tests/test_a.py::test_x - KeyError: 3\n'],
    lacks: ['2026-01-02'],
  },
  'a failing command after a passing one': {
    input: `${passing(1000)}=== 1000 passed in 3s ===\napp/db.py:7: error: Name "conn" is not defined\nFound 1 error in 1 file\n`,
    holds: ['1000 passed', 'app/db.py:7: error: Name "conn" is not defined'],
  },
  'a coloured compiler error': {
    input: buried(
      '\x1b[1;31merror[E0308]\x1b[0m: mismatched types\n \x1b[34m-->\x1b[0m src/a.rs:4:9\n  |\n4 |     x\n  |     ^ expected `u8`, found `i8`',
    ),
    holds: ['error[E0308]: mismatched types\n --> src/a.rs:4:9', 'expected `u8`, found `i8`'],
    lacks: ['\x1b'],
  },
  'a traceback in the middle': {
    input: buried(
      `Traceback (most recent call last):\n${lines(3, (index) => `  File "app/m${index}.py", line 4, in f${index}\n    call${index}()`)}KeyError: 'id'`,
    ),
    holds: ['app/m0.py', 'app/m1.py', 'app/m2.py', "KeyError: 'id'"],
  },
  'a flood of one warning around an error': {
    input: `${lines(500, (index) => `10:00:${10 + (index % 50)} WARNING cache is cold`)}ERROR disk gone\n${routine(50)}`,
    holds: ['ERROR disk gone', '[×500 alike, last at line 500]'],
    lacks: [/(?:cache is cold[\s\S]*){4}/],
  },
  'a log without level words': {
    input: lines(900, (index) => ['opened door 4', 'lift called to floor 2', 'badge read'][index % 3]),
    exitCode: 0,
    holds: ['opened door 4  [×300 alike', 'lift called to floor 2  [×300 alike', 'badge read  [×300 alike'],
  },
};

for (const [name, { input, holds, lacks = [], exitCode = 1, budget }] of Object.entries(CASES)) {
  t.test(name, async (t) => {
    const { text, mode } = await compact(input, { exitCode, budget });
    t.equal(mode, 'compacted');
    for (const fact of holds) t.match(text, fact);
    for (const noise of lacks) t.notMatch(text, noise);
  });
}

t.test('failures that never say "error" survive together', async (t) => {
  const failures = [
    'fatal: bad object HEAD',
    'panic: index out of range',
    'Segmentation fault (core dumped)',
    'Killed',
    'npm ERR! code E404',
    '--- FAIL: TestSum (0.00s)',
    "ld: undefined reference to `main'",
    'sh: 1: protoc: command not found',
    'write /var/db: no space left on device',
    'dial tcp 127.0.0.1:5432: connection refused',
  ];
  const { text } = await compact(failures.map((failure) => `${routine(200)}${failure}\n`).join('') + routine(200));
  for (const failure of failures) t.match(text, failure);
});

t.test('an emoji across the cut leaves well-formed text at every budget', async (t) => {
  const broken = [];
  for (let budget = 300; budget < 420; budget++) {
    const { text } = await compact('😀'.repeat(3000), { budget });
    if (!text.isWellFormed() || text.length > budget || !text.includes('😀')) broken.push(budget);
  }
  t.same(broken, []);
});

t.test('Korean split at every byte gives the same digest', async (t) => {
  const bytes = Buffer.from(`${lines(40, (index) => `작업 ${index} 완료`)}오류: 파일을 찾을 수 없습니다\n`);
  const texts = new Set();
  for (let at = 0; at < bytes.length; at++)
    texts.add((await compact([bytes.subarray(0, at), bytes.subarray(at)], { budget: 300 })).text);
  t.equal(texts.size, 1);
  t.match([...texts][0], '오류: 파일을 찾을 수 없습니다');
});
