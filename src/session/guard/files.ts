import { contentOf, saveCopy, stampOf } from './disk.js';
import { wereLost } from './notice.js';
import { View } from './view.js';

/** Past either limit, files without hidden lines are dropped first, then those that were used longest ago. */
const MAX_FILES = 512;
const MAX_BYTES = 64e6;
/** A command such as `git stash` may change any number of files. */
const MAX_NOTICES = 10;
const SNIFFED_BYTES = 1024;

/** The files that a session has read, kept in step with the disk. */
export class Files {
  private readonly views = new Map<string, View>();
  private notices: string[] = [];

  get(path: string): View | undefined {
    return this.views.get(path);
  }

  /** A file that is elsewhere, missing, binary or too large starts empty, and is filled from results. */
  open(path: string, isRemote = false): View {
    const bytes = this.views.has(path) || isRemote ? undefined : contentOf(path);
    const content = bytes?.subarray(0, SNIFFED_BYTES).includes(0) ? undefined : bytes;
    const view = this.views.get(path) ?? new View(content ?? Buffer.alloc(0), content && stampOf(path));
    this.put(path, view);
    return view;
  }

  move(path: string, destination: string): void {
    const view = this.views.get(path);
    if (view && this.views.delete(path)) this.put(destination, view);
  }

  forget(isGone: (id: string | undefined) => boolean): void {
    for (const view of this.views.values()) view.forget(isGone);
  }

  /** Follows each file that has changed. `wrote` is the text of the command that may have changed it. */
  refreshAll(wrote = ''): void {
    for (const [path, { stamp, isCut }] of this.views)
      if (isCut && stamp !== undefined && stamp !== (stampOf(path) ?? '')) this.refresh(path, wrote);
  }

  /** Follows a file, and saves a copy if that lost hidden lines other than the `expected` ones. */
  refresh(path: string, wrote = '', expected: number[] = []): void {
    const view = this.views.get(path);
    if (view?.stamp === undefined) return;
    const stamp = stampOf(path);
    const content = stamp === undefined ? Buffer.alloc(0) : contentOf(path);
    view.stamp = content && (stamp ?? '');
    if (!content || content.equals(view.content)) return;
    const before = new View(view.content);
    const meant = new Set(expected);
    const lost = view.change(content, wrote).filter((index) => !meant.has(index));
    if (lost.length > 0) this.notices.push(wereLost(path, lost, before.keys, saveCopy(path, before.content)));
  }

  /** What was lost since the last time. */
  takeNotice(): string | undefined {
    const told = this.notices.splice(0, MAX_NOTICES);
    if (this.notices.length > 0) told.push(`${this.notices.length} more files follow with the next results`);
    return told.join(' · ') || undefined;
  }

  private put(path: string, view: View): void {
    this.views.delete(path);
    this.views.set(path, view);
    let bytes = [...this.views.values()].reduce((sum, { content }) => sum + content.length, 0);
    for (const [name, { content }] of [...this.views].sort(([, a], [, b]) => Number(a.isCut) - Number(b.isCut))) {
      if (bytes <= MAX_BYTES && this.views.size <= MAX_FILES) return;
      if (name !== path && this.views.delete(name)) bytes -= content.length;
    }
  }
}
