// The rules by which a log's lines are chosen, each with a fault that it prevents.
import t from 'tap';
import { compact, createCompactor } from '../../../dist/index.js';
import { capture, lines, routine } from '../../support/index.js';
import { word } from '../samples.js';

const digest = async (input, options) => (await compact(input, options)).text;
const amid = (usual, odd) => `${lines(1500, usual)}${odd}\n${lines(1500, usual)}`;

t.test('an explicit level outranks every word of the line, and is part of its fingerprint', async (t) => {
  const cases = [
    [(id) => `INFO order ${id} is SHIPPED`, 'ERROR order 77 stuck: expected state SHIPPED but found SKIPPED'],
    [(id) => `01-02 10:00:00.000 I/Uploader( ${id}): sent part`, '01-02 10:00:00.000 E/Uploader( 7): sent part'],
    [(id) => `I0102 10:00:00.000000 ${id} sync.go:4] synced`, 'E0102 10:00:00.000000 7 sync.go:4] synced'],
  ];
  for (const [usual, odd] of cases) t.match(await digest(amid(usual, odd)), odd);
});

t.test("a logger's own place in the code does not make its lines a trace", async (t) => {
  const layouts = [
    (level, id) => `${level[0]}0102 10:00:00.000000 7 sync.go:44] synced ${id}`,
    (level, id) => `2026/01/02 10:00:00 sync.go:44: ${level.toLowerCase()}: synced ${id}`,
    (level, id) => `time="2026-01-02T10:00:00Z" level=${level.toLowerCase()} file="sync.go:44" n=${id}`,
    (level, id) => `${level[0]}, [2026-01-02T10:00:00.1 #7] ${level} -- : app/sync.rb:44 synced ${id}`,
  ];
  for (const line of layouts) {
    const text = await digest(amid((id) => line('INFO', id), line('ERROR', 7)));
    t.match(text, '[×3,000 alike');
    t.ok(text.length < 700, text);
  }
});

t.test('an alarm word inside a name is no failure', async (t) => {
  const steps = lines(
    300,
    (index) => `RegisterAccessPolicyException /build/${word(index)}.o (in target '${word(index)}')`,
  );
  const tests = lines(300, (index) => `✔ Test "${word(index)} throws an error" passed after 0.1 seconds.`);
  const warning = "src/Tide.swift:9:4: warning: 'level' was never used";
  for (const noise of [steps, tests])
    t.match(await digest(`${noise}${warning}\n${noise}`, { budget: 400, exitCode: 0 }), warning);
});

t.test('an outlier is not counted as alike, however late it comes', async (t) => {
  const request = (index) => `10:00:00 INFO GET /items/${index} took 0.0${10 + ((index * 37) % 89)} s`;
  const slow = '10:00:00 INFO GET /items/7 took 29.871 s';
  t.match(await digest(amid(request, slow)), slow);
  t.match(await digest(lines(40_000, request) + amid(request, slow)), slow);
});

t.test('a few lines that differ in a name or an id are all named', async (t) => {
  const few = {
    destroys: (index) => `  # queue.${word(index)} will be destroyed`,
    benchmarks: (index) => `Benchmark${word(index)}-8 \t 100 \t 14${index} ns/op`,
    ids: (index) => `ERROR parcel 7031${index} has no postcode`,
    citations: (index) => `LaTeX Warning: Citation '${word(index)}:2014' undefined on input line ${index}.`,
  };
  for (const [name, line] of Object.entries(few)) {
    const banners = lines(150, (index) => `${word(index)} ${word(index + 500)} ${word(index + 900)} loaded`);
    const text = await digest(
      routine(9) + banners + lines(9, (index) => `${routine(40)}${line(index)}`) + routine(40),
      { budget: 1500 },
    );
    t.same(
      [...Array(9).keys()].filter((index) => !text.includes(line(index))),
      [],
      name,
    );
  }
});

t.test("the command's own arguments lift the lines that name them", async (t) => {
  const pour = (name) =>
    `==> Installing ${name}\n==> Pouring ${name}--1.2.bottle.tar.gz\n/opt/cellar/${name}/1.2: 9 files`;
  const log = ['tidewatch', 'moonphase'].map((name) => `${lines(300, (index) => pour(word(index)))}${pour(name)}\n`);
  const text = await digest(`${log.join('')}${routine(50)}`, {
    command: 'brew install tidewatch moonphase',
    kind: 'log',
  });
  for (const name of ['tidewatch', 'moonphase']) t.match(text, `/opt/cellar/${name}/1.2`);
});

const frame = (path, name) => `  File "${path}", line 7, in ${name}\n    return call_${name}(request)`;
const library = lines(15, (index) => frame(`/venv/lib/site-packages/web/${word(index)}.py`, word(index)));
const TRACEBACK = `Traceback (most recent call last):\n${library}${frame('/app/views.py', 'checkout')}\nKeyError: 'cart'\n`;

t.test('a traceback that comes again says so, and where', async (t) => {
  const log = `${routine(200)}${TRACEBACK}INFO deployed the fix\n${routine(200)}${TRACEBACK}${routine(200)}`;
  t.match(await digest(log), "KeyError: 'cart'  [×2 alike, last at line 469]");
});

