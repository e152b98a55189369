import { diagnose, type CheckResult } from '../../hosts/common/doctor.js';
import { install, type PluginHost, uninstall } from '../../hosts/common/install.js';
import { UsageError } from '../../settings/setting.js';
import { type Command, defineCommand } from '../command.js';
import { print } from '../io/output.js';

/** Prints what a doctor finds, and gives the exit code. */
export function report(findings: Iterable<CheckResult>): number {
  let exitCode = 0;
  for (const { level, text, mend } of findings) {
    print(`${level.padEnd(9)}${text}\n${mend ? `${' '.repeat(9)}Mend: ${mend}\n` : ''}`);
    if (level === 'fault') exitCode = 1;
  }
  return exitCode;
}

/** The command that looks after the plugin of a host. */
export const pluginCommand = (host: PluginHost): Command =>
  defineCommand({
    settings: {},
    maxOperands: 1,
    async run(_, [action]) {
      if (action === 'doctor') return report(diagnose(host));
      if (action !== 'install' && action !== 'uninstall') throw new UsageError('say install, uninstall or doctor');
      print({ install, uninstall }[action](host));
      return 0;
    },
  });
