import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

export const CONTEXT_TOKENS = 128_000;
export const SUBAGENT_GOAL = 'Count.';

/** As a server that has a token for every four characters would count a request. */
export const tokensOf = ({ messages, tools }) => Math.ceil(JSON.stringify([messages, tools]).length / 4);

/** Qwen's chat templates take a system message only as the first message. */
const hasLateSystemMessage = ({ messages }) => messages.slice(1).some(({ role }) => role === 'system');

function reject(response, message) {
  response.writeHead(400, { 'content-type': 'application/json' }).end(JSON.stringify({ error: { message } }));
}

function reply({ body, response }, message, promptTokens = 1000) {
  promptTokens = typeof promptTokens === 'function' ? promptTokens(body) : promptTokens;
  const usage = { prompt_tokens: promptTokens, completion_tokens: 10, total_tokens: promptTokens + 10 };
  const common = { id: 'scripted', created: 0, model: body.model, usage };
  const choice = { index: 0, finish_reason: message.tool_calls ? 'tool_calls' : 'stop' };
  const said = { role: 'assistant', content: null, ...message };
  response.setHeader('content-type', body.stream ? 'text/event-stream' : 'application/json');
  if (!body.stream) return response.end(JSON.stringify({ ...common, choices: [{ ...choice, message: said }] }));
  response.end(`data: ${JSON.stringify({ ...common, choices: [{ ...choice, delta: said }] })}\n\ndata: [DONE]\n\n`);
}

/** A test plays the model, and sees exactly what Hermes sends it. */
class Conversation {
  /** What the next reply says that its prompt cost, or a function of the request. Hermes compresses by this. */
  promptTokens = 1000;
  /** What the next reply says besides its calls. */
  words = null;
  /** The messages of the latest request. */
  messages = [];
  #requests = [];
  #events = new EventEmitter();

  receive(exchange) {
    this.#requests.push(exchange);
    this.#events.emit('request');
  }

  /** Waits until Hermes asks. */
  async asked() {
    if (this.#requests.length === 0) await once(this.#events, 'request');
    return (this.messages = this.#requests[0].body.messages);
  }

  async say(content) {
    await this.asked();
    reply(this.#requests.shift(), { content }, this.promptTokens);
  }

  /** Makes several calls in one reply, each as `[tool, args]`. */
  async startCalls(calls) {
    await this.asked();
    const made = calls.map(([name, args], index) => ({
      index,
      id: `call_${randomUUID().slice(-12)}${randomUUID().slice(-12)}`,
      type: 'function',
      function: { name, arguments: JSON.stringify(args) },
    }));
    reply(this.#requests.shift(), { content: this.words, tool_calls: made }, this.promptTokens);
    return made;
  }

  /** Like `startCalls`, and gives the text of their results. */
  async callAll(calls) {
    const made = await this.startCalls(calls);
    const messages = await this.asked();
    return made.map(({ id }) => messages.findLast((message) => message.tool_call_id === id)?.content);
  }

  /** The result's fields, and its `text` as sent. Hermes may put lines of its own around the JSON. */
  async call(tool, args) {
    const [text] = await this.callAll([[tool, args]]);
    return { ...JSON.parse(/^\{(?:.+|[\s\S]+?^\})/m.exec(text)[0]), text };
  }
}

/** An OpenAI-compatible server on loopback. */
export class ScriptedModel extends Conversation {
  subagent = new Conversation();
  /** Other services that Hermes is pointed at: the JSON answer for each path. */
  answers = {};
  /** Every request, in order. */
  requests = [];
  /** A longer request is rejected. */
  maxTokens = Infinity;
  #server = createServer(async (request, response) => {
    if (request.url === '/v1/models') return response.end(JSON.stringify({ data: [{ id: 'scripted' }] }));
    if (request.url in this.answers) return response.end(JSON.stringify(this.answers[request.url]));
    if (request.url !== '/v1/chat/completions') return response.writeHead(404).end();
    const exchange = { body: await json(request), response };
    this.requests.push(exchange.body);
    if (hasLateSystemMessage(exchange.body)) return reject(response, 'System message must be at the beginning.');
    if (tokensOf(exchange.body) > this.maxTokens) return reject(response, 'The prompt exceeds the context length.');
    // Titles and summaries are asked for without tools.
    if (!exchange.body.tools) return reply(exchange, { content: 'Earlier, some commands were run.' });
    const isSubagent = exchange.body.messages.find(({ role }) => role === 'user')?.content === SUBAGENT_GOAL;
    (isSubagent ? this.subagent : this).receive(exchange);
  });

  async listen() {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    return this.#server.address().port;
  }

  close() {
    this.#server.close().closeAllConnections();
  }
}
