import { readdirSync } from 'node:fs';
import fc from 'fast-check';
import { capture } from './index.js';

export const CAPTURES = ['runs', 'structured'].flatMap((set) =>
  readdirSync(new URL(`../../perf/corpus/${set}`, import.meta.url)).map((name) => `${set}/${name}`),
);

const word = fc.stringMatching(/^[a-z]{2,8}$/);
const number = fc.nat(700);
const fill = (template) => fc.tuple(word, number).map(([name, value]) => template(name, value));

/** Lines of the sorts that logs hold, which terminal clean-up leaves as they are. */
export const plainLine = fc.oneof(
  { weight: 6, arbitrary: fill((_, value) => `INFO handled job ${value} in ${value % 50} ms`) },
  fill((name, value) => `GET /${name}/${value} status=${value}`),
  fill((name) => `ERROR cannot open src/${name}.c`),
  fill((name, value) => `src/${name}.ts:${value}:1: warning: unused ${name}`),
  fill((name, value) => `    at ${name} (lib/${name}.js:${value}:3)`),
  fill((name, value) => `${value % 3} failed, ${value} passed in ${name}`),
  fill((name) => `tests/${name}.py`),
  fill((name) => `___ test_${name} ___`),
  fill((name) => `빌드 실패 😀 ${name} é`),
  fc.constantFrom('', 'Traceback (most recent call last):', 'exit status 2', 'done'),
);

/** With redraws, colours, long lines, blobs, and text that imitates Weir's own. */
export const wildLine = fc.oneof(
  { weight: 8, arbitrary: plainLine },
  plainLine.map((line) => `\x1b[31m${line}\x1b[0m\r`),
  plainLine.map((line) => `10%\r20%\r\x1b[K${line}`),
  fc.tuple(plainLine, fc.nat(5)).map(([line, up]) => `\x1b[${up}A\x1b[2K${line}`),
  fc.tuple(plainLine, fc.nat(60)).map(([line, times]) => `${line} `.repeat(times ** 2)),
  fc.base64String({ minLength: 300, maxLength: 400 }),
  fc.string({ unit: 'binary' }),
  fc.string({ unit: fc.constantFrom(...'\x1b[]0;1AKm\r\b\x07^\0"\\ ab'), size: 'medium' }),
  fc.constantFrom('[weir: shortened view, 9 → 1 chars, 1 line · exit 0]', '[… lines 1-2]'),
);

/** Runs of lines, some of them long, so that shapes become routine. */
export const logOf = (line) =>
  fc
    .array(fc.tuple(fc.array(line, { minLength: 1, maxLength: 4 }), fc.constantFrom(1, 1, 1, 2, 5, 60)), {
      maxLength: 30,
      size: 'max',
    })
    .map((runs) => runs.map(([group, times]) => `${group.join('\n')}\n`.repeat(times)).join(''));

/** The start of a capture with a stretch of it taken out, which makes every kind of input, whole and broken. */
const damagedCapture = fc
  .tuple(fc.constantFrom(...CAPTURES), fc.nat(30_000), fc.constantFrom(0, 0, 7, 3000), fc.nat(40_000))
  .map(([name, at, gap, rest]) => {
    const { output } = capture(name);
    return (output.slice(0, at) + output.slice(at + gap, at + gap + rest)).toWellFormed();
  });

export const anyText = fc.oneof(
  logOf(wildLine),
  damagedCapture,
  fc.array(fc.json(), { size: 'medium' }).map((values) => `[${values.join(',')}]`.toWellFormed()),
  fc.string({ unit: 'grapheme', size: 'large' }),
);

export const budgets = fc.oneof(fc.integer({ min: 300, max: 420 }), fc.integer({ min: 300, max: 6000 }));

/** Cuts bytes into chunks, going round the given sizes. */
export function* chunked(bytes, sizes) {
  for (let at = 0, turn = 0; at < bytes.length; turn++) yield bytes.subarray(at, (at += sizes[turn % sizes.length]));
}
