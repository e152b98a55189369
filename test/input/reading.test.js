import { createHash } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import t from 'tap';
import { compact } from '../../dist/index.js';
import { lineOf } from '../../dist/input/lines.js';
import { cleanLine } from '../../dist/input/terminal.js';
import { capture, lines, routine, seeded } from '../support/index.js';
import { chunked } from '../support/texts.js';

const body = async (input, options) => (await compact(input, options)).text.replace(/^.*\n/, '');

t.test('terminal clean-up keeps the final frame', async (t) => {
  const cases = [
    ['\x1b[1;31mred\x1b[0m\x1b(B', 'red'],
    ['\x1b]8;;https://example.org\x07link\x1b]8;;\x1b\\', 'link'],
    ['10%\r50%\rdone\r', 'done'],
    ['spinning\x1b[2K\x1b[1Gready', 'ready'],
    ['abc\b\bxy', 'axy'],
    ['N\bNA\bA', 'NA'],
    ['^[[32mas gh prints it^[[0m', 'as gh prints it'],
    ['a\x1bP1$r0m\x1b\\b\x1b_Gf=100;AAAA\x1b\\c', 'abc'],
    ['\x9b31mred\x9b0m', 'red'],
    ['cannot\x1b[Copen\x1b[2Cledger', 'cannot open  ledger'],
    ['a ^[b] pattern\tand a tab', 'a ^[b] pattern\tand a tab'],
  ];
  for (const [raw, shown] of cases) t.equal(cleanLine(raw), shown);
});

t.test('clean-up leaves no control character, whatever it is given', async (t) => {
  const raw = fc.string({ unit: fc.constantFrom(...'\x1b[]0;1?AKm(\\\r\b\x07\x7f a😀'), size: 'medium' });
  const isClean = (text) => !/\p{Cc}/u.test(cleanLine(text)) && cleanLine(text).isWellFormed();
  t.doesNotThrow(() => fc.assert(fc.property(raw, isClean), seeded(1000)));
});

t.test('of lines that are painted over, the last frame is shown', async (t) => {
  const frame = (step) => `${step > 0 ? '\x1b[2A' : ''}\x1b[2Kpulling base ${step}%\n\x1b[2Kunpacking app ${step}%\n`;
  const text = await body(
    `${routine(100)}${Array.from({ length: 101 }, (_, step) => frame(step)).join('')}${routine(200)}`,
  );
  t.match(text, 'pulling base 100%\nunpacking app 100%\n');
  t.equal(text.match(/pulling/g).length, 1);
});

t.test("a line's form ignores colours and variable words, wherever they fall in the scanner's windows", async (t) => {
  const form = (text) => `${lineOf(1, text).fingerprintLow} ${lineOf(1, text).fingerprintHigh}`;
  const variable = fc.stringMatching(/^[a-z_]{0,150}[\d/][a-z\d/]{0,150}$/);
  const property = fc.property(variable, variable, (a, b) => {
    const usual = form('1 copied_the-file.now 2::x, ok');
    return (
      form(`${a} copied_the-file.now \x1b[1m${b}\x1b[0m::name, ok`) === usual &&
      form(`${a} copied_the-file.new ${b}::x, ok`) !== usual
    );
  });
  t.doesNotThrow(() => fc.assert(property, seeded(500)));
});

t.test('a byte order mark, CRLF and colour change no line', async (t) => {
  const { output, options } = capture('runs/pytest-verbose');
  const clean = await body(output, options);
  t.equal(await body(`\ufeff${output}`, options), clean);
  t.equal(await body(output.replaceAll('\n', '\r\n'), options), clean);
  t.equal(await body(output.replace(/PASSED|FAILED/g, '\x1b[32m$&\x1b[0m'), options), clean);
});

t.test('other encodings', async (t) => {
  const log = `${routine(300)}error: no se encontró el año\n`;
  t.equal(await body(Buffer.from(`\ufeff${log}`, 'utf16le'), { encoding: 'utf-16le' }), await body(log));
  t.equal(await body(Buffer.from(log, 'latin1'), { encoding: 'latin1' }), await body(log));
  t.match(await body(Buffer.from(log, 'latin1')), 'no se encontr\ufffd el a\ufffdo');
  for (const text of [log, 'short\n'])
    t.match(await body(Buffer.from(text, 'utf16le')), /NUL bytes: binary data or UTF-16/);
});

