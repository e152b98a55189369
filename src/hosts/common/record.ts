// An installed plugin's weir.json, called its record, and the file handling that all installers share.
import { chmodSync, existsSync, readFileSync, realpathSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import { isObject, tryParseJson } from '../../session/json.js';
import { removeCopies } from '../../session/keep.js';
import { checkValues, type Settings, UsageError } from '../../settings/setting.js';

const RECORD_VERSION = 1;

/** The keys that every weir.json has. Each host's installer may add its own. */
export interface PluginRecord {
  version: number;
  settings: Record<string, unknown>;
}

export const readIfExists = (file: string): string | undefined =>
  existsSync(file) ? readFileSync(file, 'utf8') : undefined;

export function findOnPath(program: string): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter).filter(Boolean);
  return folders.map((folder) => resolve(folder, program)).find(existsSync);
}

/** Writes atomically. A link stays a link, a file keeps its mode, and a new file is private since it may hold keys. */
export function replaceFile(file: string, text: string): void {
  const exists = existsSync(file);
  const target = exists ? realpathSync(file) : file;
  const temporary = `${target}.${process.pid}.tmp`;
  writeFileSync(temporary, text, { mode: 0o600 });
  if (exists) chmodSync(temporary, statSync(target).mode);
  renameSync(temporary, target);
}

export function readRecord<ExtraKeys = object>(file: string): (PluginRecord & ExtraKeys) | undefined {
  const text = readIfExists(file);
  if (text === undefined) return undefined;
  let record: PluginRecord;
  try {
    // `trim` also drops a byte order mark.
    record = JSON.parse(text.trim());
  } catch (cause) {
    throw new Error(`${file} is not valid JSON (${(cause as Error).message}); fix it or delete it`, { cause });
  }
  if (!isObject(record) || !isObject(record.settings ?? {}))
    throw new Error(`${file} and its "settings" must be objects; fix it or delete it`);
  if (record.version > RECORD_VERSION) throw new Error(`${file} was written by a newer Weir; upgrade Weir`);
  return { ...record, settings: record.settings ?? {} } as PluginRecord & ExtraKeys;
}

/** For an uninstall, which a broken weir.json must not stop. */
export const readRecordUnchecked = (file: string): Record<string, unknown> =>
  Object(tryParseJson(readIfExists(file)?.trim()));

export function writeRecord(file: string, keys: object): void {
  replaceFile(file, `${JSON.stringify({ version: RECORD_VERSION, ...keys }, null, 2)}\n`);
}

/** Checks one entry of "settings", and returns its value. Null means unset, and `keep` may be false as well as a path. */
export function parseStoredSetting(table: Settings, name: string, stored: unknown): unknown {
  if (!Object.hasOwn(table, name)) throw new UsageError(`there is no setting ${JSON.stringify(name)}`);
  const value = name === 'keep' && stored === false ? 'false' : (stored ?? undefined);
  checkValues(table, { [name]: value });
  return value;
}

/** Removes the saved copies from any folder that the user has set as `keep`. Other files in that folder stay. */
export function removeCopiesInUserFolders(recordFile: string): void {
  for (const folder of [Object(readRecordUnchecked(recordFile).settings).keep, process.env.WEIR_KEEP]) {
    if (typeof folder === 'string') removeCopies(folder);
  }
}
