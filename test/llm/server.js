import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { compact } from '../../dist/index.js';
import { lines, routine } from '../support/index.js';

export const LOG = `starting release 4.2.1 from src/main.ts\n${routine(400)}WARNING disk is 91% full\n${routine(400)}done: 800 jobs\n`;
export const PROSE = `# Tides\n\n${lines(200, (n) => `## Harbour ${n}\n\nThe tide in harbour ${n} turns twice a day, and boats wait for it.\n`)}`;
export const SUMMARY = 'Release 4.2.1 handled 800 jobs.';

export const completion = (message, finishReason = 'stop') => ({
  body: { choices: [{ message: { role: 'assistant', ...message }, finish_reason: finishReason }] },
});
export const says = (content) => () => completion({ content });

let servers = 0;

/**
 * A server on loopback for the length of test `t`. `answer` gets each request's body, and the request and response.
 * It gives `{ status, headers, body }`, or nothing to leave the response open.
 */
export async function serve(t, answer) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = await json(request).catch(() => undefined);
    if (!body) return;
    requests.push({ body, url: request.url, headers: request.headers });
    const reply = await answer(body, request, response);
    if (!reply) return;
    response.writeHead(reply.status ?? 200, { 'content-type': 'application/json', ...reply.headers });
    response.end(typeof reply.body === 'string' ? reply.body : JSON.stringify(reply.body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => server.close().closeAllConnections();
  t.teardown(close);
  const origin = `http://127.0.0.1:${server.address().port}`;
  // Ports come round again, and a pause must not pass from one test to the next.
  return { requests, origin, close, llm: { baseUrl: `${origin}/${++servers}/v1`, deadlineSeconds: 120 } };
}

/** Asserts that the text is exactly the one without a model, and that the reason says why. */
export async function fallsBack(t, input, options, reason) {
  const { text, mode, reason: given } = await compact(input, options);
  const plain = await compact(input, { ...options, llm: undefined });
  t.same({ text, mode }, { text: plain.text, mode: 'compacted' }, `the plain digest, where ${reason}`);
  t.match(given, reason);
  return given;
}
