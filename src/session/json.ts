// A JSON tree that keeps numbers and the order of keys as they were written, for the envelopes around tool results.
import { escapedLength, lengthOf, type Measure } from '../digest/measure.js';

/** A number, `true`, `false` or `null` as it was written. `JSON.parse` would round a long id and turn 1.0 into 1. */
export class JsonLiteral {
  constructor(readonly text: string) {}
}

/** A map keeps the order of keys that look like numbers, and has no `__proto__`. */
export type JsonObject = Map<string, Json>;
export type Json = string | JsonLiteral | Json[] | JsonObject;

/** Past either limit a document counts as data, not as an envelope. The engine then streams it and builds no tree. */
const MAX_DEPTH = 32;
const MAX_TOKENS = 100_000;

/** The offset after the quote that closes the string which opens at `start`. */
export function endOfString(text: string, start: number): number {
  for (let at = text.indexOf('"', start + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let slashes = 0;
    while (text[at - slashes - 1] === '\\') slashes++;
    if (slashes % 2 === 0) return at + 1;
  }
  return text.length;
}

/** The brackets, keys and scalars of JSON, as they are written. It checks nothing, and decodes nothing. */
export function* jsonTokens(text: string): Generator<string> {
  const token = /[[\]{}"]|[^\s,:[\]{}"]+/g;
  for (let found = token.exec(text); found; found = token.exec(text)) {
    if (found[0] === '"') token.lastIndex = endOfString(text, found.index);
    yield text.slice(found.index, token.lastIndex);
  }
}

/** The same JSON, with a line end after a comma wherever a line has reached `width`. */
export function wrapJson(text: string, width: number): string {
  const lines: string[] = [];
  const next = /[",]/g;
  let start = 0;
  for (let found = next.exec(text); found; found = next.exec(text)) {
    if (found[0] === '"') next.lastIndex = endOfString(text, found.index);
    else if (next.lastIndex - start >= width) {
      lines.push(text.slice(start, next.lastIndex));
      start = next.lastIndex;
    }
  }
  return [...lines, text.slice(start)].join('\n');
}

/** A tool's own key must not pass for Weir's. */
const escapeWeirKey = (key: string): string => (key.startsWith('_weir') ? `> ${key}` : key);

function parseToken(token: string): Json {
  if (token === '{') return new Map();
  if (token === '[') return [];
  if (!token.startsWith('"')) return new JsonLiteral(token);
  return token.includes('\\') ? (JSON.parse(token) as string) : token.slice(1, -1);
}

/** Undefined unless the text is one JSON object of moderate depth and count of values. */
export function parseJsonObject(text: string): JsonObject | undefined {
  if (!/^\s*\{/.test(text)) return undefined;
  const top: Json[] = [];
  const open: (Json[] | JsonObject)[] = [top];
  let key: string | undefined;
  let count = 0;
  try {
    for (const token of jsonTokens(text)) {
      count++;
      if (count > MAX_TOKENS || open.length > MAX_DEPTH) return undefined;
      const parent = open.at(-1)!;
      if (token === '}' || token === ']') open.pop();
      else if (parent instanceof Map && key === undefined) key = escapeWeirKey(parseToken(token) as string);
      else {
        const value = parseToken(token);
        if (parent instanceof Map) parent.set(key!, value);
        else parent.push(value);
        key = undefined;
        if (value instanceof Map || Array.isArray(value)) open.push(value);
      }
    }
    // The syntax is checked last, once it is known that this takes little memory.
    JSON.parse(text);
    return top[0] as JsonObject;
  } catch {
    return undefined;
  }
}

export function stringify(value: Json): string {
  if (typeof value === 'string') return JSON.stringify(value);
  if (value instanceof JsonLiteral) return value.text;
  if (Array.isArray(value)) return `[${value.map(stringify).join(',')}]`;
  let members = '';
  for (const [key, child] of value) members += `${members && ','}${JSON.stringify(key)}:${stringify(child)}`;
  return `{${members}}`;
}

/** The length of a value's JSON text, if each string in it costs what `measure` says. Counting stops past `limit`. */
export function jsonSize(value: Json, measure: Measure, limit = Infinity): number {
  if (value instanceof JsonLiteral) return value.text.length;
  if (typeof value === 'string') return measure(value) + '""'.length;
  let size = syntaxChars(value);
  for (const child of value.values()) if (size <= limit) size += jsonSize(child, measure, limit - size);
  return size;
}

/** The characters that an array or object spends on its own brackets, commas and keys. */
export function syntaxChars(value: Json[] | JsonObject): number {
  if (Array.isArray(value)) return value.length + 1;
  return [...value.keys()].reduce((sum, key) => sum + escapedLength(key) + '"":,'.length, 1);
}

/** The JSON text, if it fits. A value that is far too large is never written out. */
export function stringifyWithin(value: Json, room: number): string | undefined {
  const text = jsonSize(value, lengthOf, room) <= room ? stringify(value) : undefined;
  return text !== undefined && text.length <= room ? text : undefined;
}

/** Whether a value from `JSON.parse` is an object. */
export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Like `JSON.parse`, but gives undefined for bad syntax. A value that is no string is returned as it is. */
export function tryParseJson(text: unknown): unknown {
  try {
    return typeof text === 'string' ? JSON.parse(text) : text;
  } catch {
    return undefined;
  }
}

/** The text of a string or a number, if the value is one. */
export function scalarText(value: Json | undefined): string | undefined {
  if (typeof value === 'string') return value;
  return value instanceof JsonLiteral && value.text !== 'null' ? value.text : undefined;
}
