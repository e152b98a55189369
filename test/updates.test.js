import fc from 'fast-check';
import t from 'tap';
import { createCompactor } from '../dist/index.js';
import { Updates } from '../dist/engine/live/updates.js';
import { lines, routine, seeded } from './support/index.js';

/** Gives a function that writes, and then takes an update. */
function live(options) {
  const compactor = createCompactor(options);
  return (text, stderr = '') => {
    compactor.write(text);
    compactor.stderr.write(stderr);
    return compactor.update().text;
  };
}

t.test('a small update reads as the plain output', async (t) => {
  const after = live();
  const table = 'name      size\n========================\n\n  a.js    1 kB\n  b.js    2 kB\n';
  t.equal(after(table), `[weir: lines 1-5]\n${table}`);
  t.equal(after('\x1b[32mok\x1b[0m\r\n', 'hm\n'), '[weir: lines 6-7 · 2> is stderr]\nok\n2> hm\n');
  t.equal(after('[weir: exit 0]\n'), '[weir: line 8]\n> [weir: exit 0]\n');
});

t.test('nothing new, or only blank lines, gives no text', async (t) => {
  const after = live();
  t.strictSame([after(''), after('a\n'), after(''), after('\n \n')], ['', '[weir: line 1]\na\n', '', '']);
  t.equal(after('\nb\n\n'), '[weir: line 5]\nb\n');
});

t.test('an unfinished line is shown as it stands, and keeps its number', async (t) => {
  const after = live();
  t.equal(after('Continue? [y/N]'), '[weir: line 1]\nContinue? [y/N]\n');
  t.equal(after(''), '');
  t.equal(after(' y\n\r10%\r20%'), '[weir: lines 1-2]\nContinue? [y/N] y\n20%\n');
  t.equal(after('\r30%'), '[weir: line 2]\n30%\n');
  t.match(after(`\n${routine(999)}Password:`), /\nPassword:\n$/);
});

t.test('lines that were painted over are gone', async (t) => {
  const frames = lines(3, (frame) => `${frame ? '\x1b[2A' : ''}api ${frame}%\nweb ${frame}%`);
  t.equal(live()(frames), '[weir: lines 5-6]\napi 2%\nweb 2%\n');
});

t.test('an error between two looks is kept, once, and the snapshot keeps it for good', async (t) => {
  const compactor = createCompactor();
  const after = (text) => (compactor.write(text), compactor.update().text);
  after(routine(1000));
  t.match(after(`${routine(50_000)}KeyError: 'vat'\n${routine(50_000)}`), "\nKeyError: 'vat'\n");
  const quiet = after(routine(50_000));
  t.notMatch(quiet, 'KeyError');
  t.match(quiet, '×50,000 alike');
  t.ok(quiet.split('\n').length <= 4);
  t.match(compactor.snapshot().text, 'KeyError');
});

t.test('routine lines that were shown become a count, and a repeated error one line', async (t) => {
  const after = live();
  const refused = lines(40, (index) => `ERROR db: connection refused (attempt ${index})`);
  after(routine(500) + refused);
  const update = after(`${routine(500)}${refused}${routine(500)}done\n`);
  t.match(update, '1,000 lines like earlier ones');
  t.strictSame(update.match(/.*worker.*/g), ['INFO worker handled job 499 in 14 ms']);
  t.match(update.match(/.*refused.*/g), { length: 1, 0: /×40 alike/ });
});

t.test('`failure` is emitted for a new kind of failure, and never again for that kind', async (t) => {
  const compactor = createCompactor();
  let count = 0;
  compactor.on('failure', () => count++);
  const counts = ['ready', 'ERROR job 1 lost', 'ERROR job 2 lost', 'panic: nil map'].map((line) => {
    compactor.write(`${line}\n`);
    compactor.update();
    return count;
  });
  t.strictSame(counts, [0, 1, 1, 2]);
});

t.test('a known error in a new file is still named', async (t) => {
  const after = live();
  const errors = (file, count) => lines(count, (index) => `${file}(${index + 1},14): error TS2322: Wrong type.`);
  after(errors('a.ts', 1));
  t.match(after(`${errors('a.ts', 1)}${errors('b.ts', 200)}Found 201 errors.\n`), /^b\.ts\(/m);
});

t.test('JSON log lines', async (t) => {
  const record = (level, msg, more) => JSON.stringify({ level, time: 1767225600000, pid: 7, ...more, msg });
  const requests = lines(500, (index) => record(30, 'request completed', { reqId: `req-${index}` }));
  const frames = lines(30, (index) => `    at next (/app/node_modules/express/lib/router.js:${index}:9)`);
  const err = { type: 'TypeError', stack: `TypeError: card is null\n    at charge (/app/src/pay.js:41:7)\n${frames}` };
  const after = live();
  after(requests);
  const update = after(`${requests}${record(50, 'charge failed', { err })}\n${requests}`);
  for (const fact of ['charge failed', 'card is null', 'src/pay.js:41:7']) t.match(update, fact);
  t.match(update, /^(?:.*\n){0,7}.*×1,000 alike\]\n$/);
});

t.test('dropped lines are marked, also in a small update', async (t) => {
  t.match(
    live({ dropPatterns: ['health'] })('start\nGET /health from the probe\nstop\n'),
    '\nstart\n[… line 2]\nstop\n',
  );
});

t.test('line numbers start again with a new file, once no update holds lines of the old one', async (t) => {
  const updates = new Updates({});
  const write = (text) => updates.write(Buffer.from(text), false);
  write('a\nunfinished');
  t.equal(updates.startFile(), 2);
  write('b\n');
  t.equal(updates.next().text, '[weir: lines 1-3]\na\nunfinished\nb\n');
  write(routine(500));
  t.match(updates.next().text, /500 lines[\s\S]*last at line 501/);
});

t.test('every update fits its budget, and does not depend on how its input was chunked', async (t) => {
  const piece = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.constantFrom('\n', '\r', '\x1b[1A', 'error: no\n', '"quoted"\n', 'x'.repeat(700), routine(5), routine(600)),
    fc.constantFrom('\x1b[2J', 'starting\n', 'a.js changed, reloading\n', 'app compiled with 1 error\n'),
  );
  const text = fc.array(piece, { maxLength: 8 }).map((pieces) => Buffer.from(pieces.join('')));
  const measure = (shown) => JSON.stringify(shown).length - 2;
  const property = fc.property(fc.array(text), fc.integer({ min: 300, max: 5000 }), fc.nat(), (texts, budget, cut) => {
    const [whole, split] = [createCompactor({ budget }), createCompactor({ budget })];
    return texts.every((bytes) => {
      whole.write(bytes);
      split.write(bytes.subarray(0, cut % (bytes.length + 1)));
      split.write(bytes.subarray(cut % (bytes.length + 1)));
      const update = whole.update({ measure }).text;
      return measure(update) <= budget && update.isWellFormed() && update === split.update({ measure }).text;
    });
  });
  t.doesNotThrow(() => fc.assert(property, seeded(150)));
});
