// The HTTP client for an OpenAI-compatible chat endpoint.
import type { IncomingMessage } from 'node:http';
import type { Llm } from '../settings/llm.js';
import { type Reply, parseReply } from './completion.js';
import { NoSummary } from './no-summary.js';

export interface ChatMessage {
  role: 'system' | 'user';
  content: string;
}

interface HttpResponse {
  status: number;
  retrySeconds: number;
  text: string;
}

/** Enough for a summary many times over, and for the model's reasoning. */
const MAX_RESPONSE_BYTES = 256 << 10;
/** The allowance for each token, since a stream wraps each one in an event of its own. */
const EVENT_BYTES = 512;

/** Turns reasoning off. Each server reads one of these fields and ignores the other. A strict server rejects both. */
const THINKING_OFF = { chat_template_kwargs: { enable_thinking: false }, reasoning_effort: 'none' };
const UNKNOWN_FIELD_STATUSES = [400, 422];

/**
 * What each status means on local servers. A server's own message is not shown, since it may quote the prompt or the
 * key.
 */
const STATUS_MEANINGS: Record<number, string> = {
  400: "a wrong model name, or more than the model's context or memory holds",
  401: 'a wrong or missing key',
  403: 'a wrong or missing key',
  404: 'a wrong address or model name, or the model did not start',
  409: 'the model was unloaded',
  429: 'busy',
  503: 'busy or loading',
};

/** Unlike `fetch`, node:http follows no redirect and has no time limit of its own. */
async function post({ url, apiKey, maxTokens }: Llm, body: object, signal: AbortSignal): Promise<HttpResponse> {
  const { request } = await (url.protocol === 'https:' ? import('node:https') : import('node:http'));
  const key = apiKey?.trim();
  const headers = { 'content-type': 'application/json', ...(key && { authorization: `Bearer ${key}` }) };
  const outgoing = request(url, { method: 'POST', headers, signal, agent: false });
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    // An error after the headers also reaches the response, and is reported from there.
    outgoing.on('response', resolve).on('error', reject);
    // After status 101, neither of those events fires.
    outgoing.on('close', () => reject(new NoSummary('the server closed the connection without an answer')));
    outgoing.end(JSON.stringify(body));
  });
  const maxBytes = MAX_RESPONSE_BYTES + maxTokens * EVENT_BYTES;
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of response as AsyncIterable<Buffer>) {
    bytes += chunk.length;
    if (bytes > maxBytes) throw new NoSummary(`the response is over ${Math.floor(maxBytes / 1024)} KB`);
    chunks.push(chunk);
  }
  const retrySeconds = Number(response.headers['retry-after']) || 0;
  return { status: response.statusCode!, retrySeconds, text: new TextDecoder().decode(Buffer.concat(chunks)) };
}

function replyOf({ status, retrySeconds, text }: HttpResponse): Reply {
  const meaning = STATUS_MEANINGS[status] ? ` (${STATUS_MEANINGS[status]})` : '';
  if (status !== 200) throw new NoSummary(`the server answered ${status}${meaning}`, retrySeconds);
  return parseReply(text);
}

/** One chat completion. It is streamed, since some servers notice that a client has gone only when a write fails. */
export async function complete(llm: Llm, messages: ChatMessage[], signal: AbortSignal): Promise<Reply> {
  const body = { model: llm.model || undefined, messages, max_tokens: llm.maxTokens, temperature: 0, stream: true };
  const response = await post(llm, { ...body, ...THINKING_OFF }, signal);
  return replyOf(UNKNOWN_FIELD_STATUSES.includes(response.status) ? await post(llm, body, signal) : response);
}
