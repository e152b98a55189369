import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import t from 'tap';
import { createSession } from '../../dist/index.js';
import { READERS } from '../../dist/detect/readers.js';
import { KINDS } from '../../dist/settings/kinds.js';
import { terminal } from '../session/support.js';
import { weir } from '../support/index.js';
import { holds, outputOf } from './outputs.js';

const folder = t.testdir();
const kinds = fc.constantFrom(...KINDS);
const DAY_SECONDS = 86_400;

/** Runs `work` while the given method of every reader throws. */
async function withBroken(method, work) {
  const working = { ...READERS };
  const fail = () => assert.fail('broken on purpose');
  const broken = method === 'render' ? { render: fail, renderInSteps: fail } : { [method]: fail };
  for (const kind of KINDS) READERS[kind] = (...args) => Object.assign(working[kind](...args), broken);
  try {
    return await work();
  } finally {
    Object.assign(READERS, working);
  }
}

holds(
  '8: a fault gives the original result and is logged, and the next result is shortened again',
  40,
  kinds,
  fc.constantFrom('write', 'end', 'render'),
  fc.boolean(),
  async (kind, method, isWrapped) => {
    const logged = [];
    const session = createSession({ budget: 1000, dedupe: false, log: (line) => logged.push(line) });
    const output = outputOf(kind, 500);
    const call = isWrapped ? terminal('report', output) : { tool: 'report', result: output };
    const { text, mode } = await withBroken(method, () => session.compact(call));
    assert.deepEqual([text === call.result, mode], [true, 'unchanged']);
    assert.match(logged.join(), /broken on purpose/);
    assert.equal((await session.compact(call)).mode, 'compacted');
  },
);

/** Shortens some output, and returns the copy that its digest names, if any. */
async function copyOf(session, output) {
  const { text } = await session.compact({ tool: 'report', result: output });
  return /saved as (.*?\.txt)/.exec(text)?.[1];
}

holds(
  '8: copies are whole, and stay within their cap',
  8,
  fc.array(fc.tuple(kinds, fc.integer({ min: 700, max: 1500 })), { minLength: 8, maxLength: 12 }),
  fc.integer({ min: 40_000, max: 90_000 }),
  async (results, cap) => {
    const keep = mkdtempSync(join(folder, 'kept'));
    const session = createSession({ budget: 2000, keep, keepMegabytes: cap / 1e6, dedupe: false });
    for (const [at, [kind, count]] of results.entries()) {
      const output = outputOf(kind, count, at);
      const copy = await copyOf(session, output);
      if (Buffer.byteLength(output) < cap)
        assert.ok(readFileSync(copy, 'utf8') === output, `the copy of ${kind} is whole`);
      const sizes = readdirSync(keep).map((name) => statSync(join(keep, name)).size);
      assert.ok(sizes.reduce((sum, size) => sum + size, 0) <= cap, `${sizes} is within ${cap}`);
    }
  },
);

holds('8: a copy goes once it is too old, and no sooner', 6, fc.integer({ min: 1, max: 30 }), async (keepDays) => {
  const options = { keep: mkdtempSync(join(folder, 'kept')), keepDays };
  const copies = [];
  for (const count of [900, 901]) copies.push(await copyOf(createSession(options), outputOf('log', count)));
  [keepDays + 0.1, keepDays - 0.1].forEach((days, at) => {
    const time = Date.now() / 1000 - days * DAY_SECONDS;
    utimesSync(copies[at], time, time);
  });
  const latest = await copyOf(createSession(options), outputOf('log', 902));
  const left = readdirSync(options.keep).map((name) => join(options.keep, name));
  assert.deepEqual(left.sort(), [copies[1], latest].sort());
});

t.test('8: the command writes nothing to disk', async (t) => {
  const home = join(folder, 'home');
  mkdirSync(home);
  for (const kind of KINDS)
    t.equal(weir([], { input: outputOf(kind, 900), cwd: home, env: { HOME: home, TMPDIR: home } }).status, 0);
  t.same(readdirSync(home), []);
});
