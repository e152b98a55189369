import t from 'tap';
import { compact } from '../../dist/index.js';
import { capture, lines } from '../support/index.js';
import { word } from './samples.js';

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
  for (const fact of ['cache rebuilt', odd[1500], odd[1700], '[JSON Lines: at least 2,998 records]'])
    t.match(text, fact);
  t.match(text, '"request completed"}  [×2,996 alike, last at line 3000]');
});

t.test('JSON Lines with a byte order mark, CRLF, empty lines and NaN keep the same facts', async (t) => {
  const input = jsonLines(900, (index) => [
    index === 400 ? '{"id":"x7","error":"declined","ms":NaN}' : request(index),
    '',
  ]);
  const { text } = await compact(`\ufeff${input.replaceAll('\n', '\r\n')}`);
  for (const fact of ['[JSON Lines: 900 records', '\n{"id":"x7","error":"declined","ms":NaN}\n']) t.match(text, fact);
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
  t.match(text, 'records shortened to their "log" text');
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

t.test('JSON Lines: data spends the budget in order, and a log does not', async (t) => {
  const row = (index) => ({ id: index, city: ['Oslo', 'Lima'][index % 2] });
  const { text } = await compact(jsonLines(5000, row));
  t.match(text, jsonLines(90, row));
  t.ok(text.length > 3600);
  t.ok((await compact(jsonLines(5000, request))).text.length < 600);
});

t.test('JSON Lines: the header says where a record was mended, and a count that it is too low', async (t) => {
  const odd = { 40: '{"level":30,"msg":"paused",}', 700: { ...request(700), body: 'lorem ipsum '.repeat(6000) } };
  const { text } = await compact(jsonLines(900, (index) => odd[index] ?? request(index)));
  t.match(text, 'JSON invalid at line 41 column 28 (a trailing comma)');
  t.match(text, '[JSON Lines: at least 899 records]');
});

t.test('JSON Lines: repeats are counted exactly after very many kinds of record', async (t) => {
  const failed = { level: 50, msg: 'pool is closed' };
  const input = jsonLines(13_000, (index) => (index % 250 ? { level: 30, msg: `saw ${word(index)}` } : failed));
  t.match((await compact(input)).text, '"pool is closed"}  [×52 alike, last at line 12751]');
});

t.test('JSON Lines: the intent lifts a routine record', async (t) => {
  const input = jsonLines(3000, (index) => ({
    ...request(index),
    ...(index === 2000 && { url: '/items/refunds/pending/7' }),
  }));
  t.notMatch((await compact(input)).text, '/refunds');
  t.match((await compact(input, { intent: 'Was the list of pending refunds requested?' })).text, '/refunds/pending');
});
