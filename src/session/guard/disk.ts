import { mkdtempSync, readdirSync, readFileSync, realpathSync, statSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';

/** A larger file is known only by the pages of it that were read. */
const MAX_FILE_BYTES = 5e6;
const MAX_MATCHES = 200;
/** Each is read and compared with the result. */
const MAX_NAMED_FILES = 50;
/** So much of a command is searched for names. */
const NAMING_CHARS = 4000;
const WORD = /'([^'\n]{1,300})'|"([^"\n]{1,300})"|(?:[^\s'"\\|&;<>()=,`]|\\.){1,300}/g;
const CD = /\bcd +(?:'([^'\n]{1,300})'|"([^"\n]{1,300})"|([^\s;&|)]{1,300}))/g;

/** A path that the model made up may be too long, forbidden or no path at all. It then names no file. */
function attempt<Value>(look: () => Value): Value | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}

/** One name for a file, by whatever link or relative path it was reached. */
export function locate(folder: string, path: string): string {
  const full = resolve(folder, path.replace(/^~(?=\/|$)/, homedir()));
  return attempt(() => realpathSync(full)) ?? full;
}

/** It changes when the file does, and is undefined where there is no regular file. */
export function stampOf(path: string): string | undefined {
  const stats = attempt(() => statSync(path, { throwIfNoEntry: false }));
  return stats?.isFile() ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : undefined;
}

export function contentOf(path: string): Buffer | undefined {
  return attempt(() => {
    const stats = statSync(path);
    return stats.isFile() && stats.size <= MAX_FILE_BYTES ? readFileSync(path) : undefined;
  });
}

/** The folders that a command goes to, after the one that it starts in. */
export function foldersOf(code: string, start: string): string[] {
  const folders = [start];
  for (const [, ...forms] of code.slice(0, NAMING_CHARS).matchAll(CD))
    folders.push(locate(folders.at(-1)!, forms.find(Boolean)!));
  return folders;
}

/** The paths that a shell would make of the stars in a path. */
export function expanded(path: string): string[] {
  if (!path.includes('*')) return [path];
  const parts = basename(path).split('*');
  const matches = (name: string): boolean => {
    let at = 0;
    const hasAll = parts.every((part) => (at = name.indexOf(part, at)) >= 0 && (at += part.length) >= 0);
    return hasAll && name.startsWith(parts[0]!) && name.endsWith(parts.at(-1)!);
  };
  return expanded(dirname(path))
    .flatMap((folder) => (attempt(() => readdirSync(folder)) ?? []).filter(matches).map((name) => locate(folder, name)))
    .slice(0, MAX_MATCHES);
}

/** The files that any word of a command or script names. A quoted text may be one name, or code with names in it. */
export function filesNamedIn(code: string, folders: string[]): string[] {
  const wordsOf = (text: string): string[] =>
    [...text.matchAll(WORD)].flatMap(([word, single, double]) => {
      const quoted = single ?? double;
      return quoted ? [quoted, ...wordsOf(quoted)] : [word.replace(/\\(.)/g, '$1')];
    });
  // A star alone is more often a product or a pattern than a request for each file.
  const words = [...new Set(wordsOf(code.slice(0, NAMING_CHARS)))].filter((word) => word !== '*');
  const paths = folders.flatMap((folder) => words.flatMap((word) => expanded(locate(folder, word))));
  return [...new Set(paths)].filter(stampOf).slice(0, MAX_NAMED_FILES);
}

/** Saves what a file held, where only this user can read it. */
export function saveCopy(path: string, content: Buffer): string | undefined {
  return attempt(() => {
    const copy = join(mkdtempSync(join(tmpdir(), 'weir-lost-')), basename(path));
    writeFileSync(copy, content, { mode: 0o600, flag: 'wx' });
    return copy;
  });
}
