import t from 'tap';
import { Engine } from '../../../dist/engine/engine.js';
import { lines } from '../../support/index.js';

/** Another word for each number, without vowels, so that none is a sign of trouble by chance. */
const word = (number) =>
  (1e7 + ((number * 7919) % 1e7)).toString(12).replace(/./g, (digit) => 'bcdghjkmpqwz'[parseInt(digit, 12)]);
const words = (index) => `${word(index)} ${word(3 * index)} took ${word(5 * index)}`;
const time = (index) => `10:${10 + (index % 50)}:${10 + (index % 47)}`;

/** Lines that only their text can tell, or that act on the lines before them. */
const ODD = [
  (index) => `\x1b[32m${words(index)}\x1b[0m`,
  (index) => `${words(index)} née`,
  (index) => `${words(index)}\r`,
  (index) => `${words(index)} ${'and so on '.repeat(50)}`,
  (index) => `\x1b[2A${words(index)}`,
  (index) => `##[group]Run ${words(index)}`,
  (index) => `${word(index)}.c`,
  (index) => `INFO worker handled job ${index} in ${index % 97} ms`,
];
const PLANTED = new Map([
  [26_000, 'FATAL quorum ledger diverged'],
  [27_000, '10:20:30 lib/pay.c:12:3: shadows a name'],
  [29_000, '10:20:31 ____ test_totals ____'],
]);
const FLOODS = {
  'timed lines': (index) => `${time(index)} ${words(index)}`,
  errors: (index) => `ERROR ${words(index)}`,
};

function reportOf(bytes, size, options) {
  const engine = new Engine({ kind: 'log', ...options });
  for (let at = 0; at < bytes.length; at += size) engine.write(bytes.subarray(at, at + size));
  engine.end();
  return engine.report();
}

for (const [name, flood] of Object.entries(FLOODS)) {
  const line = (index) => PLANTED.get(index) ?? (index % 13 === 5 ? ODD[index % ODD.length] : flood)(index);
  const bytes = Buffer.from(lines(30_000, line));

  t.test(`a flood of ${name} has one digest, however it is chunked`, async (t) => {
    for (const options of [{ budget: 20_000 }, { focus: word(28_001) }]) {
      // No line lies whole in a chunk of 7 bytes, so each is decoded.
      const [decoded, ...others] = [7, 1000, 65_521, bytes.length].map((size) => reportOf(bytes, size, options));
      for (const other of others) t.same(other, decoded);
      const shown = new Set(decoded.shown.map(({ line }) => line - 1));
      t.ok(shown.has(26_000) && shown.has(29_000), 'the failures within it are shown');
      t.ok(shown.has(options.focus ? 28_001 : 29_999), 'so are the focus and the end');
    }
  });
}

t.test('lines that start with a time go unclassified in a flood, and counts then say "at least"', async (t) => {
  // Each is a form of its own, and all have one shape, so no table fills up.
  const flood = (index) =>
    `${time(index)} copied${index
      .toString(5)
      .replace(/./g, (digit) => `${' '.repeat(1 + Number(digit))}a`)
      .padEnd(9)}`;
  const textOf = (count) =>
    reportOf(Buffer.from(lines(9, (index) => `ok ${index} - adds`) + lines(count, flood)), 1 << 16).text;
  t.match(textOf(25_000), 'at least 9 passing lines');
  t.notMatch(textOf(15_000), 'at least');
});
