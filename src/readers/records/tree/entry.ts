// One parsed line of YAML, XML or a similar format.
import { Char, isQuote } from '../../../input/codes.js';

/** Values on one line past this count are ignored. */
const MAX_FIELDS = 12;

/** Whitespace, or a box-drawing character of a drawn tree. */
const isIndent = (code: number): boolean => code <= Char.Space || (code >= 0x2500 && code <= 0x257f);

const isTrailing = (code: number): boolean => code <= Char.Space || code === Char.Comma || code === Char.Semicolon;

export const enum EntryType {
  /** A key with a value or with lines under it, or a value alone. */
  Member,
  /** The start of a record: an item of a list, or an element with children. */
  Item,
  /** A heading such as `[server]`, which owns the lines up to the next heading. */
  Section,
  /** A separator between documents or records, such as `---`. */
  Divider,
  Comment,
  /** A closing bracket or tag. */
  Closer,
  /** A key whose value is the next line, as in a property list. */
  Label,
}

/**
 * One line of a tree, as offsets into its text. One object is reused for all lines, so that parsing allocates nothing.
 */
export class TreeEntry {
  text = '';
  type = EntryType.Member;
  /** A line's parent is the last earlier line with a smaller indent. */
  indent = 0;
  keyStart = 0;
  keyEnd = 0;
  /** Whether a separator such as a colon follows the key. Otherwise the key is only the line's first word. */
  isKeyed = false;
  /** Four offsets for each value: the start and end of its name, if it has one, and the start and end of the value. */
  readonly fields = new Int32Array(4 * MAX_FIELDS);
  fieldCount = 0;
  /** The key, if the line before gave it. */
  label: string | undefined = undefined;

  get key(): string {
    return this.label ?? this.text.slice(this.keyStart, this.keyEnd);
  }

  /** What looked like the key is then only the value's type, or the value itself, as in `<true/>`. */
  setLabel(label: string): void {
    if (this.fieldCount === 0 && this.type === EntryType.Member) this.addField(this.keyStart, this.keyEnd);
    this.label = label;
  }

  /** Clears the entry for a new line, and returns the offset after the indent. */
  reset(text: string): number {
    let at = 0;
    while (at < text.length && isIndent(text.charCodeAt(at))) at++;
    this.text = text;
    this.type = EntryType.Member;
    this.indent = this.keyStart = this.keyEnd = at;
    this.isKeyed = false;
    this.fieldCount = 0;
    this.label = undefined;
    return at;
  }

  /** Adds a value, without its padding and quotes. */
  addField(start: number, end: number, nameStart = 0, nameEnd = 0): void {
    const { text, fields } = this;
    while (start < end && text.charCodeAt(start) <= Char.Space) start++;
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

/** Parses a line into an entry. */
export type Syntax = (entry: TreeEntry, text: string) => void;
