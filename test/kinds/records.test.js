import t from 'tap';
import { compact } from '../../dist/index.js';
import { capture, lines, routine } from '../support/index.js';

const jsonLines = (count, make) =>
  lines(count, (index) =>
    [make(index)]
      .flat()
      .map((line) => (typeof line === 'string' ? line : JSON.stringify(line)))
      .join('\n'),
  );
const request = (index) => ({
  level: 30,
  time: 1700000000000 + index,
  url: `/items/${index}`,
  msg: 'request completed',
});

t.test('the pino capture keeps its facts', async (t) => {
  const { output, options, facts } = capture('structured/pino-jsonl');
  const { text, kind } = await compact(output, options);
  t.equal(kind, 'jsonl');
  for (const fact of facts) t.match(text, fact);
});

t.test('JSON Lines: numeric levels, rare events and plain lines', async (t) => {
  const odd = {
    900: '{"level":50,"order":9007199254740993,"msg":"charge not settled"}',
    1200: { ...request(1200), msg: 'cache rebuilt' },
    1500: 'Segmentation fault (core dumped)',
    1700: '{"level":40,"msg":"pool nearly',
  };
  const { text } = await compact(jsonLines(3000, (index) => odd[index] ?? request(index)));
  t.match(text, `-900]\n${odd[900]}\n[… lines 902-`);
  for (const fact of ['cache rebuilt', odd[1500], odd[1700], '2,998 records in all', 'level: 30 ×2997, 50 ×1'])
    t.match(text, fact);
  t.match(text, '"request completed"}  [×2,996 alike, last at line 3000]');
});

t.test('JSON Lines with a byte order mark, CRLF, empty lines and NaN keep the same facts', async (t) => {
  const input = jsonLines(900, (index) => [
    index === 400 ? '{"id":"x7","error":"declined","ms":NaN}' : request(index),
    '',
  ]);
  const { text } = await compact(`\ufeff${input.replaceAll('\n', '\r\n')}`);
  for (const fact of ['900 records in all', '\n{"id":"x7","error":"declined","ms":NaN}\n']) t.match(text, fact);
});

t.test('JSON Lines: a long record is cut to valid JSON that keeps its id and its error', async (t) => {
  const failed = { level: 50, body: 'lorem ipsum '.repeat(900), reqId: 'r-77', err: { message: 'disk full' } };
  const { text } = await compact(jsonLines(500, (index) => (index === 300 ? failed : request(index))));
  t.match(JSON.parse(text.split('\n').find((line) => line.includes('r-77'))), {
    err: failed.err,
    body: /\[… [\d,]+ chars\]/,
  });
});

t.test("JSON Lines: Docker's records are read as the lines that they carry", async (t) => {
  const trace = ['Traceback (most recent call last):', '  File "jobs.py", line 88, in run', "KeyError: 'amount'"];
  const carried = (log, stream) => ({ log: `${log}\n`, stream, time: '2026-03-01T10:00:00Z' });
  const input = jsonLines(900, (index) =>
    index === 500 ? trace.map((line) => carried(line, 'stderr')) : carried(`GET /items/${index} 200`, 'stdout'),
  );
  const { text } = await compact(input);
  t.match(text, trace.map((line) => `2> ${line}`).join('\n'));
  t.match(text, 'records with "log" cut to that text');
});

t.test("JSON Lines: a compiler's records are shown as it would print them", async (t) => {
  const rendered = 'error[E0308]: mismatched types\n --> src/main.rs:13:25';
  const input = jsonLines(200, (index) =>
    index === 120
      ? { reason: 'compiler-message', message: { rendered, level: 'error', spans: [] } }
      : { reason: 'compiler-artifact', package_id: `crate-${index}` },
  );
  t.match((await compact(input)).text, `\n${rendered}\n`);
});

t.test('JSON Lines: keep and drop patterns hold for records', async (t) => {
  const input = jsonLines(900, (index) => ({ ...request(index), level: index === 400 ? 50 : 30 }));
  const { text } = await compact(input, { keepPatterns: ['items/613'], dropPatterns: ['items/400'] });
  t.match(text, '/items/613');
  t.notMatch(text, '/items/400');
});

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
    t.match(text, '[… 900 rows in all; status: "paid" ×899, "failed" ×1');
    t.ok(text.length < 1200);
  });
}

t.test('CSV: a quoted cell may hold delimiters, quotes and line ends', async (t) => {
  const row = 'A10400,"Ruiz, ""Ana""",ES,1.25,failed,"declined:\nno funds"';
  const { text } = await compact(clean.replace(/^A10400.*/m, row));
  t.match(text, `-401]\n${row}\n[… lines 404-`);
  t.match(text, '900 rows in all');
});

t.test('CSV: a quote that is never closed loses no later row', async (t) => {
  const { text } = await compact(clean.replace('A10390,', 'A10390,"'));
  for (const fact of ['A10390,"Ana', 'A10400', '899 rows in all']) t.match(text, fact);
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
  t.match(text, /900 rows in all[\s\S]*A10400/);
});

t.test('logs and code with commas or brackets are not data', async (t) => {
  const inputs = [
    lines(300, (index) => `2026-03-01 10:00:00,${100 + index} INFO handled job ${index}`),
    lines(300, (index) => `[${index + 1}/300] Building object ${index}.o`),
    lines(300, (index) => `Compiling module${index}, please wait`),
    lines(300, (index) => `assert(left${index}, right${index});`),
    `{"starting":true}\n${routine(300)}`,
  ];
  for (const input of inputs) t.notMatch((await compact(input)).kind, /json|csv/);
});
