import type { DigestBody, ShownLine } from '../../../digest/digest.js';
import { JsonWriter } from '../../../digest/json.js';
import { clip } from '../../../digest/markers.js';
import { lengthOf } from '../../../digest/measure.js';
import { select } from '../../../select/selector.js';
import { JSON_PLAN } from '../../../select/tiers.js';
import type { RenderRequest } from '../../reader.js';
import { type JsonFinding, collectFindings } from './findings.js';
import type { NestedReaders } from './long-text.js';
import type { Branch, ValuePath } from './nodes.js';
import { findingPieces } from './finding-pieces.js';
import { type JsonPiece, JsonPieces } from './pieces.js';

const EXPLAINED_CHARS = 100;

export const isFailure = ({ tier, features }: JsonFinding): boolean => tier === 'failure' && !features.focus;

/** A path as jq writes it: `.items[532].error`. */
function jqPath({ node, parent }: ValuePath): string {
  if (!parent) return '';
  return jqPath(parent) + (parent.node.members && parent.node.isArray ? `[${node.place}]` : `.${node.key}`);
}

/** Selects the most valuable part of a tree and writes it as JSON. JSON has no lines, so `shown` names values by path. */
export function renderJson(root: Branch, readers: NestedReaders, request: RenderRequest): DigestBody {
  const findings = collectFindings(root, readers.hints.terms);
  const writer = new JsonWriter<JsonPiece>(root, request.measure ?? lengthOf);
  const pieceMaker = new JsonPieces(readers, request);
  const pieces = [...pieceMaker.childPieces({ node: root, parent: undefined }), ...findingPieces(findings, pieceMaker)];
  const { chosen } = select(pieces, writer, request.chars, JSON_PLAN);
  const failures = findings.filter(isFailure);
  const failed = new Set(failures.map(({ path }) => path.node));
  const shown = new Map<unknown, ShownLine>();
  for (const [{ path, row, values }, why] of chosen) {
    const { node } = path;
    if (shown.has(node) || (node.members && !row && !values)) continue;
    const text = jqPath(path) + (node.members ? '' : ` = ${clip({ text: node.text }, EXPLAINED_CHARS)}`);
    shown.set(node, { line: 0, text, why, level: failed.has(node) ? 'failure' : undefined });
  }
  return {
    text: writer.cost <= request.chars ? writer.toString() : root.isArray ? '[]' : '{}',
    shown: [...shown.values()],
    remarks: writer.remarks,
    // Several values of one record, such as its status and its error, are one failure.
    failures: new Set(failures.map(({ record }) => record)).size,
    isJson: true,
  };
}
