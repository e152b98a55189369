// Saves the output of a process that Hermes runs to a file, in which the agent can read what a digest left out.
import { stripVTControlCharacters } from 'node:util';
import type { CopyFolder } from '../../../session/keep.js';

/** Output stays in memory up to this size, so that a process whose digests omit nothing leaves no file. */
const MAX_BUFFERED_CHARS = 64_000;
/** One process that never ends must not push all other copies out of the folder. */
const MAX_CHARS = 20_000_000;
/** Replaces a line that was not checked for secrets, so that the other lines keep their numbers. */
const UNCHECKED = '…\n';

const endOfLine = (text: string, start: number): number => text.indexOf('\n', start) + 1 || text.length;

function onlyChecked(text: string, checked: number[]): string {
  let [copy, start, index] = ['', 0, 0];
  for (const wanted of [...checked, Infinity]) {
    const first = index;
    for (; index < wanted && start < text.length; index++) start = endOfLine(text, start);
    const end = endOfLine(text, start);
    copy += UNCHECKED.repeat(index - first) + text.slice(start, end);
    [start, index] = [end, index + 1];
  }
  return copy;
}

/** The saved copy of a process's output. It holds only what the host has checked for secrets. */
export class ProcessCopy {
  isPartial = false;
  private file: ReturnType<CopyFolder['open']>;
  private buffer = '';
  private chars = 0;

  constructor(private folder: CopyFolder | undefined) {}

  /** The path, or a placeholder of its length while there is no file, for reserving space in a digest. */
  get pathOfSameLength(): string | undefined {
    return this.file?.path ?? (this.folder && '/'.repeat(this.folder.pathChars));
  }

  /** `checked` has the indexes of the lines that were checked for secrets, if not all were. */
  write(text: string, checked?: number[] | null): void {
    if (!this.folder && !this.file) return;
    this.isPartial ||= Boolean(checked) || this.chars > MAX_CHARS;
    if (this.chars > MAX_CHARS) return;
    const safe = stripVTControlCharacters(checked ? onlyChecked(text, checked) : text);
    this.chars += safe.length;
    this.buffer += safe;
    if (this.file || this.buffer.length > MAX_BUFFERED_CHARS) this.save();
  }

  /** Writes what is buffered, and returns the file's path. The file is opened only once, even if that fails. */
  save(): string | undefined {
    this.file ??= this.folder?.open();
    this.folder = undefined;
    if (this.buffer !== '' && !this.file?.append(this.buffer)) this.isPartial = true;
    this.buffer = '';
    return this.file?.path;
  }
}
