// What `compact` costs the program around it: peak memory with no V8 flag, and the longest stall of its event loop.
//
//   node perf/embedded.js FILE...
import { createReadStream, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { compact } from '../dist/index.js';
import { measure, printTable } from './support/measure.js';

const STRING_BYTES = 10e6;

/** On Linux this thread's own CPU time, which a busy machine does not lengthen. */
const nowMs = () =>
  process.platform === 'linux'
    ? parseInt(readFileSync('/proc/thread-self/schedstat', 'utf8')) / 1e6
    : performance.now();

async function longestStall(source) {
  const turns = [];
  let next;
  const turn = () => {
    turns.push(nowMs());
    next = setImmediate(turn);
  };
  turn();
  await compact(source);
  clearImmediate(next);
  turns.push(nowMs());
  return Math.max(...turns.slice(1).map((time, at) => time - turns[at]));
}

const [mode, file] = process.argv.slice(2);
if (mode === '--stream') await compact(createReadStream(file));
else if (mode === '--string') console.log(await longestStall(readFileSync(file).toString('utf8', 0, STRING_BYTES)));
else {
  const child = (...args) => measure([process.execPath, fileURLToPath(import.meta.url), ...args]);
  const rows = process.argv.slice(2).map((name) => {
    const runs = [child('--stream', name), child('--string', name)];
    if (!runs.every(({ ok }) => ok)) throw new Error(`compact failed on ${name}`);
    return [name, Math.round(runs[0].megabytes), Math.round(runs[1].text)];
  });
  printTable([['Input', 'Peak MB, as a stream', 'Longest stall in ms, on its first 10 MB as a string'], ...rows]);
}
