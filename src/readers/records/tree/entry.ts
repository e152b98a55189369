import { Char, isQuote } from '../../../input/codes.js';

/** Further values on one line are not told apart. */
const MAX_FIELDS = 12;

/** A space, or a branch of a tree that is drawn. */
const isIndent = (code: number): boolean => code <= 32 || (code >= 0x2500 && code <= 0x257f);

const isTrailing = (code: number): boolean => code <= Char.Space || code === Char.Comma || code === Char.Semicolon;

export const enum EntryType {
  /** A key with a value or with lines under it, or a value alone. */
  Member,
  /** It starts a record: an item of a list, or an element with others in it. */
  Item,
  /** It owns the lines up to the next of its like, as `[server]` does. */
  Section,
  /** It parts two documents or records, as `---` does. */
  Divider,
  /** A comment. */
  Comment,
  /** It only ends what an earlier line opened. */
  Closer,
}

/** One line of a tree, as offsets into it. One object serves for all lines, so that reading makes no string. */
export class TreeEntry {
  text = '';
  type = EntryType.Member;
  /** A line belongs to the last one before it that has less. */
  indent = 0;
  keyStart = 0;
  keyEnd = 0;
  /** Whether a mark such as a colon sets the key apart. Otherwise it is only the line's first word. */
  isKeyed = false;
  /** For each value: where its own name starts and ends, if it has one, and where it does itself. */
  readonly fields = new Int32Array(4 * MAX_FIELDS);
  fieldCount = 0;

  get key(): string {
    return this.text.slice(this.keyStart, this.keyEnd);
  }

  /** Starts on a line, and returns where its text begins. */
  reset(text: string): number {
    let at = 0;
    while (at < text.length && isIndent(text.charCodeAt(at))) at++;
    this.text = text;
    this.type = EntryType.Member;
    this.indent = this.keyStart = this.keyEnd = at;
    this.isKeyed = false;
    this.fieldCount = 0;
    return at;
  }

  /** Adds a value, without its padding and quotes. */
  addField(start: number, end: number, nameStart = 0, nameEnd = 0): void {
    const { text, fields } = this;
    while (start < end && text.charCodeAt(start) <= 32) start++;
    while (end > start && isTrailing(text.charCodeAt(end - 1))) end--;
    if (start === end || this.fieldCount === MAX_FIELDS) return;
    const first = end > start + 1 ? text.charCodeAt(start) : 0;
    const isQuoted = isQuote(first) && text.charCodeAt(end - 1) === first;
    const at = 4 * this.fieldCount++;
    fields[at] = nameStart;
    fields[at + 1] = nameEnd;
    fields[at + 2] = isQuoted ? start + 1 : start;
    fields[at + 3] = isQuoted ? end - 1 : end;
  }

  /** A field's own name, or else the line's key. */
  nameOf(field: number): string {
    return this.text.slice(this.fields[4 * field], this.fields[4 * field + 1]) || this.key;
  }

  valueOf(field: number): string {
    return field < this.fieldCount ? this.text.slice(this.fields[4 * field + 2], this.fields[4 * field + 3]) : '';
  }
}

/** Fills an entry from a line. */
export type Syntax = (entry: TreeEntry, text: string) => void;
