// Diffs, searches, listings and git's output, of files and commits that are known.
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { word } from '../../readers/samples.js';
import { alikeBy, checkQuotes, counted, dice, range, sum, textOf } from './digest.js';
import { checkPaths, files } from './paths.js';

const total = (all, key) => sum(all.map((file) => file[key]));

/** The rows of a digest before the first that passes a test, and the others. */
function splitAt(body, isFirst) {
  const at = body.findIndex(isFirst);
  return at < 0 ? [body, []] : [body.slice(0, at), body.slice(at)];
}

const splitAtQuotes = (body, lines) =>
  splitAt(body, (row) => row.startsWith('[… ') || lines.includes(row.split('  [×')[0]));

/** Output of a command as it is, or as all that `head` let through. */
const paged = (cases) =>
  fc.tuple(cases, fc.boolean()).map(([{ lines, command, totals, check }, isPart]) => ({
    name: command,
    input: textOf(lines),
    options: { command: isPart ? `${command} | head -${lines.length}` : command },
    check: ({ remarks, body }) => {
      const said = remarks.replace(/(?:^|, )older commits shown as hash and subject$/, '');
      assert.equal(said, totals && isPart ? `this part only: ${totals}` : totals);
      check(body);
    },
  }));

/** One edit that many files have. */
const RENAMED = '+log.warning(x)';

export const diff = paged(
  fc.tuple(files, fc.constantFrom(1, 9)).map(([given, every]) => {
    // Only a diff of few files has room for its changes.
    const all = given
      .filter((_, at) => at % every === 0)
      .map((file, at) => (at % 8 ? { ...file, plus: 1, minus: 1 } : file));
    const lines = all.flatMap(({ path, plus, minus }, at) => [
      ...[`diff --git a/${path} b/${path}`, `--- a/${path}`, `+++ b/${path}`, `@@ -1,${minus + 1} +1,${plus + 1} @@`],
      ` def ${word(at)}():`,
      // A changed line may look like a file's header.
      ...range(minus, (index) => (plus * minus === 1 ? '-log.warn(x)' : `--- ${word(at + index)}`)),
      ...range(plus, (index) => (plus * minus === 1 ? RENAMED : `+++ ${word(3 * at + index)}`)),
    ]);
    const sums = (own) => `+${total(own, 'plus').toLocaleString('en')} -${total(own, 'minus').toLocaleString('en')}`;
    const check = (body) => {
      const [paths, quotes] = splitAtQuotes(body, lines);
      checkPaths(paths, all, (own, isFolder) => (isFolder ? `${counted(own.length, 'file')}, ` : '') + sums(own));
      const renamed = alikeBy(lines.map((line) => line === RENAMED));
      checkQuotes(quotes, lines, {
        alikeOf: (number) => renamed(number) && renamed(number).replace('alike', 'alike edits'),
      });
    };
    return { lines, command: 'git diff', totals: `${counted(all.length, 'file')} ${sums(all)}`, check };
  }),
);

/** How each tool writes the line after a hit, if it does, and what can be counted in its output. */
const SEARCHES = {
  'grep -rn load .': { unit: 'hit' },
  'grep -rn -A1 load .': { unit: 'hit', mark: '-' },
  'ast-grep -A 1 -p load': { unit: 'line', mark: ':' },
  'rg -nU load.+done': { unit: 'line', mark: ':' },
};

export const search = paged(
  fc.tuple(files, fc.constantFrom(...Object.keys(SEARCHES))).map(([all, command]) => {
    const { unit, mark } = SEARCHES[command];
    const lines = all.flatMap(({ path, plus }, at) =>
      range(plus, (hit) => [
        `${path}:${9 * hit + 1}:load(${at % 4 ? word(3 * at + hit) : ''})`,
        ...(mark ? [`${path}${mark}${9 * hit + 2}${mark}done(${word(3 * at + hit)})`] : []),
      ]).flat(),
    );
    const labelOf = (own, isFolder) =>
      counted(total(own, 'plus') * (unit === 'line' ? 2 : 1), unit) +
      (isFolder ? ` in ${counted(own.length, 'file')}` : '');
    const check = (body) => {
      const [paths, quotes] = splitAtQuotes(body, lines);
      checkPaths(paths, all, labelOf);
      const bare = lines.filter((line) => line.endsWith(':load()')).length;
      const alikeOf = (number) => lines[number - 1].endsWith(':load()') && `${bare} alike, across all files`;
      checkQuotes(quotes, lines, { alikeOf });
    };
    return { lines, command, totals: labelOf(all, true), check };
  }),
);

/** The lines of a drawn tree with these paths. */
function drawn(paths, indent = '') {
  const names = [...new Set(paths.map((path) => path.split('/')[0]))];
  return names.flatMap((name, at) => {
    const isLast = at === names.length - 1;
    const below = paths.filter((path) => path.startsWith(`${name}/`)).map((path) => path.slice(name.length + 1));
    return [`${indent}${isLast ? '└' : '├'}── ${name}`, ...drawn(below, indent + (isLast ? '    ' : '│   '))];
  });
}

