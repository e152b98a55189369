// Checks paths that are folded by folder, as diffs, searches, listings and a status show them.
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { word } from '../../readers/samples.js';
import { dice, numberIn, range } from './digest.js';

/** Files in the order of their paths, each with two small figures for its kind to use. */
export const files = fc.tuple(fc.integer({ min: 350, max: 600 }), dice).map(([count, roll]) => {
  const all = range(count, (at) => {
    const folders = range(1 + roll(at, 2), (depth) => word(roll(at + (depth + 1) * count, 5)));
    return {
      path: `${folders.join('/')}/${word(at + 9)}.py`,
      plus: 1 + roll(at + 3 * count, 3),
      minus: roll(at + 4 * count, 3),
    };
  });
  return Object.assign(
    all.sort((a, b) => (a.path < b.path ? -1 : 1)),
    { [fc.toStringMethod]: () => `${count} files` },
  );
});

const FOLDED = /^(?:(\S+\/) {2})?\[([^\]]+)\] (.+)$/;
const ITEM = /\[… ([\d,]+) more\]|([^,[\]]+?)(?: \[([^\]]+)\])?(?:, |$)/gy;
const WHOLE = /^(.+?)(?: {2}\[([^\]]+?)(?: each)?\])?$/;

/** `labelOf` gives what must be said of a file, or of the files under a folder. */
export function checkPaths(rows, all, labelOf) {
  const under = (folder) => all.filter(({ path }) => path.startsWith(folder));
  const named = [];
  const rests = [];
  const checkName = (path, label = '') => {
    const isFolder = path === '' || path.endsWith('/');
    const own = isFolder ? under(path) : all.filter((file) => file.path === path);
    assert.ok(own.length > 0, `the input has the path ${path}`);
    assert.equal(label, labelOf(own, isFolder), path);
    named.push(path);
  };
  for (const row of rows) {
    const [, folder = '', label, items] = FOLDED.exec(row) ?? [];
    if (items === undefined) {
      const [, paths, said] = WHOLE.exec(row);
      for (const path of paths.split(', ')) checkName(path, said);
      continue;
    }
    checkName(folder, label);
    const parts = [...items.matchAll(ITEM)];
    assert.equal(parts.map(([text]) => text).join(''), items);
    for (const [, , name, said] of parts) if (name) checkName(folder + name, said);
    rests.push([folder, numberIn(parts.at(-1)[1] ?? '0')]);
  }
  for (const [folder, more] of rests) {
    const childOf = (path) => /^[^/]*\/?/.exec(path.slice(folder.length))[0];
    const shown = new Set(named.filter((path) => path.startsWith(folder)).map(childOf));
    assert.equal(more, under(folder).filter(({ path }) => !shown.has(childOf(path))).length, `more in ${folder}`);
  }
}
