// The pieces for findings. Each record that stands out is named before one gets its details.
import type { Features } from '../../../select/weights.js';
import { type JsonFinding, withRepeats } from './findings.js';
import type { TreeValue } from './nodes.js';
import type { JsonPiece, JsonPieces } from './pieces.js';

export function findingPieces(findings: JsonFinding[], pieceMaker: JsonPieces): JsonPiece[] {
  const naming = ({ path, record }: JsonFinding, features: Features): JsonPiece =>
    pieceMaker.rowPiece(record, features) ?? { ...pieceMaker.valuePiece(path, features, true), parts: undefined };

  // In a record that has failed, the item that stands out most is the likely cause.
  const causes = new Map<TreeValue | undefined, JsonFinding>();
  for (const finding of findings.toReversed())
    if (!finding.features.message) causes.set(finding.record.parent?.parent?.node, finding);

  let news = 0;
  return findings.flatMap((finding) => {
    const { path, record, features, tier, repeats, rank } = finding;
    const turn = rank + repeats === 0 && record.parent ? news++ : news;
    const detail = pieceMaker.valuePiece(
      path,
      { copies: repeats, alike: rank, earlierInGroup: record.parent ? turn : 0, ...features },
      true,
    );
    if (rank > 0 || !record.parent) return [detail];
    const named = naming(finding, {
      [tier === 'odd' ? 'earlierInGroup' : 'listPosition']: turn,
      ...withRepeats(features, tier, repeats),
    });
    if (features.message) return [named.row ? named : detail];

    const objects = [...new Set([path.parent!, record])].filter(({ node }) => node.members && !node.isList);
    const sizes = detail.parts;
    detail.parts = () => [...(sizes?.() ?? []), ...objects.flatMap((object) => pieceMaker.childPieces(object))];
    const cause = tier === 'failure' ? causes.get(record.node) : undefined;
    if (cause) named.parts = () => [naming(cause, { member: 1 })];
    // The first needs no row, nor the names of its fields.
    if (turn === 0) return [detail, { ...detail, parts: named.parts }];
    if (named.row) detail.features.alike = 1;
    return [named, detail];
  });
}
