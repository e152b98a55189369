// Finds where a result's `structuredContent` repeats its text. Some clients give the model only that member.
import { tryParseJson } from '../../session/json.js';
import { MIN_BUDGET } from '../../session/policy.js';
import { type JsonString, longStringsIn } from '../common/strings.js';

/** The rules of JSON Schema that a text may meet and its digest break. */
const STRING_RULES = new Set(['pattern', 'format', 'contentEncoding', 'contentMediaType', 'uniqueItems']);
/** A digest is longer than this. */
const HARMLESS_MIN_LENGTH = 40;
/** The least digest of a shorter string would save little, and each costs a copy. */
const LEAST_REPEAT_CHARS = 3 * MIN_BUDGET;
/** A string is looked for in a text only if it would be this much of it, which keeps the search linear. */
const LEAST_SHARE_OF_TEXT = 1 / 8;

/**
 * Whether a schema might reject another text in a string's place. Every rule counts, wherever it stands, except under
 * a property that is not on the string's path. So no reference or alternative has to be followed.
 */
function mayReject(schema: unknown, string: JsonString): boolean {
  if (typeof schema !== 'object' || schema === null) return schema === string.text;
  return Object.entries(schema).some(([keyword, value]) => {
    if (keyword === 'properties') return string.path.some((key) => mayReject(value?.[key], string));
    if (keyword === 'minLength') return value > HARMLESS_MIN_LENGTH;
    return STRING_RULES.has(keyword) || mayReject(value, string);
  });
}

/**
 * The strings of `data` that repeat one of `texts`, and that the schema leaves free. A string that is only a part of a
 * text, or a value in its JSON, counts if it is over the budget by itself.
 */
export function repeatsIn(data: string, texts: string[], schema: unknown, budget: number): JsonString[] {
  const wholes = new Set(texts.filter((text) => text.length > LEAST_REPEAT_CHARS));
  const documents = texts.filter((text) => tryParseJson(text) !== undefined);
  const values = new Set(documents.flatMap(longStringsIn).map(({ text }) => text));
  const isPart = (part: string): boolean =>
    values.has(part) || texts.some((text) => part.length >= text.length * LEAST_SHARE_OF_TEXT && text.includes(part));
  return longStringsIn(data)
    .filter(({ text }) => wholes.has(text) || (text.length > budget && isPart(text)))
    .filter((string) => !mayReject(schema, string));
}
