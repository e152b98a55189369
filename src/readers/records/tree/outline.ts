import { oneLineLabel } from '../../../digest/markers.js';
import type { LinePiece } from '../../draft.js';
import type { Node } from './nodes.js';
import type { Pieces } from './pieces.js';

/** Records are named by their own lines if those take no more than this share of the room, and else in a list. */
const QUOTED_NAMES = 0.6;
const MARKER_CHARS = 20;
const LABEL_CHARS = 50;

/** The outermost records that recur, and the keys near the top that are in none and have lines under them. */
function recordsIn(held: Node[], make: Pieces): Node[] {
  const records = new Set<Node>();
  for (const { parent } of held) {
    let top: Node | undefined;
    for (let node = parent; node; node = node.parent) {
      if (make.recurs(node) || (!top && node.line && node.depth <= 1)) top = node;
    }
    if (top) records.add(top);
  }
  return [...records];
}

/** A piece that names each top-level record, and the labels of those that go in a list, by their lines. */
export function outlineOf(
  held: Node[],
  make: Pieces,
  room: number,
): { pieces: LinePiece[]; labels: Map<number, string> } {
  const records = recordsIn(held, make).map((record) => ({ record, names: make.namesOf(record) }));
  const cost = records
    .flatMap(({ names }) => names)
    .reduce((sum, { line }) => sum + line!.text.length + MARKER_CHARS, 0);
  const labels = new Map<number, string>();
  const pieces = records.flatMap(({ record, names }): LinePiece[] => {
    const place = names.at(-1)?.line!.number;
    if (place === undefined) return [];
    if (cost <= room * QUOTED_NAMES)
      return [{ place, features: { recordName: 1 }, quotes: [], owner: make.ownerOf(record) }];
    const label = oneLineLabel(names.map((name) => make.labelOf(name)).join(' '), LABEL_CHARS);
    // A list of mere numbers tells nothing.
    if (!/\p{L}/u.test(label)) return [];
    labels.set(place, label);
    return [{ place, features: { listedName: 1 }, quotes: [] }];
  });
  return { pieces, labels };
}
