// The HTTP server of `weir proxy`. It passes each request to the model's server, and the reply back.
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { finished, pipeline } from 'node:stream/promises';
import type { Setup } from '../../session/options.js';
import type { Api } from './apis/api.js';
import { CHAT } from './apis/chat.js';
import { MESSAGES } from './apis/messages.js';
import { RESPONSES } from './apis/responses.js';
import { type Body, decompressed, isCompressed, readBody } from './bodies.js';
import { checkBody, checkStream } from './replies.js';
import { RequestRewriter, type RewrittenRequest, withoutContent } from './requests.js';
import { type Headers, headersToPass, type Upstream } from './upstream.js';
import { Windows } from './windows.js';

const APIS = [CHAT, RESPONSES, MESSAGES];

export const isLoopback = (host: string): boolean => /^(?:127\.0\.0\.1|localhost|\[::1\])(?::\d{1,5})?$/i.test(host);

/** Why a request is not passed on. */
function refusalOf({
  url = '',
  headers: { host = '', origin, upgrade },
}: IncomingMessage): [number, string] | undefined {
  // A web page can send requests to loopback, under its own origin or under a name that it points there.
  if (!isLoopback(host)) return [403, 'the Host of a request must be 127.0.0.1 or localhost'];
  if (origin !== undefined && !isLoopback(origin.replace(/^https?:\/\//, '')))
    return [403, 'requests from other origins are refused'];
  if (!url.startsWith('/')) return [400, 'this is a base URL, and no proxy for other hosts'];
  // On this status, Codex falls back to HTTP.
  return upgrade?.toLowerCase() === 'websocket' ? [426, 'WebSockets are not supported'] : undefined;
}

/**
 * Ending a reply closes a connection that is not kept alive. An agent that is still sending would then get a broken
 * pipe in place of the reply, so the rest of its request is read first.
 */
async function endReply(response: ServerResponse): Promise<void> {
  if (!response.shouldKeepAlive) await finished(response.req.resume()).catch(() => {});
  response.end();
}

function sendError(response: ServerResponse, api: Api, status: number, message: string): Promise<void> {
  const body = Buffer.from(JSON.stringify(api.errorBody(`weir proxy: ${message}`)));
  response.writeHead(status, { 'content-type': 'application/json', 'content-length': body.length }).write(body);
  return endReply(response);
}

/** With several addresses for a name, the error has a code and no message. */
function causeOf(error: unknown): string {
  const { message, code } = error as NodeJS.ErrnoException;
  return message || String(code);
}

/** The headers of a message, if it is sent on with this body. */
function headersFor(message: IncomingMessage, body: Body): Headers {
  const headers = headersToPass(message);
  if (body === message) return headers;
  delete headers['content-encoding'];
  delete headers['content-length'];
  delete headers['transfer-encoding'];
  return Buffer.isBuffer(body) ? { ...headers, 'content-length': String(body.length) } : headers;
}

class ModelProxy {
  private readonly requests: RequestRewriter;
  private readonly windows: Windows;

  constructor(
    private readonly upstream: Upstream,
    private readonly setup: Setup,
    log: (line: string) => void,
  ) {
    this.requests = new RequestRewriter(setup);
    this.windows = new Windows(upstream, setup.prune && !setup.window ? log : undefined);
  }

  async answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const path = request.url!.split('?', 1)[0]!;
    const api = APIS.find((candidate) => candidate.path.test(path));
    const errorForm = api ?? (request.headers['anthropic-version'] ? MESSAGES : CHAT);
    const refusal = refusalOf(request);
    if (refusal) return sendError(response, errorForm, ...refusal);
    try {
      await this.forward(request, response, request.method === 'POST' && this.setup.enabled ? api : undefined);
    } catch (error) {
      // A reply that broke off must not look complete.
      if (response.headersSent) response.destroy();
      else await sendError(response, errorForm, 502, `no answer from ${this.upstream.url.origin}: ${causeOf(error)}`);
    }
  }

  /** Without `api`, both the request and the reply pass unread. */
  private async forward(request: IncomingMessage, response: ServerResponse, api: Api | undefined): Promise<void> {
    // The model stops when its connection closes.
    const cancel = new AbortController();
    response.on('close', () => cancel.abort());
    const given = headersToPass(request);
    const body = api && !isCompressed(request) ? await readBody(request) : request;
    let model = '';
    const windowOf = (name: string): Promise<number | undefined> => this.windows.windowOf((model = name), given);
    const rewritten = Buffer.isBuffer(body) ? await this.requests.rewrite(api!, body, windowOf) : undefined;
    const sent = rewritten?.body ?? body;
    const headers = { ...headersFor(request, sent), ...(rewritten && { 'accept-encoding': 'identity' }) };
    const { method = 'GET', url: path = '/' } = request;
    const reply = await this.upstream
      .send({ method, path, headers, body: sent, signal: cancel.signal })
      .catch((error: unknown) => {
        this.windows.noteFailure(model);
        throw error;
      });
    // Status 400 may say that the prompt is too long, which only a server with a loaded model knows.
    if (reply.statusCode! > 400) this.windows.noteFailure(model);
    // An agent may close the connection as soon as it has the last event.
    cancel.signal.addEventListener('abort', () => void this.windows.refresh(model, given));

    const checked = rewritten && reply.statusCode === 200 ? await this.checked(api!, reply, rewritten) : reply;
    const replyHeaders = headersFor(reply, checked);
    // Node chooses it anew, since a client of HTTP/1.0 cannot read chunks.
    delete replyHeaders['transfer-encoding'];
    response.sendDate = false;
    response.writeHead(reply.statusCode!, reply.statusMessage, replyHeaders).flushHeaders();
    await pipeline(Buffer.isBuffer(checked) ? [checked] : checked, response, { end: false });
    await endReply(response);
  }

  private async checked(api: Api, reply: IncomingMessage, { asksForStream, hooks }: RewrittenRequest): Promise<Body> {
    // A gateway may compress a reply although it was asked not to, or leave out its type.
    const source = decompressed(reply);
    if (!source) return reply;
    const type = reply.headers['content-type']?.toLowerCase() ?? '';
    const isStream = type.includes('text/event-stream') || (asksForStream && !type.includes('json'));
    const logFault = (error: unknown): void => this.setup.logFault('a reply was not checked', withoutContent(error));
    if (isStream) return checkStream(api, source.setEncoding('utf8'), hooks, logFault);
    const body = await readBody(source);
    return Buffer.isBuffer(body) ? checkBody(api, body, hooks, logFault) : body;
  }
}

export function createProxy(upstream: Upstream, setup: Setup, log: (line: string) => void): Server {
  const proxy = new ModelProxy(upstream, setup, log);
  // No time limits: a prefill may take many minutes, and an agent may reuse a connection after any pause.
  return createServer({ requestTimeout: 0, keepAliveTimeout: 0 }, (request, response) => {
    void proxy.answer(request, response);
  });
}
