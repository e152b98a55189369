import assert from 'node:assert/strict';
import fc from 'fast-check';
import t from 'tap';
import { createCompactor } from '../../dist/index.js';
import { seeded } from '../support/index.js';

/** Writes the input in chunks of these sizes, in turn, with a snapshot after the first few. */
function digestOf(input, options, sizes) {
  const compactor = createCompactor(options);
  const bytes = Buffer.from(input);
  for (let at = 0, turn = 0, size; at < bytes.length; at += size, turn++) {
    size = sizes?.[turn % sizes.length] ?? bytes.length;
    compactor.write(bytes.subarray(at, at + size));
    if (sizes && turn < 4) assert.ok(compactor.snapshot().text.length <= options.budget);
  }
  compactor.end();
  return compactor.digest;
}

const holds = (name, runs, ...parts) =>
  t.test(name, (t) => t.resolves(fc.assert(fc.asyncProperty(...parts), { ...seeded(runs), endOnFailure: true })));

const budget = fc.oneof(fc.constant(300), fc.integer({ min: 300, max: 5000 }));
const sizes = fc.array(fc.oneof(fc.integer({ min: 1, max: 40 }), fc.integer({ min: 4000, max: 20000 })), {
  minLength: 1,
  maxLength: 5,
});
const key = fc.oneof(fc.constantFrom('id', 'status', 'error', 'output', 'message', '_weir', '…', ''), fc.string());
const text = fc.oneof(
  fc.string({ unit: 'binary' }),
  fc.constantFrom('ok', 'failed', '[… 3 items]'),
  fc
    .tuple(fc.constantFrom('error: no "x"\n', '\\', '😀', '[{"a":1},', 'a, b '), fc.integer({ min: 1, max: 4000 }))
    .map(([unit, count]) => unit.repeat(count)),
);
const scalar = fc.oneof(fc.constantFrom(null, true, false), fc.integer(), fc.double(), text);
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    scalar,
    fc.array(tie('value'), { maxLength: 7 }),
    fc.dictionary(key, tie('value'), { maxKeys: 7 }),
  ),
}));
const small = fc.oneof(
  fc.constantFrom(null, true, 'ok', 'failed', '', 'a\nb', [], [1, 'x'], { code: 7 }),
  fc.integer(),
  fc.string(),
);
/** A long list of like records, with a few unlike ones among them. */
const list = fc
  .tuple(
    fc.dictionary(key, small, { maxKeys: 5 }),
    fc.array(fc.tuple(fc.nat(1500), key, small), { maxLength: 12 }),
    fc.integer({ min: 6, max: 1500 }),
  )
  .map(([usual, changes, length]) => {
    const records = Array.from({ length }, (_, index) => ({ n: index, ...usual }));
    for (const [at, name, other] of changes) records[at % length][name] = other;
    return records;
  });
const json = fc
  .tuple(fc.oneof(value, list, fc.record({ data: list, more: value })), fc.constantFrom(0, 1))
  .map(([document, indent]) => JSON.stringify(document, null, indent));
const noise = fc
  .array(
    fc.oneof(
      fc.constantFrom(...'{}[]":,\\\n\t; 1', 'true', 'nul', '"a":', '\r\n', 'error'),
      fc.string({ unit: 'binary' }),
    ),
    { size: 'medium' },
  )
  .map((parts) => parts.join(''));
const rows = list.map((records) => records.map((record) => Object.values(record).join(',')).join('\n'));
const records = list.map((all) => all.map((record) => JSON.stringify(record)).join('\n'));
const damaged = fc
  .tuple(fc.oneof(json, rows, records), fc.nat(), noise, fc.boolean())
  .map(([whole, at, junk, isCut]) => {
    const cut = at % (whole.length + 1);
    return whole.slice(0, cut) + junk + (isCut ? '' : whole.slice(cut));
  });
const anything = fc.oneof(
  damaged,
  damaged,
  noise.map((junk) => junk.repeat(30)),
);
const kind = fc.constantFrom('json', 'jsonl', 'csv');

holds('valid JSON gives valid JSON within the budget', 60, json, budget, async (input, budget) => {
  const { text, mode } = await digestOf(input, { budget, kind: 'json', exitCode: 1, command: 'tool --json "x"' });
  const digest = JSON.parse(text);
  assert.ok(text.length <= budget && text.isWellFormed());
  if (mode === 'unchanged') return;
  assert.doesNotMatch(digest._weir, /JSON (?:invalid|unfinished)/);
  assert.ok(Object.keys(digest).length > 1 && !('_weir_after' in digest));
});

holds('a list spends its budget, and its markers account for every item', 30, list, budget, async (all, budget) => {
  const { text, mode } = await digestOf(JSON.stringify(all), { budget: budget + 1200, kind: 'json' });
  fc.pre(mode === 'compacted');
  const counts = JSON.parse(text).items.map((item) => {
    if (typeof item === 'string') return Number(item.replace(/\D/g, ''));
    return item._weir_total ? 0 : 1;
  });
  assert.equal(
    counts.reduce((sum, count) => sum + count),
    all.length,
  );
  if (counts.some((count) => count > 1)) assert.ok(text.length >= 0.9 * (budget + 1200));
});

holds(
  'any text gives a digest within the budget, and never an empty one',
  70,
  anything,
  kind,
  budget,
  async (input, kind, budget) => {
    const { text, mode } = await digestOf(input, { budget, kind });
    assert.ok(text.length <= budget && text.isWellFormed());
    if (mode === 'unchanged' || !/[a-z]/.test(input)) return;
    if (kind === 'json') assert.ok(Object.keys(JSON.parse(text)).length > 1);
    else assert.ok(text.trimEnd().includes('\n'));
  },
);

holds(
  'neither chunks nor snapshots change the digest',
  30,
  fc.oneof(json, anything),
  kind,
  budget,
  sizes,
  async (input, kind, budget, sizes) => {
    const options = { budget, kind, intent: 'the code that failed' };
    assert.equal((await digestOf(input, options, sizes)).text, (await digestOf(input, options)).text);
  },
);

holds('reading records by their layout changes no digest', 20, list, fc.constantFrom(0, 1), async (all, indent) => {
  // A key spelled with an escape matches no layout. The spaces make both inputs as long.
  const spelled = (name) => JSON.stringify(all, null, indent).replaceAll(/(?<=\{\s*)"n":/g, name);
  const [fast, slow] = await Promise.all(
    ['"n"     :', '"\\u006e":'].map((name) => digestOf(spelled(name), { budget: 1500, kind: 'json' })),
  );
  if (fast.mode !== 'unchanged') assert.equal(fast.text, slow.text);
});

holds(
  'nor does reading the members of a wide object by a pattern',
  10,
  fc.array(small, { minLength: 5 }),
  async (values) => {
    const spelled = (name, space) => {
      const members = Array.from(
        { length: 900 },
        (_, at) => `"${name}${at}"${space}:${JSON.stringify(values[at % values.length])}`,
      );
      return digestOf(`{${members.join(',')}}`, { kind: 'json' });
    };
    assert.equal((await spelled('n', '     ')).text, (await spelled('\\u006e', '')).text);
  },
);
