import type { DigestBody, ShownLine } from '../../../digest/digest.js';
import { JsonWriter } from '../../../digest/json.js';
import { clip } from '../../../digest/markers.js';
import { lengthOf } from '../../../digest/measure.js';
import { select } from '../../../select/selector.js';
import { ANSWER, type SelectionPlan } from '../../../select/tiers.js';
import type { RenderRequest } from '../../reader.js';
import { type JsonFinding, findingsIn } from './findings.js';
import type { NestedReaders } from './long-text.js';
import type { Branch, Trail } from './nodes.js';
import { piecesFor } from './notable.js';
import { type JsonPiece, Outline } from './outline.js';

/** An outline can go on without end, and so can what is odd. */
const PLAN: SelectionPlan = { ...ANSWER, shares: { ...ANSWER.shares, outline: 0.3, odd: 0.5 } };
const EXPLAINED_CHARS = 100;

export const isFailure = ({ tier, features }: JsonFinding): boolean => tier === 'failure' && !features.focus;

/** As jq writes it: `.items[532].error`. */
function pathOf({ node, up }: Trail): string {
  if (!up) return '';
  return pathOf(up) + (up.node.members && up.node.isArray ? `[${node.place}]` : `.${node.key}`);
}

/** The part of a tree that is worth most, as JSON. JSON has no lines, so what is shown is named by its path. */
export function digestOf(root: Branch, nester: NestedReaders, view: RenderRequest): DigestBody {
  const findings = findingsIn(root, nester.hints.terms);
  const writer = new JsonWriter<JsonPiece>(root, view.measure ?? lengthOf);
  const outline = new Outline(nester, view);
  const pieces = [...outline.within({ node: root, up: undefined }), ...piecesFor(findings, outline)];
  const { chosen } = select(pieces, writer, view.chars, PLAN);
  const failures = findings.filter(isFailure);
  const failed = new Set(failures.map(({ trail }) => trail.node));
  const shown = new Map<unknown, ShownLine>();
  for (const [{ trail, row }, why] of chosen) {
    const { node } = trail;
    if (shown.has(node) || (node.members && !row)) continue;
    const text = pathOf(trail) + (node.members ? '' : ` = ${clip({ text: node.text }, EXPLAINED_CHARS)}`);
    shown.set(node, { line: 0, text, why, level: failed.has(node) ? 'failure' : undefined });
  }
  return {
    text: writer.cost <= view.chars ? writer.toString() : root.isArray ? '[]' : '{}',
    shown: [...shown.values()],
    remarks: writer.remarks,
    // Several values of one record, such as its status and its error, tell of one failure.
    failures: new Set(failures.map(({ record }) => record)).size,
    isJson: true,
  };
}
