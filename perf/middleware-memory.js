// The heap that one AI SDK middleware holds after conversations have ended.
// Usage: node --expose-gc perf/middleware-memory.js [CHECKOUT], where CHECKOUT is another build to measure.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { printTable } from './support/measure.js';

const [checkout = join(import.meta.dirname, '..')] = process.argv.slice(2);
const { weirMiddleware } = await import(pathToFileURL(join(checkout, 'dist/hosts/ai-sdk/middleware.js')));

const CHECKPOINTS = [1, 10, 50, 100];
const STEPS = 4;
const LOG = readFileSync(new URL('corpus/runs/python-service-log/output.txt', import.meta.url), 'utf8');
/** A conversation has 1.1 MB of results. */
const RESULT = LOG.repeat(10).slice(0, 275_000);

/** Each gives the output of a tool, with a text in it. */
const OUTPUTS = {
  Text: (value) => ({ type: 'text', value }),
  JSON: (stdout) => ({ type: 'json', value: { stdout, exitCode: 1 } }),
  'Text and an image': (text) => ({
    type: 'content',
    value: [
      { type: 'text', text: text.slice(0, 75_000) },
      { type: 'file', mediaType: 'image/png', data: Buffer.from(text.slice(0, 150_000)).toString('base64') },
    ],
  }),
};

async function converse(middleware, outputOf, conversation) {
  const prompt = [];
  for (let step = 0; step < STEPS; step++) {
    const call = { toolCallId: `call_${step}`, toolName: 'bash' };
    // Through a buffer, so that no two results share their memory.
    const text = Buffer.from(`run ${conversation}.${step}\n${RESULT}`).toString();
    prompt.push({ role: 'assistant', content: [{ type: 'tool-call', ...call, input: { command: `make ${step}` } }] });
    prompt.push({ role: 'tool', content: [{ type: 'tool-result', ...call, output: outputOf(text) }] });
    await middleware.transformParams({ params: { prompt } });
  }
}

function heapMegabytes() {
  globalThis.gc();
  return process.memoryUsage().heapUsed / 1e6;
}

async function heldBy(outputOf) {
  const middleware = weirMiddleware();
  const before = heapMegabytes();
  const held = [];
  for (let conversation = 1; conversation <= CHECKPOINTS.at(-1); conversation++) {
    await converse(middleware, outputOf, conversation);
    if (CHECKPOINTS.includes(conversation)) held.push((heapMegabytes() - before).toFixed(1));
  }
  return held;
}

// The first run loads code, which is no part of what a conversation leaves.
await converse(weirMiddleware(), OUTPUTS.JSON, 0);
const rows = [['MB held after conversations', ...CHECKPOINTS]];
for (const [name, outputOf] of Object.entries(OUTPUTS)) rows.push([name, ...(await heldBy(outputOf))]);
printTable(rows);
