import { mkdirSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { hashOf } from './hash.js';

interface KeepLimits {
  bytes: number;
  ageMs: number;
}

/** Nothing else in the folder is ever counted or removed. */
const OWN_FILE = /^weir-[\da-f]{32}\.txt(?:\.\d{1,10})?$/;
/** Other processes write to the folder too, so its size is counted anew this often. */
const SWEEP_MS = 60_000;
/** A sweep frees more than it must, so that the next one is not due at once. */
const SWEPT_SHARE = 0.8;

/** Saves output that is about to be shortened, in a folder that the user named. */
export class Keeper {
  private readonly folder: string;
  private bytes = 0;
  private sweptAt = 0;

  constructor(
    folder: string,
    private readonly limits: KeepLimits,
    private readonly onFault: (error: unknown) => void,
  ) {
    this.folder = resolve(folder);
  }

  get pathChars(): number {
    return this.pathOf('').length;
  }

  /** Gives the file's path, or nothing unless all of the text is in it. */
  save(text: string): string | undefined {
    const size = Buffer.byteLength(text);
    if (size > this.limits.bytes) return undefined;
    try {
      const path = this.pathOf(text);
      mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      if (this.bytes + size > this.limits.bytes || Date.now() - this.sweptAt > SWEEP_MS) this.sweep(size);
      // A reader never sees half of a file.
      const draft = `${path}.${process.pid}`;
      rmSync(draft, { force: true });
      writeFileSync(draft, text, { mode: 0o600, flag: 'wx' });
      renameSync(draft, path);
      this.bytes += size;
      return path;
    } catch (error) {
      this.onFault(error);
      return undefined;
    }
  }

  private pathOf(text: string): string {
    return join(this.folder, `weir-${hashOf(text)}.txt`);
  }

  /** Removes files that are too old, and the oldest of the rest until `needed` bytes fit. */
  private sweep(needed: number): void {
    const files = readdirSync(this.folder)
      .filter((name) => OWN_FILE.test(name))
      .map((name) => join(this.folder, name))
      .map((path) => ({ size: 0, mtimeMs: 0, ...statSync(path, { throwIfNoEntry: false }), path }))
      .sort((a, b) => a.mtimeMs - b.mtimeMs);
    this.sweptAt = Date.now();
    this.bytes = files.reduce((sum, { size }) => sum + size, 0);
    const most = this.bytes + needed > this.limits.bytes ? this.limits.bytes * SWEPT_SHARE - needed : Infinity;
    for (const { path, size, mtimeMs } of files) {
      if (this.bytes <= most && this.sweptAt - mtimeMs <= this.limits.ageMs) break;
      rmSync(path, { force: true });
      this.bytes -= size;
    }
  }
}
