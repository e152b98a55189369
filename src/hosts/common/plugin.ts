// What the plugins that run inside their host have in common.

import { Recent } from '../../bounded/recent.js';
import { Conversation } from '../../session/history/conversation.js';
import { HOST_SETTINGS, type Setup, setUp } from '../../session/options.js';
import type { Profile } from '../../session/profile.js';
import { ToolSession } from '../../session/session.js';
import { INTENT_SETTINGS } from '../../settings/hermes.js';
import { readSettings, type Setting, type Settings } from '../../settings/setting.js';
import { parseStoredSetting, readRecord } from './record.js';
import { hostOptions } from './settings.js';

/** What the installed file hands to a plugin. */
export interface Installed {
  /** The path of weir.json. */
  record: string;
  /** Where text that was cut is saved, unless a setting says otherwise. */
  keep: string;
  log(message: string): void;
}

type PluginSetup = Setup & { useIntent: boolean };

const SETTINGS = { ...HOST_SETTINGS, ...INTENT_SETTINGS };
const MAX_CONVERSATIONS = 64;

/** A `WEIR_*` variable beats the file, and the file beats the defaults. */
export function setUpPlugin(profile: Profile, { record, keep, log }: Installed): PluginSetup {
  const table: Settings = { ...SETTINGS };
  for (const [name, stored] of Object.entries(readRecord(record)?.settings ?? {})) {
    const value = parseStoredSetting(table, name, stored) as Setting['default'];
    if (value !== undefined) table[name] = { ...table[name]!, default: value };
  }
  const values = readSettings(table as typeof SETTINGS, process.env);
  return { ...setUp(profile, { ...hostOptions(values, keep), log }), useIntent: values.useIntent };
}

/** The conversations that were active last, by the host's id. */
export class Conversations extends Recent<string, Conversation> {
  constructor(private readonly setup: PluginSetup) {
    super(MAX_CONVERSATIONS);
  }

  /** Begins one if there is none. */
  of(id: string): Conversation {
    const conversation = this.get(id) ?? new Conversation(new ToolSession(this.setup), this.setup.useIntent);
    this.set(id, conversation);
    return conversation;
  }
}

/** Wraps a hook so that a fault in it is logged, and the host goes on as if there were no hook. */
export function failingOpen<Args extends unknown[], Result>(
  { logFault: fault }: Setup,
  consequence: string,
  hook: (...args: Args) => Result | Promise<Result>,
): (...args: Args) => Promise<Result | undefined> {
  return async (...args) => {
    try {
      return await hook(...args);
    } catch (error) {
      fault(consequence, error);
      return undefined;
    }
  };
}
