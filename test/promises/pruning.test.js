// Promise 13: Weir changes only results, and between two batches the prompt only grows at its end.
import assert from 'node:assert/strict';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import t from 'tap';
import { weirMiddleware } from '../../dist/hosts/ai-sdk/middleware.js';
import { createSession } from '../../dist/index.js';
import { MARKER_SENTENCES } from '../../dist/session/system-prompt.js';
import { output, RECORD } from '../session/pruning-host.js';
import { capture, lines, seeded } from '../support/index.js';
import { CAPTURES } from '../support/texts.js';

const SYSTEM = 'Be brief.';
const WINDOW = 9000;
const TOOLS = [{ type: 'function', name: 'write', inputSchema: { properties: { path: {}, content: {} } } }];

// Each number is drawn from few, so that calls repeat, and give stubs and comparisons.
const CALLS = {
  capture: (n) => ['bash', { command: `./job ${n}` }, capture(CAPTURES[n * 3]).output.slice(0, 9000)],
  tests: (n) => ['bash', { command: 'make test' }, `${output('check', 300)}FAILED tests/a.py::test_${n} - no\n`],
  search: (n) => ['bash', { command: `grep -r w${n} .` }, output(`src/é${n}.py:`, 10 * n)],
  read: (n) => ['read', { path: `f${n}.py` }, lines(20 * n, (line) => `value_${line} = ${n} * ${line}`)],
  rules: (n) => ['read', { path: 'AGENTS.md' }, output(`rule ${n}`, 20)],
};
const call = fc
  .tuple(fc.constantFrom(...Object.keys(CALLS)), fc.integer({ min: 1, max: 7 }))
  .map(([name, n]) => CALLS[name](n));
const steps = fc.array(
  fc.record({ calls: fc.array(call, { maxLength: 2 }), words: fc.string(), resumes: fc.nat(4).map((n) => n === 0) }),
  { minLength: 25, maxLength: 40 },
);

/** Each host keeps a history, and gives the texts that it stores and those that it would send, as `[role, text]`. */
const HOSTS = {
  library(options) {
    const history = [{ role: 'system', content: SYSTEM }];
    const textsOf = (messages) =>
      messages.map(({ role, content, tool_calls: calls = '' }) => [role, content + (calls && JSON.stringify(calls))]);
    let session = createSession({ host: 'generic', ...options });
    return {
      resume: () => (session = createSession({ host: 'generic', ...options })),
      request: (usage) => [textsOf(history), textsOf(session.prune(history, { usage, checksWrites: true }).messages)],
      async add(content, calls) {
        const made = calls.map(({ id, tool, args }) => ({
          id,
          function: { name: tool, arguments: JSON.stringify(args) },
        }));
        history.push(Object.freeze({ role: 'assistant', content, tool_calls: made }));
        for (const next of calls)
          history.push(
            Object.freeze({ role: 'tool', tool_call_id: next.id, content: (await session.compact(next)).text }),
          );
        if (calls.length === 0) history.push({ role: 'user', content: 'Go on.' });
      },
    };
  },
  middleware(options) {
    const prompt = [{ role: 'system', content: SYSTEM }];
    const textsOf = (messages) =>
      messages.flatMap(({ role, content }) =>
        [content].flat().map((part) => [role, part.output?.value ?? (role === 'system' ? part : JSON.stringify(part))]),
      );
    let middleware = weirMiddleware(options);
    let answer;
    return {
      resume: () => (middleware = weirMiddleware(options)),
      async request(total) {
        await answer?.({ content: [], usage: { inputTokens: { total } } });
        const [asked, stored] = [middleware, textsOf(prompt)];
        const params = await asked.transformParams({ params: { prompt, tools: TOOLS } });
        assert.deepEqual(textsOf(prompt), stored);
        answer = (reply) => asked.wrapGenerate({ params, doGenerate: async () => reply });
        return [stored, textsOf(params.prompt)];
      },
      add(text, calls) {
        const partsOf = (type, more) =>
          calls.map((next) => ({ type, toolCallId: next.id, toolName: next.tool, ...more(next) }));
        const results = partsOf('tool-result', ({ result }) => ({ output: { type: 'text', value: result } }));
        prompt.push(
          {
            role: 'assistant',
            content: [{ type: 'text', text }, ...partsOf('tool-call', ({ args }) => ({ input: args }))],
          },
          calls.length > 0
            ? { role: 'tool', content: results }
            : { role: 'user', content: [{ type: 'text', text: 'Go on.' }] },
        );
      },
    };
  },
};

