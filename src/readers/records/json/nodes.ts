// The nodes of the bounded tree that JSON is parsed into.
import type { NodePath } from '../../../digest/json-parts.js';
import { quoteImitation } from '../../../digest/markers.js';
import type { Cut } from '../../../input/text.js';
import type { Features } from '../../../select/weights.js';
import type { TermHits } from '../../../signals/term-finder.js';
import type { Reader } from '../../reader.js';
import { type JsonField, JsonType } from './fields.js';

/** The overhead of a node, in the unit of `size`, which is about a byte. */
export const NODE_SIZE = 100;
/** The bounds of `minShownChars`. */
const MEMBER_CHARS = { min: 2, max: 50 };

/** For a string that is not kept whole: where it was cut, and the reader that saw all of it. */
interface Overflow {
  cuts: Cut[] | undefined;
  reader: Reader | undefined;
}

/** The value with the highest score in a node, at the time when the node was read. */
export interface BestValue {
  node: TreeValue;
  features: Features;
  worth: number;
}

/** Quotes each line of a text that imitates one of Weir's markers. */
export const quoteMarkerLines = (text: string): string =>
  text.includes('\n') ? text.split('\n').map(quoteImitation).join('\n') : quoteImitation(text);

/** A scalar. `text` is the decoded value of a string, and the input's own spelling of any other scalar. */
export class Leaf {
  /** The index in the parent, or for a record of JSON Lines the line number. */
  place = 0;
  best: BestValue | undefined = undefined;
  hits: TermHits | undefined = undefined;
  readonly members = undefined;

  constructor(
    public field: JsonField,
    public key: string,
    public type: JsonType,
    public text: string,
    public overflow?: Overflow | undefined,
  ) {}

  get size(): number {
    return NODE_SIZE + this.key.length + this.text.length;
  }

  get chars(): number {
    return this.text.length + 1;
  }

  get json(): string {
    if (this.type === JsonType.Marker) return JSON.stringify(this.text);
    return this.type === JsonType.String || this.type === JsonType.EmptyString
      ? JSON.stringify(quoteMarkerLines(this.text))
      : this.text;
  }

  copy(): Leaf {
    const leaf = new Leaf(this.field, this.key, this.type, this.text, this.overflow);
    leaf.place = this.place;
    leaf.hits = this.hits;
    return leaf;
  }
}

/** An object or an array, with those of its members that are worth keeping. */
export class Branch {
  place = 0;
  best: BestValue | undefined = undefined;
  hits: TermHits | undefined = undefined;
  members: TreeValue[] = [];
  /** How many members were read, including dropped ones. */
  count = 0;
  size = NODE_SIZE;
  /** The fewest characters that the first members would take in a digest. */
  chars = 0;
  /** The score that a further member needs to be kept. It is 0 until the members would fill the budget. */
  threshold = 0;
  /** Whether the last member is kept only until another arrives. */
  isLastProvisional = false;
  /** The marker to show at the end, if the input stopped inside this branch. */
  endMarker: string | undefined = undefined;
  /** The input's own line, for a record of JSON Lines that may be quoted verbatim. */
  source: string | undefined = undefined;

  constructor(
    public field: JsonField,
    public key: string,
    readonly isArray: boolean,
  ) {}

  get type(): JsonType {
    return this.count === 0 ? JsonType.Empty : this.isArray ? JsonType.Array : JsonType.Object;
  }

  get json(): string | undefined {
    return this.count > 0 || this.endMarker ? undefined : this.isArray ? '[]' : '{}';
  }

  /** Whether the members are similar items: an array, or an object keyed by ids. */
  get isList(): boolean {
    return this.isArray || this.field.isMap;
  }

  dropProvisional(): TreeValue | undefined {
    if (!this.isLastProvisional) return undefined;
    const provisional = this.members.pop()!;
    this.size -= provisional.size;
    this.isLastProvisional = false;
    return provisional;
  }

  /** A shallow copy: the member nodes are shared, unless others are given. */
  copy(members = [...this.members]): Branch {
    return Object.assign(new Branch(this.field, this.key, this.isArray), this, { members });
  }
}

/** The fewest characters that a member takes in a digest. A long one can be clipped, or shown as a row. */
export const minShownChars = ({ chars }: TreeValue): number =>
  Math.max(MEMBER_CHARS.min, Math.min(chars, MEMBER_CHARS.max));

export type TreeValue = Leaf | Branch;
export type ValuePath = NodePath<TreeValue>;

export const stringType = (text: string): JsonType => (text === '' ? JsonType.EmptyString : JsonType.String);

export const isEmptyOrZero = (node: TreeValue): boolean =>
  node.type === JsonType.Null ||
  node.type === JsonType.Empty ||
  (!node.members && (node.text === '' || node.text === '0'));

/** Whether a string is one URL, which is useless when clipped. Servers accept no longer ones than this pattern does. */
export const isUrl = ({ text, overflow }: Leaf): boolean =>
  !overflow && /^[a-z][\d+a-z]{1,15}:\/\/\S{1,8000}$/i.test(text);
