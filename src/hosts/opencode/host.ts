import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { PluginHost } from '../common/install.js';

const { XDG_CONFIG_HOME, XDG_DATA_HOME, OPENCODE_CONFIG_DIR } = process.env;

export const OPENCODE_HOST: PluginHost = {
  title: 'OpenCode',
  name: 'opencode',
  home: resolve(OPENCODE_CONFIG_DIR || join(XDG_CONFIG_HOME || join(homedir(), '.config'), 'opencode')),
  plugins: 'plugins',
  // The agent may read there without asking.
  keep: resolve(XDG_DATA_HOME || join(homedir(), '.local', 'share'), 'opencode', 'tool-output', 'weir'),
};
