// Tables whose cells and figures are known, in the layouts and notations that tools print.
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { word } from '../../readers/samples.js';
import { checkQuotes, counted, dice, IMITATIONS, numberIn, range, textOf } from './digest.js';

const two = (number) => String(number).padStart(2, '0');
const thousands = (number, mark) => number.toLocaleString('en').replaceAll(',', mark);

function scaled(number, steps) {
  const [size, unit] = steps.findLast(([least]) => number >= least);
  return size === 1 ? `${number}${unit}` : `${(number / size).toFixed(1)}${unit}`;
}

function elapsed(seconds) {
  const clock = [Math.floor(seconds / 3600) % 24, Math.floor(seconds / 60) % 60, seconds % 60].map(two).join(':');
  return seconds < 86_400 ? clock : `${Math.floor(seconds / 86_400)}-${clock}`;
}

/** How each notation writes a value. Weir must rank those of the first group, and may stay silent on the others. */
const READABLE = {
  plain: String,
  commas: (value) => `${thousands(value, ',')}.00`,
  points: (value) => `${thousands(value, '.')},00`,
  spaces: (value) => `${thousands(value, ' ')},00`,
  noBreakSpaces: (value) => `${thousands(value + 1000, '\xa0')},00`,
  apostrophes: (value) => `${thousands(value, "'")}.00`,
  sizes: (value) =>
    scaled(
      value * 2 ** 30,
      [...'GTP'].map((unit, at) => [1024 ** (at + 3), unit]),
    ),
  elapsed,
};
const DOUBTFUL = {
  bareThousands: (value) => thousands(value, '.'),
  weights: (value) =>
    scaled(value, [
      [1, ' g'],
      [1000, ' kg'],
      [1e6, ' t'],
    ]),
  ages: (value) =>
    scaled(value, [
      [1, ' minutes ago'],
      [1440, ' days ago'],
      [525_600, ' years ago'],
    ]),
  millicores: (value) => (value < 1e6 ? `${value}m` : String(value / 1000)),
  unlimited: (value) => (value < 1e6 ? String(value) : 'unlimited'),
};
export const NOTATIONS = { ...READABLE, ...DOUBTFUL };

/** Rows with a name, a state and a figure, of which one is far above the rest and another fairly far. */
export const rows = fc
  .record({
    count: fc.integer({ min: 320, max: 1300 }),
    notation: fc.constantFrom(...Object.keys(NOTATIONS)),
    roll: dice,
  })
  .map(({ count, notation, roll }) => {
    const peak = 100 + roll(-1, count - 200);
    const all = range(count, (at) => {
      const value = { [peak]: 3_553_000, [peak + 7]: 70_000 }[at] ?? 600 + roll(at, 900);
      const state = at === peak - 9 ? 'failed' : ['ready', 'ready', 'idle'][roll(at + count, 3)];
      return { name: word(at), state, load: NOTATIONS[notation](value), zone: word(roll(at + 2 * count, 4)), value };
    });
    return { all, peak, notation, [fc.toStringMethod]: () => `${count} rows, ${notation}` };
  });

const NAMES = ['name', 'state', 'load', 'zone'];
const delimited = (mark) => (cells) =>
  cells.map((cell) => (cell.includes(mark) || cell.includes('\n') ? `"${cell}"` : cell)).join(mark);
const padded = (cells, mark) =>
  cells
    .map((cell, at) => (at === 2 ? cell.padStart(18) : cell.padEnd(9)))
    .join(mark)
    .trimEnd();
const RULE = `${'-'.repeat(11)}+${'-'.repeat(11)}+${'-'.repeat(20)}+${'-'.repeat(10)}`;

const LAYOUTS = {
  commas: { row: delimited(',') },
  semicolons: { row: delimited(';') },
  tabs: { row: delimited('\t') },
  aligned: { row: (cells) => padded(cells, '   ') },
  psql: { row: (cells) => ` ${padded(cells, ' | ')}`, rule: [RULE], footer: (count) => [`(${count} rows)`] },
};

/** Each changes some rows, or how they are written. Only a table marked `isCountable` must still get its count. */
const FLAWS = {
  none: { isCountable: true },
  longCell: {
    isCountable: true,
    change: (row) => ({ ...row, zone: ['notes', ...IMITATIONS, ...range(55, word)].join('\n') }),
  },
  strayDelimiter: { write: (line) => line.replace(/[,;\t|]/, '$& Jr.$&') },
  strayQuote: { write: (line) => `"${line}` },
  bareLineEnd: { write: (line) => line.replace(/ready|idle/, '$&\nsoon') },
  blankFirstCell: { change: (row) => ({ ...row, name: '' }) },
  blankCells: { change: (row) => ({ ...row, name: '', load: '', value: undefined }) },
  wrappedCell: { write: (line, layout) => `${line}\n${layout.row(['', '', '', 'north'])}` },
  twoLineRows: { every: 1, write: (line, layout) => `${line}\n  ${layout.row(['up', 'since', '12', 'May'])}` },
};

