// What every kind of text promises.
import { spawnSync } from 'node:child_process';
import fc from 'fast-check';
import t from 'tap';
import { KINDS } from '../../dist/digest/digest.js';
import { Engine } from '../../dist/engine/engine.js';
import { detect } from '../../dist/detect/detect.js';
import { readCommandLine } from '../../dist/readers/command-line.js';
import { DiffParser } from '../../dist/readers/repo/diff/parser.js';
import { routine, seeded } from '../support/index.js';
import { PIECES, sample } from './samples.js';
import { accountsFor, bodyOf, includesAll, report } from './support.js';

const kinds = Object.keys(PIECES);
const kind = fc.constantFrom(...kinds);
const budget = fc.integer({ min: 300, max: 3000 });
const ODD_LINES = [
  '',
  ' ',
  '--',
  '@@ -1 +1,9 @@',
  '@@@ -1 -1 +1 @@@',
  '1c1',
  '+++ b/x',
  '--- a/x',
  '```',
  '"""',
  '/*',
  '====',
  '7|x',
  '\tnew file:   a',
  'Untracked files:',
  './a:',
  '├── a',
  '/',
  '[… lines 1-2]',
  'x'.repeat(2500),
  'commit abcdef0',
  '+😀'.repeat(99),
];

/** Lines of every kind in any order, among odd ones. */
const jumble = fc
  .array(
    fc.oneof(
      fc
        .tuple(kind, fc.nat(30), fc.nat(4))
        .map(([kind, index, from]) => PIECES[kind](index).split('\n').slice(from).join('\n')),
      fc.constantFrom(...ODD_LINES),
      fc.string({ unit: 'grapheme' }),
    ),
    { maxLength: 120, size: 'max' },
  )
  .map((parts) => parts.join('\n'));

t.test('any text as any kind gives a digest within its budget, and never an empty one', async (t) => {
  const escaped = (text) => JSON.stringify(text).length - 2;
  const holds = (input, kind, budget, measure) => {
    const { text, mode } = report(input, { kind, budget, exitCode: 1 }, { measure });
    const says =
      mode === 'unchanged' || input.trim() === '' || bodyOf(text).some((row) => !/^\[… lines? [\d-]+\]$/.test(row));
    return (measure?.(text) ?? text.length) <= budget && text.isWellFormed() && says;
  };
  t.doesNotThrow(() =>
    fc.assert(fc.property(jumble, kind, budget, fc.constantFrom(undefined, escaped), holds), seeded(250)),
  );
  for (const kind of kinds) t.ok(holds(sample(kind, 500), kind, 300, escaped), kind);
});

t.test('the digest depends neither on chunks nor on earlier looks', async (t) => {
  const holds = (input, kind, size) => {
    const engine = new Engine({ kind, budget: 900 });
    const bytes = Buffer.from(input);
    for (let at = 0; at < bytes.length; at += size) {
      engine.write(bytes.subarray(at, at + size));
      if (at % (size * 8) === 0 && engine.report().text.length > 900) return false;
    }
    engine.end();
    return engine.report().text === report(input, { kind, budget: 900 }).text;
  };
  // The start is long enough for the kind to be settled, so that a look sees the reader that goes on.
  const input = fc.tuple(kind, jumble).map(([kind, rest]) => sample(kind, 600).slice(0, 17_000) + rest);
  t.doesNotThrow(() =>
    fc.assert(
      fc.property(input, fc.option(kind, { nil: undefined }), fc.integer({ min: 200, max: 3000 }), holds),
      seeded(25),
    ),
  );
});

t.test("shown lines are the input's own, and every gap has its true numbers", async (t) => {
  const holds = (kind, count, budget) => {
    const input = sample(kind, count);
    const own = input.split('\n');
    const { text, shown } = report(input, { kind, budget });
    const gaps = [...text.matchAll(/^\[… lines? (\d+)(?:-(\d+))?\]$/gm)].map(([, first, last = first]) => [
      +first,
      +last,
    ]);
    const starts = new Set([...shown.map(({ line }) => line), own.length]);
    const isFolded = (text) =>
      kind === 'git-log' && input.includes(`commit ${text.slice(0, 12)}`) && input.includes(text.slice(13));
    return (
      shown.every(({ line, text }) => text === own[line - 1] || isFolded(text)) &&
      gaps.every(([first, last]) => first <= last && starts.has(last + 1)) &&
      shown.every(({ line }) => !gaps.some(([first, last]) => first <= line && line <= last))
    );
  };
  t.doesNotThrow(() => fc.assert(fc.property(kind, fc.integer({ min: 150, max: 400 }), budget, holds), seeded(50)));
  for (const kind of ['source', 'prose', 'diff', 'git-status']) {
    for (const budget of [300, 1000, 4000]) {
      const input = sample(kind, 300);
      const { text, shown } = report(input, { kind, budget });
      const rows = new Set(input.split('\n'));
      const quoted = text
        .split('\n')
        .filter((row, at) => at === 0 || row.startsWith('[… line') || rows.has(row.replace(/ {2}\[×.*/, '')));
      if (shown.length > 0) accountsFor(t, quoted.join('\n').replace(/ {2}\[×.*/g, ''), input);
    }
  }
});

t.test('a wrong guess is harmless', async (t) => {
  const failure = 'FATAL quorum ledger diverged, shutting down';
  for (const kind of kinds) {
    includesAll(t, report(`${routine(2000)}${failure}\n${routine(2000)}`, { kind }).text, [failure]);
    includesAll(t, report(`${sample(kind, 900)}${failure}\n${sample(kind, 900)}`, {}).text, [failure]);
    const engine = new Engine({});
    engine.write(sample(kind, 900));
    engine.write('something broke\n', true);
    engine.write('half a li');
    includesAll(t, engine.report().text, ['2> something broke', 'half a li']);
  }
});

t.test('detection and diff parsing take anything', async (t) => {
  const command = fc.oneof(fc.string(), fc.constantFrom('git diff', 'git log', 'git status', 'rg x', 'ls', 'cat'));
  const holds = (input, command) => {
    const parser = new DiffParser();
    const marks = { added: /^[ +-]*[+>]/, removed: /^[ +-]*[<-]/, hunk: /^[\d@]/ };
    const isSound = input.split('\n').every((text) => marks[parser.read(text)]?.test(text) ?? true);
    return isSound && KINDS.includes(detect(Buffer.from(input), { command: readCommandLine(command) }).kind);
  };
  t.doesNotThrow(() => fc.assert(fc.property(jumble, command, holds), seeded(300)));
});

t.test('what is held does not grow with the input', async (t) => {
  const script = `
    import { Engine } from '${new URL('../../dist/engine/engine.js', import.meta.url)}';
    import { PIECES, stream } from '${new URL('samples.js', import.meta.url)}';
    for (const kind of Object.keys(PIECES)) {
      const engine = new Engine({ kind });
      for (const chunk of stream(kind, 3e6)) engine.write(chunk);
      gc();
      console.log(kind, process.memoryUsage().heapUsed / 2 ** 20, engine.inputChars);
    }`;
  const { stdout } = spawnSync(process.execPath, ['--expose-gc', '--input-type=module', '-e', script], {
    encoding: 'utf8',
  });
  const rows = stdout.trim().split('\n');
  t.equal(rows.length, kinds.length);
  for (const row of rows) t.ok(row.split(' ')[1] < 20, row);
});
