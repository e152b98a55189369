import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

export const BIN = fileURLToPath(new URL('../../dist/weir.cjs', import.meta.url));

/** The environment without the user's own settings of Weir. */
export const CLEAN_ENV = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(?:WEIR_|TOOL_SLIM_|NODE_OPTIONS$)/.test(name)),
);

/** Runs the built command to its end. */
export function weir(args, { env, ...options } = {}) {
  const defaults = { encoding: 'utf8', timeout: 120_000, killSignal: 'SIGKILL' };
  return spawnSync(process.execPath, [BIN, ...args], { ...defaults, env: { ...CLEAN_ENV, ...env }, ...options });
}

/** `count` lines, each made from its index and ended with a line feed. */
export const lines = (count, make) => Array.from({ length: count }, (_, index) => `${make(index)}\n`).join('');

export const routine = (count) => lines(count, (index) => `INFO worker handled job ${index} in ${index % 97} ms`);

/** One of the project's captures, such as `runs/cargo`, with the options that describe it. */
export function capture(name) {
  const read = (file) => readFileSync(new URL(`../../perf/corpus/${name}/${file}`, import.meta.url), 'utf8');
  const { command, exit_code: exitCode, facts } = JSON.parse(read('case.json'));
  return { output: read('output.txt'), options: { command, exitCode }, facts };
}

/** Property tests run from this seed, so that CI is repeatable. `FUZZ_SEED` and `FUZZ_SCALE` widen the search. */
export const seeded = (runs) => ({
  seed: Number(process.env.FUZZ_SEED ?? 1),
  numRuns: runs * Number(process.env.FUZZ_SCALE ?? 1),
});
