import t from 'tap';
import { compact } from '../../dist/index.js';
import { hintsFrom } from '../../dist/engine/options.js';
import { LineFeeder } from '../../dist/readers/line-feeder.js';
import { delimitedGridOf } from '../../dist/readers/records/table/grid.js';
import { TableReader } from '../../dist/readers/records/table/reader.js';
import { capture, lines, routine } from '../support/index.js';
import { word } from './samples.js';
import { includesAll } from './support.js';

const HEADER = ['order', 'customer', 'country', 'amount', 'status', 'note'];
const ODD = { 400: { 4: 'failed', 5: 'card declined' }, 610: { 3: '98000.50' }, 700: { 2: 'XK' } };
const ROWS = Array.from({ length: 900 }, (_, index) =>
  Object.assign(
    [`A${10000 + index}`, 'Ana Ruiz', ['ES', 'DE'][index % 2], `${5 + ((index * 37) % 800)}.25`, 'paid', ''],
    ODD[index],
  ),
);
const table = (join, rows = [HEADER, ...ROWS]) => lines(rows.length, (index) => join(rows[index]));
const clean = table((row) => row.join(','));

const SAVED = {
  clean,
  'with tabs': table((row) => row.join('\t')),
  'with a byte order mark and CRLF': `\ufeff${clean.replaceAll('\n', '\r\n')}`,
  'with semicolons and decimal commas': table((row) => row.join(';').replace('.', ',')),
  'with every cell quoted': table((row) => row.map((cell) => `"${cell}"`).join(',')),
  'with spaces after commas': table((row) => row.join(', ')),
  'with carriage returns alone': clean.replaceAll('\n', '\r'),
  'with units in cells': clean.replace(/\.\d\d/g, '$& kg'),
  'with a title': `Orders, March\n\n${clean}`,
  'with a padded title': `Orders,,,,,\n,,,,,\n${clean}`,
  'with empty rows': clean.replace(/^A10[0-8]05/gm, '\n,,,,,\n$&'),
  'with an empty last column': table((row) => `${row.join(',')},`),
  'without empty last cells': table((row) => row.join(',').replace(/,$/, '')),
  'without a last line end': clean.trimEnd(),
};

for (const [how, input] of Object.entries(SAVED)) {
  t.test(`CSV ${how} keeps the header, the ends, the unusual rows and the count`, async (t) => {
    const { text, kind } = await compact(input);
    t.equal(kind, 'csv');
    for (const fact of [/order.*note/, 'A10000', 'A10899', /A10400.*card declined/, 'A10610', 'A10700'])
      t.match(text, fact);
    t.match(text, '[table: 900 rows; status: "paid" ×899, "failed" ×1 (A10400)');
  });
}

t.test('CSV: a quoted cell may hold delimiters, quotes and line ends', async (t) => {
  const row = 'A10400,"Ruiz, ""Ana""",ES,1.25,failed,"declined:\nno funds"';
  const { text } = await compact(clean.replace(/^A10400.*/m, row));
  t.match(text, `-401]\n${row}\n[… lines 404-`);
  t.match(text, '[table: 900 rows');
});

t.test('CSV: a quote that is never closed loses no later row', async (t) => {
  const { text } = await compact(clean.replace('A10390,', 'A10390,"'));
  for (const fact of ['A10390,"Ana', 'A10400']) t.match(text, fact);
  t.notMatch(text, '[table');
});

t.test('CSV: an error after the rows is shown', async (t) => {
  const error = 'ERROR:  canceling statement, lock timeout, code 57014, retry later';
  t.match((await compact(`${clean}${error}\n${clean}`)).text, error);
});

t.test('CSV without a header is read by its file name', async (t) => {
  const { text, kind } = await compact(
    table((row) => row.join(','), ROWS),
    { path: 'orders.csv' },
  );
  t.equal(kind, 'csv');
  t.match(text, 'A10400');
});

t.test('logs and code with commas or brackets are not data', async (t) => {
  const inputs = [
    lines(300, (index) => `2026-03-01 10:00:00,${100 + index} INFO handled job ${index}`),
    lines(300, (index) => `[${index + 1}/300] Building object ${index}.o`),
    lines(300, (index) => `Compiling module${index}, please wait`),
    lines(300, (index) => `assert(left${index}, right${index});`),
    `{"starting":true}\n${routine(300)}`,
  ];
  for (const input of inputs) t.notMatch((await compact(input)).kind, /json|csv|table/);
});

const WIDTHS = [8, 10, 8, 9, 7, 14];
const padded = (row) => row.map((cell, at) => (at === 3 ? cell.padStart(WIDTHS[at]) : cell.padEnd(WIDTHS[at])));
const rule = (dash, joint) => WIDTHS.map((width) => dash.repeat(width)).join(joint);
const spaced = table((row) => padded(row).join('  ').trimEnd());
const underHeader = (text, line) => text.replace('\n', `\n${line}\n`);
const boxed = underHeader(
  table((row) => `│ ${padded(row).join(' │ ')} │`),
  `├─${rule('─', '─┼─')}─┤`,
);

