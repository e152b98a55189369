// Past the start of a log, a compactor's updates and its digest of the whole run share one reading of the input.
import assert from 'node:assert/strict';
import fc from 'fast-check';
import t from 'tap';
import { compact, createCompactor } from '../../dist/index.js';
import { lines, routine } from '../support/index.js';
import { chunked, plainLine, wildLine } from '../support/texts.js';
import { holds } from './outputs.js';

/** Longer than the part in which the kind may still change. */
const START = routine(16_000);

const part = fc.oneof(
  fc.nat(3000).map(routine),
  fc.array(fc.oneof(plainLine, wildLine), { maxLength: 20 }).map((some) => `${some.join('\n')}\n`),
  fc.constantFrom(
    'src/cart.ts changed, reloading.\n',
    '\x1b[2J\x1b[HCompiling...\n',
    'fetching 10%\n\x1b[1A\x1b[2Kfetching 20%\n',
    `ERROR ${'the payment was declined '.repeat(400)}\n`,
    'Traceback (most recent call last):\n  File "app.py", line 4, in <module>\nKeyError: 7\n',
  ),
);

holds(
  '5: a compactor gives the digest of `compact`, whenever it is asked for updates',
  40,
  fc.array(part, { maxLength: 3 }),
  fc.array(part, { minLength: 3, maxLength: 14 }),
  fc.array(fc.integer({ min: 500, max: 90_000 }), { minLength: 1, maxLength: 4 }),
  fc.integer({ min: 200_000, max: 800_000 }),
  async (before, after, sizes, firstUpdateAt) => {
    const bytes = Buffer.from([START.slice(0, 70_000), ...before, START, ...after].join(''));
    const options = { exitCode: 1, intent: 'why was the payment declined' };
    const compactor = createCompactor(options);
    let written = 0;
    for (const chunk of chunked(bytes, sizes)) {
      compactor.write(chunk);
      written += chunk.length;
      if (written > firstUpdateAt && written % 3 === 0) compactor.update();
    }
    assert.deepEqual(await compactor.end().digest, await compact(bytes, options));
  },
);

t.test('after a long first update, the next is only of what is new, and folds what was shown', async (t) => {
  const compactor = createCompactor();
  compactor.write(`${START}ERROR payment declined\n`);
  t.match(compactor.update().text, 'payment declined');
  compactor.write(`${routine(500)}ERROR disk full\n${lines(3, () => 'bye')}`);
  const { text } = compactor.update();
  t.match(text, /500 lines like earlier ones[\s\S]*\[… lines 16002-[\s\S]*ERROR disk full/);
  t.notMatch(text, 'payment declined');
  t.match(compactor.snapshot().text, /×16,500 alike[\s\S]*payment declined[\s\S]*disk full/);
});

t.test('a byte order mark is dropped, also if it comes in parts', async (t) => {
  const compactor = createCompactor();
  for (const byte of Buffer.from('\ufeffready\n')) compactor.write(Buffer.of(byte));
  t.equal(compactor.update().text, '[weir: line 1]\nready\n');
});
