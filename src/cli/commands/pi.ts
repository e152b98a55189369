import { PI_HOST } from '../../hosts/pi/host.js';
import { pluginCommand } from './plugin.js';

export const command = pluginCommand(PI_HOST);
