// Promise 10 for any text with blocks: a line never stands under a heading that is not its own.
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { compact } from '../../dist/index.js';
import { word } from '../readers/samples.js';
import { holds } from './outputs.js';

/** Each layout gives a record's heading and its other lines. `name` occurs in each of them, and in no other record. */
const LAYOUTS = {
  indented: (name, fields) => [`Port ${name} is up`, ...fields.map((field) => `   ${field} of ${name}`)],
  paragraphs: (name, fields) => [`Thread ${name}:`, ...fields.map((field) => `${field} of ${name}`), ''],
  branches: (name, fields) => [`+--- ${name}`, ...fields.map((field) => `|    +--- ${field} of ${name}`)],
  tagged: (name, fields) => [
    `==71== Port ${name}`,
    ...fields.map((field) => `==71==    ${field} of ${name}`),
    '==71==',
  ],
  nested: (name, fields) => [
    `Port ${name}`,
    '',
    ...fields.flatMap((field) => [`  Check: ${field} of ${name}`, '    ok', '']),
  ],
  bracketed: (name, fields) => ['{', `  id: ${name},`, ...fields.map((field) => `  ${field} of ${name},`), '},'],
};

const outputs = fc.record({
  layout: fc.constantFrom(...Object.keys(LAYOUTS)),
  kind: fc.constantFrom('log', 'text', 'tree', undefined),
  count: fc.integer({ min: 80, max: 200 }),
  odd: fc.integer({ min: 10, max: 70 }),
  budget: fc.integer({ min: 800, max: 4000 }),
  exitCode: fc.constantFrom(0, 1),
});

holds('10: a line stands under its own heading', 90, outputs, async ({ layout, count, odd, ...options }) => {
  const fieldsOf = (index) => ['speed', 'duplex', index === odd ? 'overheated' : 'state', 'queue'];
  const records = Array.from({ length: count }, (_, index) =>
    LAYOUTS[layout](`${word(index)}${index}`, fieldsOf(index)),
  );
  // Only a log knows the tag of a process.
  if (layout === 'tagged') options.kind = 'log';
  const { text } = await compact(`${records.flat().join('\n')}\n`, { ...options, focus: 'overheated' });
  assert.match(text, /overheated of/);
  let heading;
  for (const line of text.split('\n').filter((each) => !each.startsWith('[…'))) {
    heading = /^(?:(?:==71== )?Port|Thread|\+---| {2}id:) (\w+)/.exec(line)?.[1] ?? heading;
    const owner = /(?:speed|duplex|overheated|state|queue) of (\w+)/.exec(line)?.[1];
    if (owner) assert.equal(heading, owner, text);
  }
});
