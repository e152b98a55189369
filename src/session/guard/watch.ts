// Watches the files that shortened results came from, since a command can drop their hidden lines unannounced. Hidden
// lines are those that a digest left out, so the model never saw them.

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
  /** The content at the last check. It is kept after the file is removed, in case the path is written again. */
  content: Buffer;
  stats: Stats | undefined;
  /** Hidden lines that a patch was allowed to change, because the model had seen its old text elsewhere. */
  allowed: Set<string>;
  isPrivate: boolean;
}

/** Past either limit, the files that were shortened longest ago are no longer watched. */
const MAX_FILES = 256;
const MAX_BYTES = 16e6;
const MAX_REPORTED_FILES = 1000;

const isUnchanged = (a: Stats, b: Stats | undefined): boolean =>
  a.ino === b?.ino && a.size === b.size && a.mtimeMs === b.mtimeMs && a.ctimeMs === b.ctimeMs;

export class FileWatch {
  /** Notices of losses that the model has yet to get. */
  readonly notices: string[] = [];
  private readonly files = new Recent<string, WatchedFile>(MAX_FILES);
  /** Each file is reported once, since a generated file loses its lines again and again. */
  private readonly reported = new Recent<string, true>(MAX_REPORTED_FILES);

  constructor(private readonly copyFolder: CopyFolder | undefined) {}

  get bytes(): number {
    const buffers = new Set([...this.files.values()].flatMap(({ content, baseline }) => [content, baseline.content]));
    return [...buffers].reduce((sum, { length }) => sum + length, 0);
  }

  baselineOf(path: string): Baseline | undefined {
    return this.files.get(path)?.baseline;
  }

  /** Starts to watch a file that a shortened result came from. */
  add(path: string, digest: ShownResult): void {
    const [known, stats] = [this.files.get(path), statFile(path)];
    const content = known && stats && isUnchanged(stats, known.stats) ? known.content : readTextFile(path);
    if (!content) return;
    const digests = (known?.baseline.digests ?? new WeakSet()).add(digest);
    const isPrivate = Boolean(known?.isPrivate || digest.original?.isPrivate);
    this.files.set(path, { baseline: { content, digests }, content, stats, allowed: new Set(), isPrivate });
    for (const oldest of this.files.keys()) {
      if (this.bytes <= MAX_BYTES) break;
      this.files.delete(oldest);
    }
  }

  allow(path: string, lines: string[]): void {
    for (const line of lines) this.files.get(path)?.allowed.add(line);
  }

  /** Checks each file, and adds a notice for each that has lost hidden lines. */
  update(prompt: Prompt, folder: string): void {
    for (const [path, watched] of [...this.files]) {
      const stats = statFile(path);
      if (stats && !isUnchanged(stats, watched.stats)) this.followChange(path, watched, prompt);
      else if (!stats && watched.stats) this.followMove(path, watched, folder);
      // A file that has moved keeps its stats, under its new path.
      if (stats || this.files.has(path)) watched.stats = stats;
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
    if (!view) {
      this.files.delete(path);
      return;
    }
    const { lines } = view.file;
    const lost = lostLines(view, new FileText(after).lines).filter((index) => !watched.allowed.has(lines[index]!));
    if (lost.length === 0) return;

    const versions = [before, watched.baseline.content];
    // The file may hold a different text now, so from here on only its content can link it to a result.
    watched.baseline = { content: after, digests: new WeakSet() };
    const lostText = lost.map((index) => lines[index]!);
    if (this.reported.has(path) || isRecoverableFromGit(path, versions, lostText)) return;
    this.reported.set(path, true);
    this.notices.push(lossNotice(path, lost, lines, watched.isPrivate ? undefined : this.copyFolder?.save(before)));
  }
}