/** Checks each fact of a table's totals against its rows. */
export function checkTotals(line, all, { isPart, names = NAMES } = {}) {
  const [, part, facts] = /^\[table(, this part only)?: (.*)\]$/.exec(line);
  assert.equal(Boolean(part), Boolean(isPart), 'totals say whether they cover only a part');
  const [count, ...others] = facts.split('; ');
  assert.equal(count, counted(all.length, 'row'));
  for (const fact of others) {
    const [, side, column, said] = /^(?:(highest|lowest) )?(\w+): (.*)$/.exec(fact);
    const key = NAMES[names.indexOf(column)];
    if (side) {
      const extreme = Math[side === 'highest' ? 'max' : 'min'](...all.flatMap(({ value }) => value ?? []));
      const { load, name } = all.find(({ value }) => value === extreme);
      assert.equal(`${key}: ${said}`, `load: ${load.replaceAll('\xa0', ' ')} (${name})`, fact);
      continue;
    }
    const tallies = [...said.matchAll(/"([^"]*)" ×(\d+)(?: \((\w+)\))?/g)];
    for (const [, value, times, name] of tallies) {
      const holders = all.filter((row) => row[key] === value);
      assert.deepEqual([numberIn(times), name], [holders.length, name && holders[0].name], fact);
    }
    assert.equal(tallies.length, new Set(all.map((row) => row[key])).size, `${fact} has every value`);
  }
}

const ownTotals = (all, options) => (row) =>
  row.startsWith('[table') ? (checkTotals(row, all, options) ?? 0) : undefined;

/** The halves of broken rows are read as a log, in which lines that differ only in their first word are alike. */
const brokenRowsLike = (lines) => (number) => {
  const afterName = (line) => line.replace(/^\w+/, '');
  const alike = lines.map(afterName).flatMap((rest, at) => (rest === afterName(lines[number - 1]) ? at + 1 : []));
  return `${alike.length} alike, last at line ${alike.at(-1)}`;
};

/** A table's lines, and its rows as they are after a flaw. */
export function tableOf({ all, peak }, layoutName, flawName = 'none') {
  const layout = LAYOUTS[layoutName];
  const { every = 41, change = (row) => row, write = (line) => line } = FLAWS[flawName];
  const isFlawed = (at) => at % every === every - 1 && at !== peak;
  const truth = all.map((row, at) => (isFlawed(at) ? change(row) : row));
  const names = layoutName === 'aligned' ? NAMES.map((name) => name.toUpperCase()) : NAMES;
  const body = truth.map((row, at) => {
    const line = layout.row(NAMES.map((name) => row[name]));
    return isFlawed(at) ? write(line, layout) : line;
  });
  const lines = [layout.row(names), ...(layout.rule ?? []), ...body, ...(layout.footer?.(all.length) ?? [])];
  return { truth, names, lines: lines.join('\n').split('\n') };
}

/** Where the header says that padding was shortened, a run of spaces or dashes may be shorter, and nothing else differs. */
function checkRows(body, remarks, lines, options) {
  if (remarks === '') return checkQuotes(body, lines, options);
  assert.equal(remarks, 'separators and padding shortened');
  const squeezed = (row) => row.replace(/([ -])\1+/g, '$1').trimEnd();
  const rows = body.map((row) => row.replace(/^.*?(?= {2}\[×|$)/, squeezed));
  return checkQuotes(rows, lines.map(squeezed), options);
}

const tables = (layouts, flaws) =>
  fc
    .tuple(rows, fc.constantFrom(...layouts), fc.oneof(fc.constant('none'), fc.constantFrom(...flaws)), fc.boolean())
    .map(([given, layout, flaw, isPart]) => {
      const { truth, names, lines } = tableOf(given, layout, flaw);
      const check = ({ text, remarks, body }) => {
        checkRows(body, remarks, lines, { own: ownTotals(truth, { isPart, names }), alikeOf: brokenRowsLike(lines) });
        if (FLAWS[flaw].isCountable) assert.match(text, /^\[table/m);
        // Spaces in a figure look like those between aligned columns.
        const isReadable = given.notation in READABLE && `${layout} ${given.notation}` !== 'aligned spaces';
        if (flaw === 'none' && isReadable) assert.match(text, /highest load/i);
      };
      const command = isPart ? `report | head -${lines.length}` : undefined;
      return { name: `${layout}, ${flaw}`, input: textOf(lines), options: { command }, check };
    });

export const csv = tables(
  ['commas', 'semicolons', 'tabs'],
  ['longCell', 'strayDelimiter', 'strayQuote', 'bareLineEnd', 'blankCells'],
);

export const table = fc.oneof(
  tables(['aligned'], ['blankFirstCell', 'blankCells', 'wrappedCell', 'twoLineRows']),
  tables(['psql'], ['blankFirstCell', 'blankCells', 'wrappedCell', 'strayDelimiter']),
);

/** Two tables of two commands. Each has its own totals. */
export const mixed = fc.tuple(rows, rows).map((both) => {
  const [first, second] = [tableOf(both[0], 'aligned'), tableOf(both[1], 'tabs')];
  const lines = [...first.lines, '===', ...second.lines];
  const check = ({ text, remarks, body }) => {
    checkRows(body, remarks, lines, {
      own: (row, next) => {
        const { truth, names } = next <= first.lines.length + 1 ? first : second;
        return ownTotals(truth, { names })(row);
      },
    });
    if (both[0].notation !== 'spaces') assert.equal(text.match(/^\[table/gm).length, 2);
  };
  return { input: textOf(lines), options: { command: 'hosts; echo ===; hosts --tsv' }, check };
});
