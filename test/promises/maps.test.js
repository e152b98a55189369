// The oracle for the maps of large files: each statement is checked against a file whose definitions are known.
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { createSession } from '../../dist/index.js';
import { word } from '../readers/samples.js';
import { checkQuotes, dice, range, textOf } from './oracle/digest.js';
import { holds } from './outputs.js';

const steps = (roll, end = '') =>
  range(2 + (roll % 9), (step) => `    value = adjust_${word(roll + step)}(value)${end}`);

/** Each gives the lines of one function. Some have text at the margin, which must not end it. */
const LANGUAGES = {
  'a.py': (name, roll) => [
    `def ${name}(value):`,
    ...(roll % 5 ? [] : ['    run("""', 'def quoted(text):', '""")']),
    ...steps(roll),
  ],
  'a.js': (name, roll) => [
    `export function ${name}(value) {`,
    ...(roll % 5 ? [] : ['    run(`', 'function quoted() {', '`);']),
    ...[...steps(roll, ';'), '}'],
  ],
  'a.c': (name, roll) => [`static int ${name}(int value)`, '{', ...steps(roll, ';'), 'out:', '    return value;', '}'],
};

const files = fc.tuple(fc.constantFrom(...Object.keys(LANGUAGES)), fc.integer({ min: 130, max: 900 }), dice);

holds(
  'a map covers every definition with its true lines, and a body is whole or absent',
  30,
  files,
  async ([path, count, roll]) => {
    const lines = [];
    const spans = range(count, (at) => {
      const name = `do_${word(at)}`;
      const first = lines.length + 1;
      const last = lines.push(...LANGUAGES[path](name, roll(at, 1000)));
      lines.push('');
      return { name, first, last };
    });
    lines.pop();
    const wanted = spans[roll(count, count)];
    const call = { tool: 'read_file', args: { path }, result: textOf(lines), intent: `Fix ${wanted.name}.` };
    const { text } = await createSession().compact(call);
    assert.ok(text.length <= 6000);
    const [, map, ...body] = text.trimEnd().split('\n');
    const [, lineCount, entries] = /^\[weir: map of lines 1-(\d+), [^:]+: (.*)\]$/.exec(map);
    assert.equal(Number(lineCount), lines.length);
    let next = 0;
    for (const entry of entries.split(', ')) {
      const [, from, to = from, first, last] = /^(\w+)(?: to (\w+))? (\d+)-(\d+)$/.exec(entry);
      assert.deepEqual([from, Number(first)], [spans[next].name, spans[next].first]);
      next = spans.findIndex(({ name }) => name === to);
      assert.equal(Number(last), spans[next++].last, entry);
    }
    assert.equal(next, count);
    assert.ok(entries.includes(`${wanted.name} ${wanted.first}-${wanted.last}`));
    const quoted = checkQuotes(body, lines);
    for (const span of spans) {
      const shown = quoted.filter((line) => span.first <= line && line <= span.last).length;
      assert.ok(shown === span.last - span.first + 1 || (shown === 0 && span !== wanted), span.name);
    }
  },
);