t.test("the app's frames and the exception come first, and a frame's two lines stay together", async (t) => {
  for (const budget of [500, 1000, 4000]) {
    const text = await digest(routine(300) + TRACEBACK, { budget, exitCode: 1 });
    t.match(text, `${frame('/app/views.py', 'checkout')}\nKeyError: 'cart'`);
    t.equal(text.match(/return call_/g).length, text.match(/File "/g).length);
  }
});

t.test("after exit 0 the tool's own verdicts come first, and passing lines are counted", async (t) => {
  const test = (index) =>
    `=== RUN   Test${word(index)}\n    a_test.go:5: ERROR ${word(index)} ${word(index + 999)} refused\n--- PASS: Test${word(index)} (0.00s)`;
  const suite = (name) => `${lines(100, test)}PASS\nok  \texample.com/${name}\t0.013s\n`;
  const text = await digest(suite('parse') + suite('retry'), { exitCode: 0 });
  for (const fact of ['200 passing lines', 'ok  \texample.com/parse', 'ok  \texample.com/retry']) t.match(text, fact);
  t.ok(text.length < 1500);
  const hidden = await digest(
    `${suite('parse')}--- FAIL: TestTide (0.00s)\n    a_test.go:9: want 3\n${suite('retry')}`,
    { exitCode: 0 },
  );
  t.match(hidden, '--- FAIL: TestTide (0.00s)\n    a_test.go:9: want 3', 'an exit code of 0 hides no failed test');
});

t.test('a minority verdict gets a line and a count', async (t) => {
  const log = lines(400, (index) => `LoanTest > ${word(index)}() ${index % 45 === 7 ? 'SKIPPED' : 'PASSED'}`);
  t.match(await digest(`${log}BUILD SUCCESSFUL in 2s\n`, { exitCode: 0 }), /SKIPPED {2}\[×9 alike/);
});

t.test('a series shows its ends, its extremes and where it turned', async (t) => {
  const loss = (epoch) => (epoch < 60 ? 40 * 0.9 ** epoch : 67_716 * 0.9 ** (epoch - 60)).toFixed(4);
  const text = await digest(lines(150, (epoch) => `INFO epoch ${epoch} loss=${loss(epoch)}`));
  for (const epoch of [0, 59, 60, 149]) t.match(text, `epoch ${epoch} loss=${loss(epoch)}`);
  t.ok(text.length < 600);
});

t.test('NaN among numbers is a failure, and an infinite limit is none', async (t) => {
  const step = (index) => `INFO step ${index} loss=0.${(index * 7919) % 10_000}`;
  t.match(await digest(amid(step, 'INFO step 1500 loss=nan'), { budget: 300 }), 'loss=nan');
  const failuresIn = (line) => {
    const compactor = createCompactor();
    const found = [];
    compactor.on('failure', (failure) => found.push(failure)).end(`${line}\n`);
    return found.length;
  };
  t.same(['step 4 loss=inf', 'step 4 max_norm=inf'].map(failuresIn), [1, 0]);
});

t.test('where a run of failing codes stopped, the first good line is quoted', async (t) => {
  const request = (index) =>
    `10.0.0.1 "GET /${index % 2 ? 'api/price' : 'index.html'} HTTP/1.1" ${index % 2 && index > 200 && index < 400 ? 502 : 200} ${index}`;
  const text = await digest(lines(900, request), { kind: 'log' });
  for (const index of [201, 399, 401]) t.match(text, request(index));
});

t.test('of two huge values, the place where they differ is shown with its key', async (t) => {
  const value = (minutes) =>
    JSON.stringify(
      Object.fromEntries(
        Array.from({ length: 400 }, (_, index) => [
          `shift-${index}`,
          { ward: 'A', minutes: index === 242 ? minutes : 480 },
        ]),
      ),
    );
  const forms = [
    `AssertionError: assert ${value(420)} == ${value(485)}`,
    `Error: differs\nExpected: ${value(420)}\nReceived: ${value(485)}`,
  ];
  for (const form of forms) {
    t.match(
      await digest(`${routine(50)}${form}\n`, { exitCode: 1, kind: 'log' }),
      /"shift-242":\{"ward":"A","minutes":420[\s\S]*"shift-242":\{"ward":"A","minutes":485/,
    );
  }
});

t.test('a URL stays whole if it fits', async (t) => {
  const { output, options, facts } = capture('mixed/publish-signed-url');
  const text = await digest(output, options);
  for (const fact of facts) t.match(text, fact);
});

t.test('JSON inside a line is cut as JSON', async (t) => {
  const items = Array.from({ length: 40 }, (_, id) => ({ id, state: id === 23 ? 'failed' : 'done' }));
  t.match(
    await digest(`${routine(300)}WARN batch came back ${JSON.stringify({ items })}\n${routine(300)}`, { budget: 600 }),
    /23.{0,12}"failed"/,
  );
});

t.test('a count is exact, or says that it is not', async (t) => {
  const flood = lines(
    60_000,
    (index) => `${word(index)} ${word(index * 3)} ${word(index * 5)} seen${index % 1200 ? '' : '\nERROR lease lost'}`,
  );
  t.match(
    await digest(`${routine(9)}${flood}`, { kind: 'log' }),
    /ERROR lease lost {2}\[×(?:50 alike, last|[1-5]?\d alike at least)/,
  );
});

t.test('a line with a term is found among routine ones, in a number or a path', async (t) => {
  const log = lines(60_000, (index) => `INFO stored /var/${word(index)}/part as 1000${index}`);
  t.match(await digest(log, { focus: '100051234' }), 'as 100051234');
  t.match(
    await digest(log.replace(`${word(51_234)}/part`, 'spool/tideTables'), { intent: 'where do the tide tables go?' }),
    'tideTables',
  );
});
