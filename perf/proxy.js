// What `weir proxy` adds before the first byte of a request with 200 known results, and its memory over many
// conversations. Usage: node perf/proxy.js
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { request } from 'node:http';
import { APIS } from '../test/hosts/proxy/apis.js';
import { CLIENTS } from '../test/hosts/proxy/client.js';
import { startProxy } from '../test/hosts/proxy/proxy.js';
import { ScriptedServer } from '../test/hosts/proxy/server.js';
import { median, printTable } from './support/measure.js';

const RESULTS = 200;
/** Every fourth result is over the budget. */
const RESULT_CHARS = [3500, 3500, 3500, 10_000];
const MAX_MS = 20;
const AT_ONCE = 8;
const CHECKPOINTS = [24, 48, 72, 104, 200];
const LOG = readFileSync(new URL('corpus/runs/python-service-log/output.txt', import.meta.url), 'utf8');

const cleanUps = [];
const scope = { teardown: (cleanUp) => cleanUps.push(cleanUp) };
const server = await ScriptedServer.start(scope);
server.handler = (incoming, response) => incoming.resume().on('end', () => response.end('{}'));
const start = () => startProxy(scope, server.url, ['--window', '64000']);

function bodyOf(api, conversation, count) {
  const stepAt = (_, step) => [
    'bash',
    { command: `make ${step}` },
    `${conversation} ${step}\n${LOG.substr(step * 100, RESULT_CHARS[step % RESULT_CHARS.length])}`,
  ];
  return Buffer.from(JSON.stringify(CLIENTS[api].request(Array.from({ length: count }, stepAt))));
}

async function msToFirstByte(url, api, body) {
  const started = performance.now();
  const [response] = await once(request(url + APIS[api].path, { method: 'POST' }).end(body), 'response');
  const ms = performance.now() - started;
  await once(response.resume(), 'end');
  return ms;
}

const times = [];
for (const api of Object.keys(APIS)) {
  const proxy = await start();
  for (let count = 1; count <= RESULTS; count++) await msToFirstByte(proxy.url, api, bodyOf(api, 0, count));
  const body = bodyOf(api, 0, RESULTS);
  const [direct, proxied] = [[], []];
  for (let run = 0; run < 41; run++) {
    direct.push(await msToFirstByte(server.url, api, body));
    proxied.push(await msToFirstByte(proxy.url, api, body));
  }
  times.push([api, median(direct), median(proxied) - median(direct)]);
  await proxy.stop();
}
printTable([
  [`${RESULTS} known results`, 'ms without the proxy', 'ms that it adds'],
  ...times.map(([api, ...ms]) => [api, ...ms.map((value) => value.toFixed(1))]),
]);

const proxy = await start();
const megabytes = [];
for (let done = AT_ONCE; done <= CHECKPOINTS.at(-1); done += AT_ONCE) {
  const converse = async (_, index) => {
    for (let count = 10; count <= 60; count += 10)
      await msToFirstByte(proxy.url, 'chat', bodyOf('chat', done + index, count));
  };
  await Promise.all(Array.from({ length: AT_ONCE }, converse));
  if (CHECKPOINTS.includes(done)) megabytes.push(Math.round(execFileSync('ps', ['-o', 'rss=', proxy.pid]) / 1024));
}
printTable([
  [`Conversations of 60 results, ${AT_ONCE} at once`, ...CHECKPOINTS],
  ['MB resident', ...megabytes],
]);
await proxy.stop();
for (const cleanUp of cleanUps) cleanUp();
process.exitCode = Number(times.some(([, , ms]) => ms > MAX_MS));
