import { abridge } from '../digest/markers.js';
import { escapedLength } from '../digest/measure.js';
import { cutShort } from './exact.js';
import { type Fields, Literal, parseFields, scalarOf, stringify } from './json.js';

/** A result that is a JSON object around its payload. */
export interface Envelope {
  fields: Fields;
  /** Plain text after the object, such as the hint that Hermes adds to a search. */
  trailer: string;
}

/** The key for what Weir has to say, so that it never poses as a tool's own text. */
export const NOTICE_KEY = '_weir';

const MAX_TRAILER_CHARS = 1000;
const FAILURE_LINE_CHARS = 120;
const EXIT_KEYS = ['exit_code', 'exitCode', 'returncode'];
const FAILED_STATUS = /^(?:error|failed|failure|timeout|blocked|denied|not_found)$/i;

/** The keys from which hosts tell how a call went. */
const VERDICT_KEYS = [...EXIT_KEYS, 'success', 'isError', 'bytes_written', 'status', 'error'];

export function openEnvelope(result: string): Envelope | undefined {
  const start = Math.max(0, result.length - MAX_TRAILER_CHARS);
  // In JSON itself, no word follows a closing brace.
  const found = result.slice(start).search(/\}\n\n\[?[A-Z]/);
  const end = found < 0 ? result.length : start + found + 1;
  const fields = parseFields(result.slice(0, end));
  return fields && { fields, trailer: result.slice(end) };
}

export function exitCodeOf(fields: Fields | undefined): number | undefined {
  const codes = EXIT_KEYS.map((key) => fields?.get(key)).map((value) => value instanceof Literal && Number(value.text));
  return codes.find((code): code is number => Number.isSafeInteger(code));
}

export function hasFailed(fields: Fields | undefined): boolean {
  const text = (key: string): string => scalarOf(fields?.get(key)) ?? '';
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

/** How a result without an envelope says that the call failed. Hosts look for it at the very start. */
export const FAILURE_WORD = 'Error';

/** The start of such a result as a line of its own, to stand above what Weir has to say. Otherwise nothing. */
export function failureLine(result: string, budget: number): string {
  if (!result.startsWith(FAILURE_WORD)) return '';
  const width = Math.floor(Math.min(budget / 5, FAILURE_LINE_CHARS));
  return `${abridge(result.slice(0, 2 * width).split('\n')[0]!, width)}\n`;
}

/** The values that say how the call went, in `room` characters of JSON. A long text is cut, and a large object left out. */
export function verdictOf(fields: Fields, room: number): Fields {
  const verdict: Fields = new Map();
  // Without an `error`, Hermes takes `success: false` for a failure only beside a message.
  for (const key of hasFailed(fields) ? [...VERDICT_KEYS, 'message'] : VERDICT_KEYS) {
    const value = fields.get(key);
    if (value === undefined) continue;
    const left = Math.floor(room) - stringify(verdict.set(key, '')).length;
    const isLong = typeof value === 'string' && escapedLength(value) > left;
    verdict.set(key, isLong ? cutShort(value, left, escapedLength) : value);
    if (stringify(verdict).length > room) verdict.delete(key);
  }
  return verdict;
}

/** The envelope's longest text, which is its payload. */
export function payloadOf(fields: Fields): string {
  let longest = '';
  for (const value of fields.values()) if (typeof value === 'string' && value.length > longest.length) longest = value;
  return longest;
}
