// Logs, pages and XML whose truth is known, and every statement of the log reader checked against it.
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { compact } from '../../dist/index.js';
import { word } from '../readers/samples.js';
import { lines } from '../support/index.js';
import { chunked } from '../support/texts.js';
import { holds } from './outputs.js';

const COUNT = / {2}\[×([\d,]+) alike([a-z ]*)(?:, last at line (\d+))?\]$/;
const figure = (text) => Number(text.replaceAll(',', ''));

/**
 * Each sort of line, by its index and the odd value that it has, if any. Lines are alike if they have the same `says`.
 * The first line with each `says` must be shown, unless it is `quiet`.
 */
const SORTS = {
  status: (i, odd) => ({ text: `job batch-${i} finished with status ${odd ?? 0}`, says: odd }),
  'status, by name': (i, odd) => ({ text: `task ${word(i)} ended with status ${odd ?? 0}`, says: odd }),
  count: (i, odd) => ({ text: `shard ${i} copied in ${(i * 37) % 900} ms, ${odd ?? 0} rows left`, says: odd }),
  'count, by name': (i, odd) => ({ text: `replica ${word(i)} lags by ${odd ?? 0} segments`, says: odd }),
  'early figure': (i, odd) => ({ text: `node-${i} : ok=${odd ?? 300} a=1 b=0 c=0 d=${i % 7} e=0`, says: odd }),
  fraction: (i, odd) => ({ text: `probe ${i} sees drift of 0.${odd ?? '00'} units`, says: odd }),
  sign: (i, odd) => ({ text: `ledger ${i} moved by ${odd ? -5 : 5} points`, says: odd && 'negative' }),
  'in colour': (i, odd) => ({
    text: `mirror ${i} dropped ${odd ?? 0} packets`,
    raw: `mirror ${i} dropped \x1b[33m${odd ?? 0}\x1b[0m packets`,
    says: odd,
  }),
  failure: (i, odd) => ({ text: `ERROR request ${i} gave up after ${odd ?? 300} tries`, says: odd }),
  verdict: (i, odd) => {
    const verdict = odd
      ? ['XFAIL', 'XPASS', 'SKIPPED (no database)'][odd % 3]
      : ['PASSED', 'SKIPPED (windows only)'][Number(i % 9 === 0)];
    return { text: `tests/test_shop.py::test_${word(i)} ${verdict}`, says: verdict, quiet: verdict === 'PASSED' };
  },
  // The day changes near the end, which is no news.
  dated: (i, _, count) => ({ text: `Dec ${i < count - 2 ? 10 : 11} 06:00:00 box relay: sent part ${i}` }),
};

/** Some sorts of line, in turn, with a few odd values at any place. */
const logs = fc
  .record({
    sorts: fc.subarray(Object.keys(SORTS), { minLength: 1, maxLength: 3 }),
    count: fc.oneof(fc.integer({ min: 150, max: 400 }), fc.constant(2000)),
    odd: fc.array(fc.tuple(fc.nat(), fc.constantFrom(1, 2, 12, 137, 255, 4096), fc.constantFrom(1, 1, 3)), {
      maxLength: 3,
    }),
    lineEnd: fc.constantFrom('\n', '\r\n'),
  })
  .map(({ sorts, count, odd, lineEnd }) => {
    const oddAt = (i) => odd.find(([at, , times]) => (i - (at % count) + count) % count < times)?.[1];
    const truth = Array.from({ length: count }, (_, i) =>
      sorts.map((sort) => ({ sort, ...SORTS[sort](i, oddAt(i), count) })),
    ).flat();
    return { truth, input: truth.map(({ text, raw = text }) => raw + lineEnd).join('') };
  });

