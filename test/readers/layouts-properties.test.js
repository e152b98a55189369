// Tables, trees and regions take any text, as the other parsers do.
import fc from 'fast-check';
import t from 'tap';
import { Engine } from '../../dist/engine/engine.js';
import { seeded } from '../support/index.js';
import { bodyOf, report } from './support.js';

const STARTS = ['', '  ', '    ', '- ', '  - ', '| ', '│ ', '# ', '<a>', '</a>', '<b c="', '[[', '[', '"', '< ', '\t'];
const WHOLE = [
  '',
  '---',
  '===',
  '+--+--+',
  'NAME   SIZE   STATE',
  'HTTP/1.1 500 No',
  '*** 1. row ***',
  '<?xml?>',
  '{',
  '}',
];
const PARTS = [
  ': ',
  '=',
  '   ',
  ',',
  ';',
  '\t',
  ' | ',
  '"',
  '><',
  '/>',
  ']',
  'name',
  'error',
  'failed',
  'button "b" [ref=e1]',
  '1,5',
  '-3%',
  '12ms',
  '漢',
  '😀',
];
const line = fc.oneof(fc.constantFrom(...WHOLE), {
  weight: 5,
  arbitrary: fc
    .tuple(fc.constantFrom(...STARTS), fc.array(fc.oneof(fc.constantFrom(...PARTS), fc.nat(999)), { maxLength: 8 }))
    .map(([start, parts]) => start + parts.join('')),
});
/** A few lines again and again make a layout, and others break it. */
const text = fc
  .tuple(
    fc.array(line, { maxLength: 6 }),
    fc.array(line, { minLength: 1, maxLength: 4 }),
    fc.integer({ min: 20, max: 200 }),
    fc.array(line, { maxLength: 30 }),
  )
  .map(([top, repeated, times, rest]) =>
    [
      ...top,
      ...Array.from({ length: times }, (_, at) => repeated.map((own) => own.replace(/\d+/, at))).flat(),
      ...rest,
    ].join('\n'),
  );
const options = fc.record({
  budget: fc.integer({ min: 300, max: 3000 }),
  kind: fc.constantFrom('csv', 'table', 'tree', 'text', 'mixed'),
  command: fc.constantFrom(undefined, 'a; echo ===; b', 'a && b'),
  intent: fc.constantFrom(undefined, 'name 17'),
});

const holds = (name, runs, ...property) =>
  t.test(name, async (t) => t.doesNotThrow(() => fc.assert(fc.property(...property), seeded(runs))));

holds('any text gives a digest within its budget', 80, text, options, (input, options) => {
  const digest = report(input, options);
  return digest.text.length <= options.budget && digest.text.isWellFormed() && (digest.text !== '' || input === '');
});

holds(
  'the digest depends neither on chunks nor on earlier looks',
  15,
  text,
  options,
  fc.integer({ min: 50, max: 900 }),
  (input, options, size) => {
    const engine = new Engine(options);
    const bytes = Buffer.from(input);
    for (let at = 0; at < bytes.length; at += size) {
      engine.write(bytes.subarray(at, at + size));
      if (at === size) engine.report();
    }
    engine.end();
    return engine.report().text === report(input, options).text;
  },
);

holds('a marker names the lines between those around it', 50, text, options, (input, options) => {
  const { text: digest, shown, mode } = report(input, options);
  const lines = input.split('\n');
  const isShown = new Set(shown.filter((row) => lines[row.line - 1] === row.text).map((row) => row.line));
  let last = 0;
  return (mode === 'unchanged' ? [] : bodyOf(digest)).every((row) => {
    const [, from, to = from] = /^\[… lines? (\d+)(?:-(\d+))?\]$/.exec(row)?.map((part) => part && Number(part)) ?? [];
    if (!from) return true;
    const isTrue = from > last && to <= lines.length && ![...isShown].some((number) => number >= from && number <= to);
    last = to;
    return isTrue;
  });
});
