import type { Line } from '../../../input/line.js';
import { smallHash } from '../../../signals/figures.js';
import { type Entry, Form } from './entry.js';
import { type Place, Places } from './places.js';

/** So many lines name a record: its kind and its name. */
const MAX_NAMES = 2;
const MAX_DEPTH = 200;
/** A key is rare if no more than one of so many records has it. */
export const RARER = 5;
/** The indents of what has none. */
const DOCUMENT = -2;
const SECTION = -1;

/** A line of a tree. It knows what owns it and not what it owns, so that holding one holds few others. */
export class Node {
  /** The lines that say which record this is, and its first with a value, which stands in for them. */
  names: Node[] | undefined;
  first: Node | undefined;
  hasChildren = false;
  place: Place | undefined;
  /** Whether its key had not come at its depth before. */
  isNew = false;
  /** How many more of the lines under it are held for its sake. */
  carries = 0;
  readonly depth: number;

  constructor(
    /** A document has no line. */
    readonly line: Line | undefined,
    readonly parent: Node | undefined,
    readonly form: Form,
    readonly indent: number,
    readonly key: number,
  ) {
    this.depth = parent ? parent.depth + 1 : -1;
  }

  get isRecord(): boolean {
    return this.form !== Form.Member;
  }
}

/** Finds each line's owner, by indent or section, and each record's name. */
export class Nesting {
  readonly places = new Places();
  documents = 1;
  /** The last line, whose owners are the lines that are open. */
  private last = new Node(undefined, undefined, Form.Divider, DOCUMENT, 0);
  /** The first key of the document. Where it comes again at the margin, a new record starts without a divider. */
  private opener: number | undefined;

  add(line: Line, entry: Entry): Node {
    const { form } = entry;
    if (form === Form.Divider) this.startDocument();
    const indent = form === Form.Section ? SECTION : entry.indent;
    let parent = this.last;
    while (parent.indent >= indent || parent.depth >= MAX_DEPTH) parent = parent.parent!;
    if (form === Form.Remark || form === Form.Closer || form === Form.Divider)
      return new Node(line, parent, form, indent, 0);

    // A value without a key is one of its owner's list.
    const key = entry.keyEnd > entry.keyStart ? smallHash(entry.text, entry.keyStart, entry.keyEnd) : parent.key ^ 1;
    if (!parent.line && form === Form.Member && entry.isKeyed) {
      if (key === this.opener && key !== this.last.key) parent = this.startDocument();
      this.opener ??= key;
    }
    const node = (this.last = new Node(line, parent, form, indent, key));
    parent.hasChildren = true;
    node.place = this.places.add(entry, node.depth, key);
    node.isNew = node.place?.count === 1;
    if (entry.fieldCount > 0) this.name(node);
    return node;
  }

  /** How seldom a line's key comes, both at its depth and in records like its own. */
  rarityOf({ parent, place, depth, key }: Node): number {
    const owners = parent!.line ? (parent!.place?.count ?? 0) : this.documents;
    // A record that has a name for its key is counted by its first line.
    const records = owners > 1 ? owners : (parent!.first?.place?.count ?? 0);
    return Math.max(0, Math.min(this.places.rarityOf(depth, key), 1 - (RARER * (place?.count ?? 1)) / records));
  }

  private startDocument(): Node {
    let document = this.last;
    while (document.parent) document = document.parent;
    if (document.hasChildren) this.documents++;
    this.opener = undefined;
    return (this.last = new Node(undefined, undefined, Form.Divider, DOCUMENT, 0));
  }

  /** A name stands in its record, or one level down, as under `metadata`. */
  private name(node: Node): void {
    const parent = node.parent!;
    parent.first ??= node;
    if (!node.place?.isNaming) return;
    const isAside = parent.place?.key === 'metadata';
    const record = node.isRecord ? node : !isAside ? parent : parent.isRecord ? parent : parent.parent!;
    const names = (record.names ??= []);
    if (names.length < MAX_NAMES && names[0]?.key !== node.key) names.push(node);
  }
}
