import type { Token } from 'stream-json/core/parser.js';
import { load } from '../packages/load.js';
import { escapedLength, lengthOf, type Measure } from '../digest/measure.js';

/** A number, `true`, `false` or `null` as it was written. `JSON.parse` would round a long id and turn 1.0 into 1. */
export class Literal {
  constructor(readonly text: string) {}
}

/** A map keeps the order of keys that look like numbers, and has no `__proto__`. */
export type Fields = Map<string, Json>;
export type Json = string | Literal | Json[] | Fields;

/** Past these a document is data and no envelope. The engine then reads it as a stream, with no tree in memory. */
const MAX_DEPTH = 32;
const MAX_TOKENS = 100_000;
const CHUNK_CHARS = 64 << 10;

function* tokensOf(text: string): Generator<Token> {
  const parse = load('stream-json/core/parser.js').jsonParser({ streamValues: false });
  for (let at = 0; at < text.length; at += CHUNK_CHARS) {
    const tokens = parse(text.slice(at, at + CHUNK_CHARS));
    if (typeof tokens === 'object') yield* tokens.values;
  }
}

function assemble(tokens: Iterable<Token>): Json | undefined {
  const top: Json[] = [];
  const open: (Json[] | Fields)[] = [top];
  let key = '';
  let count = 0;
  const add = <Value extends Json>(value: Value): Value => {
    const parent = open.at(-1)!;
    if (parent instanceof Map) parent.set(key, value);
    else parent.push(value);
    return value;
  };
  for (const token of tokens) {
    if (++count > MAX_TOKENS || open.length > MAX_DEPTH) return undefined;
    if (token.name === 'keyValue') key = token.value.startsWith('_weir') ? `> ${token.value}` : token.value;
    else if (token.name === 'stringValue') add(token.value);
    else if (token.name === 'startObject') open.push(add(new Map()));
    else if (token.name === 'startArray') open.push(add([]));
    else if ('value' in token) add(new Literal(String(token.value)));
    else open.pop();
  }
  return open.length === 1 ? top[0] : undefined;
}

/** Undefined unless the text is one JSON object of moderate depth and count of values. */
export function parseFields(text: string): Fields | undefined {
  if (!/^\s*\{/.test(text)) return undefined;
  try {
    return assemble(tokensOf(text)) as Fields | undefined;
  } catch {
    return undefined;
  }
}

export function stringify(value: Json): string {
  if (typeof value === 'string') return JSON.stringify(value);
  if (value instanceof Literal) return value.text;
  if (Array.isArray(value)) return `[${value.map(stringify).join(',')}]`;
  let members = '';
  for (const [key, child] of value) members += `${members && ','}${JSON.stringify(key)}:${stringify(child)}`;
  return `{${members}}`;
}

/** The length of a value's JSON text, if each string in it costs what `measure` says. Counting stops past `most`. */
export function sizeOf(value: Json, measure: Measure, most = Infinity): number {
  if (value instanceof Literal) return value.text.length;
  if (typeof value === 'string') return measure(value) + 2;
  let size = frameOf(value);
  for (const child of value.values()) if (size <= most) size += sizeOf(child, measure, most - size);
  return size;
}

/** The cost of brackets, commas and keys. */
export function frameOf(value: Json[] | Fields): number {
  if (Array.isArray(value)) return value.length + 1;
  return [...value.keys()].reduce((sum, key) => sum + escapedLength(key) + 4, 1);
}

/** The JSON text, if it fits. A value that is far too large is never written out. */
export function stringifyWithin(value: Json, room: number): string | undefined {
  const text = sizeOf(value, lengthOf, room) <= room ? stringify(value) : undefined;
  return text !== undefined && text.length <= room ? text : undefined;
}

/** Whether a value from `JSON.parse` is an object. */
export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** `JSON.parse`, with nothing for bad syntax. What is no text has been parsed already. */
export function parsed(text: unknown): unknown {
  try {
    return typeof text === 'string' ? JSON.parse(text) : text;
  } catch {
    return undefined;
  }
}

/** The text of a string or a number, if the value is one. */
export function scalarOf(value: Json | undefined): string | undefined {
  if (typeof value === 'string') return value;
  return value instanceof Literal && value.text !== 'null' ? value.text : undefined;
}
