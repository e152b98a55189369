// The pieces for findings. Each record that stands out is named before one gets its details.
import type { Features } from '../../../select/weights.js';
import { type JsonFinding, repeated } from './findings.js';
import type { Node } from './nodes.js';
import type { JsonPiece, Outline } from './outline.js';

export function piecesFor(findings: JsonFinding[], outline: Outline): JsonPiece[] {
  const naming = ({ trail, record }: JsonFinding, features: Features): JsonPiece =>
    outline.rowOf(record, features) ?? { ...outline.of(trail, features, true), parts: undefined };

  // In a record that has failed, the item that stands out most is the likely cause.
  const causes = new Map<Node | undefined, JsonFinding>();
  for (const finding of findings.toReversed())
    if (!finding.features.message) causes.set(finding.record.up?.up?.node, finding);

  let news = 0;
  return findings.flatMap((finding) => {
    const { trail, record, features, tier, repeats, rank } = finding;
    const turn = rank + repeats === 0 && record.up ? news++ : news;
    const detail = outline.of(
      trail,
      { copies: repeats, alike: rank, earlierInGroup: record.up ? turn : 0, ...features },
      true,
    );
    if (rank > 0 || !record.up) return [detail];
    const named = naming(finding, {
      [tier === 'odd' ? 'earlierInGroup' : 'listPosition']: turn,
      ...repeated(features, tier, repeats),
    });
    if (features.message) return [named.row ? named : detail];

    const objects = [...new Set([trail.up!, record])].filter(({ node }) => node.members && !node.isList);
    const sizes = detail.parts;
    detail.parts = () => [...(sizes?.() ?? []), ...objects.flatMap((object) => outline.within(object))];
    const cause = tier === 'failure' ? causes.get(record.node) : undefined;
    if (cause) named.parts = () => [naming(cause, { member: 1 })];
    // The first needs no row, nor the names of its fields.
    if (turn === 0) return [detail, { ...detail, parts: named.parts }];
    if (named.row) detail.features.alike = 1;
    return [named, detail];
  });
}
