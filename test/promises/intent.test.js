// What an intent cannot cost: it changes nothing unless the output has its words, and it pushes out no failure or total.
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { compact } from '../../dist/index.js';
import { word } from '../readers/samples.js';
import { lines } from '../support/index.js';
import { holds, outputOf, OUTPUTS } from './outputs.js';

const outputs = fc.record({
  kind: fc.constantFrom(...Object.keys(OUTPUTS)),
  count: fc.integer({ min: 60, max: 200 }),
  budget: fc.integer({ min: 1000, max: 4000 }),
});
const intents = fc.array(fc.nat(59), { minLength: 1, maxLength: 30 }).map((indexes) => indexes.map(word).join(' '));

holds('an intent whose words are not in the output changes nothing', 60, outputs, async ({ count, ...options }) => {
  const input = outputOf(options.kind, count);
  const { text } = await compact(input, { ...options, intent: 'Why was the zeppelin more sluggish?' });
  assert.equal(text, (await compact(input, options)).text);
});

holds('an intent pushes out no failure', 60, outputs, intents, async ({ count, ...options }, intent) => {
  const input = `${outputOf(options.kind, count).trimEnd()}\n`;
  const failure = 'fatal: unable to open the store: Permission denied';
  const isShown = async (extra) =>
    (await compact(`${input}${failure}\n`, { ...options, exitCode: 1, ...extra })).text.includes(failure);
  if (await isShown({})) assert.ok(await isShown({ intent }));
});

holds('an intent pushes no failure out of a log', 40, outputs, intents, async ({ count, budget }, intent) => {
  const failures = ['ERROR disk full', 'TypeError: order is undefined', 'FAIL tests/cart.js'];
  const input = lines(3 * count, (i) => (i % count === 30 ? failures[(i - 30) / count] : `INFO sent ${word(i)}`));
  const { text } = await compact(input, { budget, intent });
  for (const failure of failures) assert.ok(text.includes(failure), text);
});
