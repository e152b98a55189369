import { stripVTControlCharacters } from 'node:util';
import type { CopyFolder } from '../../../session/keep.js';

/** Output is held up to here, so that a process whose looks lose nothing leaves no file. */
const HELD_CHARS = 64_000;
/** One process that never ends must not push all other copies out of the folder. */
const MAX_CHARS = 20_000_000;
/** Stands for a line that was not checked for secrets, so that the others keep their numbers. */
const UNCHECKED = '…';

function onlyChecked(text: string, checked: number[]): string {
  const isChecked = new Set(checked);
  return text
    .split('\n')
    .map((line, at) => (isChecked.has(at) || line === '' ? line : UNCHECKED))
    .join('\n');
}

/** The saved copy of a process's output. It holds only what the host has checked for secrets. */
export class Copy {
  isPartial = false;
  private file: ReturnType<CopyFolder['open']>;
  private held = '';
  private chars = 0;

  constructor(private keeper: CopyFolder | undefined) {}

  /** For reckoning room before there is a file. */
  get pathOfSameLength(): string | undefined {
    return this.file?.path ?? (this.keeper && '/'.repeat(this.keeper.pathChars));
  }

  /** `checked` has the places of the lines that were checked, if not all were. */
  write(text: string, checked?: number[] | null): void {
    if (!this.keeper && !this.file) return;
    this.isPartial ||= Boolean(checked) || this.chars > MAX_CHARS;
    if (this.chars > MAX_CHARS) return;
    const safe = stripVTControlCharacters(checked ? onlyChecked(text, checked) : text);
    this.chars += safe.length;
    this.held += safe;
    if (this.file || this.held.length > HELD_CHARS) this.save();
  }

  /** Gives the file's path, if there can be one. */
  save(): string | undefined {
    this.file ??= this.keeper?.open();
    this.keeper = undefined;
    if (this.held !== '' && !this.file?.append(this.held)) this.isPartial = true;
    this.held = '';
    return this.file?.path;
  }
}
