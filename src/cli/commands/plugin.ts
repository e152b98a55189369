// `weir hermes`, `weir opencode` and `weir pi`: install, uninstall or check a host's plugin.
import { type CheckResult, diagnose } from '../../hosts/common/doctor.js';
import { install, type PluginHost, uninstall } from '../../hosts/common/install.js';
import { diagnose as diagnoseHermes } from '../../hosts/hermes/setup/doctor.js';
import { hermesHome } from '../../hosts/hermes/setup/home.js';
import { install as installHermes, uninstall as uninstallHermes } from '../../hosts/hermes/setup/install.js';
import { OPENCODE_HOST } from '../../hosts/opencode/host.js';
import { PI_HOST } from '../../hosts/pi/host.js';
import { HERMES_SETTINGS } from '../../settings/hermes.js';
import { UsageError } from '../../settings/setting.js';
import { type Command, defineCommand } from '../command.js';
import { print } from '../io/output.js';

const LEVEL_COLUMNS = 9;

/** Prints the doctor's results, and returns the exit code. */
function printChecks(results: Iterable<CheckResult>): number {
  let exitCode = 0;
  for (const { level, text, fix } of results) {
    print(`${level.padEnd(LEVEL_COLUMNS)}${text}\n${fix ? `${' '.repeat(LEVEL_COLUMNS)}Fix: ${fix}\n` : ''}`);
    if (level === 'fault') exitCode = 1;
  }
  return exitCode;
}

function checkAction(word: string | undefined): 'install' | 'uninstall' {
  if (word !== 'install' && word !== 'uninstall') throw new UsageError('give an action: install, uninstall or doctor');
  return word;
}

const pluginCommand = (host: PluginHost): Command =>
  defineCommand({
    settings: {},
    maxOperands: 1,
    async run(_, [action]) {
      if (action === 'doctor') return printChecks(diagnose(host));
      print({ install, uninstall }[checkAction(action)](host));
      return 0;
    },
  });

export const opencode = pluginCommand(OPENCODE_HOST);
export const pi = pluginCommand(PI_HOST);
export const hermes = defineCommand({
  settings: HERMES_SETTINGS,
  maxOperands: 1,
  async run({ profile, python }, [action]) {
    if (action === 'doctor') return printChecks(diagnoseHermes(hermesHome(profile), python));
    print({ install: installHermes, uninstall: uninstallHermes }[checkAction(action)](hermesHome(profile)));
    return 0;
  },
});
