import { oneLineLabel } from '../../../digest/markers.js';
import type { LinePiece } from '../../draft.js';
import type { TreeNode } from './nodes.js';
import type { TreePieces } from './pieces.js';

/** Records are named by their own lines if those take no more than this share of the room, and else in a list. */
const MAX_QUOTED_NAMES_SHARE = 0.6;
const MARKER_CHARS = 20;
const LABEL_CHARS = 50;

/** The outermost records that recur, and the keys near the top that are in none and have lines under them. */
function topLevelRecords(held: TreeNode[], pieceMaker: TreePieces): TreeNode[] {
  const records = new Set<TreeNode>();
  for (const { parent } of held) {
    let top: TreeNode | undefined;
    for (let node = parent; node; node = node.parent) {
      if (pieceMaker.isRepeatedRecord(node) || (!top && node.line && node.depth <= 1)) top = node;
    }
    if (top) records.add(top);
  }
  return [...records];
}

/** A piece that names each top-level record, and the labels of those that go in a list, by their lines. */
export function outlineOf(
  held: TreeNode[],
  pieceMaker: TreePieces,
  budget: number,
): { pieces: LinePiece[]; labels: Map<number, string> } {
  const records = topLevelRecords(held, pieceMaker).map((record) => ({ record, names: pieceMaker.namesOf(record) }));
  const cost = records
    .flatMap(({ names }) => names)
    .reduce((sum, { line }) => sum + line!.text.length + MARKER_CHARS, 0);
  const labels = new Map<number, string>();
  const pieces = records.flatMap(({ record, names }): LinePiece[] => {
    const place = names.at(-1)?.line!.number;
    if (place === undefined) return [];
    if (cost <= budget * MAX_QUOTED_NAMES_SHARE)
      return [{ place, features: { recordName: 1 }, quotes: [], owner: pieceMaker.ownerOf(record) }];
    const label = oneLineLabel(names.map((name) => pieceMaker.labelOf(name)).join(' '), LABEL_CHARS);
    // A list of mere numbers tells nothing.
    if (!/\p{L}/u.test(label)) return [];
    labels.set(place, label);
    return [{ place, features: { listedName: 1 }, quotes: [] }];
  });
  return { pieces, labels };
}