/** The lines of a digest with their numbers. Its gap markers must account for every other line that the header counts. */
function shownIn(digest) {
  const [header, ...rows] = digest.split('\n').slice(0, -1);
  let next = 1;
  const shown = rows.flatMap((row) => {
    const gap = /^\[… lines? (\d+)(?:-(\d+))?\]$/.exec(row);
    if (!gap) return { number: next++, text: row.replace(COUNT, ''), count: COUNT.exec(row) };
    assert.equal(Number(gap[1]), next, digest);
    next = Number(gap[2] ?? gap[1]) + 1;
    return [];
  });
  assert.equal(sizesIn(header).lines, next - 1, digest);
  return shown;
}

function sizesIn(digest) {
  const [before, after, lines] = /([\d,]+) → ([\d,]+) chars, ([\d,]+) line/.exec(digest).slice(1).map(figure);
  return { before, after, lines };
}

const digestOf = async (input, options) => (await compact(input, { kind: 'log', ...options })).text;
const assertSizes = (digest, input) =>
  assert.deepEqual(sizesIn(digest), {
    before: input.length,
    after: digest.length,
    lines: input.split('\n').length - Number(input.endsWith('\n')),
  });
const isAlike = (a, b) => a.sort === b.sort && a.says === b.says;

holds('11: lines that are counted as alike say the same, and the others are shown', 60, logs, async (log) => {
  const { truth, input } = log;
  const digest = await digestOf(input, { budget: 3000 });
  assertSizes(digest, input);
  const shown = shownIn(digest);
  for (const { number, text, count } of shown) {
    const line = truth[number - 1];
    assert.ok(line.text.endsWith(text), `line ${number} is not "${text}"`);
    if (!count) continue;
    const alike = truth.flatMap((other, at) => (isAlike(line, other) ? at + 1 : []));
    const [, total, reservation, last = alike.at(-1)] = count;
    assert.deepEqual([figure(total), reservation, Number(last)], [alike.length, '', alike.at(-1)], digest);
  }
  const told = new Map(truth.filter(({ quiet }) => !quiet).map((line) => [`${line.sort} ${line.says}`, line]));
  for (const line of told.values()) {
    const own = shown.filter(({ number }) => isAlike(line, truth[number - 1]));
    assert.ok(own.length > 0, `nothing like "${line.text}" in\n${digest}`);
    const isMany = truth.filter((other) => isAlike(line, other)).length > 12;
    assert.ok(!isMany || own.some(({ count }) => count), `no count for "${line.text}" in\n${digest}`);
  }
  const passed = truth.filter(({ says }) => says === 'PASSED').length;
  assert.equal(figure(/([\d,]+) passing lines/.exec(digest)?.[1] ?? '0'), passed, digest);
});

holds('5: and that does not depend on the chunks', 12, logs, fc.integer({ min: 99, max: 9000 }), async (log, size) => {
  assert.equal(await digestOf(chunked(Buffer.from(log.input), [size])), await digestOf(log.input));
});

holds(
  '11: a count admits it where figures or files were no longer compared',
  6,
  fc.integer({ min: 20_010, max: 30_000 }),
  fc.integer({ min: 50, max: 19_000 }),
  fc.integer({ min: 999, max: 90_000 }),
  async (count, early, size) => {
    const isOdd = (i) => i % 20_000 < early + 3 && i % 20_000 >= early;
    const input = lines(count, (i) => `shard ${i} copied, ${isOdd(i) ? 2 : 0} rows left`);
    const digest = await digestOf(input);
    assert.deepEqual(
      shownIn(digest).flatMap((line) => (line.count ? [[line.number, figure(line.count[1]), line.count[2]]] : [])),
      [
        [1, count - 3, ' but for numbers'],
        [early + 1, 3, ' at least'],
      ],
      digest,
    );
    assert.equal(await digestOf(chunked(Buffer.from(input), [size])), digest);
    assert.match(await digestOf(lines(400, (i) => `disk ${Number(i === 9)} 0 0 0 0 0 0 0 0`)), /alike but for numbers/);
    const findings = await digestOf(lines(count, (i) => `error: bad cast in src/part${i === count - 9 ? 2 : 1}.c`));
    assert.match(findings, /alike but for names/);
  },
);

