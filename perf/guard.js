// The guard's memory over many sessions, and the time that it takes to read a long history.
//
//   node perf/guard.js
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { python, readFile, startServer, terminal } from '../test/session/support.js';
import { routine } from '../test/support/index.js';

const folder = mkdtempSync(join(tmpdir(), 'weir-perf-'));
const megabytesOf = ({ child }) =>
  Math.round(execFileSync('ps', ['-o', 'rss=', '-p', child.pid], { encoding: 'utf8' }) / 1024);

/** Gives each of `count` sessions one call, and prints the server's memory after each fifth of them. */
async function measureSessions(name, count, makeCall, isGuarded, env) {
  const server = startServer([], env);
  const sizes = [];
  for (let index = 1; index <= count; index++) {
    const call = { session: `s${index}`, id: 'call_1', ...makeCall(index) };
    if (isGuarded) await server.ask('check', { ...call, result: undefined, folder });
    await server.ask('compact', call);
    if (index % (count / 5) === 0) sizes.push(megabytesOf(server));
  }
  await server.stop();
  console.log(`${name}, ${isGuarded ? 'with' : 'without'} the guard: ${sizes.join(' ')} MB`);
}

async function measureRecall(ranges) {
  const text = python(10_000);
  writeFileSync(join(folder, 'large.py'), text);
  const server = startServer();
  const outline = readFile('large.py', text);
  outline.result = (await server.ask('compact', { session: 'before', ...outline })).text;
  const reads = Array.from({ length: ranges }, (_, at) => readFile('large.py', text, { offset: at * 200, limit: 100 }));
  const calls = [outline, ...reads].map((call, index) => ({ ...call, id: `call_${index}` }));
  const started = performance.now();
  await server.ask('recall', { session: 'resumed', folder, calls });
  const recalled = performance.now();
  const write = { tool: 'write_file', args: { path: 'large.py', content: '' } };
  const { refusal } = await server.ask('check', { session: 'resumed', folder, ...write });
  const [recall, check] = [recalled - started, performance.now() - recalled].map(Math.round);
  await server.stop();
  const verdict = refusal ? 'refuse' : 'pass';
  console.log(`${ranges} ranges of ${text.length} characters: ${recall} ms to recall, ${check} to ${verdict} a write`);
}

const source = python(2500);
function printedFile(index) {
  writeFileSync(join(folder, 'a.py'), `# ${index}\n${source}`);
  return terminal('cat a.py', `# ${index}\n${source}`);
}
const log = routine(150_000);

try {
  for (const isGuarded of [false, true]) await measureSessions('100 files of 1 MB', 100, printedFile, isGuarded);
  const smallHeap = { NODE_OPTIONS: '--max-old-space-size=48' };
  await measureSessions('10 logs of 6 MB in a heap of 48', 10, (at) => terminal('make', at + log), true, smallHeap);
  for (const ranges of [60, 120]) await measureRecall(ranges);
} finally {
  rmSync(folder, { recursive: true });
}
