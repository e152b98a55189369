// `weir opencode doctor` and `weir pi doctor`, and the parts that `weir hermes doctor` shares with them.
import { spawnSync, type SpawnSyncReturns } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { devNull, tmpdir } from 'node:os';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { withCommas } from '../../digest/markers.js';
import { installedFiles, loaderSource, type PluginHost, findPrograms, TRIAL_FILES } from './install.js';
import type { ProbeResult } from './probe.js';
import { NOT_PRUNED } from './pruning.js';
import { readIfExists } from './record.js';

export interface CheckResult {
  level: 'ok' | 'warning' | 'fault';
  text: string;
  fix?: string;
}

export const PROGRAM_TIMEOUT_MS = 120_000;
const MAX_STDERR_CHARS = 300;
/** The made-up result must not count in the user's savings, or be saved. */
export const TRIAL_SETTINGS = { WEIR_AUDIT: devNull, WEIR_KEEP: 'false' };

export const ok = (text: string): CheckResult => ({ level: 'ok', text });
export const fault = (text: string, fix: string): CheckResult => ({ level: 'fault', text, fix });

/** Reports whether the made-up result was shortened. `logged` is what the plugin logged meanwhile. */
export function checkProbe(
  { inputChars, outputChars }: ProbeResult,
  where: string,
  logged: string[],
  fix: string,
): CheckResult {
  if (!outputChars) return fault(['a large result was not shortened', ...logged].join('; '), fix);
  return ok(`${where}, a result of ${withCommas(inputChars)} chars became ${withCommas(outputChars)}, with its error`);
}

/** Why a program failed, if it did. */
function failureOf({ error, status, signal, stderr }: SpawnSyncReturns<string>): string | undefined {
  if (error) return error.message;
  if (status === 0) return undefined;
  const message = stripVTControlCharacters(stderr)
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim()
    .slice(0, MAX_STDERR_CHARS);
  return message || `it ended with ${status ?? signal}`;
}

/**
 * Runs the host in the empty folder `scratch` so that it loads its plugins, and reads what Weir's plugin wrote there.
 */
function* checkProgram(host: PluginHost, program: string, scratch: string): Generator<CheckResult> {
  const run = (args: string[], extraEnv = {}): SpawnSyncReturns<string> => {
    const env = { ...process.env, ...extraEnv, PWD: scratch };
    return spawnSync(program, args, { cwd: scratch, env, encoding: 'utf8', timeout: PROGRAM_TIMEOUT_MS });
  };
  const versionRun = run(['--version']);
  const version =
    versionRun.status === 0 ? /\d{1,9}\.\d{1,9}\.\d{1,9}/.exec(versionRun.stdout + versionRun.stderr)?.[0] : undefined;
  if (!version)
    return yield fault(
      `${program} gave no version: ${failureOf(versionRun) ?? 'no answer'}`,
      `reinstall ${host.title}`,
    );

  const title = `${host.title} ${version} (${program})`;
  const { args, env, expectedError } = host.trial(version, scratch);
  const failure = failureOf(run(args, { ...env, ...TRIAL_SETTINGS, WEIR_LLM: 'false', WEIR_DOCTOR: scratch }));
  const report = readIfExists(join(scratch, TRIAL_FILES.report));
  const lines = [...new Set(readIfExists(join(scratch, TRIAL_FILES.log))?.match(/(?<= weir: ).*/g))];
  const logged = lines.filter((line) => !line.startsWith(NOT_PRUNED));
  const settingsFix = `check ${installedFiles(host).record}, and the WEIR_* and TOOL_SLIM_* variables`;
  if (!report && logged.length > 0) return yield fault([`in ${title}`, ...logged].join(', '), settingsFix);
  if (!report && failure && !expectedError?.test(failure))
    return yield fault(`${title} did not start: ${failure}`, `check ${host.title}'s settings`);
  if (!report)
    return yield fault(
      `${title} does not load the plugin`,
      `check that ${host.title}'s settings and variables do not turn it off, or upgrade ${host.title} and Weir`,
    );

  yield ok(`${title} loads ${installedFiles(host).loader}`);
  yield checkProbe(JSON.parse(report), 'through its hook', logged, settingsFix);
  const windowFix = `set "window" in ${installedFiles(host).record} to the size of the model's context, in tokens`;
  for (const text of lines.filter((line) => line.startsWith(NOT_PRUNED)))
    yield { level: 'warning', text, fix: windowFix };
}

export function* diagnose(host: PluginHost): Generator<CheckResult> {
  const { loader } = installedFiles(host);
  const reinstall = `run \`weir ${host.name} install\``;
  const programs = findPrograms(host);
  if (programs.length === 0)
    yield { level: 'fault', text: `${host.title} was not found; install it, or put \`${host.name}\` on the PATH` };
  const installed = readIfExists(loader);
  if (installed === undefined) return yield fault(`the plugin is not installed in ${host.home}`, reinstall);
  if (installed !== loaderSource(host)) return yield fault(`${loader} does not load this Weir`, reinstall);
  for (const program of programs) {
    const scratch = mkdtempSync(join(tmpdir(), 'weir-doctor-'));
    try {
      yield* checkProgram(host, program, scratch);
    } finally {
      rmSync(scratch, { recursive: true, force: true });
    }
  }
}
