import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer, request as httpRequest } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { resolveLlm } from '../../dist/settings/llm.js';

/** `ps` prints hours, minutes and seconds, or only the last two. */
function cpuSeconds(pid) {
  if (!pid) return NaN;
  const parts = execFileSync('ps', ['-o', 'time=', '-p', pid], { encoding: 'utf8' }).split(':');
  return parts.reduce((sum, part) => 60 * sum + Number(part), 0);
}

/**
 * Gives a function that posts a request's body to an endpoint, and says what came back at what cost.
 * Each answer is kept in `folder`, so a run that was stopped goes on where it was.
 */
export function recorded({ baseUrl, apiKey, pid }, folder) {
  const { url } = resolveLlm({ baseUrl });
  const headers = { 'content-type': 'application/json', ...(apiKey && { authorization: `Bearer ${apiKey}` }) };
  mkdirSync(folder, { recursive: true });
  return async (body) => {
    const file = join(folder, `${createHash('sha256').update(`${url} ${body}`).digest('hex')}.json`);
    if (existsSync(file)) return JSON.parse(readFileSync(file, 'utf8'));
    const [start, startCpu] = [performance.now(), cpuSeconds(pid)];
    // `fetch` gives up after five minutes, which a model on a busy CPU can take.
    const request = url.protocol === 'https:' ? httpsRequest : httpRequest;
    const [response] = await once(request(url, { method: 'POST', headers, agent: false }).end(body), 'response');
    const answer = { status: response.statusCode, body: await text(response) };
    const exchange = { ...answer, seconds: (performance.now() - start) / 1000, cpuSeconds: cpuSeconds(pid) - startCpu };
    if (exchange.status === 200) writeFileSync(file, JSON.stringify(exchange));
    return exchange;
  };
}

/** An endpoint for Weir that passes requests on to `post`. `take()` gives the exchanges since the last call. */
export async function relay(post) {
  const exchanges = [];
  const server = createServer(async (request, response) => {
    const exchange = await post(await text(request));
    exchanges.push(exchange);
    response.writeHead(exchange.status).end(exchange.body);
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return { baseUrl: `http://127.0.0.1:${server.address().port}/v1`, take: () => exchanges.splice(0) };
}
