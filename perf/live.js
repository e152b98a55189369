// Measures live output through the built command.
//   node perf/live.js            latency, rate and idle CPU, in about three minutes
//   node perf/live.js soak [M]   memory over M minutes (10) at 20 MB/s
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

const SELF = fileURLToPath(import.meta.url);
const BIN = fileURLToPath(new URL('../dist/weir.cjs', import.meta.url));
const LATENCY_SECONDS = 15;
const IDLE_SECONDS = 20;

let state = 1;
const random = (below) => (state = (state * 48271) % 2147483647) % below;
const word = () => Array.from({ length: 7 }, () => 'ghjklmnpqrstvwz'[random(15)]).join('');
const KINDS = [
  () => `INFO http GET /api/orders/${random(1e6)} 200 in ${random(900)} ms`,
  () => `DEBUG cache hit for key ${random(2 ** 30).toString(16)} on shard ${random(16)}`,
  () => `INFO worker ${random(8)} finished job ${random(1e9)} after ${random(5000)} ms`,
];
const stamped = (text) => `${new Date().toISOString()} ${text}\n`;

/** The child: routine lines at a rate, with new wordings all along, and failures that carry the time of their writing. */
async function produce(megabytesASecond, seconds, failureMs) {
  const block = Buffer.from(Array.from({ length: 700 }, () => stamped(KINDS[random(3)]())).join(''));
  const write = (data) => new Promise((resolve) => process.stdout.write(data, resolve));
  await write('ready\n');
  const started = Date.now();
  let [bytes, nextFailure] = [0, started + 1000];
  for (let now; (now = Date.now()) < started + seconds * 1000; await nextTurn()) {
    if (now >= nextFailure) {
      await write(`ERROR ${word()} ${word()} broke sent=${Date.now()}\n`);
      nextFailure = now + failureMs / 2 + random(failureMs);
    }
    if (bytes >= megabytesASecond * 1000 * (now - started)) await sleep(5);
    else {
      await write(block);
      await write(stamped(`INFO ${word()} signed in from ${word()}`));
      bytes += block.length;
    }
  }
  await sleep(1000);
  await write(`wrote ${(bytes / seconds / 1e6).toFixed(1)} MB/s\n`);
}

function watch(args) {
  const child = spawn(process.execPath, [BIN, ...args], { stdio: ['pipe', 'pipe', 'inherit'] });
  const seen = { child, closed: once(child, 'close'), latencies: [], updates: 0, rate: '' };
  createInterface({ input: child.stdout }).on('line', (line) => {
    const sent = /^ERROR .* sent=(\d{13})/.exec(line)?.[1];
    if (sent) seen.latencies.push(Date.now() - sent);
    if (line.startsWith('[weir')) seen.updates++;
    if (line.startsWith('wrote ')) seen.rate = line.slice('wrote '.length);
  });
  return seen;
}

const producer = (...args) => [SELF, 'produce', ...args.map(String)];
const follow = (...args) => watch(['run', '--follow', '--', process.execPath, ...producer(...args)]);
const ps = (column, pid) => execFileSync('ps', ['-o', `${column}=`, '-p', pid], { encoding: 'utf8' });

async function tail(path, ...args) {
  const output = openSync(path, 'w');
  const seen = watch(['tail', path]);
  await once(spawn(process.execPath, producer(...args), { stdio: ['ignore', output, 'inherit'] }), 'close');
  seen.child.kill();
  return seen;
}

async function reportLatency(name, seen, seconds = LATENCY_SECONDS) {
  await seen.closed;
  const sorted = seen.latencies.sort((a, b) => a - b);
  const times = `median ${sorted[sorted.length >> 1]} ms, worst ${sorted.at(-1)} ms`;
  const rate = `${(seen.updates / (seconds + 1)).toFixed(1)} updates/s`;
  console.log(`${name}: ${sorted.length} failures shown, ${times}; ${rate}; input ${seen.rate}`);
  if (!(sorted.at(-1) < 500)) process.exitCode = 1;
}

/** Linux's `ps` counts only whole seconds, while its scheduler counts nanoseconds. */
function cpuSeconds(pid) {
  if (process.platform === 'linux') return readFileSync(`/proc/${pid}/schedstat`, 'utf8').split(' ')[0] / 1e9;
  return ps('time', pid)
    .split(':')
    .reduce((sum, part) => 60 * sum + Number(part), 0);
}

async function reportIdle(name, { child, closed }) {
  child.stdin.write('ready\n');
  await sleep(3000);
  const before = cpuSeconds(child.pid);
  await sleep(IDLE_SECONDS * 1000);
  console.log(`${name}, idle: ${((100 * (cpuSeconds(child.pid) - before)) / IDLE_SECONDS).toFixed(2)}% of one core`);
  child.kill();
  await closed;
}

async function soak(minutes) {
  const seen = follow(20, 60 * minutes + 1, 5000);
  const peaks = [];
  const started = Date.now();
  for (let minute; (minute = Math.floor((Date.now() - started) / 60_000)) < minutes; await sleep(1000)) {
    peaks[minute] = Math.max(peaks[minute] ?? 0, ps('rss', seen.child.pid) / 1024);
  }
  await reportLatency(`${minutes} minutes`, seen, 60 * minutes);
  const growth = peaks.at(-1) / peaks[1] - 1;
  console.log(`peak RSS by minute, MB: ${peaks.map((peak) => peak.toFixed(1)).join(' ')}`);
  console.log(`last minute against the second: ${(100 * growth).toFixed(1)}%`);
  if (!(growth <= 0.1)) process.exitCode = 1;
}

async function measure() {
  const folder = mkdtempSync(join(tmpdir(), 'weir-perf-'));
  const path = join(folder, 'app.log');
  try {
    await reportLatency('run --follow, quiet', follow(0, LATENCY_SECONDS, 700));
    await reportLatency('run --follow, 20 MB/s', follow(20, LATENCY_SECONDS, 700));
    await reportLatency('run --follow, as fast as it reads', follow(Infinity, LATENCY_SECONDS, 700));
    await reportLatency('run --follow, 20 new failures a second', follow(20, LATENCY_SECONDS, 50));
    await reportLatency('tail, quiet', await tail(path, 0, LATENCY_SECONDS, 700));
    await reportLatency('tail, 20 MB/s', await tail(path, 20, LATENCY_SECONDS, 700));
    writeFileSync(path, 'ready\n');
    await reportIdle('run --follow', watch(['run', '--follow', 'cat']));
    await reportIdle('tail', watch(['tail', path]));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

const [mode, ...args] = process.argv.slice(2);
if (mode === 'produce') await produce(...args.map(Number));
else await (mode === 'soak' ? soak(Number(args[0] ?? 10)) : measure());
