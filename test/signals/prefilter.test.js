import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import t from 'tap';
import { codesOf } from '../../dist/signals/codes.js';
import { classifySeverity } from '../../dist/signals/failure.js';
import { verdictOf } from '../../dist/signals/patterns.js';
import { mayBeFailure, prefilter } from '../../dist/signals/prefilter.js';
import { capture, seeded } from '../support/index.js';
import { CAPTURES } from '../support/texts.js';

function assertAgrees(line) {
  const { groups } = prefilter(line);
  assert.equal(classifySeverity(line, groups), classifySeverity(line), line);
  assert.equal(verdictOf(line, groups), verdictOf(line), line);
  assert.equal(codesOf(line, groups), codesOf(line), line);
}

/** The patterns' own sources, so that a word added without its stem fails here. */
const PATTERNS = ['failure', 'patterns', 'printed'].flatMap((name) => {
  const code = readFileSync(new URL(`../../src/signals/${name}.ts`, import.meta.url), 'utf8');
  return [...code.matchAll(/(?<=[ [(])\/(?![*/ ])((?:\\.|\[(?:\\.|[^\\\]])*\]|[^\\/[\n])+)\//g)].map(
    ([, source]) => source,
  );
});

/** fast-check makes no text for what only looks around, so the texts match nearly, and mostly in full. */
function textsLike(source) {
  const plain = source.replaceAll(/\(\?<?[=!](?:\\.|\[(?:\\.|[^\\\]])*\]|\([^()]*\)|[^\\()[])*\)|\\b/g, '');
  return fc.stringMatching(new RegExp(`^(?:${plain.replaceAll(/\{([0-4]),\d{2,3}\}/g, '{$1,5}')})$`), {
    size: 'xsmall',
  });
}

t.test('the prefilter changes no judgement of text that is made from the patterns', async (t) => {
  t.ok(PATTERNS.length > 50);
  const around = fc.constantFrom('', '', '', ' ', '  ', 'INFO ', 'a: ', '7', 'x', '_', 'é', ' 0 errors', 'a-error');
  for (const source of PATTERNS) {
    const line = fc.tuple(around, textsLike(source), around).map((parts) => parts.join(''));
    fc.assert(fc.property(line, assertAgrees), seeded(400));
  }
});

t.test('the prefilter changes no judgement in the captures', async (t) => {
  const all = CAPTURES.flatMap((name) => capture(name).output.split('\n'));
  for (const line of all) assertAgrees(line.slice(0, 400));
  t.ok(all.length > 1000);
});

t.test('a time is no place in a file', async (t) => {
  t.notOk(mayBeFailure('10:20:30 took a while'));
  t.ok(mayBeFailure('a.c:20:30: takes a while'));
});

t.test('a text that is too long for the scanner passes the prefilter', async (t) => {
  t.ok(mayBeFailure(`${'a '.repeat(100_000)}failed`));
});
