// Turns findings into pieces. Every notable record is named before any gets its details.
import type { Features } from '../../../select/weights.js';
import { MAX_CELL_CHARS } from './columns.js';
import type { JsonField } from './fields.js';
import { type JsonFinding, withRepeats } from './findings.js';
import type { TreeValue } from './nodes.js';
import type { JsonPiece, JsonPieces } from './pieces.js';

const MAX_MATCHING_BODIES = 3;

/** Whether the intent matches a text that is too long for a row. */
const isMatchInBody = ({ path: { node }, features }: JsonFinding): boolean =>
  Boolean(features.intent ?? features.mention) && !features.focus && !node.members && node.text.length > MAX_CELL_CHARS;

export function findingPieces(findings: JsonFinding[], pieceMaker: JsonPieces): JsonPiece[] {
  const namePiece = ({ path, record }: JsonFinding, features: Features): JsonPiece =>
    pieceMaker.rowPiece(record, features) ?? { ...pieceMaker.valuePiece(path, features, true), parts: undefined };

  // In a failed record, the nested item with the strongest finding is the likely cause.
  const causes = new Map<TreeValue | undefined, JsonFinding>();
  for (const finding of findings.toReversed())
    if (!finding.features.message) causes.set(finding.record.parent?.parent?.node, finding);

  const matchingBodies = new Map<JsonField, number>();
  for (const { path } of findings.filter(isMatchInBody))
    matchingBodies.set(path.node.field, (matchingBodies.get(path.node.field) ?? 0) + 1);

  let distinctRecords = 0;
  return findings.flatMap((finding) => {
    const { path, record, features, tier, repeats, rank } = finding;
    const position = distinctRecords;
    if (rank === 0 && repeats === 0 && record.parent) distinctRecords++;
    const detail = pieceMaker.valuePiece(
      path,
      { copies: repeats, alike: rank, earlierInGroup: record.parent ? position : 0, ...features },
      true,
    );
    // Where many bodies match, they would take the room of the other records' names.
    if (record.parent && isMatchInBody(finding) && matchingBodies.get(path.node.field)! > MAX_MATCHING_BODIES) {
      const row = pieceMaker.rowPiece(record, { listPosition: position, ...features });
      if (row) return [row];
    }
    if (rank > 0 || !record.parent) return [detail];
    const named = namePiece(finding, {
      [tier === 'odd' ? 'earlierInGroup' : 'listPosition']: position,
      ...withRepeats(features, tier, repeats),
    });
    if (features.message) return [named.row ? named : detail];

    const objects = [...new Set([path.parent!, record])].filter(({ node }) => node.members && !node.isList);
    const longerVersions = detail.parts;
    detail.parts = () => [
      ...(longerVersions?.() ?? []),
      ...objects.flatMap((object) => pieceMaker.childPieces(object)),
    ];
    const cause = tier === 'failure' ? causes.get(record.node) : undefined;
    if (cause) named.parts = () => [namePiece(cause, { member: 1 })];
    // The first record is shown expanded at once, which saves its row and the list of field names.
    if (position === 0) return [detail, { ...detail, parts: named.parts }];
    if (named.row) detail.features.alike = 1;
    return [named, detail];
  });
}