t.test('binary data is named with its size, and text around it survives', async (t) => {
  const data = gzipSync(lines(40_000, (index) => String(index ** 3)));
  t.equal(await body(data), `[… binary data, ${data.length.toLocaleString('en')} bytes]\n`);
  t.match(
    await body(Buffer.concat([data, Buffer.from('\ngzip: stdin: unexpected end of file\n')])),
    'unexpected end of file',
  );
  const mixed = Buffer.concat([
    data,
    Buffer.from('\n\xff\rwords that are drawn over more of the data\n', 'latin1'),
    data,
  ]);
  t.equal(await body(chunked(mixed, [7])), await body(mixed), 'in any chunks');
  const { text } = await compact(
    Buffer.concat([Buffer.from(routine(600)), data, Buffer.from('\nerror: bad archive\n')]),
  );
  t.match(text, /chars of binary data[\s\S]*error: bad archive/);
  t.ok(text.length < 1000);
});

t.test('blobs are named with their size', async (t) => {
  const blob = (bytes, encoding) => createHash('shake256', { outputLength: bytes }).digest(encoding);
  t.match(
    await body(`${routine(200)}icon: data:image/png;base64,${blob(450, 'base64')} saved\n`),
    'base64,[… base64, 600 chars] saved',
  );
  t.match(await body(`${routine(200)}dump ${blob(300_000, 'hex')} end\n`), 'dump [… hex, 600,000 chars] end');
  t.match(await body(`${routine(200)}${blob(450, 'base64')} saved\n`), /^\[… base64, 600 chars\] saved$/m);
  const wrapped = await body(`sending\n${blob(57_000, 'base64').replace(/.{76}/g, '$&\n')}sent\n`);
  t.match(wrapped, /^sending\n\[… lines 2-/);
  t.ok(wrapped.length < 600);
  t.match((await compact(blob(57_000, 'base64').replace(/.{76}/g, '$&\n'))).text, /7[56],\d{3} chars of base64/);
});

t.test('a failure that a progress display draws over is kept', async (t) => {
  for (const count of [400, 40_000]) {
    const frames = (from) => Array.from({ length: count }, (_, step) => `\rsending error.rs ${from + step}`).join('');
    const text = await body(`${frames(0)}\rERROR: part 7 rejected${frames(count)}\n`);
    t.equal(text, `ERROR: part 7 rejected [… redrawn] sending error.rs ${2 * count - 1}\n`);
  }
});

t.test('lines that end in CR alone are read as with LF, and a progress bar still folds', async (t) => {
  const log = lines(6, (index) => `${routine(80)}ERROR ${'abcdef'[index].repeat(5)} is out of order`);
  for (const sizes of [[1], [7, 900], [1e6]]) {
    for (const end of ['\r', '\r\n']) {
      t.equal(await body(chunked(Buffer.from(log.replaceAll('\n', end)), sizes)), await body(log));
    }
  }
  const bar = Array.from({ length: 900 }, (_, step) => `fetching ${step + 1}/900\r`).join('');
  t.equal(await body(bar), 'fetching 900/900\n');
});

t.test('a progress bar that is wiped is not glued to the next line', async (t) => {
  const epoch = (index) => `\r 50%|##  | 8/16\r100%|####| 16/16\r${' '.repeat(16)}\repoch ${index} done`;
  t.match(await body(lines(200, epoch)), /^epoch 0 done/);
});

t.test('the text of a log with holes is shown', async (t) => {
  const raw = gzipSync(lines(900, (index) => String(index ** 3))).filter((byte) => byte !== 10 && byte !== 13);
  const error = 'ERROR ledger write failed';
  const holes = {
    'NULs before it': [Buffer.alloc(4096), error],
    'very many NULs around it': [Buffer.alloc(300_000), error, Buffer.alloc(300_000)],
    'an invalid byte in it': [error, ' on caf', Buffer.of(0xe9)],
    'raw bytes after it': [error, ': ', raw],
  };
  for (const [name, parts] of Object.entries(holes)) {
    for (const before of ['', routine(400), Buffer.alloc(2000)]) {
      const input = Buffer.concat([before, ...parts, '\n', routine(400)].map((part) => Buffer.from(part)));
      t.match(await body(input), error, name);
    }
  }
  t.match(await body(`${routine(400)}${'\0'.repeat(900)}Killed\n${routine(400)}`), '[… 900 chars]Killed');
});
