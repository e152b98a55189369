// The model's server, which is the only place that the proxy talks to.
import { type IncomingMessage, request as httpRequest } from 'node:http';
import { request as httpsRequest } from 'node:https';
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

export function headersToPass({ headersDistinct }: IncomingMessage): Headers {
  return Object.fromEntries(Object.entries(headersDistinct).filter(([name]) => !CONNECTION_HEADERS.test(name)));
}

export class Upstream {
  readonly url: URL;
  /** Users give the base URL with or without `/v1`, and agents add that themselves. */
  private readonly prefix: string;

  constructor(address: string) {
    const url = URL.canParse(address) ? new URL(address) : undefined;
    // The messages do not quote the URL, since it may hold a password.
    if (url?.protocol !== 'http:' && url?.protocol !== 'https:')
      throw new UsageError('--upstream must be a URL that starts with http:// or https://');
    if (url.username || url.password || url.search)
      throw new UsageError('--upstream must have no password or query: the key goes in the agent, as before');
    this.url = url;
    this.prefix = url.pathname.replace(/\/$/, '').replace(/\/v1$/, '');
  }

  /**
   * Unlike `fetch`, node:http follows no redirect and has no time limit. Each request has a connection of its own, so
   * none fails on one that the server has just closed.
   */
  send({ method, path, headers, body, signal }: UpstreamRequest): Promise<IncomingMessage> {
    const request = this.url.protocol === 'https:' ? httpsRequest : httpRequest;
    return new Promise((resolve, reject) => {
      const outgoing = request(this.url, { method, path: this.prefix + path, headers, signal, agent: false });
      outgoing.on('response', resolve).on('error', reject);
      // After status 101, neither of those events fires.
      outgoing.on('close', () => reject(new Error('it closed the connection without an answer')));
      if (!body || Buffer.isBuffer(body)) outgoing.end(body);
      else Readable.from(body).on('error', reject).pipe(outgoing);
    });
  }
}
