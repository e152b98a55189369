import {
  appendFileSync,
  constants,
  existsSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join, resolve } from 'node:path';
import { startHash } from './hash.js';

interface KeepLimits {
  bytes: number;
  ageMs: number;
}

/** A file that grows as output comes. */
export interface KeptFile {
  path: string;
  /** False, for good, once the cap, a sweep or a fault has stopped it. */
  append(piece: string | Uint8Array): boolean;
  /** Names it by a hash of its text, so that the same text is kept once. Removes it instead if any piece is missing. */
  seal(hash: string): string | undefined;
  discard(): void;
}

/** Nothing else in the folder is ever counted or removed. */
const OWN_FILE = /^weir-[\da-f]{32}\.txt(?:\.\d{1,10})?$/;
/** Other processes write to the folder too, so its size is counted anew this often. */
const SWEEP_MS = 60_000;
/** A sweep frees more than it must, so that the next one is not due at once. */
const SWEPT_SHARE = 0.8;
/** A file that was swept away is not begun again in its middle. */
const APPEND_ONLY = constants.O_WRONLY | constants.O_APPEND;

/** The paths of Weir's own files in the folder, which need not exist. */
function copiesIn(folder: string): string[] {
  const names = existsSync(folder) ? readdirSync(folder) : [];
  return names.filter((name) => OWN_FILE.test(name)).map((name) => join(folder, name));
}

/** Removes every saved copy. The folder and any other files in it stay. */
export function removeCopies(folder: string): void {
  for (const path of copiesIn(folder)) rmSync(path, { force: true });
}

/** Saves output that is about to be shortened, in a folder with caps on size and age. It never throws. */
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
    return this.pathOf('0'.repeat(32)).length;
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

  open(): KeptFile | undefined {
    const path = this.pathOf(crypto.randomUUID().replaceAll('-', ''));
    let size = 0;
    let isWhole = this.succeeds(() => {
      mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      writeFileSync(path, '', { mode: 0o600, flag: 'wx' });
    });
    if (!isWhole) return undefined;
    const discard = (): void => {
      isWhole = false;
      if (this.succeeds(() => rmSync(path, { force: true }))) this.bytes -= size;
      size = 0;
    };
    const append = (piece: string | Uint8Array): boolean => {
      const more = Buffer.byteLength(piece);
      isWhole &&= size + more <= this.limits.bytes;
      return (isWhole &&= this.succeeds(() => {
        if (this.bytes + more > this.limits.bytes || Date.now() - this.sweptAt > SWEEP_MS) this.sweep(more, path);
        // Counted first, since a write that fails may leave a part.
        this.bytes += more;
        size += more;
        appendFileSync(path, piece, { flag: APPEND_ONLY as unknown as string });
      }));
    };
    const seal = (hash: string): string | undefined => {
      if (isWhole && this.succeeds(() => renameSync(path, this.pathOf(hash)))) return this.pathOf(hash);
      return void discard();
    };
    return { path, append, seal, discard };
  }

  private succeeds(work: () => void): boolean {
    try {
      work();
      return true;
    } catch (error) {
      this.onFault(error);
      return false;
    }
  }

  private pathOf(name: string): string {
    return join(this.folder, `weir-${name}.txt`);
  }

  /** Removes files that are too old, and the oldest of the rest until `needed` more bytes fit in `growing`. */
  private sweep(needed: number, growing: string): void {
    const files = copiesIn(this.folder)
      .map((path) => ({ size: 0, mtimeMs: 0, ...statSync(path, { throwIfNoEntry: false }), path }))
      .sort((a, b) => a.mtimeMs - b.mtimeMs);
    this.sweptAt = Date.now();
    this.bytes = files.reduce((sum, { size }) => sum + size, 0);
    const most = this.bytes + needed > this.limits.bytes ? this.limits.bytes * SWEPT_SHARE - needed : Infinity;
    for (const { path, size, mtimeMs } of files.filter((file) => file.path !== growing)) {
      if (this.bytes <= most && this.sweptAt - mtimeMs <= this.limits.ageMs) break;
      rmSync(path, { force: true });
      this.bytes -= size;
    }
  }
}
