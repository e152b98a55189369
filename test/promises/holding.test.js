import t from 'tap';
import { Engine } from '../../dist/engine/engine.js';
import { KINDS } from '../../dist/settings/kinds.js';
import { lines } from '../support/index.js';
import { OUTPUTS } from './outputs.js';

/** About how many bytes can be reached from a value. */
function sizeOf(root) {
  const seen = new Set([root]);
  let size = 0;
  for (const value of seen) {
    const isFlat = typeof value === 'string' || ArrayBuffer.isView(value);
    const members = isFlat
      ? []
      : value instanceof Map || value instanceof Set
        ? [...value].flat()
        : Object.values(value);
    size += isFlat ? (value.byteLength ?? value.length) : 16 + 8 * members.length;
    for (const member of members) if (member && ['object', 'string'].includes(typeof member)) seen.add(member);
  }
  return size;
}

t.test('6: what is held does not grow with the input, of any kind', async (t) => {
  t.same(Object.keys(OUTPUTS).sort(), [...KINDS].sort());
  for (const [kind, { head = '', piece }] of Object.entries(OUTPUTS)) {
    const engine = new Engine({ kind });
    engine.write(head);
    // Tables fill and are emptied in turn, so the first half gives the most that has been held.
    const sizes = [0, 1, 2, 3].map((part) => {
      engine.write(lines(part === 3 ? 45_000 : 15_000, (index) => piece(15_000 * part + index)));
      return sizeOf(engine);
    });
    t.ok(sizes[3] < 1.3 * Math.max(...sizes.slice(0, 3)), kind, { sizes });
  }
});
