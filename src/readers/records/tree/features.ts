// The features of a line of a tree, computed once all statistics are known.
import type { Features } from '../../../select/weights.js';
import { FAILURE, PLAIN, type Severity, severityOf } from '../../../signals/failure.js';
import { KeyRole, keyRoleOf } from '../../../signals/keys.js';
import type { FeatureSet } from '../feature-set.js';
import { type TreeEntry, EntryType, type Syntax } from './entry.js';
import { type TreeBuilder, type TreeNode, RARE_KEY_FACTOR } from './nodes.js';
import { featureOfRole, readSnapshot, REF } from './snapshot.js';
import { readXml } from './xml.js';

/** An agent acts on a snapshot through refs, so text that is longer than this and has no ref ranks last. */
const MAX_SHORT_TEXT_CHARS = 120;
/** What an unset option is printed as. */
const UNSET = /^(?:0|no|off|false|none|null|nil|infinity|n\/a|<none>|\[not set\]|\{\}|\[\]|-|18446744073709551615)?$/i;

/** A line's severity, from a key such as `error` with a message, or from unambiguous words. */
export function severityOfEntry(entry: TreeEntry, syntax: Syntax): Severity {
  const value = entry.valueOf(0);
  const role = entry.isKeyed ? keyRoleOf(entry.key) : KeyRole.None;
  if (role === KeyRole.Error && (/\S \S/.test(value) || (syntax === readXml && entry.type === EntryType.Item)))
    return FAILURE;
  // A path or a reference may have any word in it.
  if (entry.isKeyed && value.includes('/') && !value.includes(' ')) return PLAIN;
  const severity = severityOf(entry.isKeyed || syntax === readXml ? value : entry.text.trim());
  return severity.level && (severity.name !== 'errorWords' || role === KeyRole.Message) ? severity : PLAIN;
}

/** The features that rank ordinary lines. */
export function plainFeatures(node: TreeNode, entry: TreeEntry, syntax: Syntax): Features {
  const { text, fieldCount, isKeyed } = entry;
  if (syntax === readSnapshot)
    return {
      plain: 1,
      hasRef: Number(fieldCount > 0 && REF.test(text)),
      lowInformation: Number(fieldCount === 0 || (text.length > MAX_SHORT_TEXT_CHARS && !REF.test(text))),
    };
  // A key with children is shown as their owner, so it needs no bonus.
  if (!isKeyed || node.hasChildren || !node.isNew) return { plain: 1 };
  const value = entry.valueOf(0);
  return {
    newKey: 1,
    depth: node.depth,
    lowInformation: Number(UNSET.test(value)),
    names: Number(value.includes('/')),
  };
}

export function addNotableFeatures(
  featureSet: FeatureSet,
  node: TreeNode,
  entry: TreeEntry,
  { tree, syntax }: { tree: TreeBuilder; syntax: Syntax },
): void {
  if (node.type === EntryType.Closer || node.type === EntryType.Divider) return;
  const keyId = `${node.depth} ${node.key}`;
  featureSet.addSeverity(severityOfEntry(entry, syntax), keyId);
  if (entry.key !== '') featureSet.add('rareKey', tree.keyRarity(node), keyId);
  for (let field = 0; field < entry.fieldCount; field++) {
    const column = node.keyStats?.columnOf(entry, field);
    if (!column) continue;
    const columnId = `${keyId} ${column.name}`;
    featureSet.addValue(column, entry.valueOf(field), columnId);
    // An attribute that few have, or a value where most are empty.
    if (entry.isKeyed) featureSet.add('rareKey', 1 - (RARE_KEY_FACTOR * column.count) / node.keyStats!.count, columnId);
  }
  if (syntax !== readSnapshot) return;
  const role = featureOfRole(entry.key);
  if (role) featureSet.add(role, 1, `${role} ${entry.valueOf(0).replace(/\d+/g, '')}`);
  // A line outside the elements of a snapshot, such as the page's address.
  else if (!entry.isKeyed && entry.text.includes(': ')) featureSet.add('pageInfo', 1, 'about');
}
