import fc from 'fast-check';
import t from 'tap';
import { Reservoir } from '../dist/bounded/reservoir.js';
import { Ring } from '../dist/bounded/ring.js';
import { Sketch } from '../dist/bounded/sketch.js';
import { HashTable } from '../dist/bounded/table.js';
import { seeded } from './support/index.js';

const capacities = fc.integer({ min: 1, max: 12 });
const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);

t.test('a ring holds the last items, oldest first', async (t) => {
  const property = fc.property(capacities, fc.array(fc.nat(), { size: 'medium' }), (capacity, items) => {
    const ring = new Ring(capacity);
    for (const item of items) ring.push(item);
    return same(ring.toArray(), items.slice(-capacity));
  });
  t.doesNotThrow(() => fc.assert(property, seeded(200)));
});

t.test('a reservoir holds the highest priorities, and the earlier of equals', async (t) => {
  const property = fc.property(capacities, fc.array(fc.nat(9), { size: 'medium' }), (capacity, priorities) => {
    const reservoir = new Reservoir(capacity);
    priorities.forEach((priority, index) => reservoir.offer(index, priority));
    const best = [...priorities.keys()].sort((a, b) => priorities[b] - priorities[a]).slice(0, capacity);
    return same(
      reservoir.toArray(),
      best.sort((a, b) => a - b),
    );
  });
  t.doesNotThrow(() => fc.assert(property, seeded(200)));
});

t.test('the best few of a reservoir are what a smaller one would hold', async (t) => {
  const property = fc.property(capacities, fc.array(fc.nat(9), { size: 'medium' }), (count, priorities) => {
    const [small, large] = [new Reservoir(count), new Reservoir(3 * count)];
    priorities.forEach((priority, index) => [small, large].forEach((reservoir) => reservoir.offer(index, priority)));
    return same(large.toArray(count), small.toArray());
  });
  t.doesNotThrow(() => fc.assert(property, seeded(200)));
});

t.test('a table tells keys apart by both halves as it grows, and can be thinned', async (t) => {
  const table = new HashTable(2000);
  for (let key = 0; key < 2000; key++) table.set(key % 50, -key, key);
  t.equal(table.isFull, true);
  t.equal(table.get(7, -1507), 1507);
  t.equal(table.get(8, -1507), undefined);
  table.retain((value) => value % 2 === 0);
  t.same([table.isFull, table.get(7, -1507), table.get(8, -1508)], [false, undefined, 1508]);
});

t.test('a sketch keeps a frequent hash above the noise of a long stream', async (t) => {
  const sketch = new Sketch(1024);
  for (let turn = 1; turn < 100_000; turn++) sketch.add(turn % 10 === 0 ? 5 : Math.imul(turn, 0x9e3779b1) >>> 8);
  t.ok(sketch.add(5) > 20);
  t.ok(sketch.add(6) < 8);
});
