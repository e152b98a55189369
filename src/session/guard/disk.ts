// The guard's access to this machine's files. A path from the model may be too long, forbidden or no path at all, so
// none of these functions throws. The guard (guard.ts) keeps edits from destroying lines that a digest left out.

import { closeSync, openSync, readdirSync, readFileSync, readSync, realpathSync, type Stats, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

/** A larger file is known only by the pages of it that were read. */
const MAX_FILE_BYTES = 5e6;
/** A file with a NUL among this many first bytes is binary. */
const SNIFFED_BYTES = 1024;
/** A search of a folder ends after this many files and folders. */
const MAX_SEARCHED_ENTRIES = 5000;
const UNSEARCHED_FOLDER = /^(?:\.git|\.?venv|\.cache|node_modules|__pycache__)$/;
/** This many of a text's words are tried as paths. */
const MAX_TRIED_WORDS = 100;

function attempt<Value>(access: () => Value): Value | undefined {
  try {
    return access();
  } catch {
    return undefined;
  }
}

/** The path as it is spelled on disk, so that links and letter case do not give one file two names. */
const realPath = (path: string): string | undefined => attempt(() => realpathSync.native(path));

/** The canonical path of a file, however a call spelled it. A leading `@` may be a mention, which pi drops. */
export function locate(folder: string, given: string): string {
  const path = attempt(() => fileURLToPath(given)) ?? given.replace(/^(?:~|\$HOME|\$\{HOME\})(?=\/|$)/, homedir());
  const full = resolve(folder, path);
  return realPath(full) ?? (path.startsWith('@') ? realPath(resolve(folder, path.slice(1))) : undefined) ?? full;
}

/** Undefined where there is no regular file. */
export function statFile(path: string): Stats | undefined {
  const stats = attempt(() => statSync(path, { throwIfNoEntry: false }));
  return stats?.isFile() ? stats : undefined;
}

/** Undefined for a file that is missing, binary or too large. */
export function readTextFile(path: string): Buffer | undefined {
  const content = (statFile(path)?.size ?? Infinity) <= MAX_FILE_BYTES ? attempt(() => readFileSync(path)) : undefined;
  return content?.subarray(0, SNIFFED_BYTES).includes(0) ? undefined : content;
}

export function readStart(path: string, bytes: number): string | undefined {
  const stats = statFile(path);
  const descriptor = stats && attempt(() => openSync(path, 'r'));
  if (descriptor === undefined) return undefined;
  const buffer = Buffer.allocUnsafe(Math.min(bytes, stats!.size));
  const start = attempt(() => buffer.toString('utf8', 0, readSync(descriptor, buffer)));
  closeSync(descriptor);
  return start;
}

/** The files in a project's folder, breadth first. */
export function* filesUnder(root: string): Generator<string> {
  const folders = [realPath(root) ?? root];
  let entries = 0;
  for (const folder of folders) {
    for (const entry of attempt(() => readdirSync(folder, { withFileTypes: true })) ?? []) {
      if (++entries > MAX_SEARCHED_ENTRIES) return;
      if (entry.isFile()) yield join(folder, entry.name);
      else if (entry.isDirectory() && !UNSEARCHED_FOLDER.test(entry.name)) folders.push(join(folder, entry.name));
    }
  }
}

/** The words of a command or of a call's arguments, each of which may be a path. */
export const pathWordsIn = (text: string): string[] =>
  [...new Set(text.match(/[^\s'"\\|&;:<>()=,`]{1,300}/g))].slice(0, MAX_TRIED_WORDS);

export const filesMentionedIn = (text: string, folder: string): string[] =>
  pathWordsIn(text)
    .map((word) => locate(folder, word))
    .filter(statFile);
