// `weir hermes doctor`: checks the installed files and settings, then runs plugin/probe.py inside Hermes.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { packageFile } from '../../../packages/own-files.js';
import { HOST_SETTINGS } from '../../../session/options.js';
import { PLUGIN_SETTINGS } from '../../../settings/hermes.js';
import { checkProbe, type CheckResult, fault, ok, PROGRAM_TIMEOUT_MS, TRIAL_SETTINGS } from '../../common/doctor.js';
import type { ProbeResult } from '../../common/probe.js';
import { parseStoredSetting, readIfExists } from '../../common/record.js';
import { isEnabled } from './config.js';
import { configFile, type HermesRecord, pluginFolder, recordFile, recordIn } from './home.js';
import { pluginFiles } from './install.js';
import { pythonWithHermes } from './python.js';

/** What plugin/probe.py prints. */
interface HermesProbeResult extends ProbeResult {
  version: string;
  loadError?: string;
  /** The other plugins on the result hook, which run before or after Weir. */
  before: string[];
  after: string[];
  messages: string[];
  tapFaults: string[];
  pruningFaults: string[];
}

const REINSTALL = 'run `weir hermes install`';

const warning = (text: string, fix: string): CheckResult => ({ level: 'warning', text, fix });

function* checkFiles(home: string, { node, weir }: HermesRecord): Generator<CheckResult> {
  const folder = pluginFolder(home);
  const isCurrent = pluginFiles().every(([name, source]) => readIfExists(join(folder, name)) === readIfExists(source));
  yield isCurrent
    ? ok(`the plugin is in ${folder}`)
    : fault("the plugin's files are not this Weir's", `${REINSTALL} again`);
  for (const [name, path] of Object.entries({ Node: node, Weir: weir })) {
    yield existsSync(path) ? ok(`${name} is at ${path}`) : fault(`${name} is no longer at ${path}`, REINSTALL);
  }
  yield isEnabled(readIfExists(configFile(home)) ?? '')
    ? ok('config.yaml enables it')
    : fault('config.yaml does not enable it', REINSTALL);
}

function* checkSettings(home: string, { settings }: HermesRecord): Generator<CheckResult> {
  const table = { ...HOST_SETTINGS, ...PLUGIN_SETTINGS };
  for (const [name, stored] of Object.entries(settings)) {
    try {
      parseStoredSetting(table, name, stored);
    } catch (error) {
      yield fault((error as Error).message, `edit ${recordFile(home)}`);
    }
  }
}

function* checkProbeResult(probe: HermesProbeResult): Generator<CheckResult> {
  const { version, loadError, before, after, messages, tapFaults, pruningFaults } = probe;
  if (loadError) return yield fault(`Hermes ${version} did not load the plugin: ${loadError}`, 'remove that cause');
  yield checkProbe(
    probe,
    `in Hermes ${version}`,
    messages,
    'check the settings, and the WEIR_* and TOOL_SLIM_* variables',
  );
  const otherPlugins = [
    ...before.map((name) => [name, 'before Weir: a result that it changes is not shortened']),
    ...after.map((name) => [name, 'after Weir: its change to a result that Weir shortens is lost']),
  ];
  for (const [name, effect] of otherPlugins) {
    yield warning(
      `the plugin ${name} uses the same hook ${effect}`,
      'if it also shortens results, disable it with `hermes plugins disable`',
    );
  }
  for (const cause of tapFaults)
    yield warning(`commands are not tapped: ${cause}`, 'see "When there is no tap" in docs/hermes.md');
  for (const cause of pruningFaults)
    yield warning(`old results are not pruned: ${cause}`, 'see "When nothing is pruned" in docs/hermes.md');
}

function* checkRoundTrip(home: string, givenPython?: string): Generator<CheckResult> {
  const python = pythonWithHermes(givenPython);
  if (!python) return yield fault('no Python with Hermes was found', 'put `hermes` on the PATH, or give --python');
  const env = { ...process.env, ...TRIAL_SETTINGS, HERMES_HOME: home };
  const script = packageFile('src', 'hosts', 'hermes', 'plugin', 'probe.py');
  const [program, ...args] = [...python, script];
  const { status, stdout, stderr } = spawnSync(program, args, { env, encoding: 'utf8', timeout: PROGRAM_TIMEOUT_MS });
  const lastLine = (text: string): string => text.trim().split('\n').at(-1)!;
  if (status === 0) yield* checkProbeResult(JSON.parse(lastLine(stdout)));
  else yield fault(`the check inside Hermes failed: ${lastLine(stderr ?? '') || 'no answer'}`, 'run `hermes doctor`');
}

export function* diagnose(home: string, python?: string): Generator<CheckResult> {
  const record = recordIn(home);
  if (!record) return yield fault(`the plugin is not installed in ${home}`, REINSTALL);
  yield* checkFiles(home, record);
  yield* checkSettings(home, record);
  yield* checkRoundTrip(home, python);
}
