import t from 'tap';
import { gapMarker, repeatMarker, totalsLine } from '../dist/digest/markers.js';
import {
  findMarkers,
  parseGapEnd,
  parseLineCount,
  parseSavedPath,
  renumberMarkers,
} from '../dist/digest/parse-markers.js';

t.test('markers are recognised, also those of older releases', async (t) => {
  const current = [gapMarker(3, 9), repeatMarker(1200, 7).trim(), totalsLine('table', ['242 rows'], true)];
  const older = ['[… also used: parse, render]', '[… 242 rows in all]'];
  for (const marker of [...current, ...older]) t.same(findMarkers(`a\n${marker}\nb`), [marker]);
  t.same(findMarkers('[… and so on] [table] [table: users] [weir]'), []);
});

t.test('numbers and paths are read back', async (t) => {
  const digest = '[weir: shortened view, 90,000 → 400 chars, 1,200 lines · saved as /k/weir-1.txt]\n';
  t.equal(parseLineCount(digest), 1200);
  t.equal(parseSavedPath(digest), '/k/weir-1.txt');
  t.same([gapMarker(3, 9), gapMarker(4, 4), '[… 9 lines]'].map(parseGapEnd), [9, 4, undefined]);
});

t.test('renumbered markers give counts past the last valid line', async (t) => {
  const digest = `${gapMarker(1, 20)}\nx${repeatMarker(3, 30)}`;
  t.equal(renumberMarkers(digest, 100), '[… lines 101-120]\nx  [×3 alike, last at line 130]');
  t.equal(renumberMarkers(digest, 100, 105), '[… lines 101-105]\n[… 15 lines]\nx  [×3 alike]');
});
