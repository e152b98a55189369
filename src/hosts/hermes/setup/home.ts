// Where Hermes keeps its files, and where the plugin's files are among them.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { UsageError } from '../../../settings/setting.js';
import { type PluginRecord, readIfExists, readRecord } from '../../common/record.js';

/** The folder that `hermes` itself would use, with `--profile` if one is given. */
export function hermesHome(profile?: string, env = process.env): string {
  const given = resolve(env.HERMES_HOME?.trim() || join(homedir(), '.hermes'));
  const isProfile = basename(dirname(given)) === 'profiles';
  if (isProfile && profile === undefined) return given;
  const root = isProfile ? dirname(dirname(given)) : given;
  const name = profile ?? readIfExists(join(root, 'active_profile'))?.trim();
  if (!name || name === 'default') return root;
  const home = join(root, 'profiles', name);
  if (/^[a-z\d][\w-]*$/.test(name) && existsSync(home)) return home;
  throw new UsageError(`Hermes has no profile ${JSON.stringify(name)} in ${root}`);
}

export const pluginFolder = (home: string): string => join(home, 'plugins', 'weir');
export const configFile = (home: string): string => join(home, 'config.yaml');
export const recordFile = (home: string): string => join(pluginFolder(home), 'weir.json');

/** The installed plugin's weir.json, which plugin/settings.py reads. It also says where Node and Weir are. */
export type HermesRecord = PluginRecord & { node: string; weir: string };

export const recordIn = (home: string): HermesRecord | undefined => readRecord<HermesRecord>(recordFile(home));
