import t from 'tap';
import { compact } from '../../dist/index.js';
import { capture, lines, routine } from '../support/index.js';
import { sample, word } from './samples.js';
import { accountsFor, bodyOf, includesAll } from './support.js';

const orders = JSON.stringify(Array.from({ length: 900 }, (_, id) => ({ id, state: id === 600 ? 'held' : 'sent' })));
const disks = `DISK        USED\n${lines(300, (index) => `${word(index).padEnd(11)} ${index === 200 ? 99 : 20 + (index % 20)}%`)}`;
const HEAD = 'HTTP/1.1 301 Moved\r\nLocation: /v2\r\n\r\nHTTP/2 429 \r\nDate: today\r\nRetry-After: 30\r\n\r\n';

t.test('a response keeps its status, its headers and a digest of its body', async (t) => {
  const bodies = [
    [orders, '"held"'],
    [disks, '99%'],
    [
      `<!doctype html><title>Slow down</title><script>${'var a;'.repeat(9000)}</script><p>Try again later.</p>`,
      'Try again later.',
    ],
  ];
  for (const [body, fact] of bodies) {
    const { text, kind } = await compact(HEAD + body);
    t.equal(kind, 'mixed');
    includesAll(t, text, ['301 Moved', 'Location: /v2', 'HTTP/2 429', 'Retry-After: 30', fact]);
  }
});

t.test("curl's notes do not break the body that they land in", async (t) => {
  const { output, options, facts } = capture('mixed/curl-v-minified-json');
  const { text } = await compact(output, options);
  includesAll(t, text, facts);
  t.equal(JSON.parse(bodyOf(text).at(-1)).total, 4817);
});

t.test("curl's meter neither breaks a body nor draws over it", async (t) => {
  const titles = `  % Total    % Received % Xferd  Average Speed\n${' '.repeat(33)}Dload  Upload   Total   Spent\n`;
  const frames = [
    '\r 49 51404   49 25436    0     0  13.3M      0 --:--:--  0:00:01 --:--:-- 16.3M',
    '\r 49  51404  49  25436   0      0  25334      0   00:02   00:01   00:01  25345',
  ];
  for (const frame of frames) {
    for (const head of ['', HEAD]) {
      const body = `${orders.slice(0, 9007)}${frame}${orders.slice(9007, -500)}${frame}\n${orders.slice(-500)}`;
      const { text } = await compact(titles + frame + head + body);
      includesAll(t, text, ['"900 items"', '"held"', head && 'HTTP/2 429']);
      t.notMatch(text, 'invalid');
    }
  }
});

t.test('text that is wider than any display is not drawn over', async (t) => {
  for (const words of [2000, 40_000]) {
    const { text } = await compact(`start\nfirst ${'word '.repeat(words)}\r50% done\r100% done\n`, { kind: 'log' });
    t.match(text, /^first word .*\[… [\d,]+ chars\].*100% done$/m);
  }
});

t.test('a short answer is not lost between two long ones', async (t) => {
  const long = [sample('source', 300), disks, routine(500), sample('search', 300), sample('diff', 100), `${orders}\n`];
  for (const [at, before] of long.entries()) {
    const after = long[(at + 1) % long.length];
    const divided = await compact(`${before}-- version\nv3.11.9\n-- more\n${after}`, {
      command: 'a; echo "-- version"; b; echo -- more; c',
    });
    t.equal(divided.kind, 'mixed');
    t.match(divided.text, '-- version\nv3.11.9\n-- more\n');
  }
});

t.test("markers give the output's own line numbers", async (t) => {
  const input = `${sample('source', 300)}===\n${sample('source', 200)}`;
  const { text } = await compact(input, { command: "sed -n '50,$p' a.py; echo ===; cat b.py" });
  accountsFor(t, text, input);
});

t.test('a run that starts by printing its settings is a run', async (t) => {
  const { text, kind } = await compact(lines(300, (index) => `${word(index)}: ${index}`) + routine(900));
  t.equal(kind, 'log');
  t.ok(text.length < 3600);
});

t.test('the last region takes all that follows, however long', async (t) => {
  const { text, kind } = await compact(`${HEAD}${routine(20_000)}FATAL ledger diverged\n${routine(20_000)}`);
  t.equal(kind, 'mixed');
  includesAll(t, text, ['HTTP/2 429', 'FATAL ledger diverged', '40,008 lines']);
});

t.test("a line of one of many short files comes under that file's banner", async (t) => {
  const file = (at) =>
    `==> notes/${at}.txt <==\n${lines(12, (row) => (at === 14 && row === 6 ? 'the ferry is late' : `${word(at * 12 + row)} and ${word(at + row)} stay here`))}`;
  const { text } = await compact(lines(20, file), { intent: 'Is the ferry on time?', budget: 1500 });
  t.equal(
    text
      .slice(0, text.indexOf('the ferry is late'))
      .match(/^==> .*/gm)
      .at(-1),
    '==> notes/14.txt <==',
  );
});
