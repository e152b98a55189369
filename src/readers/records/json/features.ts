// The features of one JSON value: its severity, how unusual it is in its field, and whether it matches the intent.
import { ALARM_WORDS } from '../../../input/text.js';
import { scoreOf } from '../../../select/piece.js';
import { TIERS } from '../../../select/tiers.js';
import type { Features } from '../../../select/weights.js';
import { FAILURE, PLAIN, type Severity, severityOf, severityOfState, VERDICT } from '../../../signals/failure.js';
import { KeyRole, severityOfValue } from '../../../signals/keys.js';
import type { Terms } from '../../../signals/terms.js';
import { type JsonField, isLiteral, JsonType } from './fields.js';
import type { TreeValue } from './nodes.js';

const MAX_CLASSIFIED_CHARS = 600;
/** A key or a type is rare if at most one in this many values has it. */
const RARITY_FACTOR = 8;
const MIN_ANOMALY = 0.45;
const MESSAGE: Features = { message: 1 };
/** Nearly every value matches a long intent a little, so weaker matches than this are ignored. */
const MIN_MENTION = 0.02;

export const worthOf = (features: Features): number => scoreOf(features, TIERS).worth;

function severityOfText(text: string): Severity {
  if (!text.includes(' ')) return PLAIN;
  // Of a long text, only the start and the first line with an alarm word are classified.
  const alarm = text.length > MAX_CLASSIFIED_CHARS ? text.search(ALARM_WORDS) : -1;
  const from = Math.max(text.lastIndexOf('\n', alarm) + 1, alarm - MAX_CLASSIFIED_CHARS / 4);
  const excerpt =
    text.slice(0, MAX_CLASSIFIED_CHARS) +
    (alarm > MAX_CLASSIFIED_CHARS ? `\n${text.slice(from, from + MAX_CLASSIFIED_CHARS / 2)}` : '');
  const severities = excerpt.split('\n').map((line) => severityOf(line));
  return severities.find(({ level }) => level === 'failure') ?? severities.find((found) => found !== PLAIN) ?? PLAIN;
}

function severityInField({ key = '', role, enclosingRole }: JsonField, type: JsonType, text: string): Severity {
  const byKey = type === JsonType.Marker ? PLAIN : severityOfValue(key, role, text);
  // The name of a test or an issue may contain any word, so the text of ids and requests is not classified.
  if (byKey || type !== JsonType.String) return byKey ?? PLAIN;
  if (enclosingRole === KeyRole.Error && role === KeyRole.Message) return FAILURE;
  if (enclosingRole === KeyRole.Status && /^[a-z]{1,9}$/i.test(text) && severityOfState(text) === VERDICT)
    return VERDICT;
  return role === KeyRole.Identity || role === KeyRole.Request ? PLAIN : severityOfText(text);
}

const rarityOfCount = (count: number, all: number): number =>
  all === 0 || count * RARITY_FACTOR > all ? 0 : 1 - (count * RARITY_FACTOR) / all / 2;

/** From 0 to 1: how rare a value's type is in its field, or its key among the objects at that path. */
function structureRarity({ parent, key, count, types }: JsonField, type: JsonType): number {
  const objects = key === undefined || !parent ? 0 : parent.types[JsonType.Object]!;
  // Where the objects usually differ in their keys, a rare key means little.
  const keyRarity = rarityOfCount(count, objects);
  return Math.max(rarityOfCount(types[type]!, count), keyRarity && keyRarity * parent!.regularity ** 2);
}

/** Scores below `MIN_ANOMALY` are ignored, since a record that is expanded for one takes the room of several rows. */
function anomalyFeatures(node: TreeValue, mayBeAnomalous: boolean): Features | undefined {
  const { field, type } = node;
  const scores = mayBeAnomalous && !node.members ? field.stats?.anomalyScores(node.text, isLiteral(type)) : undefined;
  if (scores && scores.outlier >= MIN_ANOMALY) return { outlier: scores.outlier };
  const rareValue = Math.max(structureRarity(field, type), scores?.rareValue ?? 0);
  if (rareValue >= MIN_ANOMALY) return { rareValue };
  // The punctuation of a sentence varies for no reason.
  const hasRareShape = scores && scores.rareShape >= MIN_ANOMALY && !node.members && !node.text.includes(' ');
  return hasRareShape ? { rareShape: scores.rareShape } : undefined;
}

/**
 * A value's features, by its field's statistics so far. This runs on every value, and allocates nothing for a plain
 * one.
 */
export function featuresOf(node: TreeValue, mayBeAnomalous = true): Features | undefined {
  if (node.members) return anomalyFeatures(node, false);
  const { field, type, text } = node;
  const value = field.findKnown(type, text);
  const severity = value ? (value.severity ??= severityInField(field, type, text)) : severityInField(field, type, text);
  // Most values are plain ones of a field that nearly every record has.
  const isUsual =
    !mayBeAnomalous &&
    field.types[type]! * RARITY_FACTOR > Math.max(field.count, field.parent?.count ?? 0, RARITY_FACTOR);
  if (isUsual && severity === PLAIN && field.role !== KeyRole.Message && type !== JsonType.Marker) return undefined;
  const isUnderKnownKey = field.role !== KeyRole.None || field.enclosingRole !== KeyRole.None;
  if (severity.level === 'failure' && isUnderKnownKey) return { [severity.name]: 1 };
  const other = type === JsonType.Marker ? { rareValue: 1 } : anomalyFeatures(node, mayBeAnomalous);
  // In some fields, such as the bodies of issues, error words are normal.
  const isUnusualHere = Number(field.valuesWithErrorWords * RARITY_FACTOR <= Math.max(field.count, RARITY_FACTOR));
  if (severity !== PLAIN)
    return isUnderKnownKey ? { [severity.name]: 1, ...other } : { errorWordsInValue: isUnusualHere, ...other };
  return other ?? (field.role === KeyRole.Message && type === JsonType.String ? MESSAGE : undefined);
}

export function matchFeatures({ hits, members, key }: TreeValue, terms: Terms | undefined): Features | undefined {
  const match = hits && terms?.match(hits);
  // A record under its own name, as in a lock file, says more of that name than a mention of it does.
  if (match?.intent && members) return { ...match, spelledOut: terms!.spells(key.slice(key.lastIndexOf('/') + 1)) };
  return match && (match.focus || match.intent || (match.mention ?? 0) >= MIN_MENTION) ? match : undefined;
}
