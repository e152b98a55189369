import { existsSync, readFileSync } from 'node:fs';
import { isObject } from '../../session/json.js';

export const RECORD_VERSION = 1;

/** An installed plugin's weir.json. Each host's install may note more in it. */
export interface PluginRecord {
  version: number;
  settings: Record<string, unknown>;
}

export const readIfThere = (file: string): string | undefined =>
  existsSync(file) ? readFileSync(file, 'utf8') : undefined;

export function readRecord<Notes = object>(file: string): (PluginRecord & Notes) | undefined {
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
  return record as PluginRecord & Notes;
}
