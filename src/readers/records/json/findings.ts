// A finding is a value that stands out in its record, which is the nearest item of a list around it.
import { scoreOf } from '../../../select/piece.js';
import { type Tier, TIERS } from '../../../select/tiers.js';
import type { Features } from '../../../select/weights.js';
import { KeyRole } from '../../../signals/keys.js';
import type { Terms } from '../../../signals/terms.js';
import { LineCounter } from '../../line-counter.js';
import { featuresOf, matchOf } from './features.js';
import type { Branch, Leaf, Node, Trail } from './nodes.js';

export interface JsonFinding {
  trail: Trail;
  record: Trail;
  features: Features;
  tier: Tier;
  worth: number;
  /** How many that tell the same stand out more, and how many in its own record do. */
  repeats: number;
  rank: number;
}

/** So much of a record is enough to tell what it reports. */
const REPORT_CHARS = 400;

const masked = (text: string): string => text.slice(0, REPORT_CHARS).replace(/\d[\da-f-]*|(?<=\s)\/\S+/g, '0');

function formOf({ field, type, text }: Leaf): string {
  const value = field.valueOf(type, text);
  return value ? (value.form ??= masked(text)) : masked(text);
}

/** A record's statuses, messages and errors, without their ids. */
export function reportOf(node: Node, report = ''): string {
  const { role } = node.field;
  if (report.length > 2 * REPORT_CHARS) return report;
  if (!node.members) {
    if (role === KeyRole.Status) return `${report}${node.text.slice(0, REPORT_CHARS)}\n`;
    return role === KeyRole.Message || role === KeyRole.Error ? `${report}${formOf(node)}\n` : report;
  }
  // The items of a list are records of their own, unless they are its errors.
  if (node.isList && role === KeyRole.None && node.field.key !== undefined) return report;
  for (const member of node.members) report = reportOf(member, report);
  return report;
}

/** The same for values that stand out in the same way in records that report the same. */
export function familyOf(report: string, node: Node, { outlier: outlier, focus, intent, mention }: Features): string {
  const { field, type } = node;
  // A figure that is much further out than others is not their repeat.
  const detail = node.members
    ? ''
    : outlier
      ? Math.round(Math.log2(Math.abs(field.figureOf(type, node.text))))
      : formOf(node);
  return `${report}\0${field.key}\0${focus || intent || mention ? node.hits!.join() : detail}`;
}

/** Each failure and each match has an id to act on, so their repeats fade slowly. */
export function repeated(features: Features, tier: Tier, repeats: number): Features {
  return tier === 'failure' || tier === 'intent'
    ? { earlierInGroup: repeats, ...features }
    : { copies: repeats, ...features };
}

/** The findings under a branch by what its fields have seen so far, the strongest first. This changes nothing. */
export function findingsIn(root: Branch, terms: Terms | undefined): JsonFinding[] {
  const findings: JsonFinding[] = [];
  const note = (trail: Trail, record: Trail, features: Features | undefined): void => {
    const standing = features && scoreOf(features, TIERS);
    if (standing?.worth) findings.push({ trail, record, features: features!, ...standing, repeats: 0, rank: 0 });
  };
  const visit = (up: Trail, around: Trail): void => {
    const branch = up.node as Branch;
    for (const node of branch.members) {
      const trail = { node, up };
      // The cells of a row, and the lines of an error, belong to the record that holds them.
      const record = branch.isList && (node.members || around === top) && node.field.key === undefined ? trail : around;
      note(trail, record, featuresOf(node));
      note(trail, record, matchOf(node, terms));
      if (node.members) visit(trail, record);
    }
  };
  const top: Trail = { node: root, up: undefined };
  visit(top, top);

  const families = new LineCounter();
  const records = new Map<Trail, { report: string; findings: number }>();
  for (const finding of findings.sort((a, b) => b.worth - a.worth)) {
    const known = records.get(finding.record) ?? { report: reportOf(finding.record.node), findings: 0 };
    records.set(finding.record, known);
    finding.rank = known.findings++;
    finding.repeats = families.add(familyOf(known.report, finding.trail.node, finding.features), 0).count - 1;
  }
  return findings;
}

/** The member of the root that a trail runs through. */
export const topOf = (trail: Trail): Node => (trail.up?.up ? topOf(trail.up) : trail.node);
