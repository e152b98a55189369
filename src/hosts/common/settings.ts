import { homedir } from 'node:os';
import { join } from 'node:path';
import { type HOST_SETTINGS, type SessionOptions, sessionOptionsFrom } from '../../session/options.js';
import type { Values } from '../../settings/setting.js';

/** Where the proxies, which have no host's cache to use, save copies. */
export const ownCacheFolder = (): string => join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'weir');

/** The session options of a host. Saved copies go to `defaultFolder`, unless `keep` names another or turns them off. */
export function hostOptions(values: Values<typeof HOST_SETTINGS>, defaultFolder: string): SessionOptions {
  const { keep = defaultFolder } = values;
  return sessionOptionsFrom({ ...values, keep: /^(?:0|false|no|off)$/i.test(keep) ? undefined : keep });
}