const SETTINGS = [
  (key, value) => `${key.toUpperCase()}_LIMIT = ${value}`,
  (key, value) => `export ${key}=${value}`,
  (key, value) => `  ${key}: ${value}`,
  (key, value) => `  "${key}": ${value},`,
  (key, value) => `net.ipv4.${key} = ${value}`,
];

holds(
  '11: settings with other keys are not alike, and are shown while there is room',
  20,
  fc.constantFrom(...SETTINGS),
  fc.integer({ min: 13, max: 40 }),
  fc.constantFrom(600, 'None'),
  async (setting, count, value) => {
    const keys = Array.from({ length: count }, (_, i) => `pool${'x'.repeat(i)}`);
    const settings = keys.map((key) => setting(key, value));
    const shown = shownIn(await digestOf(`${settings.join('\n')}\n${lines(400, (i) => `INFO sent part ${i}`)}`));
    assert.deepEqual(
      shown.filter(({ number, count: claim }) => number <= count && !claim).map(({ text }) => text),
      settings,
    );
  },
);

const FINDINGS = {
  ' but for names': (file, times) => lines(times, (i) => `error: cast ${i} loses precision in src/${file}.c`),
  ' in several files': (file, times) =>
    `/app/${file}.js\n${lines(times, (i) => `  ${i + 1}:1${' '.repeat(2 + (i % 3))}error  Unexpected var  no-var`)}`,
};

holds(
  '11: a count of findings says so if they are not all in one file',
  30,
  fc.constantFrom(...Object.keys(FINDINGS)),
  fc.integer({ min: 1, max: 13 }),
  fc.integer({ min: 3, max: 40 }),
  fc.constantFrom(
    word,
    (i) => `mod${i}`,
    (i) => 'abcdef'[i % 6].repeat(1 + i / 6),
  ),
  async (reservation, files, times, nameOf) => {
    const findings = Array.from({ length: files }, (_, i) => FINDINGS[reservation](nameOf(i), times)).join('');
    const digest = await digestOf(lines(300, (i) => `INFO sent part ${i}`) + findings, { exitCode: 1 });
    const counts = shownIn(digest).filter(({ text, count }) => count && text.includes('error'));
    assert.deepEqual(
      counts.map(({ count }) => [figure(count[1]), count[2]]),
      [[files * times, files > 1 ? reservation : '']],
      digest,
    );
    if (reservation === ' but for names')
      for (let i = 0; i < files; i++) assert.ok(digest.includes(`src/${nameOf(i)}.c`), digest);
  },
);

holds(
  '11: an outlier is shown, wherever it stands',
  20,
  fc.integer({ min: 200, max: 9000 }),
  fc.double({ min: 0.05, max: 1, noNaN: true }),
  async (count, share) => {
    const slow = Math.floor((count - 1) * share);
    const request = (i) => `INFO GET /items/${i} took ${i === slow ? '29.871' : `0.0${10 + ((i * 37) % 89)}`} s`;
    const digest = await digestOf(lines(count, request));
    assert.ok(digest.includes(request(slow)), digest);
  },
);

holds(
  '11: a series shows its true extremes, and an outage its last failure and its first good line',
  20,
  fc.integer({ min: 40, max: 200 }),
  fc.integer({ min: 40, max: 200 }),
  async (turn, more) => {
    const epoch = (i) => `INFO epoch ${i} loss=${(9 * 0.98 ** (i < turn ? i : 2 * turn - i)).toFixed(4)}`;
    const training = await digestOf(lines(turn + more, epoch), { budget: 1000 });
    for (const i of [0, turn, turn + more - 1]) assert.ok(training.includes(epoch(i)), training);
    const request = (i) => `10.0.0.1 "GET /price HTTP/1.1" ${i >= turn && i < turn + more ? 502 : 200} ${i}`;
    const served = await digestOf(lines(600, request));
    for (const i of [turn + more - 1, turn + more]) assert.ok(served.includes(request(i)), served);
    assert.ok(served.includes(`${request(turn)}  [×${more} alike, last at line ${turn + more}]`), served);
  },
);

