import type { Line } from '../../../input/line.js';
import { detach } from '../../../input/text.js';
import { smallHash } from '../../../signals/numbers.js';
import { type TreeEntry, EntryType } from './entry.js';
import { type KeyStats, TreeStats } from './stats.js';

/** At most this many lines name a record: its kind and its name. */
const MAX_NAMES = 2;
const MAX_DEPTH = 200;
const MIN_ROUTINE_KEY_COUNT = 4;
/** A key is rare if at most one in this many records has it. */
export const RARE_KEY_FACTOR = 5;
/** Documents and sections have no indent of their own. These make them the parents of all other lines. */
const DOCUMENT_INDENT = -2;
const SECTION_INDENT = -1;

interface LabelLine {
  line: Line;
  key: string;
}

/** A line of a tree. It refers to its parent and not to its children, so that keeping one node retains few others. */
export class TreeNode {
  /** The lines that name this record, and its first line with a value, which is the fallback. */
  names: TreeNode[] | undefined = undefined;
  firstValue: TreeNode | undefined = undefined;
  /** The line before, if that gave this line's key. */
  label: LabelLine | undefined = undefined;
  hasChildren = false;
  keyStats: KeyStats | undefined = undefined;
  /** Whether this is the first line with its key at its depth. */
  isNew = false;
  /** How many more of its children are kept because this line is unusual. */
  childLinesToKeep = 0;
  readonly depth: number;

  constructor(
    /** A document has no line. */
    readonly line: Line | undefined,
    readonly parent: TreeNode | undefined,
    readonly type: EntryType,
    readonly indent: number,
    /** The hash of the key. */
    readonly key: number,
  ) {
    this.depth = parent ? parent.depth + 1 : -1;
  }

  get isRecord(): boolean {
    return this.type !== EntryType.Member;
  }

  /** A value is never shown without its label. */
  get lines(): Line[] {
    return [this.label?.line, this.line].filter((line) => line !== undefined);
  }
}

/** Whether a line's key is one that every record has, and so names none of them. */
export const isRoutineKey = ({ isRecord, keyStats }: TreeNode): boolean =>
  !isRecord && (keyStats?.count ?? 0) >= MIN_ROUTINE_KEY_COUNT;

/** A value without a key is an item of its parent's list, so its key is derived from the parent's. */
function keyHashOf({ label, text, keyStart, keyEnd }: TreeEntry, parent: TreeNode): number {
  if (label !== undefined) return smallHash(label);
  return keyEnd > keyStart ? smallHash(text, keyStart, keyEnd) : parent.key ^ 1;
}

/** Finds each line's parent, by indent or section, and each record's name. */
export class TreeBuilder {
  readonly stats = new TreeStats();
  documents = 1;
  /** The last node. Its ancestors are the nodes that can still get children. */
  private last = new TreeNode(undefined, undefined, EntryType.Divider, DOCUMENT_INDENT, 0);
  /** The hash of the document's first key. If that recurs at the top level, a new record starts without a divider. */
  private firstKey: number | undefined = undefined;
  private label: LabelLine | undefined = undefined;

  /** Takes a line that is the key of the next one. */
  addLabel(line: Line, entry: TreeEntry): void {
    this.label = { line, key: detach(entry.valueOf(0)) };
  }

  add(line: Line, entry: TreeEntry): TreeNode {
    const { type } = entry;
    const { label } = this;
    if (type === EntryType.Divider) this.startDocument();
    const indent = type === EntryType.Section ? SECTION_INDENT : entry.indent;
    let parent = this.last;
    while (parent.indent >= indent || parent.depth >= MAX_DEPTH) parent = parent.parent!;
    if (type === EntryType.Comment || type === EntryType.Closer || type === EntryType.Divider)
      return new TreeNode(line, parent, type, indent, 0);

    if (label) entry.setLabel(label.key);
    const key = keyHashOf(entry, parent);
    if (!parent.line && type === EntryType.Member && entry.isKeyed) {
      if (key === this.firstKey && key !== this.last.key) parent = this.startDocument();
      this.firstKey ??= key;
    }
    const node = (this.last = new TreeNode(line, parent, type, indent, key));
    node.label = label;
    this.label = undefined;
    parent.hasChildren = true;
    node.keyStats = this.stats.add(entry, node.depth, key);
    node.isNew = node.keyStats?.count === 1;
    if (entry.fieldCount > 0) this.noteName(node);
    return node;
  }

  /** From 0 to 1: how rare a line's key is, both at its depth and among records like its own. */
  keyRarity({ parent, keyStats, depth, key }: TreeNode): number {
    const owners = parent!.line ? (parent!.keyStats?.count ?? 0) : this.documents;
    // A record whose key is its name occurs only once, so such records are counted by their first line.
    const records = owners > 1 ? owners : (parent!.firstValue?.keyStats?.count ?? 0);
    return Math.max(
      0,
      Math.min(this.stats.rarityOf(depth, key), 1 - (RARE_KEY_FACTOR * (keyStats?.count ?? 1)) / records),
    );
  }

  private startDocument(): TreeNode {
    let document = this.last;
    while (document.parent) document = document.parent;
    if (document.hasChildren) this.documents++;
    this.firstKey = undefined;
    return (this.last = new TreeNode(undefined, undefined, EntryType.Divider, DOCUMENT_INDENT, 0));
  }

  /** Records a line as its record's name. A name is a child of the record, or one level further down under `metadata`. */
  private noteName(node: TreeNode): void {
    const parent = node.parent!;
    parent.firstValue ??= node;
    if (!node.keyStats?.isNaming) return;
    const isUnderMetadata = parent.keyStats?.key === 'metadata';
    const record = node.isRecord ? node : !isUnderMetadata ? parent : parent.isRecord ? parent : parent.parent!;
    if (!record.names) record.names = [node];
    else if (record.names.length < MAX_NAMES && record.names[0]!.key !== node.key) record.names.push(node);
  }
}
