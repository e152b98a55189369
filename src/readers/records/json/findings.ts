// A finding is a notable value. Its record is the nearest list item that contains it.
import { scoreOf } from '../../../select/piece.js';
import { type Tier, TIERS } from '../../../select/tiers.js';
import type { Features } from '../../../select/weights.js';
import { KeyRole } from '../../../signals/keys.js';
import type { Terms } from '../../../signals/terms.js';
import { LineCounter } from '../../line-counter.js';
import { featuresOf, matchFeatures } from './features.js';
import { JsonType } from './fields.js';
import type { Branch, Leaf, TreeValue, ValuePath } from './nodes.js';

export interface JsonFinding {
  path: ValuePath;
  record: ValuePath;
  features: Features;
  tier: Tier;
  worth: number;
  /** How many stronger findings are of the same family. */
  repeats: number;
  /** How many stronger findings are in the same record. */
  rank: number;
}

/** Only this many characters of a value go into a template. */
const TEMPLATE_CHARS = 400;

/** Among fewer values, one that differs is no exception. */
const MIN_EXCEPTION_VALUES = 8;

const maskIds = (text: string): string => text.slice(0, TEMPLATE_CHARS).replace(/\d[\da-f-]*|(?<=\s)\/\S+/g, '0');

function templateOf({ field, type, text }: Leaf): string {
  const value = field.findKnown(type, text);
  return value ? (value.template ??= maskIds(text)) : maskIds(text);
}

/** A record's template: its statuses, messages and errors, with ids masked. */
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

/** A key shared by findings that repeat each other: the same kind of value, in records with the same template. */
export function familyOf(template: string, node: TreeValue, { outlier, focus, intent, mention }: Features): string {
  const { field } = node;
  // Outliers are repeats of each other only if they have about the same magnitude.
  const detail = node.members
    ? ''
    : outlier
      ? Math.round(Math.log2(Math.abs(field.stats!.numberOf(node.text))))
      : templateOf(node);
  return `${template}\0${field.key}\0${focus || intent || mention ? node.hits!.join() : detail}`;
}

/** Adds the penalty for repeats. It is small for failures and matches, since each has its own id to act on. */
export function withRepeats(features: Features, tier: Tier, repeats: number): Features {
  return tier === 'failure' || tier === 'intent'
    ? { earlierInGroup: repeats, ...features }
    : { copies: repeats, ...features };
}

/** Whether a string occurs once where nearly all others are the same. A short list has too few for `rareValue`. */
function isLoneException(node: TreeValue): boolean {
  const { stats, count } = node.field;
  if (node.members || node.type !== JsonType.String || count < MIN_EXCEPTION_VALUES) return false;
  if (!stats?.isCategory || stats.countOf(node.text) !== 1) return false;
  return (stats.valueCounts()[0]?.count ?? 0) >= count - count / MIN_EXCEPTION_VALUES;
}

const isMatchOfUsualValue = ({ path: { node }, features }: JsonFinding): boolean =>
  Boolean(features.intent) && !node.members && (node.field.stats?.countOf(node.text) ?? 0) > node.field.count / 2;

/** The findings under a branch, by the statistics so far, the strongest first. It has no side effects. */
export function collectFindings(root: Branch, terms: Terms | undefined): JsonFinding[] {
  const findings: JsonFinding[] = [];
  const addFinding = (path: ValuePath, record: ValuePath, features: Features | undefined): void => {
    const score = features && scoreOf(features, TIERS);
    if (score?.worth) findings.push({ path, record, features: features!, ...score, repeats: 0, rank: 0 });
  };
  const visit = (parent: ValuePath, enclosingRecord: ValuePath): void => {
    const branch = parent.node as Branch;
    for (const node of branch.members) {
      const path = { node, parent };
      // The cells of a row, and the lines of an error, belong to the record that holds them.
      const record =
        branch.isList && (node.members || enclosingRecord === top) && node.field.key === undefined
          ? path
          : enclosingRecord;
      addFinding(path, record, featuresOf(node) ?? (isLoneException(node) ? { rareValue: 1 } : undefined));
      addFinding(path, record, matchFeatures(node, terms));
      if (node.members) visit(path, record);
    }
  };
  const top: ValuePath = { node: root, parent: undefined };
  visit(top, top);
  const matchedFields = new Set(findings.filter(isMatchOfUsualValue).map(({ path }) => path.node.field));
  for (const finding of findings) {
    if (!finding.features.rareValue || !matchedFields.has(finding.path.node.field)) continue;
    finding.features = { ...finding.features, exceptionToMatch: 1 };
    Object.assign(finding, scoreOf(finding.features, TIERS));
  }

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

/** The member of the root that contains a value. */
export const topLevelNode = (path: ValuePath): TreeValue =>
  path.parent?.parent ? topLevelNode(path.parent) : path.node;
