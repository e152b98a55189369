import { spawnSync } from 'node:child_process';
import { devNull } from 'node:os';
import { grouped } from '../../digest/markers.js';
import { packageFile } from '../../packages/own-files.js';
import { filesOf, loaderOf, type PluginHost, programOf } from './install.js';
import type { Probe } from './probe.js';
import { readIfThere } from './record.js';

export interface Finding {
  level: 'ok' | 'warning' | 'fault';
  text: string;
  mend?: string;
}

const PROBE_TIMEOUT_MS = 120_000;

export const ok = (text: string): Finding => ({ level: 'ok', text });
export const fault = (text: string, mend: string): Finding => ({ level: 'fault', text, mend });

function roundTrip(host: PluginHost): Finding {
  const { loader, record } = filesOf(host);
  // The made-up result must not count in the user's savings, nor be saved.
  const env = { ...process.env, WEIR_AUDIT: devNull, WEIR_KEEP: 'false' };
  const args = [packageFile('dist', 'hosts', 'common', 'probe.js'), host.name, loader];
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { env, timeout: PROBE_TIMEOUT_MS });
  if (status !== 0) {
    const cause = /^\w*Error.*/m.exec(String(stderr))?.[0] ?? 'no answer';
    return fault(`the plugin did not load: ${cause}`, `run \`weir ${host.name} install\``);
  }
  const { inputChars, outputChars, messages }: Probe = JSON.parse(String(stdout));
  return outputChars
    ? ok(`through its hook, a result of ${grouped(inputChars)} chars became ${grouped(outputChars)}, with its error`)
    : fault(
        ['a large result was not shortened', ...messages].join('; '),
        `check ${record}, and the WEIR_* and TOOL_SLIM_* variables`,
      );
}

export function* diagnose(host: PluginHost): Generator<Finding> {
  const { loader } = filesOf(host);
  const reinstall = `run \`weir ${host.name} install\``;
  const program = programOf(host);
  yield program
    ? ok(`${host.title} is at ${program}`)
    : { level: 'fault', text: `${host.title} was not found; install it, or put \`${host.name}\` on the PATH` };
  const installed = readIfThere(loader);
  if (installed === undefined) return yield fault(`the plugin is not installed in ${host.home}`, reinstall);
  if (installed !== loaderOf(host)) return yield fault(`${loader} does not load this Weir`, reinstall);
  yield ok(`the plugin is ${loader}`);
  yield roundTrip(host);
}
