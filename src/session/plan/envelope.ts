import { oneLineLabel } from '../../digest/markers.js';
import { escapedLength } from '../../digest/measure.js';
import { truncateText } from '../cut.js';
import { type JsonObject, JsonLiteral, parseJsonObject, scalarText, stringify } from '../json.js';
import type { Profile } from '../profile.js';

/** A result that is a JSON object around its payload. */
export interface Envelope {
  fields: JsonObject;
  /** Plain text after the object, such as a hint. */
  trailer: string;
}

/** The key for what Weir has to say, so that it never poses as a tool's own text. */
export const NOTICE_KEY = '_weir';

const MAX_TRAILER_CHARS = 1000;
const FAILURE_LINE_CHARS = 120;
const EXIT_KEYS = ['exit_code', 'exitCode', 'returncode'];
const FAILED_STATUS = /^(?:error|failed|failure|timeout|blocked|denied|not_found)$/i;

/** The keys from which hosts tell how a call went. */
const VERDICT_KEYS = [...EXIT_KEYS, 'success', 'isError', 'status', 'error'];

export function parseEnvelope(result: string, { trailer }: Profile): Envelope | undefined {
  const start = Math.max(0, result.length - MAX_TRAILER_CHARS);
  const found = trailer ? result.slice(start).search(trailer) : -1;
  const end = found < 0 ? result.length : start + found + 1;
  const fields = parseJsonObject(result.slice(0, end));
  return fields && { fields, trailer: result.slice(end) };
}

export function exitCodeOf(fields: JsonObject | undefined): number | undefined {
  const codes = EXIT_KEYS.map((key) => fields?.get(key)).map(
    (value) => value instanceof JsonLiteral && Number(value.text),
  );
  return codes.find((code): code is number => Number.isSafeInteger(code));
}

export function hasFailed(fields: JsonObject | undefined): boolean {
  const text = (key: string): string => scalarText(fields?.get(key)) ?? '';
  const error = fields?.get('error');
  return (
    Boolean(exitCodeOf(fields)) ||
    text('success') === 'false' ||
    text('isError') === 'true' ||
    FAILED_STATUS.test(text('status')) ||
    error instanceof Map ||
    !['', 'false'].includes(text('error'))
  );
}

/** Whether a result without an envelope starts as the host's failed ones do. */
export const hasErrorPrefix = (result: string, { failureRules: verdict }: Profile): boolean =>
  verdict?.errorPrefix !== undefined && result.startsWith(verdict.errorPrefix);

/** The start of such a result as a line of its own, to stand above what Weir has to say. Otherwise nothing. */
export function failureLine(result: string, budget: number, profile: Profile): string {
  if (!hasErrorPrefix(result, profile)) return '';
  const width = Math.floor(Math.min(budget / 5, FAILURE_LINE_CHARS));
  return `${oneLineLabel(result.split('\n', 1)[0]!, width)}\n`;
}

/** The values that say how the call went, in `room` characters of JSON. A long text is cut, and a large object left out. */
export function statusFields(fields: JsonObject, room: number, profile: Profile): JsonObject {
  const verdict: JsonObject = new Map();
  // Without an `error`, the message says why a call failed.
  for (const key of [
    ...(profile.failureRules?.keys ?? []),
    ...VERDICT_KEYS,
    ...(hasFailed(fields) ? ['message'] : []),
  ]) {
    const value = fields.get(key);
    if (value === undefined) continue;
    const left = Math.floor(room) - stringify(verdict.set(key, '')).length;
    const isLong = typeof value === 'string' && escapedLength(value) > left;
    verdict.set(key, isLong ? truncateText(value, left, escapedLength) : value);
    if (stringify(verdict).length > room) verdict.delete(key);
  }
  return verdict;
}

/** The envelope's longest text, which is its payload. */
export function longestString(fields: JsonObject): string {
  let longest = '';
  for (const value of fields.values()) if (typeof value === 'string' && value.length > longest.length) longest = value;
  return longest;
}
