import fc from 'fast-check';
import t from 'tap';
import { KINDS } from '../../dist/settings/kinds.js';
import { Engine } from '../../dist/engine/engine.js';
import { compact } from '../../dist/index.js';
import { readCommandLine } from '../../dist/readers/command-line.js';
import { LogReader } from '../../dist/readers/log/reader.js';
import { LineFeeder } from '../../dist/readers/line-feeder.js';
import { capture, lines, routine } from '../support/index.js';
import { word } from '../readers/samples.js';
import { holds, outputOf } from './outputs.js';
import { anyText as wildText, budgets, chunked, logOf, plainLine, wildLine } from '../support/texts.js';
import assert from 'node:assert/strict';

const anyText = fc.oneof(
  { weight: 3, arbitrary: wildText },
  fc.tuple(fc.constantFrom(...KINDS), fc.nat(400)).map(([kind, count]) => outputOf(kind, count)),
);

const options = fc.record(
  {
    budget: budgets,
    kind: fc.constantFrom(...KINDS),
    command: fc.oneof(fc.constantFrom('git diff', 'cat a.py', 'make'), fc.string({ unit: 'binary', size: 'large' })),
    exitCode: fc.constantFrom(0, 1, 137),
    focus: fc.constantFrom('job', 'src/ (', '😀'),
    intent: fc.constantFrom('why does job 12 fail in src/cart.c?', '빌드'),
  },
  { requiredKeys: ['budget'] },
);

holds('1: the budget is hard, and no cut splits a character', 250, anyText, options, async (text, options) => {
  const digest = await compact(text, options);
  assert.ok(digest.text.length <= options.budget);
  assert.ok(digest.text.isWellFormed());
  assert.equal(digest.outputChars, digest.text.length);
  assert.equal(digest.inputChars, text.length);
});

holds('1: also for any bytes', 60, fc.uint8Array({ size: 'xlarge' }), options, async (bytes, options) => {
  const { text } = await compact(bytes, options);
  assert.ok(text.length <= options.budget && text.isWellFormed());
  assert.equal(text === '', bytes.length === 0);
});

holds(
  '2: text that fits is untouched',
  100,
  fc.string({ unit: 'grapheme', maxLength: 70 }),
  options,
  async (text, options) => {
    fc.pre(text.length <= options.budget);
    const marked = `\ufeff\x1b[1m${text}\r\n`.slice(0, options.budget).toWellFormed();
    assert.equal((await compact(text, options)).text, text);
    assert.equal((await compact(Buffer.from(marked), options)).text, marked);
  },
);

holds('2: a digest fed back in comes out the same', 80, anyText, options, async (text, options) => {
  const first = await compact(text, options);
  const second = await compact(first.text, options);
  assert.deepEqual([second.text, second.mode], [first.text, 'unchanged']);
});

holds('3: text that is not blank never gives an empty digest', 150, anyText, options, async (text, options) => {
  fc.pre(/[a-z]/i.test(text.replace(/[\0-\t\v-\x1f].*|\^.*/g, '')) && !/[\r\x1b]/.test(text));
  const digest = await compact(text, options);
  assert.match(
    digest.text.replace(/^\[weir: .*\n|^\[… lines? [\d-]+\]$/gm, ''),
    /\S/,
    `${digest.kind}: ${digest.text}`,
  );
});

holds(
  '3, 4: a log is quoted in order, and markers account for every other line',
  150,
  logOf(plainLine),
  budgets,
  async (text, budget) => {
    const digest = await compact(text, { budget, kind: 'log' });
    fc.pre(digest.mode === 'compacted');
    const input = text.split('\n').slice(0, -1);
    let next = 1;
    for (const line of digest.text.split('\n').slice(1, -1)) {
      const gap = /^\[… lines? (\d+)(?:-(\d+))?\]$/.exec(line);
      if (gap) assert.equal(Number(gap[1]), next);
      else assert.equal(line.replace(/ {2}\[×[^\]]+\]$/, ''), input[next - 1]);
      next = gap ? Number(gap[2] ?? gap[1]) + 1 : next + 1;
    }
    assert.equal(next, input.length + 1);
  },
);

