import { type HOST_SETTINGS, type SessionOptions, sessionOptionsFrom } from '../../session/options.js';
import type { Values } from '../../settings/setting.js';

/** A host's options. It saves what it cuts in its own folder, unless `keep` names another or turns that off. */
export function hostOptions(values: Values<typeof HOST_SETTINGS>, ownFolder: string): SessionOptions {
  const { keep = ownFolder } = values;
  return sessionOptionsFrom({ ...values, keep: /^(?:0|false|no|off)$/i.test(keep) ? undefined : keep });
}
