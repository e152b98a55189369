// Code shared by the plugins that run inside their host's process: OpenCode and pi.

import { Recent } from '../../bounded/recent.js';
import { Conversation } from '../../session/history/conversation.js';
import { HOST_SETTINGS, type Setup, setUp } from '../../session/options.js';
import type { Profile } from '../../session/profile.js';
import { ToolSession } from '../../session/session.js';
import { INTENT_SETTINGS } from '../../settings/hermes.js';
import { readSettings, type Setting, type Settings } from '../../settings/setting.js';
import { parseStoredSetting, readRecord } from './record.js';
import { hostOptions } from './settings.js';

/** What the installed loader file passes to a plugin. */
export interface InstallInfo {
  /** The path of weir.json. */
  record: string;
  /** The folder for saved copies, unless the `keep` setting names another. */
  keep: string;
  log(message: string): void;
}

type PluginSetup = Setup & { useIntent: boolean };

const SETTINGS = { ...HOST_SETTINGS, ...INTENT_SETTINGS };
const MAX_CONVERSATIONS = 64;

/** A `WEIR_*` variable overrides weir.json, which overrides the defaults. */
export function setUpPlugin(profile: Profile, { record, keep, log }: InstallInfo): PluginSetup {
  const table: Settings = { ...SETTINGS };
  for (const [name, stored] of Object.entries(readRecord(record)?.settings ?? {})) {
    const value = parseStoredSetting(table, name, stored) as Setting['default'];
    if (value !== undefined) table[name] = { ...table[name]!, default: value };
  }
  const values = readSettings(table as typeof SETTINGS, process.env);
  return { ...setUp(profile, { ...hostOptions(values, keep), log }), useIntent: values.useIntent };
}

/** The most recently active conversations, by the host's session id. */
export class Conversations extends Recent<string, Conversation> {
  constructor(private readonly setup: PluginSetup) {
    super(MAX_CONVERSATIONS);
  }

  /** Returns the conversation with this id, and creates it if there is none. */
  of(id: string): Conversation {
    const conversation = this.get(id) ?? new Conversation(new ToolSession(this.setup), this.setup.useIntent);
    this.set(id, conversation);
    return conversation;
  }
}

/**
 * Wraps a hook so that an error in it is logged with its `consequence`, and the host continues as if there were no
 * hook.
 */
export function failingOpen<Args extends unknown[], Result>(
  { logFault }: Setup,
  consequence: string,
  hook: (...args: Args) => Result | Promise<Result>,
): (...args: Args) => Promise<Result | undefined> {
  return async (...args) => {
    try {
      return await hook(...args);
    } catch (error) {
      logFault(consequence, error);
      return undefined;
    }
  };
}
