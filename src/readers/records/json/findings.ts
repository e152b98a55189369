// A finding is a value that stands out in its record, which is the nearest item of a list around it.
import { scoreOf } from '../../../select/piece.js';
import { type Tier, TIERS } from '../../../select/tiers.js';
import type { Features } from '../../../select/weights.js';
import { KeyRole } from '../../../signals/keys.js';
import type { Terms } from '../../../signals/terms.js';
import { LineCounter } from '../../line-counter.js';
import { featuresOf, matchFeatures } from './features.js';
import type { Branch, Leaf, TreeValue, ValuePath } from './nodes.js';

export interface JsonFinding {
  path: ValuePath;
  record: ValuePath;
  features: Features;
  tier: Tier;
  worth: number;
  /** How many that tell the same stand out more, and how many in its own record do. */
  repeats: number;
  rank: number;
}

/** So much of a record is enough to tell what it reports. */
const TEMPLATE_CHARS = 400;

const maskIds = (text: string): string => text.slice(0, TEMPLATE_CHARS).replace(/\d[\da-f-]*|(?<=\s)\/\S+/g, '0');

function templateOf({ field, type, text }: Leaf): string {
  const value = field.findKnown(type, text);
  return value ? (value.template ??= maskIds(text)) : maskIds(text);
}

/** A record's statuses, messages and errors, without their ids. */
export function recordTemplate(node: TreeValue, template = ''): string {
  const { role } = node.field;
  if (template.length > 2 * TEMPLATE_CHARS) return template;
  if (!node.members) {
    if (role === KeyRole.Status) return `${template}${node.text.slice(0, TEMPLATE_CHARS)}\n`;
    return role === KeyRole.Message || role === KeyRole.Error ? `${template}${templateOf(node)}\n` : template;
  }
  // The items of a list are records of their own, unless they are its errors.
  if (node.isList && role === KeyRole.None && node.field.key !== undefined) return template;
  for (const member of node.members) template = recordTemplate(member, template);
  return template;
}

/** The same for values that stand out in the same way in records that report the same. */
export function familyOf(template: string, node: TreeValue, { outlier, focus, intent, mention }: Features): string {
  const { field } = node;
  // A figure that is much further out than others is not their repeat.
  const detail = node.members
    ? ''
    : outlier
      ? Math.round(Math.log2(Math.abs(field.stats!.numberOf(node.text))))
      : templateOf(node);
  return `${template}\0${field.key}\0${focus || intent || mention ? node.hits!.join() : detail}`;
}

/** Each failure and each match has an id to act on, so their repeats fade slowly. */
export function withRepeats(features: Features, tier: Tier, repeats: number): Features {
  return tier === 'failure' || tier === 'intent'
    ? { earlierInGroup: repeats, ...features }
    : { copies: repeats, ...features };
}

/** The findings under a branch by what its fields have seen so far, the strongest first. This changes nothing. */
export function collectFindings(root: Branch, terms: Terms | undefined): JsonFinding[] {
  const findings: JsonFinding[] = [];
  const note = (path: ValuePath, record: ValuePath, features: Features | undefined): void => {
    const score = features && scoreOf(features, TIERS);
    if (score?.worth) findings.push({ path, record, features: features!, ...score, repeats: 0, rank: 0 });
  };
  const visit = (parent: ValuePath, around: ValuePath): void => {
    const branch = parent.node as Branch;
    for (const node of branch.members) {
      const path = { node, parent };
      // The cells of a row, and the lines of an error, belong to the record that holds them.
      const record = branch.isList && (node.members || around === top) && node.field.key === undefined ? path : around;
      note(path, record, featuresOf(node));
      note(path, record, matchFeatures(node, terms));
      if (node.members) visit(path, record);
    }
  };
  const top: ValuePath = { node: root, parent: undefined };
  visit(top, top);

  const families = new LineCounter();
  const records = new Map<ValuePath, { template: string; findings: number }>();
  for (const finding of findings.sort((a, b) => b.worth - a.worth)) {
    const known = records.get(finding.record) ?? { template: recordTemplate(finding.record.node), findings: 0 };
    records.set(finding.record, known);
    finding.rank = known.findings++;
    finding.repeats = families.add(familyOf(known.template, finding.path.node, finding.features), 0).count - 1;
  }
  return findings;
}

/** The member of the root that a trail runs through. */
export const topLevelNode = (path: ValuePath): TreeValue =>
  path.parent?.parent ? topLevelNode(path.parent) : path.node;
