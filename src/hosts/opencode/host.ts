// Where OpenCode loads its plugins from, and how `doctor` runs it.
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { PluginHost, Trial } from '../common/install.js';

const { XDG_CONFIG_HOME, XDG_DATA_HOME, OPENCODE_CONFIG_DIR } = process.env;

function trial(version: string, scratch: string): Trial {
  const env = {
    // With no data, there is no login to refresh and no session to resume.
    XDG_DATA_HOME: scratch,
    XDG_STATE_HOME: scratch,
    OPENCODE_DISABLE_AUTOUPDATE: '1',
    OPENCODE_DISABLE_MODELS_FETCH: '1',
    // OpenCode installs and updates packages as it starts.
    npm_config_offline: 'true',
  };
  if (version.startsWith('1.')) return { args: ['debug', 'config'], env };
  // The built-in plugins are what connects to MCP servers and looks for local models.
  const OPENCODE_CONFIG_CONTENT = JSON.stringify({ plugins: ['-opencode.*'] });
  return {
    // Only `run` waits for the plugins however long they take. It then fails, since it has no agent and no model.
    args: ['run', '--standalone', '--model', 'weir/none', 'none'],
    env: { ...env, OPENCODE_CONFIG_CONTENT },
    expectedError: /Agent not found/,
  };
}

export const OPENCODE_HOST: PluginHost = {
  title: 'OpenCode',
  name: 'opencode',
  aliases: ['opencode2'],
  home: resolve(OPENCODE_CONFIG_DIR || join(XDG_CONFIG_HOME || join(homedir(), '.config'), 'opencode')),
  plugins: 'plugins',
  // Version 1 calls `server`, and needs an object from it. Version 2 calls `setup`.
  defaultExport: "{ id: 'weir', server: entry('start', {}), setup: entry('setup') }",
  // OpenCode lets the agent read this folder without asking for permission.
  keep: resolve(XDG_DATA_HOME || join(homedir(), '.local', 'share'), 'opencode', 'tool-output', 'weir'),
  trial,
};