function checkRequest(stored, sent, before, latestCount) {
  assert.equal(sent.length, stored.length);
  assert.ok([SYSTEM, `${SYSTEM}\n\n${MARKER_SENTENCES}`].includes(sent[0][1]));
  const results = sent.filter(([role]) => role === 'tool').map(([, text]) => text);
  for (const [at, [role, text]] of sent.entries()) {
    if (at > 0 && (role !== 'tool' || stored[at][1].startsWith('rule '))) assert.deepEqual(sent[at], stored[at]);
    if (at < before.length && text !== before[at][1]) assert.ok(RECORD.test(text) && !RECORD.test(before[at][1]), text);
    const copy = RECORD.test(text) && /saved as (\S+)\]$/.exec(text)?.[1];
    if (copy) assert.doesNotMatch(readFileSync(copy, 'utf8'), /^\[weir: this /);
    const target = role === 'tool' && /\[weir: .*call call_(\d+)/.exec(text)?.[1];
    if (target) assert.doesNotMatch(results[target], RECORD, text);
  }
  for (const text of results.slice(results.length - latestCount)) assert.doesNotMatch(text, RECORD);
}

/** Returns how many requests had a batch. */
async function run(host, script) {
  let [before, count, latestCount, batches] = [[], 0, 0, 0];
  const charsOf = (texts) => texts.reduce((sum, [, text]) => sum + text.length, 0);
  for (const { calls, words, resumes } of script) {
    const usage = Math.ceil(charsOf(before) / 4);
    const [stored, sent] = await host.request(usage);
    checkRequest(stored, sent, before, latestCount);
    if (!isDeepStrictEqual(sent.slice(0, before.length), before)) {
      batches++;
      assert.ok(charsOf(before) - charsOf(sent.slice(0, before.length)) > WINDOW / 10, 'a batch is large');
    }
    if (resumes) {
      host.resume();
      const [, again] = await host.request(usage);
      // A middleware that starts anew has lost the usage, and its cautious estimate may bring a batch forward.
      if (host.losesUsage) checkRequest(stored, again, sent, latestCount);
      else assert.deepEqual(again, sent, 'a resume sends the same');
      before = again;
    } else before = sent;
    latestCount = calls.length;
    await host.add(
      words,
      calls.map(([tool, args, result]) => ({ id: `call_${count++}`, tool, args, result })),
    );
  }
  return batches;
}

for (const [name, open] of Object.entries(HOSTS)) {
  for (const hasKeep of [true, false]) {
    t.test(`the ${name}, ${hasKeep ? 'with' : 'without'} keep`, async (t) => {
      let [requests, batches] = [0, 0];
      const property = fc.asyncProperty(steps, async (script) => {
        const folder = mkdtempSync(join(tmpdir(), 'weir-'));
        const options = { window: WINDOW, budget: 2000, keep: hasKeep ? folder : undefined, log: assert.fail };
        const host = { ...open(options), losesUsage: name === 'middleware' && hasKeep };
        batches += await run(host, script).finally(() => rmSync(folder, { recursive: true }));
        requests += script.length;
      });
      await fc.assert(property, { ...seeded(6), endOnFailure: true });
      t.ok(batches > 0 && batches < requests / 3, `${batches} batches in ${requests} requests`);
    });
  }
}
