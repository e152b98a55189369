import { isObject, parsed } from '../session/json.js';

/** Answers one request. It throws a `ParamsError` if the request is at fault. */
type Method = (params: Record<string, unknown>) => unknown;
export type Methods = Record<string, Method>;

export class ParamsError extends Error {}

type Id = string | number | null;

/** The codes that JSON-RPC 2.0 defines. */
export const CODES = { parse: -32700, request: -32600, method: -32601, params: -32602, internal: -32603 };

export const errorReply = (id: Id, code: number, message: string): string =>
  JSON.stringify({ jsonrpc: '2.0', id, error: { code, message } });

const isId = (value: unknown): value is Id => value === null || typeof value === 'string' || Number.isFinite(value);

async function call(methods: Methods, name: string, params: unknown, id: Id): Promise<string> {
  if (!Object.hasOwn(methods, name)) {
    return errorReply(id, CODES.method, `unknown method; there are ${Object.keys(methods).join(', ')}`);
  }
  if (!isObject(params)) return errorReply(id, CODES.params, 'params must be an object');
  try {
    return JSON.stringify({ jsonrpc: '2.0', id, result: (await methods[name]!(params)) ?? null });
  } catch (error) {
    const code = error instanceof ParamsError ? CODES.params : CODES.internal;
    return errorReply(id, code, error instanceof Error ? error.message : String(error));
  }
}

async function answerOne(methods: Methods, request: unknown): Promise<string | undefined> {
  if (!isObject(request)) return errorReply(null, CODES.request, 'a request must be an object');
  const { jsonrpc, id = null, method, params } = request;
  if (!isId(id)) return errorReply(null, CODES.request, 'id must be a string or a number');
  if (jsonrpc !== '2.0') return errorReply(id, CODES.request, 'jsonrpc must be "2.0"');
  if (typeof method !== 'string') return errorReply(id, CODES.request, 'method must be a string');
  const reply = await call(methods, method, params ?? {}, id);
  return 'id' in request ? reply : undefined;
}

/** The reply to one JSON-RPC message, or nothing for a notification. It never rejects. */
export async function answer(methods: Methods, line: string): Promise<string | undefined> {
  const message = parsed(line);
  if (message === undefined) return errorReply(null, CODES.parse, 'the line is not JSON');
  if (!Array.isArray(message) || message.length === 0) return answerOne(methods, message);
  const replies = (await Promise.all(message.map((request) => answerOne(methods, request)))).filter(Boolean);
  return replies.length > 0 ? `[${replies.join(',')}]` : undefined;
}