holds(
  '4: the cuts in a long line add up to its length',
  60,
  fc.nat(200_000),
  fc.nat(200_000),
  budgets,
  async (before, after, budget) => {
    const line = `${'ab 😀 '.repeat(1000 + before / 6)}fatal: no route ${'cd é '.repeat(after / 5)}end`;
    const [, shown] = (await compact(line, { budget, kind: 'log' })).text.split('\n');
    const restored = shown.replace(/\[… ([\d,]+) chars?\]/g, (_, chars) => ' '.repeat(chars.replaceAll(',', '')));
    assert.equal(restored.length, line.length);
    assert.match(shown, /fatal: no route/);
  },
);

const chunkSizes = fc
  .array(fc.constantFrom(1, 2, 3, 61, 1000, 9000, 70_000), { minLength: 1, maxLength: 5 })
  .filter((sizes) => Math.max(...sizes) > 3);

holds(
  '5: the digest is the same however the input is chunked, and whenever it is looked at',
  120,
  anyText,
  options,
  chunkSizes,
  async (text, options, sizes) => {
    const engine = new Engine(options);
    [...chunked(Buffer.from(text), sizes)].forEach((chunk, turn) => {
      engine.write(chunk);
      if (turn === 1 || turn === 40) assert.ok(engine.report().text.length <= options.budget);
    });
    engine.end();
    assert.equal(engine.report().text, (await compact(text, options)).text);
  },
);

/** What a log gives when routine lines are only counted, and when every line is decoded. */
function countedAndDecoded(text, chars) {
  const hints = { budget: 400, command: readCommandLine() };
  const [fast, slow] = [new LogReader(hints), new LogReader(hints)];
  return [fast, { push: (line) => slow.push(line), render: (view) => slow.render(view) }].map((sink) => {
    const reader = new LineFeeder(sink, hints);
    reader.write(Buffer.from(text), false);
    return reader.render({ chars });
  });
}

holds('5: counting lines without decoding them changes no digest', 150, logOf(wildLine), budgets, async (text, chars) =>
  assert.deepEqual(...countedAndDecoded(text + routine(90) + text, chars)),
);

t.test('5: nor among status codes, with outages and lines that only their text can tell', async (t) => {
  const paths = ['/', '/api/price', '/error', '/café', `/${'long/'.repeat(90)}`, '/\x1b[1mbold\x1b[0m'];
  const statusAt = (index) => (index % 7001 > 6960 && index % 2 ? 502 : index % 997 === 0 ? 404 : 200);
  const request = (index) =>
    `10:20:${10 + (index % 50)} "GET ${paths[index % 11] ?? '/'} HTTP/1.1" ${statusAt(index)} ${100 + (index % 800)}`;
  const [counted, decoded] = countedAndDecoded(lines(30_000, request), 4000);
  t.strictSame(counted, decoded);
  const counts = [...counted.text.matchAll(/\[×([\d,]+) alike/g)].map(([, count]) => Number(count.replace(',', '')));
  t.equal(
    counts.reduce((sum, count) => sum + count),
    30_000,
    'every line is counted',
  );
});

t.test('5: nor when the tables fill up on the way', async (t) => {
  const group = (index) =>
    `${routine(3)}GET /${word(index % 50)}/1\n${word(index)} ${word(index * 7)} seen\n${index % 9000 ? 'src/a.js' : `error: no ${word(index)}`}`;
  t.strictSame(...countedAndDecoded(lines(80_000, group), 4000));
});

t.test('4: a cut is a whole number of characters, where a share of the budget is not', async (t) => {
  const { output, options } = capture('reports/closing-warnings');
  const { text } = await compact(output, { ...options, budget: 4000 });
  const cut = text.split('\n').find((row) => row.includes(' chars]'));
  const [, start, chars, end] = /^(.+)\[… (\d+) chars\](.+?)(?: {2}\[×.*)?$/.exec(cut);
  const whole = output.split('\n').find((row) => row.startsWith(start) && row.endsWith(end));
  t.equal(start.length + Number(chars) + end.length, whole.length);
});