const PRINTED = {
  'set apart by spaces': spaced,
  'over dashes': underHeader(spaced, rule('-', '  ')),
  'with bars and a count': `${underHeader(
    table((row) => padded(row).join(' | ')),
    rule('-', '-+-'),
  )}(900 rows)\n`,
  'in a box': `┌─${rule('─', '─┬─')}─┐\n${boxed}└─${rule('─', '─┴─')}─┘\n`,
  'in Markdown': underHeader(
    table((row) => `| ${row.join(' | ')} |`),
    '|---|---|---|--:|---|---|',
  ),
  'under a title': `Orders of March, by number\n\n${spaced}`,
  'with decimal commas and CRLF': spaced.replaceAll('.', ',').replaceAll('\n', '\r\n'),
  'in colour': spaced.replace(/paid|order/g, '\x1b[32m$&\x1b[m'),
};

for (const [how, input] of Object.entries(PRINTED)) {
  t.test(`a table ${how} keeps its header and odd rows, and fills the budget from the top`, async (t) => {
    const { text, kind } = await compact(input);
    t.equal(kind, 'table');
    t.match(text, /order.*note[\s\S]*A10000.*\n.*A10001.*\n.*A10002/);
    includesAll(t, text, ['card declined', 'A10610', 'A10700', 'A10899', '[table: 900 rows; status: "paid" ×899']);
    t.ok(text.length > 3600);
  });
}

t.test('a wrapped cell stays with its row', async (t) => {
  const rest = `│ ${padded(['', '', '', '', '', 'by the issuer']).join(' │ ')} │`;
  const { text } = await compact(boxed.replace(/.*card declined.*/, `$&\n${rest}`));
  t.match(text, /A10400.*\n.*by the issuer/);
  t.notMatch(text, '[table', 'such a line could also be a row whose first cell is blank');
});

t.test('a rare value on the second line of a cell brings its row, however late', async (t) => {
  for (const odd of [150, 1500]) {
    const grants = (index) =>
      ` ${`t${index}`.padEnd(6)} | app=rw   +| table\n        | audit=${index === odd ? 'rw' : 'r '}  | `;
    const { text } = await compact(
      ` Name   | Grants    | Type\n--------+-----------+------\n${lines(odd + 50, grants)}`,
    );
    t.match(text, grants(odd));
  }
});

t.test('beside decimal commas, a point sets thousands apart', async (t) => {
  const input = `sku;count;price\n${lines(900, (index) => `K${index};${index === 600 ? '9.000' : 5 + (index % 9)};${index % 60},50`)}`;
  t.match((await compact(input)).text, 'K600;9.000');
});

t.test('a row comes with the row that it stands under', async (t) => {
  const row = (index) =>
    (index % 10 ? `  file${index}.ts` : `folder${index}`).padEnd(14) + (index === 605 ? ' 3%' : `${90 + (index % 7)}%`);
  t.match(
    (await compact(`FILE          COVERED\n${lines(900, row)}`)).text,
    /folder600.*\n(?:(?!folder).*\n)* {2}file605/,
  );
});

t.test('a date, or the host of an address, may be the odd value', async (t) => {
  const row = (index) =>
    `${index === 300 ? 1999 : 2026}-03-1${index % 9},https://${index === 600 ? 'other' : 'files'}.example.com/${index}`;
  includesAll(t, (await compact(`saved,address\n${lines(900, row)}`)).text, ['1999-03', 'other.example']);
});

t.test('an odd row is found however late it comes', async (t) => {
  const odd = { 20_000: '41.5s  done', 25_000: ' 12ms  held' };
  const row = (index) => `job-${index}`.padEnd(12) + (odd[index] ?? ` ${10 + ((index * 7) % 80)}ms  done`);
  includesAll(t, (await compact(`JOB          TOOK  STATE\n${lines(30_000, row)}`)).text, ['job-20000', 'job-25000']);
});

t.test('a message in a cell is found however late it comes', async (t) => {
  const row = (index) =>
    `${String(index % 90).padEnd(6)}${(index === 25_000 ? 'segmentation fault' : word(index)).padEnd(24)}up`;
  const input = `SIZE  NOTE                    STATE\n${lines(26_000, row)}`;
  t.match((await compact(input, { budget: 1000 })).text, 'segmentation fault');
});

t.test('the intent and the patterns choose rows', async (t) => {
  const { text } = await compact(spaced, {
    intent: 'Has A10555 been paid?',
    keepPatterns: ['A10321'],
    dropPatterns: ['A10610'],
  });
  includesAll(t, text, ['A10555', 'A10321']);
  t.notMatch(text, 'A10610');
});

t.test('a run that is taken for a table or for text keeps its failure', async (t) => {
  const failure = ['Traceback (most recent call last):', '  File "jobs.py", line 88, in run', "KeyError: 'amount'"];
  for (const kind of ['table', 'text']) {
    for (const around of [spaced, routine(1500)])
      includesAll(t, (await compact(`${around}${failure.join('\n')}\n${around}`, { kind })).text, failure);
  }
});

