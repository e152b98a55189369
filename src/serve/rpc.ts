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
/** Parsed, a small value takes many times the room of its text. */
const MAX_VALUES = 500_000;

/** An id is passed around as JSON text, so that a number keeps all of its digits. */
export const NO_ID = 'null';

const reply = (id: string, key: 'result' | 'error', value: unknown): string =>
  `{"jsonrpc":"2.0","id":${id},"${key}":${JSON.stringify(value)}}`;

export const errorReply = (id: string, code: number, message: string): string => reply(id, 'error', { code, message });

const isId = (value: unknown): boolean => value === null || typeof value === 'string' || typeof value === 'number';

/** What can be told of a message without parsing it: the text of each request's id, and any limit that it passes. */
function survey(line: string): { ids: (string | undefined)[]; excess?: string } {
  const ids: (string | undefined)[] = [];
  const requestDepth = line.startsWith('[') ? 1 : 0;
  let [depth, values, members, last] = [0, 0, 0, ''];
  for (const token of jsonTokens(line)) {
    if (token === '}' || token === ']') {
      depth--;
      continue;
    }
    if (depth === requestDepth) members = 0;
    if (depth === requestDepth && ids.push(undefined) > MAX_BATCH)
      return { ids, excess: `${withCommas(MAX_BATCH)} requests` };
    if (++values > MAX_VALUES) return { ids, excess: `${withCommas(MAX_VALUES)} values` };
    // Keys and values take turns.
    if (depth === requestDepth + 1 && members++ % 2 === 1 && last === '"id"') ids[ids.length - 1] = token;
    if (token === '{' || token === '[') depth++;
    last = token;
  }
  return { ids };
}

async function call(methods: Methods, name: string, params: unknown, id: string): Promise<string> {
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
  const answered = await call(methods, method, params ?? {}, id);
  return 'id' in request ? answered : undefined;
}

/** The reply to one JSON-RPC message, or nothing for a notification. It never rejects. */
export async function answerMessage(methods: Methods, line: string): Promise<string | undefined> {
  const { ids, excess } = survey(line);
  if (excess) {
    const [id = NO_ID] = line.startsWith('{') && isId(tryParseJson(ids[0])) ? ids : [];
    return errorReply(id, CODES.request, `the message is over the limit of ${excess}`);
  }
  const message = tryParseJson(line);
  if (message === undefined) return errorReply(NO_ID, CODES.parse, 'the line is not JSON');
  if (!Array.isArray(message) || message.length === 0) return answerOne(methods, message, ids[0]);
  const replies = await Promise.all(message.map((request, at) => answerOne(methods, request, ids[at])));
  return replies.some(Boolean) ? `[${replies.filter(Boolean).join(',')}]` : undefined;
}
