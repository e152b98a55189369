// What each adapter adds to a result of 50 KB, with the guard and with its default `keep`. Usage: node perf/hosts.js
import { spawn } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { weirMiddleware } from '../dist/hosts/ai-sdk/middleware.js';
import * as opencode from '../dist/hosts/opencode/plugin.js';
import * as pi from '../dist/hosts/pi/plugin.js';
import { BIN, median, printTable } from './support/measure.js';

const CHARS = 50_000;
const CALLS = 60;
const folder = mkdtempSync(join(tmpdir(), 'weir-'));
const installed = { record: join(folder, 'weir.json'), keep: join(folder, 'keep'), log: console.error };
const sample = (path) => readFileSync(new URL(path, import.meta.url), 'utf8').slice(0, CHARS);

const CASES = {
  'A log': { text: sample('corpus/runs/python-service-log/output.txt'), command: (n) => `make job${n}` },
  'JSON Lines': { text: sample('corpus/structured/pino-jsonl/output.txt'), command: (n) => `./report ${n}` },
  'Source under `cat`': { text: sample('../node_modules/highland/lib/index.js'), command: (n) => `cat ${n}.js` },
};
const servers = [];

/** With `cat` as the server, an answer that follows its request comes back as the server's. */
function echoing(...argv) {
  const server = spawn(argv[0], argv.slice(1), { env: { ...process.env, XDG_CACHE_HOME: folder } });
  const lines = createInterface({ input: server.stdout })[Symbol.asyncIterator]();
  servers.push(server);
  return async (id, args, text) => {
    const request = { id, method: 'tools/call', params: { name: 'bash', arguments: args } };
    server.stdin.write(
      `${JSON.stringify(request)}\n${JSON.stringify({ id, result: { content: [{ type: 'text', text }] } })}\n`,
    );
    await lines.next();
    await lines.next();
  };
}

/** Each gives a function that takes one call through the adapter. */
const ADAPTERS = {
  OpenCode() {
    const hooks = opencode.start({ directory: folder }, installed);
    return async (callID, args, output) => {
      const input = { tool: 'bash', sessionID: 'a', callID, args };
      await hooks['tool.execute.before'](input, { args });
      await hooks['tool.execute.after'](input, { output, metadata: { exit: 0 } });
    };
  },
  pi() {
    const hooks = {};
    pi.start({ on: (name, hook) => (hooks[name] = hook) }, installed);
    const scene = { cwd: folder, sessionManager: { getSessionId: () => 'a' } };
    return async (toolCallId, input, text) => {
      const event = { toolName: 'bash', toolCallId, input, content: [{ type: 'text', text }] };
      await hooks.tool_call(event, scene);
      await hooks.tool_result(event, scene);
    };
  },
  'MCP, the whole round trip': () => echoing(process.execPath, BIN, 'mcp', 'cat'),
  'AI SDK, as the tenth result of a prompt'() {
    const middleware = weirMiddleware();
    const prompt = [];
    return (toolCallId, input, value) => {
      const call = { toolCallId, toolName: 'bash' };
      prompt.push({ role: 'assistant', content: [{ type: 'tool-call', ...call, input }] });
      prompt.push({ role: 'tool', content: [{ type: 'tool-result', ...call, output: { type: 'text', value } }] });
      return middleware.transformParams({ params: { prompt: prompt.slice(-20) } });
    };
  },
};

const rows = [['Median ms', ...Object.keys(CASES)]];
for (const [name, begin] of Object.entries(ADAPTERS)) {
  const row = [name];
  for (const { text, command } of Object.values(CASES)) {
    const [send, times] = [begin(), []];
    for (let n = 0; n < CALLS; n++) {
      // No two results are the same, so none becomes a stub.
      const result = `${text}\n${n}\n`;
      writeFileSync(join(folder, `${n}.js`), result);
      const started = performance.now();
      await send(`call_${n}`, { command: command(n) }, result);
      times.push(performance.now() - started);
    }
    row.push(median(times).toFixed(1));
  }
  rows.push(row);
}
printTable(rows);
for (const server of servers) server.stdin.end();
rmSync(folder, { recursive: true });