t.test('captured tables keep their facts', async (t) => {
  const names = ['df-two-volumes-full', 'ps-aux-hog-and-leak', 'ss-stuck-send-queue', 'uniq-c-top-queries'];
  for (const name of [...names.map((name) => `tables/${name}`), 'reports/hex-id-table', 'reports/rare-state']) {
    const { output, options, facts } = capture(name);
    const { text, kind } = await compact(output, options);
    t.equal(kind, 'table', name);
    includesAll(
      t,
      text,
      facts.map((fact) => [fact].flat()[0]),
    );
  }
});

t.test('the line below a table names the row of a figure that stands out, and not the total or a tie', async (t) => {
  const row = (name, lines, cover) => `${name.padEnd(20)}${String(lines).padStart(6)}${cover.padStart(7)}`;
  const report = (zeros) =>
    `${row('Name', 'Lines', 'Cover')}\n` +
    lines(300, (at) =>
      row(`part${at}.py`, at === 70 ? 4000 : 40 + (at % 50), zeros.includes(at) ? '0%' : `${80 + (at % 20)}%`),
    ) +
    `${row('TOTAL', 23_000, '88%')}\n`;
  const summaryOf = async (input) => (await compact(input)).text.split('\n').at(-2);
  includesAll(t, await summaryOf(report([150])), ['lowest Cover: 0% (part150.py)', 'highest Lines: 4000 (part70.py)']);
  t.notMatch(await summaryOf(report([150, 200])), 'Cover');
});

t.test(
  "an account's negative figures are the lowest, and a line end in a value stays out of the summary",
  async (t) => {
    for (const negative of ['(9000.50)', '9000.50-']) {
      const rows = ROWS.map((row, at) =>
        row.with(3, at === 300 ? negative : row[3]).with(5, at === 9 ? '"a\nb"' : 'none'),
      );
      const { text } = await compact(table((row) => row.join(','), [HEADER, ...rows]));
      includesAll(t, text.split('\n').at(-2), [`lowest amount: ${negative} (A10300)`, '"a b" ×1']);
    }
  },
);

t.test('a long table names its one low number, unless a late cell is on another scale', async (t) => {
  const usage = (odd) =>
    `NAME          USE\n${lines(30_000, (index) => `${`disk-${index}`.padEnd(12)} ${odd[index] ?? `${500 + ((index * 7) % 300)}%`}`)}`;
  t.match((await compact(usage({ 25_000: '3%' }))).text, '[table: 30,000 rows; lowest USE: 3% (disk-25000)]');
  t.match((await compact(usage({ 25_000: '3%', 26_000: '640' }))).text, '[table: 30,000 rows]');
});

t.test('a closing total is no row, and a row of units leaves the count open', async (t) => {
  const { text } = await compact(`${clean}Total,,,460000.50,,\n`);
  includesAll(t, text, [
    '[table: 900 rows and a total; status: "paid" ×899, "failed" ×1 (A10400);',
    'highest amount: 98000.50',
  ]);
  for (const units of [',,,EUR,,', ',,,-,,']) t.notMatch((await compact(underHeader(clean, units))).text, '[table');
});

t.test('a row whose name starts as a total does may be the highest', async (t) => {
  t.match((await compact(clean.replace('A10610', 'Total Energies'))).text, 'highest amount: 98000.50 (Total Energies)');
});

t.test('a first line of words is not counted as a header if its column holds the same', async (t) => {
  const input = lines(900, (at) => `${word(at)},${['admin', 'guest', 'guest'][at % 3]},${word(at + 900)}`);
  t.notMatch((await compact(input, { path: 'users.csv' })).text, '[table');
});

t.test('stray quotes cost a few scans of each line, and no more', async (t) => {
  for (const row of ['a,b",c,"d,e,f', '"a,b,c,d,e,f', 'a",b,"c']) {
    const input = clean + lines(3000, () => row);
    const grid = delimitedGridOf(clean.split('\n', 40));
    let scanned = 0;
    const cut = (cells) => {
      scanned += cells.text.length;
      return grid.split(cells);
    };
    const hints = hintsFrom({});
    new LineFeeder(new TableReader(hints, { ...grid, split: cut }), hints).write(Buffer.from(input), false);
    t.ok(scanned > input.length / 2 && scanned < 6 * input.length, `${scanned} of ${input.length}`);
  }
});

t.test('wide padding makes way for rows, except in a file that may be edited', async (t) => {
  const row = (cells) => `| ${cells.map((cell) => cell.padEnd(40)).join(' | ')} |`;
  const input = `${row(['step', 'owner'])}\n${row(['-'.repeat(40), '-'.repeat(40)])}\n${lines(300, (at) => row([`${at % 2 ? '  ' : ''}${word(at)}`, word(at + 9)]))}`;
  const { text } = await compact(input, { command: 'report' });
  includesAll(t, text, ['padding shortened', `| ${word(0)} | ${word(9)} |`, `|   ${word(1)} | ${word(10)} |`]);
  t.match((await compact(input, { command: 'cat steps.txt' })).text, row([word(0), word(9)]));
});