export const listing = paged(
  files.map((given) => {
    const all = given.map(({ path }, at) => ({ path: `./${at % 50 ? path : path.replace('.py', ' draft 10:30')}` }));
    const labelOf = (own, isFolder) => (isFolder ? counted(own.length, 'entry', 'entries') : '');
    const lines = all.map(({ path }) => path);
    const check = (body) => checkPaths(body, all, labelOf);
    return { lines, command: 'find . -type f', totals: `${labelOf(all, true)} by folder`, check };
  }),
);

const PACKAGES = {
  'cargo tree': { root: 'shop v0.1.0 (/srv/shop)', version: ' v1.2.0' },
  pipdeptree: { root: 'shop==0.1.0', version: ' [required: >=1.0, installed: 1.2.0]' },
};

/** Packages are drawn as files are, but have no paths. */
export const packages = fc
  .tuple(files, fc.constantFrom(...Object.keys(PACKAGES)), fc.boolean())
  .map(([all, command, isTold]) => {
    const { root, version } = PACKAGES[command];
    const lines = [root, ...drawn(all.map(({ path }) => path.slice(0, -3))).map((line) => line + version)];
    const check = ({ remarks, body }) => {
      assert.equal(remarks, '');
      checkQuotes(
        body.filter((row) => !row.startsWith('[… also defined')),
        lines,
      );
    };
    return { name: command, input: textOf(lines), options: { command: isTold ? command : undefined }, check };
  });

const STATES = { ' M': 'not staged, M', 'A ': 'staged, A', MM: 'staged, not staged, MM', '??': 'untracked, ??' };

export const status = paged(
  files.map((given) => {
    const all = given.map(({ path, plus, minus }) => ({ path, code: Object.keys(STATES)[(plus + minus) % 4] }));
    const lines = all.map(({ path, code }) => `${code} ${path}`);
    const sections = all.flatMap(({ code }) => STATES[code].split(', ').slice(0, -1));
    const totals = [...new Set(sections)].map((name) => `${sections.filter((one) => one === name).length} ${name}`);
    const isTitle = (row) => /^\[.*: \d+ paths\]$/.test(row);
    const check = (body) => {
      let [rows, rest] = splitAt(body, isTitle);
      checkQuotes(rows, lines);
      while (rest.length > 0) {
        const own = all.filter(({ code }) => rest[0].startsWith(`[${STATES[code]}:`));
        assert.ok(rest[0].endsWith(`: ${own.length} paths]`), rest[0]);
        [rows, rest] = splitAt(rest.slice(1), isTitle);
        checkPaths(rows, own, (paths, isFolder) => (isFolder ? counted(paths.length, 'path') : ''));
      }
    };
    return { lines, command: 'git status --short', totals: totals.join(', '), check };
  }),
);

/** How each command writes a commit. Only the first two have one entry for each commit. */
const LOGS = {
  'git log': ({ hash, subject }, at) => [
    ...[`commit ${hash.repeat(5)}`, 'Author: Ana <ana@example.com>', 'Date:   Sat Aug 9 23:15:21 2025 +0000', ''],
    ...[`    ${subject}`, ''],
    // A squashed merge quotes the commits that it holds.
    ...(at % 40 === 2 ? [`    commit ${'ab'.repeat(20)}`, ''] : []),
  ],
  'git log --oneline': ({ hash, subject }) => [`${hash} ${subject}`],
  'git reflog': ({ hash, subject }, at) => [
    `${hash} HEAD@{${2 * at}}: reset: moving to HEAD`,
    `${hash} HEAD@{${2 * at + 1}}: commit: ${subject}`,
  ],
  'git log --format=%h%n%p': ({ hash }) => [`${hash} `, `${[...hash].reverse().join('')} `].map((line) => line.trim()),
};

export const log = paged(
  fc
    .tuple(fc.integer({ min: 400, max: 1100 }), dice, fc.constantFrom(...Object.keys(LOGS)))
    .map(([count, roll, command]) => {
      const commits = range(count, (at) => ({
        hash: (0xa0000000 + roll(at, 2 ** 24)).toString(16),
        subject: `${word(at)} the parser`,
      }));
      const entries = commits.map(LOGS[command]);
      const lines = entries.flat();
      const check = (body) =>
        checkQuotes(body, lines, {
          own: (row, next) => {
            const at = commits.findIndex(({ hash, subject }) =>
              row.startsWith(`${hash.repeat(2).slice(0, 12)} ${subject}`),
            );
            if (at < 0 || lines[next - 1] !== entries[at][0]) return undefined;
            // An older commit has one line. Its body goes unmarked if the next commit follows.
            return /^[\da-f]{12} /.test(body[body.indexOf(row) + 1] ?? `${'0'.repeat(12)} `) ? entries[at].length : 5;
          },
        });
      return { lines, command, totals: Object.keys(LOGS).indexOf(command) < 2 ? counted(count, 'commit') : '', check };
    }),
);
