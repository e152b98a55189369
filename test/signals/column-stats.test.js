import t from 'tap';
import { parseNumber, smallHash } from '../../dist/signals/numbers.js';
import { Rarity } from '../../dist/signals/rare.js';
import { Distribution } from '../../dist/signals/distribution.js';

t.test('figures are read with their signs, marks and units', async (t) => {
  const figures = {
    ...{ 42: 42, '-12,5': -12.5, '−3': -3, '$1,200.50': 1200.5, '1.234,5 €': 1234.5, '1,234,567': 1234567 },
    ...{ '97%': 97, '80 kg': 80, '1.5 KiB': 1536, '2Mi': 2097152, '2e-3': 0.002, '250ms': 0.25, '3h20m': 12000 },
    ...{ '2m5s': 125, '1:02:03': 3723, '2 ms/op': 0.002, '3 days': 259200, '40 seconds': 40 },
  };
  for (const [text, figure] of Object.entries(figures)) t.equal(parseNumber(text), figure, text);
  for (const text of ['', '-', 'v2', '1.2.3', '10.0.0.1', '2024-05-01', '1/2', '12e4567', '3fa9c1', '7 apples', '12:'])
    t.ok(Number.isNaN(parseNumber(text)), text);
  t.equal(parseNumber('took 12ms, then', 5, 9), 0.012);
});

t.test('a figure is odd by its distance from the others, on either scale', async (t) => {
  const spread = new Distribution();
  for (let at = 0; at < 5000; at++) spread.add(100 + ((at * 37) % 900));
  for (const usual of [150, 500, 999]) t.equal(spread.outlierScore(usual), 0);
  t.ok(spread.add(30_000) > spread.add(3000));
  for (const odd of [3000, 0.5, -1]) t.ok(spread.outlierScore(odd) > 0.3, `${odd}`);
  const ids = new Distribution();
  t.notOk(
    Array.from({ length: 5000 }, (_, id) => ids.add(id + 1))
      .slice(50)
      .some((oddness) => oddness > 0.1),
  );
});

t.test('a value is rare only in a slot of few values', async (t) => {
  const [states, names] = [new Rarity(), new Rarity()];
  for (let at = 0; at < 1000; at++) {
    states.add(smallHash(at === 700 ? 'held' : ['paid', 'sent', 'open'][at % 3]));
    names.add(smallHash(`name-${at}`));
  }
  t.ok(states.rarityOf(smallHash('held')) > 0.9);
  t.equal(states.rarityOf(smallHash('open')), 0);
  t.equal(names.rarityOf(smallHash('name-7')), 0);
  t.same([states.isVaried, names.isVaried], [false, true]);
});
