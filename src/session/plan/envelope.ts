// Parses a result that is a JSON object around its payload, and reads from it whether the call failed.
import { oneLineLabel } from '../../digest/markers.js';
import { escapedLength } from '../../digest/measure.js';
import { truncateText } from '../cut.js';
import { type JsonObject, JsonLiteral, parseJsonObject, scalarText, stringify } from '../json.js';
import type { Profile } from '../profile.js';

export interface Envelope {
  fields: JsonObject;
  /** Plain text after the object, such as a hint. */
  trailer: string;
}

/** The key for what Weir has to say, so that it never poses as a tool's own text. */
export const NOTICE_KEY = '_weir';

const MAX_TRAILER_CHARS = 1000;
/** The quoted first line of a failed result takes at most this many characters, and this share of the budget. */
const FAILURE_LINE_CHARS = 120;
const FAILURE_LINE_SHARE = 1 / 5;
/** The share of a budget that the fields with a call's status may take. */
export const STATUS_SHARE = 1 / 3;
const EXIT_KEYS = ['exit_code', 'exitCode', 'returncode'];
const FAILED_STATUS = /^(?:error|failed|failure|timeout|blocked|denied|not_found)$/i;

/** The keys from which hosts read whether a call succeeded. */
const STATUS_KEYS = [...EXIT_KEYS, 'success', 'isError', 'status', 'error'];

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
export const hasErrorPrefix = (result: string, { failureRules }: Profile): boolean =>
  failureRules?.errorPrefix !== undefined && result.startsWith(failureRules.errorPrefix);

/** For a result with the host's error prefix: its first line, which must stay above Weir's header. Otherwise ''. */
export function failureLine(result: string, budget: number, profile: Profile): string {
  if (!hasErrorPrefix(result, profile)) return '';
  const width = Math.floor(Math.min(budget * FAILURE_LINE_SHARE, FAILURE_LINE_CHARS));
  return `${oneLineLabel(result.split('\n', 1)[0]!, width)}\n`;
}

/** The fields that say whether the call succeeded. A long string is truncated, and a large object is left out. */
export function statusFields(fields: JsonObject, budget: number, profile: Profile): JsonObject {
  const room = budget * STATUS_SHARE;
  const status: JsonObject = new Map();
  // Without an `error`, the message says why a call failed.
  for (const key of [
    ...(profile.failureRules?.keys ?? []),
    ...STATUS_KEYS,
    ...(hasFailed(fields) ? ['message'] : []),
  ]) {
    const value = fields.get(key);
    if (value === undefined) continue;
    status.set(key, '');
    const remaining = Math.floor(room) - stringify(status).length;
    const isLong = typeof value === 'string' && escapedLength(value) > remaining;
    status.set(key, isLong ? truncateText(value, remaining, escapedLength) : value);
    if (stringify(status).length > room) status.delete(key);
  }
  return status;
}

/** An envelope's longest string is its payload, unless the profile names the field. */
export function longestString(fields: JsonObject): string {
  let longest = '';
  for (const value of fields.values()) if (typeof value === 'string' && value.length > longest.length) longest = value;
  return longest;
}
