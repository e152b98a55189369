// Names the top-level records of a tree, so that a digest says which records exist.
import { oneLineLabel } from '../../../digest/markers.js';
import type { LinePiece } from '../../draft.js';
import { isRoutineKey, type TreeNode } from './nodes.js';
import type { TreePieces } from './pieces.js';

/** Records are named by quoting their own lines if those take at most this share of the budget, and else in a list. */
const MAX_QUOTED_NAMES_SHARE = 0.6;
/** Each quoted name has a gap after it, so more names than this go in a list too. */
const MAX_QUOTED_NAMES = 24;
/** With this many names at the top, a long outline leaves out those under them. */
const MIN_OUTLINE_NAMES = 8;
const MARKER_CHARS = 20;
const LABEL_CHARS = 50;

/** The outermost repeated records, and the keys near the top that have children and are in no such record. */
function topLevelRecords(kept: TreeNode[], pieceMaker: TreePieces): TreeNode[] {
  const records = new Set<TreeNode>();
  for (const { parent } of kept) {
    let top: TreeNode | undefined;
    for (let node = parent; node; node = node.parent) {
      const isSection = node.line && node.depth <= 1 && !isRoutineKey(node);
      if (pieceMaker.isRepeatedRecord(node) || (!top && isSection)) top = node;
    }
    if (top) records.add(top);
  }
  const outermost = [...records].filter(({ parent }) => !records.has(parent!));
  return records.size > MAX_QUOTED_NAMES && outermost.length >= MIN_OUTLINE_NAMES ? outermost : [...records];
}

/** A piece that names each top-level record, and by line number the labels of the records that go in a list. */
export function outlineOf(
  kept: TreeNode[],
  pieceMaker: TreePieces,
  budget: number,
): { pieces: LinePiece[]; labels: Map<number, string> } {
  const records = topLevelRecords(kept, pieceMaker).map((record) => ({ record, names: pieceMaker.namesOf(record) }));
  const cost = records
    .flatMap(({ names }) => names)
    .flatMap(({ lines }) => lines)
    .reduce((sum, { text }) => sum + text.length + MARKER_CHARS, 0);
  const areQuoted = records.length <= MAX_QUOTED_NAMES && cost <= budget * MAX_QUOTED_NAMES_SHARE;
  const labels = new Map<number, string>();
  const pieces = records.flatMap(({ record, names }): LinePiece[] => {
    const place = names.at(-1)?.line!.number;
    if (place === undefined) return [];
    if (areQuoted) return [{ place, features: { recordName: 1 }, quotes: [], owner: pieceMaker.ownerOf(record) }];
    const label = oneLineLabel(names.map((name) => pieceMaker.labelOf(name)).join(' '), LABEL_CHARS);
    // A label without letters is of no use in a list.
    if (!/\p{L}/u.test(label)) return [];
    labels.set(place, label);
    return [{ place, features: { listedName: 1 }, quotes: [] }];
  });
  return { pieces, labels };
}
