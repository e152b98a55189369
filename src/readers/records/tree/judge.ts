// What speaks for a line of a tree, once all is known of its place.
import type { Features } from '../../../select/weights.js';
import { FAILURE, PLAIN, type Severity, severityOf } from '../../../signals/failure.js';
import { KeyRole, keyRoleOf } from '../../../signals/keys.js';
import type { FeatureSet } from '../feature-set.js';
import { type Entry, Form, type Syntax } from './entry.js';
import { type Nesting, type Node, RARER } from './nodes.js';
import { featureOfRole, readSnapshot, REF } from './snapshot.js';
import { readXml } from './xml.js';

/** A snapshot is for acting on, so longer text than this, without a ref, comes last. */
const SHORT_TEXT = 120;
/** What an unset option is printed as. */
const UNSET = /^(?:0|no|off|false|none|null|nil|infinity|n\/a|<none>|\[not set\]|\{\}|\[\]|-|18446744073709551615)?$/i;

/** What a line reports: by a key such as `error` that has a message, or by words that leave no doubt. */
export function severityOfEntry(entry: Entry, syntax: Syntax): Severity {
  const value = entry.valueOf(0);
  const role = entry.isKeyed ? keyRoleOf(entry.key) : KeyRole.None;
  if (role === KeyRole.Error && (/\S \S/.test(value) || (syntax === readXml && entry.form === Form.Item)))
    return FAILURE;
  const severity = severityOf(entry.isKeyed || syntax === readXml ? value : entry.text.trim());
  return severity.level && (severity.name !== 'errorWords' || role === KeyRole.Message) ? severity : PLAIN;
}

/** What orders the lines that are not odd. */
export function plainOf(node: Node, entry: Entry, syntax: Syntax): Features {
  const { text, fieldCount, isKeyed } = entry;
  if (node.form === Form.Remark) return { plain: 1, lowInformation: 1 };
  if (syntax === readSnapshot)
    return { plain: 1, lowInformation: Number(fieldCount === 0 || (text.length > SHORT_TEXT && !REF.test(text))) };
  // A key with lines under it comes as their owner.
  if (!isKeyed || node.hasChildren || !node.isNew) return { plain: 1 };
  const value = entry.valueOf(0);
  return {
    newKey: 1,
    depth: node.depth,
    lowInformation: Number(UNSET.test(value)),
    names: Number(value.includes('/')),
  };
}

export function addClaims(
  claims: FeatureSet,
  node: Node,
  entry: Entry,
  { nesting, syntax }: { nesting: Nesting; syntax: Syntax },
): void {
  if (node.form === Form.Remark || node.form === Form.Closer || node.form === Form.Divider) return;
  const placeName = `${node.depth} ${node.key}`;
  claims.addSeverity(severityOfEntry(entry, syntax), placeName);
  if (entry.key !== '') claims.add('rareKey', nesting.rarityOf(node), placeName);
  for (let field = 0; field < entry.fieldCount; field++) {
    const slot = node.place?.slotOf(entry, field);
    if (!slot) continue;
    const slotName = `${placeName} ${slot.name}`;
    claims.addValue(slot, entry.valueOf(field), slotName);
    // An attribute that few have, or a value where most are empty.
    if (entry.isKeyed) claims.add('rareKey', 1 - (RARER * slot.count) / node.place!.count, slotName);
  }
  if (syntax !== readSnapshot) return;
  const role = featureOfRole(entry.key);
  if (role) claims.add(role, 1, `${role} ${entry.valueOf(0).replace(/\d+/g, '')}`);
  // What is said around a snapshot, such as the page's address.
  else if (!entry.isKeyed && entry.text.includes(': ')) claims.add('landmark', 2, 'about');
}
