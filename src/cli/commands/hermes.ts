import { diagnose } from '../../hosts/hermes/setup/doctor.js';
import { hermesHome } from '../../hosts/hermes/setup/home.js';
import { install, uninstall } from '../../hosts/hermes/setup/install.js';
import { HERMES_SETTINGS } from '../../settings/hermes.js';
import { UsageError } from '../../settings/setting.js';
import { defineCommand } from '../command.js';
import { print } from '../io/output.js';
import { report } from './plugin.js';

export const command = defineCommand({
  settings: HERMES_SETTINGS,
  maxOperands: 1,
  async run({ profile, python }, [action]) {
    if (action === 'doctor') return report(diagnose(hermesHome(profile), python));
    if (action !== 'install' && action !== 'uninstall') throw new UsageError('say install, uninstall or doctor');
    print({ install, uninstall }[action](hermesHome(profile)));
    return 0;
  },
});
