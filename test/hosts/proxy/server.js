import { EventEmitter, once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { APIS } from './apis.js';

/** As a server that has a token for every four characters would count a request. */
export const tokensOf = (body) => Math.ceil(JSON.stringify(body).length / 4);

/** A model's server on loopback, in all three APIs. A test plays the model, and sees exactly what it is sent. */
export class ScriptedServer {
  /** The JSON answer for other paths. */
  answers = {};
  /** Every request, as `{ method, url, headers, raw, body }`. */
  requests = [];
  /** What the next reply says besides its calls. */
  words;
  /** What a reply says that its prompt cost. */
  tokens = tokensOf;
  /** Takes the place of all else, if it is set. */
  handler;
  #waiting = [];
  #events = new EventEmitter();
  #calls = 0;
  #server = createServer((request, response) => (this.handler ?? this.#receive).call(this, request, response));

  static async start(t) {
    const server = new ScriptedServer();
    await once(server.#server.listen(0, '127.0.0.1'), 'listening');
    server.url = `http://127.0.0.1:${server.#server.address().port}`;
    t.teardown(() => server.close());
    return server;
  }

  /** The bodies of the requests for a reply. */
  get bodies() {
    return this.requests.map(({ body }) => body).filter(Boolean);
  }

  /** Waits until the agent asks. */
  async asked() {
    if (this.#waiting.length === 0) await once(this.#events, 'request');
    return this.#waiting[0];
  }

  async say(words) {
    await this.asked();
    this.#reply(this.#waiting.shift(), words, []);
  }

  /** Makes several calls in one reply, each as `[tool, args]`. */
  async startCalls(calls) {
    await this.asked();
    const made = calls.map(([name, args]) => ({ id: `call_${++this.#calls}`, name, args: JSON.stringify(args) }));
    this.#reply(this.#waiting.shift(), this.words, made);
    return made;
  }

  /** Makes a call, and gives the text of its result. */
  async call(tool, args) {
    const [{ id }] = await this.startCalls([[tool, args]]);
    const { api, body } = await this.asked();
    return api.results(body).findLast((result) => result.id === id)?.text;
  }

  close() {
    this.#server.close().closeAllConnections();
  }

  async #receive(request, response) {
    const { method, url, headers } = request;
    const path = url.split('?')[0];
    const exchange = { method, url, headers, raw: await text(request) };
    this.requests.push(exchange);
    const api = Object.values(APIS).find((candidate) => candidate.path === path);
    response.setHeader('content-type', 'application/json');
    if (!api || method !== 'POST')
      return response.writeHead(path in this.answers ? 200 : 404).end(JSON.stringify(this.answers[path] ?? {}));
    exchange.body = JSON.parse(exchange.raw);
    // Titles and summaries are asked for without tools.
    if (!exchange.body.tools?.length) return this.#reply({ ...exchange, api, response }, 'Some commands were run.', []);
    this.#waiting.push({ ...exchange, api, response });
    this.#events.emit('request');
  }

  #reply({ api, body, response }, words, calls) {
    const turn = { words, calls, tokens: this.tokens(body) };
    if (!body.stream) return response.end(JSON.stringify(api.reply(turn)));
    response.setHeader('content-type', 'text/event-stream');
    for (const event of api.events(turn)) response.write(event);
    response.end();
  }
}
