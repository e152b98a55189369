import { OPENCODE_HOST } from '../../hosts/opencode/host.js';
import { pluginCommand } from './plugin.js';

export const command = pluginCommand(OPENCODE_HOST);
