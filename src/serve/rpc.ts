// Answers JSON-RPC 2.0 messages, single or in batches.
import { withCommas } from '../digest/markers.js';
import { isObject, tryParseJson, jsonTokens } from '../session/json.js';

/** Answers one request. It throws a `ParamsError` if the request is at fault. */
type Method = (params: Record<string, unknown>) => unknown;
export type Methods = Record<string, Method>;

export class ParamsError extends Error {}

/** The codes that JSON-RPC 2.0 defines. */
export const CODES = { parse: -32700, request: -32600, method: -32601, params: -32602, internal: -32603 };

/** All of a batch is in memory at once, with its replies. */
const MAX_BATCH = 1000;
/** Once parsed, a small value takes many times the memory of its text. */
const MAX_VALUES = 500_000;

/** An id is passed around as JSON text, so that a number keeps all of its digits. */
export const NO_ID = 'null';

const reply = (id: string, key: 'result' | 'error', value: unknown): string =>
  `{"jsonrpc":"2.0","id":${id},"${key}":${JSON.stringify(value)}}`;

export const errorReply = (id: string, code: number, message: string): string => reply(id, 'error', { code, message });

const isId = (value: unknown): boolean => value === null || typeof value === 'string' || typeof value === 'number';

/**
 * Scans a message without parsing it. Returns the text of each request's id, and any limit that the message exceeds.
 */
function prescan(line: string): { ids: (string | undefined)[]; exceededLimit?: string } {
  const ids: (string | undefined)[] = [];
  const requestDepth = line.startsWith('[') ? 1 : 0;
  let [depth, values, members, previousToken] = [0, 0, 0, ''];
  for (const token of jsonTokens(line)) {
    if (token === '}' || token === ']') {
      depth--;
      continue;
    }
    if (depth === requestDepth) {
      members = 0;
      ids.push(undefined);
      if (ids.length > MAX_BATCH) return { ids, exceededLimit: `${withCommas(MAX_BATCH)} requests` };
    }
    values++;
    if (values > MAX_VALUES) return { ids, exceededLimit: `${withCommas(MAX_VALUES)} values` };
    if (depth === requestDepth + 1) {
      // Keys and values alternate.
      const isValue = members % 2 === 1;
      if (isValue && previousToken === '"id"') ids[ids.length - 1] = token;
      members++;
    }
    if (token === '{' || token === '[') depth++;
    previousToken = token;
  }
  return { ids };
}

async function callMethod(methods: Methods, name: string, params: unknown, id: string): Promise<string> {
  if (!Object.hasOwn(methods, name)) {
    return errorReply(id, CODES.method, `unknown method; there are ${Object.keys(methods).join(', ')}`);
  }
  if (!isObject(params)) return errorReply(id, CODES.params, 'params must be an object');
  try {
    return reply(id, 'result', (await methods[name]!(params)) ?? null);
  } catch (error) {
    const code = error instanceof ParamsError ? CODES.params : CODES.internal;
    return errorReply(id, code, error instanceof Error ? error.message : String(error));
  }
}

async function answerOne(methods: Methods, request: unknown, idText: string | undefined): Promise<string | undefined> {
  if (!isObject(request)) return errorReply(NO_ID, CODES.request, 'a request must be an object');
  const { jsonrpc, id: value = null, method, params } = request;
  if (!isId(value)) return errorReply(NO_ID, CODES.request, 'id must be a string or a number');
  const id = (typeof value === 'number' && idText) || JSON.stringify(value);
  if (jsonrpc !== '2.0') return errorReply(id, CODES.request, 'jsonrpc must be "2.0"');
  if (typeof method !== 'string') return errorReply(id, CODES.request, 'method must be a string');
  const response = await callMethod(methods, method, params ?? {}, id);
  return 'id' in request ? response : undefined;
}

/** The reply to one JSON-RPC message, or nothing for a notification. It never rejects. */
export async function answerMessage(methods: Methods, line: string): Promise<string | undefined> {
  const { ids, exceededLimit } = prescan(line);
  if (exceededLimit) {
    const [id = NO_ID] = line.startsWith('{') && isId(tryParseJson(ids[0])) ? ids : [];
    return errorReply(id, CODES.request, `the message is over the limit of ${exceededLimit}`);
  }
  const message = tryParseJson(line);
  if (message === undefined) return errorReply(NO_ID, CODES.parse, 'the line is not JSON');
  if (!Array.isArray(message) || message.length === 0) return answerOne(methods, message, ids[0]);
  const replies = await Promise.all(message.map((request, at) => answerOne(methods, request, ids[at])));
  return replies.some(Boolean) ? `[${replies.filter(Boolean).join(',')}]` : undefined;
}
