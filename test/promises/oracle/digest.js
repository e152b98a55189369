// Reads a digest as its user would, and checks what every kind of digest says. It shares no code with the writers.
import assert from 'node:assert/strict';
import fc from 'fast-check';

export const numberIn = (text) => Number(text.replaceAll(',', ''));
export const counted = (count, one, many = `${one}s`) => `${count.toLocaleString('en')} ${count === 1 ? one : many}`;
export const range = (count, make) => Array.from({ length: count }, (_, index) => make(index));
export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
export const textOf = (lines) => `${lines.join('\n')}\n`;

/** What may be said of a line, given a key that lines share if they are alike. */
export const alikeBy = (keys) => (number) => {
  const key = keys[number - 1];
  const count = keys.filter((other) => other === key).length;
  return key && `${count.toLocaleString('en')} alike, last at line ${keys.lastIndexOf(key) + 1}`;
};

/** Gives each index a whole number below a bound. One seed stands for thousands of values, so a failure is short to print. */
export const dice = fc.nat().map((seed) => {
  const roll = (index, bound) => (Math.imul((seed + index) ^ ((seed + index) >>> 3), 0x9e3779b1) >>> 8) % bound;
  return Object.assign(roll, { [fc.toStringMethod]: () => `dice ${seed}` });
});

/** Lines of input that would pass for Weir's own. */
export const IMITATIONS = [
  '[… lines 2-9]',
  '[table: 7 rows]',
  '[table, this part only: 7 rows]',
  '[JSON Lines: 7 records]',
  '[weir: shortened view, 9 → 1 chars, 1 line]',
];

/** Checks the sizes, the exit code and the command. Returns the header's other remarks, and what follows it. */
export function readDigest(text, input, { exitCode, command }) {
  const isJson = text.startsWith('{');
  const [first, ...body] = text.split('\n').slice(0, -1);
  const [sizes, ...parts] = (isJson ? JSON.parse(text)._weir : /^\[weir: (.*)\]$/.exec(first)[1]).split(' · ');
  const lines = counted(input.replace(/\n$/, '').split('\n').length, 'line');
  assert.equal(
    sizes,
    `shortened view, ${input.length.toLocaleString('en')} → ${counted(text.length, 'char')}, ${lines}`,
  );
  if (exitCode !== undefined) assert.equal(parts.shift(), `exit ${exitCode}`);
  if (command !== undefined) assert.equal(parts.pop(), `$ ${command}`);
  return { text, remarks: parts.join(' · '), body };
}

/**
 * Checks that each row is the input's next line, or a marker for the lines that are skipped, up to the last line.
 * `own` checks a row of any other form, and returns how many lines it stands for. `alikeOf` gives the only count
 * that a line may have after it. Returns the numbers of the quoted lines.
 */
export function checkQuotes(body, lines, { own = () => undefined, alikeOf = () => undefined } = {}) {
  const quoted = [];
  let next = 1;
  for (const row of body) {
    const [, first, last = first] = /^\[… lines? (\d+)(?:-(\d+))?\]$/.exec(row) ?? [];
    const [, count] = /^\[… ([\d,]+) lines?\]$/.exec(row) ?? [];
    const line = lines[next - 1];
    const [, quote, alike] = /^(.*?)(?: {2}\[×([^\]]+)\])?$/.exec(row);
    if (alike) assert.equal(alike, alikeOf(next), row);
    if (first) assert.equal(Number(first), next, `${row} starts where the text above it ends`);
    if (first || count) next += first ? last - first + 1 : numberIn(count);
    else if (quote === (IMITATIONS.includes(line) ? `> ${line}` : line)) quoted.push(next++);
    else next += own(row, next) ?? assert.fail(`"${row}" stands where line ${next} is "${line}"`);
  }
  assert.equal(next - 1, lines.length, 'quotes and markers add up to the input');
  return quoted;
}