const traceback = (exception) =>
  `Traceback (most recent call last):\n  File "/app/x.py", line 3, in <module>\n    print(row["id"])\n${exception}`;
/** The last line of each must be shown. */
const failures = fc.constantFrom(
  traceback("KeyError: 'user_id'"),
  traceback('shop.Gone: no cart'),
  'cat: x: No such file or directory',
  'bash: line 1: jq: command not found',
  'npm ERR! code ELIFECYCLE',
  'Error from server (Forbidden): pods is forbidden: User "ana" cannot list resource "pods"',
  'curl: (18) transfer closed with 4096 bytes remaining to read',
  'fatal: not a git repository',
  'Segmentation fault (core dumped)',
);
const ICONS = [
  '<svg><title/></svg>',
  '<svg><style/><path/></svg>',
  '<math><script/></math>',
  '<svg><title>Cart</title>',
];
const MARKUP = {
  html: (count, gap) =>
    `<!doctype html><html><head><title>Shop</title></head><body><main>${gap}` +
    Array.from(
      { length: count },
      (_, i) =>
        `<h2 class="part">About ${word(i)}</h2>${gap}<p>It tells how ${word(i)} is set up.</p>${gap}` +
        `<script>let part = ${i}</script><!-- part ${i} -->${gap}`,
    ).join('') +
    '</main></body></html>',
  xml: (count, gap) =>
    `<?xml version="1.0"?>${gap}<feed>${gap}` +
    Array.from(
      { length: count },
      (_, i) => `<item id="${i}">${gap}<name>${word(i)}</name>${gap}<!-- item ${i} -->${gap}</item>${gap}`,
    ).join('') +
    '</feed>',
};
/** What comes before and after the failure, given the place at which it broke in. */
const PLACES = {
  after: (markup) => [`${markup}\n`, ''],
  'on its last line': (markup) => [markup, ''],
  within: (markup, at) => [markup.slice(0, at), markup.slice(at)],
  'where it breaks off': (markup, at) => [markup.slice(0, at), ''],
};

holds(
  'a failure is shown in or after markup, at whatever character it breaks in',
  50,
  fc.constantFrom(...Object.keys(MARKUP)),
  fc.constantFrom('', '\n', '\r\n  '),
  fc.constantFrom(...Object.keys(PLACES)),
  fc.integer({ min: 4096, max: 9000 }),
  failures,
  fc.integer({ min: 50, max: 5000 }),
  async (kind, gap, place, at, failure, size) => {
    const [before, after] = PLACES[place](MARKUP[kind](200, gap), at);
    const input = Buffer.from(`${before}${failure}\n${after}`);
    const { text } = await compact(input, { budget: 1500 });
    assert.ok(text.includes(failure.split('\n').at(-1)), `${JSON.stringify(before.slice(-30))}\n${text}`);
    assertSizes(text, input.toString());
    assert.equal((await compact(chunked(input, [size]), { budget: 1500 })).text, text);
  },
);

holds('an icon hides nothing of a page', 12, fc.constantFrom(...ICONS), failures, async (icon, failure) => {
  const page = MARKUP.html(200, '').replace('<main>', `${icon}<main><p>Out of stock until April.</p>`);
  const { text } = await compact(`${page}\n${failure}\n`);
  for (const fact of ['\nOut of stock until April.\n', failure]) assert.ok(text.includes(fact), text);
  assert.doesNotMatch(text, /<\/|let part/);
});

holds('a failure is shown after NULs', 12, fc.constantFrom(20, 4096, 40_000), failures, async (count, failure) => {
  const { text } = await compact(`${'\0'.repeat(count)}${lines(300, (i) => `INFO sent part ${i}`)}${failure}\n`);
  assert.ok(text.includes(failure), text);
});
