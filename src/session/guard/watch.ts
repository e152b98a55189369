// Watches the files that shortened results came from, since a command can drop their hidden lines unannounced.

import type { Stats } from 'node:fs';
import { Recent } from '../../bounded/recent.js';
import type { CopyFolder } from '../keep.js';
import { filesUnder, readTextFile, statFile } from './disk.js';
import { FileText } from './lines.js';
import { isRecoverableFromGit, lostLines } from './loss.js';
import { lossNotice } from './messages.js';
import type { ShownResult } from './results.js';
import { type Baseline, type Prompt, viewFromDisk } from './views.js';

interface WatchedFile {
  baseline: Baseline;
  /** What it held at the last look. A file that is removed keeps this, in case its path is written again. */
  content: Buffer;
  stats: Stats | undefined;
  /** Hidden lines that a patch was allowed to change, because the model had seen its old text elsewhere. */
  allowed: Set<string>;
  isPrivate: boolean;
}

/** Past either limit, the files that were printed longest ago are no longer watched. */
const MAX_FILES = 256;
const MAX_BYTES = 16e6;
const MAX_REPORTED_FILES = 1000;

const isUnchanged = (a: Stats, b: Stats | undefined): boolean =>
  a.ino === b?.ino && a.size === b.size && a.mtimeMs === b.mtimeMs && a.ctimeMs === b.ctimeMs;

export class FileWatch {
  /** Notices of losses that the model has yet to get. */
  readonly notices: string[] = [];
  private readonly files = new Recent<string, WatchedFile>(MAX_FILES);
  /** A file that is regenerated loses its lines again and again, and only the first time is news. */
  private readonly reported = new Recent<string, true>(MAX_REPORTED_FILES);

  constructor(private readonly keeper: CopyFolder | undefined) {}

  get bytes(): number {
    const buffers = new Set([...this.files.values()].flatMap(({ content, baseline }) => [content, baseline.content]));
    return [...buffers].reduce((sum, { length }) => sum + length, 0);
  }

  baselineOf(path: string): Baseline | undefined {
    return this.files.get(path)?.baseline;
  }

  /** Takes a file that a shortened result came from. */
  add(path: string, printing: ShownResult): void {
    const [known, stats] = [this.files.get(path), statFile(path)];
    const content = known && stats && isUnchanged(stats, known.stats) ? known.content : readTextFile(path);
    if (!content) return;
    const printings = (known?.baseline.digests ?? new WeakSet()).add(printing);
    const isPrivate = Boolean(known?.isPrivate || printing.original?.isPrivate);
    this.files.set(path, { baseline: { content, digests: printings }, content, stats, allowed: new Set(), isPrivate });
    for (const oldest of this.files.keys()) {
      if (this.bytes <= MAX_BYTES) break;
      this.files.delete(oldest);
    }
  }

  allow(path: string, lines: string[]): void {
    for (const line of lines) this.files.get(path)?.allowed.add(line);
  }

  /** Looks at each file, and adds a notice for each that has lost hidden lines. */
  update(prompt: Prompt, folder: string): void {
    for (const [path, watched] of [...this.files]) {
      const stats = statFile(path);
      if (stats && !isUnchanged(stats, watched.stats)) this.followChange(path, watched, prompt);
      else if (!stats && watched.stats) this.followMove(path, watched, folder);
      watched.stats = stats ?? (this.files.has(path) ? undefined : watched.stats);
    }
  }

  private followMove(path: string, watched: WatchedFile, folder: string): void {
    const { ino, size, mtimeMs } = watched.stats!;
    for (const other of filesUnder(folder)) {
      const stats = statFile(other);
      if (stats?.ino !== ino || stats.size !== size || stats.mtimeMs !== mtimeMs) continue;
      this.files.delete(path);
      this.files.set(other, watched);
      return;
    }
  }

  private followChange(path: string, watched: WatchedFile, prompt: Prompt): void {
    const [before, after] = [watched.content, readTextFile(path)];
    if (after) watched.content = after;
    else this.files.delete(path);
    // A growing log is the common case, and loses nothing.
    if (!after || after.subarray(0, before.length).equals(before)) return;
    const view = viewFromDisk(path, before, prompt, watched.baseline);
    if (!view) return void this.files.delete(path);
    const { lines } = view.file;
    const lost = lostLines(view, new FileText(after).lines).filter((index) => !watched.allowed.has(lines[index]!));
    if (lost.length === 0) return;

    const versions = [before, watched.baseline.content];
    // The file may be another text now, so only its content can tie it to a result.
    watched.baseline = { content: after, digests: new WeakSet() };
    const lostText = lost.map((index) => lines[index]!);
    if (this.reported.has(path) || isRecoverableFromGit(path, versions, lostText)) return;
    this.reported.set(path, true);
    this.notices.push(lossNotice(path, lost, lines, watched.isPrivate ? undefined : this.keeper?.save(before)));
  }
}
