import { hermesHome } from '../hosts/hermes/setup/home.js';
import { HERMES_SETTINGS } from '../settings/hermes.js';
import { UsageError } from '../settings/setting.js';
import { defineCommand } from './command.js';
import { print } from './output.js';

async function doctor(home: string, python: string | undefined): Promise<number> {
  const { diagnose } = await import('../hosts/hermes/setup/doctor.js');
  let exitCode = 0;
  for (const { level, text, mend } of diagnose(home, python)) {
    print(`${level.padEnd(9)}${text}\n${mend ? `${' '.repeat(9)}Mend: ${mend}\n` : ''}`);
    if (level === 'fault') exitCode = 1;
  }
  return exitCode;
}

export const command = defineCommand({
  settings: HERMES_SETTINGS,
  maxOperands: 1,
  async run({ profile, python }, [action]) {
    if (action === 'doctor') return doctor(hermesHome(profile), python);
    if (action !== 'install' && action !== 'uninstall') throw new UsageError('say install, uninstall or doctor');
    print((await import('../hosts/hermes/setup/install.js'))[action](hermesHome(profile)));
    return 0;
  },
});
