// `weir hermes install` and `weir hermes uninstall`.
import { copyFileSync, existsSync, mkdirSync, readdirSync, realpathSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { packageFile } from '../../../packages/own-files.js';
import { removeCopies } from '../../../session/keep.js';
import { readIfExists, removeCopiesInUserFolders, replaceFile, writeRecord } from '../../common/record.js';
import { withPlugin } from './config.js';
import { configFile, pluginFolder, recordFile, recordIn } from './home.js';

const isCode = (name: string): boolean => /\.(?:py|yaml)$/.test(name);

/** The name of each of the plugin's files, and its path in Weir's package. */
export function pluginFiles(): [name: string, source: string][] {
  const folder = packageFile('src', 'hosts', 'hermes', 'plugin');
  return readdirSync(folder)
    .filter(isCode)
    .map((name) => [name, join(folder, name)]);
}

/** Homebrew removes a version's folder when it upgrades, and keeps a link to the current one. */
function stablePath(node: string): string {
  const link = node.replace(/\/Cellar\/([^/]+)\/[^/]+\//, '/opt/$1/');
  return existsSync(link) && realpathSync(link) === realpathSync(node) ? link : node;
}

/** All checks come before the first write, so that a failed check changes nothing. */
export function install(home: string): string {
  const config = readIfExists(configFile(home)) ?? '';
  const enabled = withPlugin(config, true);
  const record = {
    node: stablePath(process.execPath),
    weir: packageFile('dist', 'weir.cjs'),
    settings: recordIn(home)?.settings ?? {},
  };
  const folder = pluginFolder(home);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (const name of readdirSync(folder)) {
    if (isCode(name) || name === '__pycache__') rmSync(join(folder, name), { recursive: true });
  }
  for (const [name, source] of pluginFiles()) copyFileSync(source, join(folder, name));
  writeRecord(recordFile(home), record);
  if (enabled !== config) replaceFile(configFile(home), enabled);
  return `Installed and enabled the plugin in ${folder}.\nHermes loads it when it next starts. \`weir hermes doctor\` checks it.\n`;
}

export function uninstall(home: string): string {
  const config = readIfExists(configFile(home)) ?? '';
  const disabled = withPlugin(config, false);
  const folder = pluginFolder(home);
  removeCopies(join(home, 'cache', 'weir'));
  removeCopiesInUserFolders(recordFile(home));
  if (disabled === config && !existsSync(folder)) return `The plugin is not installed in ${home}.\n`;
  if (disabled !== config) replaceFile(configFile(home), disabled);
  rmSync(folder, { recursive: true, force: true });
  return `Removed the plugin, its settings and its saved output from ${home}.\n`;
}
