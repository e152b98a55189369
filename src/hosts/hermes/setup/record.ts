import { join } from 'node:path';
import { isObject } from '../../../session/json.js';
import { readIfThere } from './files.js';
import { pluginFolder } from './home.js';

export const RECORD_VERSION = 1;

/** The installed plugin's weir.json, which plugin/settings.py reads. */
export interface PluginRecord {
  version: number;
  node: string;
  weir: string;
  settings: Record<string, unknown>;
}

export const recordFile = (home: string): string => join(pluginFolder(home), 'weir.json');

export function readRecord(home: string): PluginRecord | undefined {
  const file = recordFile(home);
  const text = readIfThere(file);
  if (text === undefined) return undefined;
  let record: PluginRecord;
  try {
    // This also drops a byte order mark.
    record = JSON.parse(text.trim());
  } catch (cause) {
    throw new Error(`${file} is not valid JSON (${(cause as Error).message}); mend it or delete it`, { cause });
  }
  if (!isObject(record) || !isObject((record.settings ??= {})))
    throw new Error(`${file} and its "settings" must be objects; mend it or delete it`);
  if (record.version > RECORD_VERSION) throw new Error(`${file} was written by a newer Weir; upgrade Weir`);
  return record;
}
