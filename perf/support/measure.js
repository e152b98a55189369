import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';

// Where it is set, every Node process spends 80 ms on it, which flatters a ratio to an empty one.
delete process.env.NODE_EXTRA_CA_CERTS;

export const BIN = fileURLToPath(new URL('../../dist/weir.cjs', import.meta.url));
const CORPUS = fileURLToPath(new URL('../corpus', import.meta.url));
// The live set holds timed chunks, and no finished output.
export const OWN_CORPORA = readdirSync(CORPUS)
  .filter((set) => set !== 'live')
  .map((set) => join(CORPUS, set))
  .filter((set) => statSync(set).isDirectory());

/** A case is a folder with output.txt and case.json: `{command?, exit_code?, facts}`. */
export function casesIn(corpus) {
  const folders = readdirSync(corpus).map((name) => join(corpus, name));
  return folders
    .filter((folder) => existsSync(join(folder, 'case.json')))
    .map((folder) => ({
      ...JSON.parse(readFileSync(join(folder, 'case.json'), 'utf8')),
      name: basename(folder),
      file: join(folder, 'output.txt'),
    }));
}

// Node cannot ask for a child's peak memory, and Python's small size adds little to the child that it forks.
const METER = `
import json, os, signal, subprocess, sys, threading, time
started = time.perf_counter()
child = subprocess.Popen(sys.argv[2:], start_new_session=True)
limit = threading.Timer(float(sys.argv[1]), os.killpg, [child.pid, signal.SIGKILL])
limit.start()
_, status, usage = os.wait4(child.pid, 0)
seconds = time.perf_counter() - started
limit.cancel()
unit = 2 ** (20 if sys.platform == "darwin" else 10)
os.write(3, json.dumps({"ok": status == 0, "seconds": seconds, "megabytes": usage.ru_maxrss / unit}).encode())`;

/** Runs a program to its end or its time limit: `{ok, text, seconds, megabytes}`. */
export function measure(argv, { input, env, limitSeconds = 600 } = {}) {
  const { output } = spawnSync('python3', ['-c', METER, String(limitSeconds), ...argv], {
    input,
    env: { ...process.env, ...env },
    stdio: ['pipe', 'pipe', 'ignore', 'pipe'],
    encoding: 'utf8',
    maxBuffer: 1 << 28,
  });
  return { ...JSON.parse(output[3]), text: output[1] };
}

export const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

export function printTable([head, ...rows]) {
  for (const row of [head, head.map(() => '---'), ...rows]) console.log(`| ${row.join(' | ')} |`);
  console.log();
}
