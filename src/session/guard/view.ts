import { keysOf, numberedRow } from './lines.js';
import { origins } from './origins.js';

/** In place of a call's id: the model wrote the line, or saw it in a result that has since left the context. */
export const ONCE_KNOWN = '\0';
/** Stands for a line of a file that cannot be opened here, and that no result has held. */
const UNKNOWN = '\0';

/** One call asks for the lines of one file many times. To hold those of every file would triple its memory. */
let latest: { content: Buffer; keys: string[] } | undefined;

/** A file, and which of its lines the model has been shown. */
export class View {
  /** Whether Weir shortened a printing of it. Only then does an unseen line count as hidden. */
  isCut = false;
  /** For each line, the call that showed it. */
  private shownBy: (string | undefined)[] = [];
  /** The hidden lines that went last. A `git stash pop` or a copy may bring them back. */
  private dropped = new Set<string>();

  constructor(
    public content: Buffer,
    /** See `stampOf`. It is unset for a file that is known only from results. */
    public stamp?: string,
  ) {}

  get text(): string {
    return new TextDecoder().decode(this.content).replaceAll('\r\n', '\n');
  }

  get keys(): string[] {
    if (latest?.content !== this.content) latest = { content: this.content, keys: keysOf(this.text) };
    return latest.keys;
  }

  /** The indexes of the hidden lines. A blank one has nothing to lose. */
  hidden(keys = this.keys): number[] {
    return this.isCut ? [...keys.keys()].filter((index) => keys[index] && this.shownBy[index] === undefined) : [];
  }

  isShown(index: number): boolean {
    return this.shownBy[index] !== undefined;
  }

  show(lines: number[], id: string): void {
    for (const index of lines) this.shownBy[index] = id;
  }

  /** A model rewrites a file from its latest view of it, so what it once knew does not fill the gaps. */
  cut(): void {
    this.isCut = true;
    this.shownBy = this.shownBy.map((id) => (id === ONCE_KNOWN ? undefined : id));
  }

  forget(isGone: (id: string | undefined) => boolean): void {
    this.shownBy = this.shownBy.map((id) => (id !== undefined && isGone(id || undefined) ? ONCE_KNOWN : id));
  }

  /** The hidden lines that would be gone if the file held `text`. */
  lostBy(text: string): number[] {
    return this.isCut ? this.compare(this.keys, keysOf(text)).lost : [];
  }

  /**
   * Follows a change, and gives the hidden lines that it took. A new line is hidden too if it may be one of those,
   * changed or come back, and is not in the text that the model `wrote`.
   */
  change(content: Buffer, wrote: string): number[] {
    const { content: old, keys: before } = this;
    this.content = content;
    const after = this.keys;
    // A growing log is the common case, and moves no line.
    if (this.dropped.size === 0 && content.subarray(0, old.length).equals(old)) {
      for (let index = before.length - Number(before.at(-1) === ''); index < after.length; index++)
        this.shownBy[index] = ONCE_KNOWN;
      return [];
    }
    const { pairs, lost } = this.compare(before, after);
    if (lost.length > 0) this.dropped = new Set(lost.map((index) => before[index]!));
    const written = new Set(keysOf(wrote));
    const isHidden = (key: string): boolean => !written.has(key) && (lost.length > 0 || this.dropped.has(key));
    this.shownBy = after.map((key, index) =>
      pairs[index] !== undefined ? this.shownBy[pairs[index]] : isHidden(key) ? undefined : ONCE_KNOWN,
    );
    return lost;
  }

  /** Takes a page of a file that cannot be opened here. The gaps in a digest stand for unknown lines. */
  addPage(page: string, firstLine: number): void {
    const lines = this.text.split('\n');
    const rows = page.split('\n').filter((row) => !row.startsWith('[weir'));
    const isNumbered = rows.some((row) => numberedRow(row.trim())?.claims === firstLine - 1);
    let next = firstLine - 1;
    for (const row of rows) {
      const gapEnd = /^\[… lines? (?:\d{1,9}-)?(\d{1,6})\]/.exec(row)?.[1];
      if (gapEnd) for (; next < Number(gapEnd); next++) lines[next] ||= UNKNOWN;
      else if (!isNumbered) lines[next++] = row;
      else if (/^ {0,8}\d/.test(row)) lines[next++] = row.replace(/^ {0,8}\d{1,9}(?:[\t|→]|: ?)/, '');
    }
    this.content = Buffer.from(lines.join('\n'));
  }

  private compare(before: string[], after: string[]): { pairs: (number | undefined)[]; lost: number[] } {
    const pairs = origins(before, after, (index) => !this.isShown(index));
    const kept = new Set(pairs);
    return { pairs, lost: this.hidden(before).filter((index) => !kept.has(index)) };
  }
}
