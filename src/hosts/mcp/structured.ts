// Finds where a result's `structuredContent` repeats its text. Some clients give the model only that member.
import { tryParseJson } from '../../session/json.js';
import { MIN_BUDGET } from '../../session/policy.js';
import { type JsonString, longStringsIn } from '../common/strings.js';

/** The keywords of JSON Schema that a text may satisfy while its digest does not. */
const STRING_KEYWORDS = new Set(['pattern', 'format', 'contentEncoding', 'contentMediaType', 'uniqueItems']);
/** Every digest is longer than this, so a `minLength` up to here cannot reject one. */
const HARMLESS_MIN_LENGTH = 40;
/** Shortening a shorter string would save little, and each one costs a saved copy. */
const MIN_REPEAT_CHARS = 3 * MIN_BUDGET;
/** A text is searched only for strings of at least this fraction of its length, which keeps the search linear. */
const MIN_FRACTION_OF_TEXT = 1 / 8;

/**
 * Whether the schema might reject a digest in place of the string. Every keyword anywhere in the schema counts, except
 * under a property that is not on the string's path. So there is no need to follow references or alternatives.
 */
function mayReject(schema: unknown, string: JsonString): boolean {
  if (typeof schema !== 'object' || schema === null) return schema === string.text;
  return Object.entries(schema).some(([keyword, value]) => {
    if (keyword === 'properties') return string.path.some((key) => mayReject(value?.[key], string));
    if (keyword === 'minLength') return value > HARMLESS_MIN_LENGTH;
    return STRING_KEYWORDS.has(keyword) || mayReject(value, string);
  });
}

/**
 * Finds the strings in `data` that repeat one of `texts`, and that the schema allows to change. A string that is only
 * part of a text, or a value in a JSON text, counts if it is over the budget by itself.
 */
export function findRepeatedStrings(data: string, texts: string[], schema: unknown, budget: number): JsonString[] {
  const longTexts = new Set(texts.filter((text) => text.length > MIN_REPEAT_CHARS));
  const jsonTexts = texts.filter((text) => tryParseJson(text) !== undefined);
  const values = new Set(jsonTexts.flatMap(longStringsIn).map(({ text }) => text));
  const isPart = (part: string): boolean =>
    values.has(part) || texts.some((text) => part.length >= text.length * MIN_FRACTION_OF_TEXT && text.includes(part));
  return longStringsIn(data)
    .filter(({ text }) => longTexts.has(text) || (text.length > budget && isPart(text)))
    .filter((string) => !mayReject(schema, string));
}
