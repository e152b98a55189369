import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import type { Llm } from '../settings/llm.js';
import { NoSummary } from './no-summary.js';

export interface Message {
  role: 'system' | 'user';
  content: string;
}

export interface Reply {
  /** It may still hold reasoning in tags. The fields that servers have for reasoning are never read. */
  content: string;
  isCutOff: boolean;
}

interface Response {
  status: number;
  retrySeconds: number;
  text: string;
}

interface Completion {
  error?: unknown;
  choices?: { finish_reason?: unknown; message?: { content?: unknown } }[];
}

/** Room for a summary many times over, and for reasoning beside it. */
const MAX_RESPONSE_BYTES = 256 << 10;

/** Each server reads one of these and ignores the other. A strict one refuses both. */
const THINKING_OFF = { chat_template_kwargs: { enable_thinking: false }, reasoning_effort: 'none' };
const REFUSES_FIELDS = [400, 422];

/** What a status means on local servers. Their own words may quote the prompt or the key. */
const MEANINGS: Record<number, string> = {
  400: "a wrong model name, or more than the model's context or memory holds",
  401: 'a wrong or missing key',
  403: 'a wrong or missing key',
  404: 'a wrong address or model name, or the model did not start',
  409: 'the model was unloaded',
  429: 'busy',
  503: 'busy or loading',
};

/** Unlike `fetch`, node:http follows no redirect and has no time limit of its own. */
async function post({ url, apiKey }: Llm, body: object, signal: AbortSignal): Promise<Response> {
  const { request } = await (url.protocol === 'https:' ? import('node:https') : import('node:http'));
  const key = apiKey?.trim();
  const headers = { 'content-type': 'application/json', ...(key && { authorization: `Bearer ${key}` }) };
  const sent = request(url, { method: 'POST', headers, signal, agent: false });
  // A fault after the headers reaches the response too, and is reported from there.
  sent.on('error', () => {}).end(JSON.stringify(body));
  const [response] = (await once(sent, 'response')) as [IncomingMessage];
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of response as AsyncIterable<Buffer>) {
    bytes += chunk.length;
    if (bytes > MAX_RESPONSE_BYTES) throw new NoSummary(`the response is over ${MAX_RESPONSE_BYTES >> 10} KB`);
    chunks.push(chunk);
  }
  const retrySeconds = Number(response.headers['retry-after']) || 0;
  return { status: response.statusCode!, retrySeconds, text: new TextDecoder().decode(Buffer.concat(chunks)) };
}

function parse(text: string): Completion {
  try {
    return Object(JSON.parse(text));
  } catch {
    throw new NoSummary('the response is not JSON');
  }
}

function replyOf({ status, retrySeconds, text }: Response): Reply {
  const meaning = MEANINGS[status] ? ` (${MEANINGS[status]})` : '';
  if (status !== 200) throw new NoSummary(`the server answered ${status}${meaning}`, retrySeconds);
  const { error, choices } = parse(text);
  if (error) throw new NoSummary('the server reported an error');
  const { message, finish_reason: finishReason } = choices?.[0] ?? {};
  return {
    content: typeof message?.content === 'string' ? message.content : '',
    isCutOff: finishReason === 'length' || finishReason === 'content_filter',
  };
}

/** One chat completion from an OpenAI-compatible server. */
export async function complete(llm: Llm, messages: Message[], signal: AbortSignal): Promise<Reply> {
  const body = { model: llm.model || undefined, messages, max_tokens: llm.maxTokens, temperature: 0, stream: false };
  const response = await post(llm, { ...body, ...THINKING_OFF }, signal);
  return replyOf(REFUSES_FIELDS.includes(response.status) ? await post(llm, body, signal) : response);
}
