// The model's server, which is the only place that the proxy talks to.
import { type IncomingMessage, request as httpRequest } from 'node:http';
import { request as httpsRequest } from 'node:https';
import type { Socket } from 'node:net';
import { Readable } from 'node:stream';
import { UsageError } from '../../settings/setting.js';
import type { Body } from './bodies.js';

export type Headers = NodeJS.Dict<string | string[]>;

export interface UpstreamRequest {
  method: string;
  path: string;
  headers: Headers;
  body?: Body;
  signal: AbortSignal;
}

/** These are about one connection, and not about the message. */
const CONNECTION_HEADERS = /^(?:host|connection|keep-alive|upgrade|http2-settings|te|trailer|expect|proxy-.*)$/;

/** Users also give the URL of a request in place of the base URL. */
const ENDPOINT = /(?:\/(?:chat\/completions|responses|messages))?\/{0,9}$/;

export function headersToPass({ headersDistinct }: IncomingMessage): Headers {
  return Object.fromEntries(Object.entries(headersDistinct).filter(([name]) => !CONNECTION_HEADERS.test(name)));
}

/**
 * A server may answer and close before it has read a large request. The next write then fails, and Node would destroy the
 * socket with the answer unread. A broken connection still shows when it is read.
 */
function ignoreFailedWrites(socket: Socket): void {
  const [write, writev] = [socket._write.bind(socket), socket._writev!.bind(socket)];
  socket._write = (chunk, encoding, done) => write(chunk, encoding, () => done());
  socket._writev = (chunks, done) => writev(chunks, () => done());
}

export class Upstream {
  readonly url: URL;
  /** What an OpenAI client needs after the proxy's origin: `/v1`, unless the URL has a version of its own. */
  readonly basePath: string;
  /** Goes before the path of each request. */
  private readonly prefix: string;

  constructor(address: string) {
    const url = URL.canParse(address) ? new URL(address) : undefined;
    // The messages do not quote the URL, since it may hold a password.
    if (url?.protocol !== 'http:' && url?.protocol !== 'https:')
      throw new UsageError('--upstream must be a URL that starts with http:// or https://');
    if (url.username || url.password || url.search)
      throw new UsageError('--upstream must have no password or query: the key goes in the agent, as before');
    this.url = url;
    const path = url.pathname.replace(ENDPOINT, '');
    this.prefix = path.replace(/\/v1$/, '');
    this.basePath = this.prefix === path && /\/v\d/.test(path) ? '' : '/v1';
  }

  /**
   * Unlike `fetch`, node:http follows no redirect and has no time limit. Each request has a connection of its own, so
   * none fails on one that the server has just closed.
   */
  send({ method, path, headers, body, signal }: UpstreamRequest): Promise<IncomingMessage> {
    const request = this.url.protocol === 'https:' ? httpsRequest : httpRequest;
    return new Promise((resolve, reject) => {
      const outgoing = request(this.url, { method, path: this.prefix + path, headers, signal, agent: false });
      outgoing.on('socket', ignoreFailedWrites).on('response', resolve).on('error', reject);
      // After status 101, neither of those events fires.
      outgoing.on('close', () => reject(new Error('it closed the connection without an answer')));
      if (!body || Buffer.isBuffer(body)) return void outgoing.end(body);
      const source = Readable.from(body).on('error', reject);
      // An agent may read the answer only once it has sent all, so the rest is read and dropped.
      source.pipe(outgoing).on('close', () => source.unpipe().resume());
    });
  }
}
