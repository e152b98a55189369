// The time that pruning adds to a request with 200 known results, and the heap that it holds after many conversations.
// Usage: node --expose-gc perf/pruning.js
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { weirMiddleware } from '../dist/hosts/ai-sdk/middleware.js';
import { createSession } from '../dist/index.js';
import { median, printTable } from './support/measure.js';

const RESULTS = 200;
const RESULT_CHARS = 3500;
const WINDOW = 64_000;
const MAX_MS = 20;
const CHECKPOINTS = [50, 100, 150, 200];
const LOG = readFileSync(new URL('corpus/runs/python-service-log/output.txt', import.meta.url), 'utf8');
const TOOLS = [{ type: 'function', name: 'write', inputSchema: { properties: { path: {}, content: {} } } }];

const keep = mkdtempSync(join(tmpdir(), 'weir-'));
process.on('exit', () => rmSync(keep, { recursive: true }));

const textOf = (name, step) => Buffer.from(`${name} ${step}\n${LOG.substr(step * 100, RESULT_CHARS)}`).toString();

function sdkTurn(toolCallId, toolName, input, value) {
  return [
    { role: 'assistant', content: [{ type: 'tool-call', toolCallId, toolName, input }] },
    { role: 'tool', content: [{ type: 'tool-result', toolCallId, toolName, output: { type: 'text', value } }] },
  ];
}

function chatTurn(id, name, args, content) {
  return [
    { role: 'assistant', tool_calls: [{ id, function: { name, arguments: JSON.stringify(args) } }] },
    { role: 'tool', tool_call_id: id, content },
  ];
}

const sender = (middleware) => (prompt) => middleware.transformParams({ params: { prompt, tools: TOOLS } });

/** The median time of a request, once the history is complete. */
async function msOf(turnOf, send) {
  const history = [];
  for (let step = 0; step < RESULTS; step++) {
    history.push(...turnOf(`call_${step}`, 'bash', { command: `make ${step}` }, textOf('run', step)));
    await send(history);
  }
  const times = [];
  for (let run = 0; run < 31; run++) {
    // A host makes its messages anew for each request.
    const copy = structuredClone(history);
    const started = performance.now();
    await send(copy);
    times.push(performance.now() - started);
  }
  return median(times);
}

const session = createSession({ host: 'generic', window: WINDOW, keep });
const times = [
  ['The library', await msOf(chatTurn, (messages) => session.prune(messages))],
  ['The middleware', await msOf(sdkTurn, sender(weirMiddleware({ window: WINDOW, keep })))],
];
printTable([[`${RESULTS} known results`, 'ms'], ...times.map(([name, ms]) => [name, ms.toFixed(1)])]);

function heapMegabytes() {
  globalThis.gc();
  return process.memoryUsage().heapUsed / 1e6;
}

const send = sender(weirMiddleware({ window: WINDOW }));
const [before, held] = [heapMegabytes(), []];
for (let conversation = 1; conversation <= CHECKPOINTS.at(-1); conversation++) {
  const turnAt = (_, step) => sdkTurn(`call_${step}`, 'read', { path: `${step}.log` }, textOf(conversation, step));
  await send(Array.from({ length: RESULTS }, turnAt).flat());
  if (CHECKPOINTS.includes(conversation)) held.push((heapMegabytes() - before).toFixed(1));
}
printTable([
  ['Conversations', ...CHECKPOINTS],
  ['MB held', ...held],
]);
process.exitCode = Number(times.some(([, ms]) => ms > MAX_MS));
