// Promises 7 and 12: a session says how the rest can be had, as a fact, and asking again leads there.
import { deepStrictEqual, doesNotMatch, equal, match, ok } from 'node:assert/strict';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import t from 'tap';
import { createSession } from '../../dist/index.js';
import { readFile, terminal } from '../session/support.js';
import { holds, outputOf, OUTPUTS } from './outputs.js';

const keep = mkdtempSync(join(tmpdir(), 'weir-'));
t.teardown(() => rmSync(keep, { recursive: true }));

const MAX_CALLS = 200;
const DIRECTIONS =
  /\b(?:you|your|please|should|must|try|use|see|instead|do not)\b|(?:: |· )(?:read|call|run|ask) (?!with)/i;

const outputs = fc
  .record({
    kind: fc.constantFrom(...Object.keys(OUTPUTS)),
    count: fc.integer({ min: 500, max: 900 }),
    budget: fc.integer({ min: 700, max: 1500 }),
  })
  .map(({ kind, count, budget }) => ({ text: outputOf(kind, count).trimEnd(), budget }));

const sessionOf = (budget, more) => createSession({ budget, minSaving: 1, dedupeMinChars: 0, ...more });
const payloadOf = (text) => {
  const { content, output } = JSON.parse(text);
  return content ?? output;
};
const notesIn = (text) => text.match(/\[weir: [^\n\]]*|"_weir":"[^"]*/g) ?? [];

/** Makes a call until its answers stop changing, and gives them all. */
async function askUntilDone(session, call) {
  const answers = [];
  while (answers.length < 3 || answers.at(-1).mode !== 'duplicate') {
    answers.push(await session.compact({ ...call, id: `call_${answers.length}` }));
    ok(answers.length < MAX_CALLS, 'the pages end');
    if (answers[0].mode === 'unchanged') break;
  }
  return answers;
}

/** Checks each line of a page against the input, by the numbers that its markers give. Returns those numbers. */
function linesOfPage(page, lines) {
  const numbers = [];
  let next = 1;
  for (const line of page.split('\n')) {
    const [, first, last = first] = /^\[… lines? (\d+)(?:-(\d+))?\]$/.exec(line) ?? [];
    if (first) next = Number(last) + 1;
    else if (!line.startsWith('[weir: ')) {
      equal(line, lines[next - 1]);
      numbers.push(next++);
    }
  }
  return numbers;
}

holds(
  '12: the same read again gets a stub, and then every hidden line',
  40,
  outputs,
  fc.boolean(),
  async ({ text, budget }, isCat) => {
    const call = isCat ? terminal('cat data/input', text) : readFile('data/input', text, { limit: 5000 });
    if (!isCat) call.args = { path: 'data/input' };
    const lines = payloadOf(call.result).split('\n');
    const [digest, stub, ...later] = await askUntilDone(sessionOf(budget), call);
    if (!digest.omitted || !/\[[…×]/.test(digest.text)) return;
    match(digest.text, /read_file with offset and limit gives any lines/);
    equal(stub.mode, 'duplicate');
    match(stub.text, new RegExp(`lines ${digest.omitted.ranges[0][0]}\\b.* were left out there`));
    const pages = later.slice(0, -1);
    const shown = new Set(pages.flatMap((page) => linesOfPage(payloadOf(page.text), lines)));
    for (const [first, last] of digest.omitted.ranges)
      for (let line = first; line <= last; line++) ok(shown.has(line), `line ${line}`);
    deepStrictEqual(
      pages.map((page) => page.text.includes('gives the next page')),
      pages.map((page) => page !== pages.at(-1)),
    );
    for (const page of pages) ok(page.text.length <= 5 * budget);
    doesNotMatch(later.at(-1).text, /left out/);
  },
);

holds(
  '12: what is cut from any other output is in a copy, and `cat` of that gives its text',
  40,
  outputs,
  async ({ text, budget }) => {
    const session = sessionOf(budget, { keep });
    const digest = await session.compact(terminal('./report', text));
    if (!/\[[…×]/.test(digest.text)) return;
    const [, path] = /saved as (\S+\.txt)/.exec(digest.text);
    equal(readFileSync(path, 'utf8'), text);
    const page = await session.compact(terminal(`cat ${path}`, text));
    const numbers = linesOfPage(payloadOf(page.text), text.split('\n'));
    equal(numbers[0], 1);
    if (page.mode !== 'unchanged') match(page.text, new RegExp(`\\[… lines? ${numbers.length + 1}\\b`));
  },
);

holds(
  '7: what Weir says in its own name gives no directions',
  25,
  outputs,
  fc.nat(2),
  async ({ text, budget }, way) => {
    const call = [terminal('cat data/input', text), terminal('./report', text), { tool: 'lookup', result: text }][way];
    const answers = await askUntilDone(sessionOf(budget, { keep }), call);
    for (const note of answers.flatMap((answer) => notesIn(answer.text.replaceAll('\\n', '\n'))))
      doesNotMatch(note.replace(/ · (?:last|failing) line: [^·]*/g, ''), DIRECTIONS);
  },
);
