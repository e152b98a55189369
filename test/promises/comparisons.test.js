// Promise 11 for reruns and looks: runs whose truth is known, and each of Weir's statements checked against it.
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { createCompactor, createSession } from '../../dist/index.js';
import { word } from '../readers/samples.js';
import { lines, routine } from '../support/index.js';
import { holds } from './outputs.js';
import { RUNNERS } from './runners.js';

const quoted = (text) => text.replace(/^\[(?:weir|…).*\n/gm, '');
const statement = (text, words) =>
  new RegExp(`^\\[weir: compared with [^,]*, ${words}: (.*)\\]$`, 'm').exec(text)?.[1] ?? '';
const [NEW, GONE] = ['new', 'not printed again in this run'];
const standing = (text) => [...text.matchAll(/^\[weir: earlier error, may still apply \(line (\d+)\): (.*)\]$/gm)];
const saysSame = (text) => /^\[weir: .*the same fail/m.test(text);

/** Each test that a statement names is one of `truth`, and a count makes up the rest. `mustTell` forbids silence. */
function checkTests(text, words, truth, mustTell) {
  const items = statement(text, words).split(', ').filter(Boolean);
  const names = items.filter((item) => !item.startsWith('and '));
  for (const name of names) assert.ok(truth.includes(name), `${name} is not "${words}":\n${text}`);
  assert.equal(new Set(names).size, names.length, text);
  const more = /^and (\d+) more$/.exec(items.at(-1))?.[1];
  if (more) assert.equal(names.length + Number(more), truth.length, text);
  if (items.at(-1) === 'and more') assert.ok(names.length < truth.length, text);
  else if (mustTell && !more) assert.equal(names.length, truth.length, `"${words}" lacks some of ${truth}:\n${text}`);
}

/** The second digest of two runs of one command, and the digest that the second would get alone. */
async function rerun(outputs, exitCodes) {
  const run = async (session, at) => {
    const result = JSON.stringify({ output: routine(150 + at) + outputs[at], exit_code: exitCodes[at] });
    const { text } = await session.compact({ tool: 'terminal', args: { command: 'check' }, result, id: `c${at}` });
    return JSON.parse(text).output;
  };
  const session = createSession();
  await run(session, 0);
  return { text: await run(session, 1), alone: await run(createSession(), 1) };
}

function checkReasons({ text, alone }) {
  for (const [reason] of alone.matchAll(/AssertionError: no .*?run 1/g))
    assert.ok(text.includes(reason), `${reason} is lost:\n${text}`);
}

const timing = { ms: fc.integer({ min: 10, max: 99 }), worker: fc.nat(3), order: fc.nat(99) };
/** For each test, its result in each of some runs. */
const suites = (runs, maxTests, states = ['passed', 'failed']) =>
  fc.array(
    fc.array(fc.record({ state: fc.constantFrom(...states), ...timing }), { minLength: runs, maxLength: runs }),
    {
      minLength: 2,
      maxLength: maxTests,
      size: 'max',
    },
  );
const resultsOf = (suite, run) =>
  suite
    .map((runs, id) => ({
      ...runs[run],
      id,
      file: `test/part${id % 3}`,
      name: `test_${word(id)}`,
      reason: `AssertionError: no ${word(100 + (id % 9))} in run ${run}`,
    }))
    .sort((a, b) => a.order - b.order);
const namesOf = (results, state) => results.filter((result) => result.state === state).map(({ name }) => name);

holds('11: a rerun with more reasons than room shows those that a first run would', 8, suites(2, 90), async (suite) => {
  const outputs = [0, 1].map((run) => {
    const results = resultsOf(suite, run);
    const reasonOf = ({ id }) =>
      `AssertionError: no ${word(200 + id)} ${word(400 + id)} ${word(600 + id)} in run ${run}`;
    return RUNNERS.pytest(results.map((result) => ({ ...result, reason: reasonOf(result) })));
  });
  checkReasons(await rerun(outputs, [1, 1]));
});

holds(
  '11: what a rerun says of tests is so, and it shows the reasons that a first run would',
  40,
  fc.constantFrom(...Object.keys(RUNNERS)),
  suites(2, 70),
  fc.constantFrom('whole', 'whole', 'skips', 'stops'),
  async (runner, suite, course) => {
    const before = resultsOf(suite, 0);
    let now = resultsOf(suite, 1);
    const failed = namesOf(before, 'failed');
    // Only some runners name the tests that they skip.
    if (course === 'skips' && ['xdist', 'nextest', 'tap'].includes(runner))
      now = now.map((result) => (result.name === failed[0] ? { ...result, state: 'skipped' } : result));
    const stop = course === 'stops' ? now.findIndex(({ state }) => state === 'failed') : -1;
    // Jest stops only between files.
    const hasRun = ({ file }, at, all) =>
      at <= stop || (runner === 'jest' && all.slice(0, stop + 1).some((one) => one.file === file));
    if (stop >= 0) now = now.filter(hasRun);
    const [failing, passing] = [namesOf(now, 'failed'), namesOf(now, 'passed')];
    const outputs = [RUNNERS[runner](before), RUNNERS[runner](now) + (stop >= 0 ? 'stopping after 1 failures\n' : '')];
    const { text, alone } = await rerun(outputs, [Math.sign(failed.length), Math.sign(failing.length)]);

    const gone = failed.filter((name) => passing.includes(name));
    const added = failing.filter((name) => !failed.includes(name));
    checkTests(text, GONE, gone, course === 'whole');
    checkTests(text, NEW, added, course === 'whole');
    assert.ok(statement(text, GONE).length <= 220, text);
    if (saysSame(text)) assert.deepEqual(failing.toSorted(), failed.toSorted(), text);
    checkReasons({ text, alone });
  },
);

/** Messages that differ in a status, an id or a file. The time, the worker and the line tell nothing. */
const MESSAGES = [
  ...[500, 403].map((status) => ({
    mark: `status ${status}`,
    print: (n) => `error: upload got status ${status} after ${n} ms`,
  })),
  ...[7, 8, 12].map((id) => ({
    mark: `migration ${id} `,
    print: (n) => `[worker-${n}] error: migration ${id} failed`,
  })),
  ...['cart', 'menu'].map((name) => ({
    mark: `${name}.c`,
    print: (n) => `src/${name}.c:${n}:5: error: no type ${name}_t`,
  })),
  { mark: 'unused rate', print: (n) => `src/tax.c:${n}:5: warning: unused rate` },
];
const messageRun = fc.record({ messages: fc.subarray(MESSAGES), n: fc.integer({ min: 1, max: 99 }) });

holds(
  '11: what a rerun says of messages is so',
  50,
  messageRun,
  messageRun,
  fc.boolean(),
  async (one, other, isSame) => {
    const [before, now] = [one, isSame ? { ...other, messages: one.messages } : other];
    const errorsOf = ({ messages }) => messages.filter(({ print }) => print(1).includes('error'));
    const print = ({ messages, n }) => lines(messages.length, (at) => messages[at].print(n));
    const { text } = await rerun(
      [print(before), print(now)],
      [before, now].map((run) => Math.sign(errorsOf(run).length)),
    );
    for (const message of MESSAGES) {
      const [was, is] = [before, now].map(({ messages }) => messages.includes(message));
      if (statement(text, GONE).includes(message.mark)) assert.ok(was && !is, `${message.mark} is not gone:\n${text}`);
      if (statement(text, NEW).includes(message.mark)) assert.ok(is && !was, `${message.mark} is not new:\n${text}`);
      if (was !== is && /status|\.c/.test(message.mark))
        assert.ok(statement(text, is ? NEW : GONE).includes(message.mark), text);
    }
    const [was, is] = [errorsOf(before), errorsOf(now)];
    assert.equal(
      saysSame(text),
      is.length > 0 && was.length === is.length && was.every((one) => is.includes(one)),
      text,
    );
  },
);

const SHEETS = ['cart/index', 'menu/index', 'page'];
const edits = fc.array(fc.record({ sheet: fc.constantFrom(...SHEETS), breaks: fc.boolean(), looks: fc.boolean() }), {
  minLength: 1,
  maxLength: 12,
});

holds('11: a watcher that builds only what changed', 30, edits, fc.boolean(), async (edits, hasBanner) => {
  const compactor = createCompactor({ command: 'watch' });
  const compiled = (sheet) => `Compiled ${sheet}.scss to out/${sheet}.css.\n`;
  let output = `${SHEETS.map(compiled).join('')}Watching for changes.\n`;
  compactor.write(output);
  const broken = new Set();
  for (const { sheet, breaks, looks } of edits) {
    const error = `Error: Undefined variable.\n  ╷\n1 │ a { top: $gap }\n  │          ^^^^\n  ╵\n  ${sheet}.scss 1:10  root stylesheet\n`;
    const cycle = (hasBanner ? `Change detected: ${sheet}.scss\n` : '') + (breaks ? error : compiled(sheet));
    const wasBroken = broken.has(sheet);
    broken[breaks ? 'add' : 'delete'](sheet);
    compactor.write(cycle);
    output += cycle;
    const snapshot = compactor.snapshot().text;
    for (const text of [snapshot, ...(looks ? [compactor.look().text] : [])]) {
      for (const one of SHEETS) {
        const isNamed = standing(text).some(([, , words]) => words.includes(one));
        if (statement(text, GONE).includes(one)) assert.ok(!broken.has(one), `${one} is not gone:\n${text}`);
        if (statement(text, NEW).includes(one)) assert.ok(broken.has(one), `${one} is not new:\n${text}`);
        assert.equal(isNamed || quoted(text).includes(`${one}.scss 1:10`), broken.has(one), `${one} in:\n${text}`);
      }
      for (const [, line] of standing(text)) assert.match(output.split('\n')[line - 1], /^Error/, text);
    }
    if (wasBroken && !breaks) assert.notEqual(statement(snapshot, GONE), '', snapshot);
  }
});

const ROUTES = ['cart', 'menu'];
const lives = fc.array(fc.array(fc.record({ route: fc.constantFrom(...ROUTES), id: fc.nat(99) }), { maxLength: 3 }), {
  minLength: 1,
  maxLength: 4,
});

holds('11: a reload ends the failure of a request only if it is made again', 30, lives, async (lives) => {
  const compactor = createCompactor({ command: 'watch' });
  const served = ({ route, id }, status = 200) => `127.0.0.1 "GET /${route}/${id} HTTP/1.1" ${status}\n`;
  compactor.write(`Listening on :8080\nKeyError: 'price'\n${served({ route: 'cart', id: 7 }, 500)}`);
  let isRedone = false;
  for (const requests of lives) {
    compactor.write(`app.py changed, reloading.\nListening on :8080\n${requests.map((one) => served(one)).join('')}`);
    isRedone ||= requests.some(({ route }) => route === 'cart');
    const { text } = compactor.snapshot();
    assert.equal(statement(text, GONE).includes('KeyError'), isRedone, text);
    assert.equal(
      standing(text).some(([, , words]) => words.includes('KeyError')),
      !isRedone,
      text,
    );
  }
});

holds(
  '11: runs of tests with no banner between them',
  60,
  fc.constantFrom(...Object.keys(RUNNERS)),
  suites(4, 6),
  async (runner, suite) => {
    const runs = [0, 1, 2, 3].map((run) => resultsOf(suite, run));
    const failing = runs.map((results) => namesOf(results, 'failed'));
    const compactor = createCompactor({ command: 'watch' });
    for (const results of runs) compactor.write(RUNNERS[runner](results));
    const gone = [...new Set(failing.flat())].filter((name) => !failing[3].includes(name));
    const added = failing[3].filter((name) => !failing[2].includes(name));
    for (const { text } of [compactor.snapshot(), compactor.update()]) {
      checkTests(text, GONE, gone, true);
      checkTests(text, NEW, added, failing.slice(0, 3).flat().length > 0);
      assert.doesNotMatch(quoted(text), /in run [012]/, text);
      for (const name of failing[3]) assert.ok(quoted(text).includes(name), text);
      const streak = Number(/(\d+) cycles in a row/.exec(text)?.[1] ?? 1);
      for (const names of failing.slice(-streak)) assert.deepEqual(names.toSorted(), failing[3].toSorted(), text);
    }
  },
);

holds(
  '11: tests of another file, or of a run that is under way, end nothing',
  40,
  suites(2, 9),
  fc.nat(),
  async (suite, cut) => {
    const before = resultsOf(suite, 0);
    const now = resultsOf(suite, 1).filter(({ file }) => file === 'test/part1');
    const rerunLines = `\x1b[2J${RUNNERS.jest(now)}`.split(/(?<=\n)/);
    const isWhole = cut % 2 === 0;
    const compactor = createCompactor({ command: 'watch' });
    compactor.write(RUNNERS.jest(before) + rerunLines.slice(0, isWhole ? Infinity : cut % rerunLines.length).join(''));
    const gone = namesOf(before, 'failed').filter((name) => namesOf(now, 'passed').includes(name));
    checkTests(compactor.snapshot().text, GONE, gone, isWhole);
  },
);

holds(
  '11: a look at a job gives the latest line of each recurring kind',
  8,
  fc.array(fc.integer({ min: 200, max: 3000 }), { minLength: 1, maxLength: 3 }),
  fc.integer({ min: 20, max: 90 }),
  async (stretches, every) => {
    const compactor = createCompactor({ command: 'watch' });
    const latest = {};
    let step = 0;
    for (const steps of stretches) {
      const print = (kind, line) => (latest[kind] = line);
      const loss = () => (2 + Math.sin(step)).toFixed(4);
      compactor.write(
        lines(steps, () =>
          ++step % every === 0
            ? print('val', `validation ${step}: loss ${loss()}`)
            : print('step', `step ${step} loss ${loss()}`),
        ),
      );
      for (const { text } of [compactor.snapshot(), compactor.look()])
        for (const line of Object.values(latest)) assert.ok(text.includes(line), `${line} is not in:\n${text}`);
    }
  },
);
