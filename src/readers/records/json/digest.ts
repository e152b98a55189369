import { type DigestBody, remarksCost, type ShownLine } from '../../../digest/digest.js';
import { JsonWriter } from '../../../digest/json.js';
import type { Quote } from '../../../digest/lines.js';
import { clip } from '../../../digest/markers.js';
import { lengthOf } from '../../../digest/measure.js';
import { select } from '../../../select/selector.js';
import { JSON_PLAN } from '../../../select/tiers.js';
import type { RenderRequest } from '../../reader.js';
import { unshownAmong } from '../../unshown-matches.js';
import { type JsonFinding, collectFindings } from './findings.js';
import type { NestedReaders } from './long-text.js';
import type { Branch, ValuePath } from './nodes.js';
import { findingPieces } from './finding-pieces.js';
import { type JsonPiece, JsonPieces } from './pieces.js';

const EXPLAINED_CHARS = 100;
/** Matches may not all fit if each has less of the budget than this, since each comes with its record. */
const MATCH_CHARS = 400;
/** In less room than this, the values matter more than remarks about them. */
export const MIN_CHARS_FOR_REMARK = 600;

export const isFailure = ({ tier, features }: JsonFinding): boolean => tier === 'failure' && !features.focus;

/** A path as jq writes it: `.items[532].error`. */
function jqPath({ node, parent }: ValuePath): string {
  if (!parent) return '';
  return jqPath(parent) + (parent.node.members && parent.node.isArray ? `[${node.place}]` : `.${node.key}`);
}

/** The scalars that match the focus or the intent, if they may not all fit. The index of each stands for its line. */
function manyMatches(findings: JsonFinding[], budget: number): (Quote & { path: ValuePath })[] {
  const matches = findings.flatMap(({ path, features }, line) =>
    path.node.members || !(features.intent || features.focus)
      ? []
      : { line, text: `${path.node.key} ${path.node.text}`, path },
  );
  return budget >= MIN_CHARS_FOR_REMARK && matches.length * MATCH_CHARS > budget ? matches : [];
}

/** Selects the most valuable part of a tree and writes it as JSON. JSON has no lines, so `shown` names values by path. */
export function renderJson(
  root: Branch,
  readers: NestedReaders,
  request: RenderRequest,
  hasHeader = false,
): DigestBody {
  const { terms } = readers.hints;
  const findings = collectFindings(root, terms);
  const matches = hasHeader ? manyMatches(findings, request.chars) : [];
  const unshown = terms && unshownAmong(terms, matches, 'value');
  // The two quotes in the remark are escaped.
  const chars = request.chars - remarksCost(unshown ? [`${unshown.longest}\\\\`] : []);
  const writer = new JsonWriter<JsonPiece>(root, request.measure ?? lengthOf);
  const pieceMaker = new JsonPieces(readers, request);
  const pieces = [...pieceMaker.childPieces({ node: root, parent: undefined }), ...findingPieces(findings, pieceMaker)];
  const { chosen } = select(pieces, writer, chars, JSON_PLAN);
  const remark = unshown?.remarkFor(
    matches.filter(({ path }) => writer.shows(path)).map((match) => ({ ...match, why: '' })),
  );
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
    text: writer.cost <= chars ? writer.toString() : root.isArray ? '[]' : '{}',
    shown: [...shown.values()],
    remarks: [...writer.remarks, ...(remark ? [remark] : [])],
    // Several values of one record, such as its status and its error, are one failure.
    failures: new Set(failures.map(({ record }) => record)).size,
    isJson: true,
  };
}
