import assert from 'node:assert/strict';
import fc from 'fast-check';
import { compact } from '../../dist/index.js';
import { KINDS } from '../../dist/settings/kinds.js';
import { word } from '../readers/samples.js';
import { routine } from '../support/index.js';
import { budgets, logOf, plainLine } from '../support/texts.js';
import { holds, outputOf } from './outputs.js';

/** Output of any kind that is over its budget, with the kind given or not. */
const overBudget = fc
  .record({
    kind: fc.constantFrom(...KINDS),
    count: fc.integer({ min: 500, max: 1200 }),
    first: fc.nat(9000),
    budget: fc.integer({ min: 1000, max: 6000 }),
    isGiven: fc.boolean(),
  })
  .map(({ kind, count, first, budget, isGiven }) => ({
    kind,
    first,
    input: outputOf(kind, count, first),
    options: { budget, kind: isGiven ? kind : undefined },
  }));

holds('7: markers state facts and give no advice', 100, overBudget, async ({ input, options }) => {
  const { text } = await compact(input, options);
  const own = text.match(/\[(?:…|×|weir:|table[,:]|JSON Lines[,:])[^\]]*\]|"_weir\w*":"[^"]*"/g);
  assert.doesNotMatch(own.join('\n'), / --?[a-z]|\b(?:use|run|try|see|read|call|please|should|must|you|re-?\w+ing)\b/i);
});

holds('9: no evidence is cut while there is room', 100, overBudget, async ({ kind, input, options }) => {
  fc.pre(kind !== 'binary');
  const { text } = await compact(input, options);
  assert.ok(text.length >= 0.9 * options.budget, `${kind}: ${text.length} of ${options.budget}`);
});

holds(
  '9: a failure is clipped only in a full digest',
  40,
  fc.integer({ min: 50, max: 4000 }),
  fc.integer({ min: 300, max: 30_000 }),
  async (words, budget) => {
    const failure = `ERROR ${Array.from({ length: words }, (_, index) => word(index)).join(' ')}`;
    const { text } = await compact(`${routine(900)}${failure}\n${routine(900)}`, { budget });
    assert.ok(text.includes(failure) || text.length >= 0.9 * budget, `${text.length} of ${budget}`);
  },
);

/** For each kind that has owners: what finds a line that needs one, and gives the text that must stand above it. */
const OWNERS = {
  log: [/^ +\d+:1 +error +(\w+)/gm, (name) => `/app/${name}.js`],
  csv: [/^[a-z]+,[a-z]+,\d+$/gm, () => 'name,owner,size'],
  table: [/^[a-z]+ +[a-z]+ +\d+$/gm, () => 'NAME'],
  tree: [/^ +image: (\w+)/gm, (name) => `- name: ${name}`],
  json: [/"size":\d+/g, () => '"name"'],
  diff: [/^ def (\w+)/gm, (name) => `/${name}.py`],
  source: [/^ +return value \+ (\d+)/gm, (index) => `def ${word(Number(index))}(`],
  prose: [/^This part tells how (\w+)/gm, (name) => `## About ${name}`],
  html: [/It tells how (\w+)/g, (name) => `About ${name}`],
};

holds('10: a line comes with its owner', 100, overBudget, async ({ kind, input, options, first }) => {
  fc.pre(kind in OWNERS);
  const [needs, ownerOf] = OWNERS[kind];
  const { text } = await compact(input, { ...options, kind, focus: `${word(first + 300)} ${first + 300}` });
  for (const { 1: name, index } of text.matchAll(needs)) assert.ok(text.slice(0, index).includes(ownerOf(name)), text);
});

holds(
  '11: a count of lines alike is theirs, and ends where it says',
  80,
  logOf(plainLine),
  budgets,
  async (text, budget) => {
    const digest = await compact(text, { budget, kind: 'log' });
    const own = text.split('\n');
    const same = own.flatMap((line, at) => (line.startsWith('INFO handled job') ? at + 1 : []));
    const [, count, last] =
      /^INFO handled job .*\[×([\d,]+) alike(?:, last at line (\d+))?\]$/m.exec(digest.text) ?? [];
    // Lines that depart from a constant are counted apart, which logs.test.js holds.
    const figures = same.map((number) => own[number - 1].match(/\d+/g));
    const others = (value, slot) => figures.filter((other) => other[slot] !== value).length;
    const isDeparted = (value, slot) => others(value, slot) > 0 && others(value, slot) <= Math.max(1, same.length / 10);
    fc.pre(count !== undefined && !figures.some((line) => line.some(isDeparted)));
    assert.deepEqual([Number(count.replaceAll(',', '')), Number(last ?? same.at(-1))], [same.length, same.at(-1)]);
  },
);
