// Where pi loads its extensions from, and how `doctor` runs it.
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { PluginHost } from '../common/install.js';

const home = resolve((process.env.PI_CODING_AGENT_DIR || '~/.pi/agent').replace(/^~(?=\/|$)/, homedir()));

export const PI_HOST: PluginHost = {
  title: 'pi',
  name: 'pi',
  home,
  plugins: 'extensions',
  defaultExport: "entry('start')",
  keep: join(home, 'weir-output'),
  // The help lists the flags of extensions, so pi loads them, but it begins no session.
  trial: () => ({ args: ['--help'], env: { PI_OFFLINE: '1' } }),
};
