// The `keep` folder, where the full text of shortened output is saved.
import {
  appendFileSync,
  constants,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join, resolve } from 'node:path';
import { startHash } from './hash.js';

export interface KeepLimits {
  bytes: number;
  ageMs: number;
}

const HASH_CHARS = 32;
const MEGABYTE = 1e6;
const DAY_MS = 24 * 60 * 60 * 1000;

export const keepLimitsOf = (values: { keepMegabytes: number; keepDays: number }): KeepLimits => ({
  bytes: values.keepMegabytes * MEGABYTE,
  ageMs: values.keepDays * DAY_MS,
});

/** A file that grows as output comes. */
export interface GrowingCopy {
  path: string;
  /** Returns false, now and from then on, once the size cap, a sweep or a fault has stopped the copy. */
  append(chunk: string | Uint8Array): boolean;
  /** Renames the file after its hash, so that equal texts share a file. An incomplete file is removed instead. */
  seal(hash: string): string | undefined;
  discard(): void;
}

/** Nothing else in the folder is ever counted or removed. */
const OWN_FILE = /^weir-[\da-f]{32}\.txt(?:\.\d{1,10})?$/;
const NAMED_COPY = /saved as [^\n"·]{1,1000}?weir-([\da-f]{32})\.txt/g;
/**
 * A sweep removes old copies. Other processes write to the folder too, and measuring it takes time. So a sweep leaves a
 * fifth of the cap free, and each process writes at most a hundredth of the cap before it sweeps again. That keeps the
 * cap for up to 20 processes that write at once.
 */
const SWEPT_SHARE = 0.8;
const UNSWEPT_SHARE = 0.01;
/** A long-running process sweeps this often, whether or not it saves anything. */
const SWEEP_INTERVAL_MS = 60 * 60 * 1000;
/** No O_CREAT: a file that a sweep removed must not be created again without its start. */
const APPEND_ONLY = constants.O_WRONLY | constants.O_APPEND;

/** A folder has one timer, however many sessions use it, and none while it does not exist. */
const sweepTimers = new Map<string, NodeJS.Timeout>();

/** The paths of Weir's own files in the folder, which need not exist. */
function copiesIn(folder: string): string[] {
  const names = existsSync(folder) && statSync(folder).isDirectory() ? readdirSync(folder) : [];
  return names.filter((name) => OWN_FILE.test(name)).map((name) => join(folder, name));
}

/** Removes every saved copy. The folder and any other files in it stay. */
export function removeCopies(folder: string): void {
  for (const path of copiesIn(folder)) rmSync(path, { force: true });
}

/** Saves output that is about to be shortened, in a folder with caps on size and age. It never throws. */
export class CopyFolder {
  private readonly folder: string;
  private unsweptBytes = 0;

  constructor(
    folder: string,
    private readonly limits: KeepLimits,
    private readonly onFault: (error: unknown, consequence: string) => void,
  ) {
    this.folder = resolve(folder);
    this.sweepRegularly();
  }

  get pathChars(): number {
    return this.pathOf('0'.repeat(HASH_CHARS)).length;
  }

  /** Gives the file's path, or nothing unless all of the content is in it. Bytes are saved as they are. */
  save(content: string | Uint8Array): string | undefined {
    if (Buffer.byteLength(content) > this.limits.bytes) return undefined;
    const bytes = Buffer.from(content);
    const hash = startHash();
    hash.update(bytes);
    const file = this.open();
    file?.append(bytes);
    return file?.seal(hash.digest().toString('hex'));
  }

  /** The copies that a text names, and that exist. */
  namedIn(text: string): string[] {
    return Array.from(text.matchAll(NAMED_COPY), ([, hash]) => this.pathOf(hash!)).filter(existsSync);
  }

  /** Makes a copy count as new, so that sweeps remove it last. Returns false if it is gone. */
  renew(path: string): boolean {
    const now = new Date();
    try {
      utimesSync(path, now, now);
      return true;
    } catch {
      return false;
    }
  }

  /** Saves a small text that is found again by `key`, a hash. It is swept like any copy. */
  saveNote(key: string, text: string): void {
    const file = this.open();
    file?.append(text);
    file?.seal(key);
  }

  readNote(key: string): string | undefined {
    let text: string | undefined;
    const path = this.pathOf(key);
    if (existsSync(path)) this.attempt(() => (text = readFileSync(path, 'utf8')), 'a note was not read');
    return text;
  }

  open(): GrowingCopy | undefined {
    const path = this.pathOf(crypto.randomUUID().replaceAll('-', ''));
    let size = 0;
    let isWhole = this.attempt(() => {
      mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      writeFileSync(path, '', { mode: 0o600, flag: 'wx' });
    });
    if (!isWhole) return undefined;
    if (!sweepTimers.has(this.folder)) this.scheduleSweep();
    const discard = (): void => {
      isWhole = false;
      this.attempt(() => rmSync(path, { force: true }));
    };
    const append = (chunk: string | Uint8Array): boolean => {
      const chunkBytes = Buffer.byteLength(chunk);
      size += chunkBytes;
      isWhole &&= size <= this.limits.bytes && this.attempt(() => this.appendWithinCap(path, chunk, chunkBytes));
      return isWhole;
    };
    const seal = (hash: string): string | undefined => {
      if (isWhole && this.attempt(() => renameSync(path, this.pathOf(hash)))) return this.pathOf(hash);
      discard();
      return undefined;
    };
    return { path, append, seal, discard };
  }

  private appendWithinCap(path: string, chunk: string | Uint8Array, bytes: number): void {
    const maxUnsweptBytes = this.limits.bytes * UNSWEPT_SHARE;
    if (this.unsweptBytes + bytes > maxUnsweptBytes) this.sweep(path, bytes);
    this.unsweptBytes += bytes;
    appendFileSync(path, chunk, { flag: APPEND_ONLY as unknown as string });
    // Another process may have used the same free space for a large chunk of its own.
    if (bytes > maxUnsweptBytes) this.sweep(path);
  }

  private attempt(work: () => void, consequence = 'output was not saved'): boolean {
    try {
      work();
      return true;
    } catch (error) {
      this.onFault(error, consequence);
      return false;
    }
  }

  private pathOf(name: string): string {
    return join(this.folder, `weir-${name}.txt`);
  }

  private sweepRegularly(): void {
    clearTimeout(sweepTimers.get(this.folder));
    sweepTimers.delete(this.folder);
    if (!existsSync(this.folder)) return;
    this.attempt(() => this.sweep(), 'old output was not removed');
    this.scheduleSweep();
  }

  private scheduleSweep(): void {
    sweepTimers.set(this.folder, setTimeout(() => this.sweepRegularly(), SWEEP_INTERVAL_MS).unref());
  }

  /** Removes expired files, and then the oldest files until `neededBytes` more fit. It never removes `keptPath`. */
  private sweep(keptPath?: string, neededBytes = 0): void {
    const files = copiesIn(this.folder)
      .map((path) => {
        const { size = 0, mtimeMs = 0 } = statSync(path, { throwIfNoEntry: false }) ?? {};
        return { path, size, mtimeMs };
      })
      .sort((a, b) => a.mtimeMs - b.mtimeMs);
    const expiry = Date.now() - this.limits.ageMs;
    let excess = files.reduce((sum, { size }) => sum + size, neededBytes) - this.limits.bytes * SWEPT_SHARE;
    for (const { path, size, mtimeMs } of files.filter((file) => file.path !== keptPath)) {
      if (excess <= 0 && mtimeMs >= expiry) break;
      rmSync(path, { force: true });
      excess -= size;
    }
    this.unsweptBytes = 0;
  }
}
