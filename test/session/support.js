import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { BIN, CLEAN_ENV, lines, routine } from '../support/index.js';

// Calls in the shapes that Hermes 0.19.0 gives.

export const terminal = (command, output, fields = {}, more = {}) => ({
  tool: 'terminal',
  args: { command },
  result: JSON.stringify({ output, exit_code: 0, error: null, ...fields }),
  ...more,
});

export function readFile(path, text, range = {}, more = {}) {
  const all = text.split('\n');
  const { offset = 1, limit = 2000 } = range;
  const numbered = all.slice(offset - 1, offset - 1 + limit).map((line, index) => `${offset + index}|${line}`);
  // Hermes counts line feeds, as `wc -l` does.
  const facts = { total_lines: all.length - 1, file_size: text.length, truncated: offset - 1 + limit < all.length };
  const result = JSON.stringify({ content: numbered.join('\n'), ...facts, is_binary: false, is_image: false });
  return { tool: 'read_file', args: { path, ...range }, result, ...more };
}

export const poll = (output, more = {}, id = 'proc_1') => ({
  tool: 'process',
  args: { action: 'poll', session_id: id },
  result: JSON.stringify({ session_id: id, command: 'make', status: 'running', output_preview: output.slice(-1000) }),
  ...more,
});

/** A Python module of `count` functions, of 12 lines each. */
export const python = (count) =>
  lines(count, (index) => {
    const steps = lines(8, (step) => `    total += weigh(order.items[${step}], rate=${index * 8 + step})`);
    return `def price_${index}(order):\n    total = 0\n${steps}    return total\n`;
  });

export const FAILURE = 'ERROR db: connection refused by billing-7:5432';
export const failingLog = (count = 400) => `${routine(count)}${FAILURE}\n${routine(count)}make: *** [check] stopped\n`;

/** The ranges that a digest's gap markers name. */
export const gapsIn = (text) =>
  [...text.matchAll(/^\[… lines? (\d+)(?:-(\d+))?\]$/gm)].map(([, first, last = first]) => [+first, +last]);

/** A running `weir serve`. `strays` gathers the replies that no `request` waits for. */
export function startServer(args = [], env = {}) {
  const child = spawn(process.execPath, [BIN, 'serve', ...args], { env: { ...CLEAN_ENV, ...env } });
  const closed = once(child, 'close');
  const waiting = new Map();
  const server = { child, strays: [], stderr: '' };
  let count = 0;
  child.stderr.on('data', (chunk) => (server.stderr += chunk));
  createInterface({ input: child.stdout }).on('line', (line) => {
    const reply = JSON.parse(line);
    (waiting.get(reply.id) ?? ((stray) => server.strays.push(stray)))(reply);
    waiting.delete(reply.id);
  });
  server.request = (method, params) =>
    new Promise((resolve) => {
      const id = `r${++count}`;
      waiting.set(id, resolve);
      child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id, method, params })}\n`);
    });
  server.ask = async (method, params) => {
    const { result, error } = await server.request(method, params);
    if (error) throw new Error(error.message);
    return result;
  };
  server.stop = async () => {
    child.stdin.end();
    return (await closed)[0];
  };
  return server;
}

export function temporaryFolder(t) {
  const folder = mkdtempSync(join(tmpdir(), 'weir-'));
  t.teardown(() => rmSync(folder, { recursive: true }));
  return folder;
}
