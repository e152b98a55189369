import type { NodePath } from '../../../digest/json-parts.js';
import { quoteImitation } from '../../../digest/markers.js';
import type { Cut } from '../../../input/text.js';
import type { Features } from '../../../select/weights.js';
import type { TermHits } from '../../../signals/terms.js';
import type { Reader } from '../../reader.js';
import type { JsonField } from './fields.js';
import { JsonType } from './type.js';

/** What a node weighs beside its text, in the unit of `size`, which is about a byte. */
export const NODE_SIZE = 100;

/** What stands for a string that is not held whole. */
interface Overflow {
  cuts: Cut[] | undefined;
  reader: Reader | undefined;
}

/** The value that stood out most in a node when it was read. */
export interface BestValue {
  node: TreeValue;
  features: Features;
  worth: number;
}

/** A text may have lines, and each could pass for one of Weir's. */
export const quoteMarkerLines = (text: string): string =>
  text.includes('\n') ? text.split('\n').map(quoteImitation).join('\n') : quoteImitation(text);

/** A scalar. Its text is a string's value, or else as the input spelled it. */
export class Leaf {
  /** Its index in its parent, or its line among records that each have a line. */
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

/** An object or an array, with those of its members that are worth holding. */
export class Branch {
  place = 0;
  best: BestValue | undefined = undefined;
  hits: TermHits | undefined = undefined;
  members: TreeValue[] = [];
  /** How many members it has had. */
  count = 0;
  size = NODE_SIZE;
  /** The least that its first members would take of a digest. */
  chars = 0;
  /** Once it has members enough, the worth that another needs to be held. */
  threshold = 0;
  /** Whether the last member is held only for being the last. */
  isLastProvisional = false;
  /** A marker for its end, if the input stopped before that. */
  endMarker: string | undefined = undefined;
  /** The input's own text for it, where that is what is shown. */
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

  /** Whether its members are of one sort, as those of an array are, and those of an object keyed by ids. */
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

  /** It shares its members, unless it is given others. */
  copy(members = [...this.members]): Branch {
    return Object.assign(new Branch(this.field, this.key, this.isArray), this, { members });
  }
}

/** A long member may be shown cut, or as a row. */
export const minShownChars = ({ chars }: TreeValue): number => Math.max(2, Math.min(chars, 50));

export type TreeValue = Leaf | Branch;
export type ValuePath = NodePath<TreeValue>;

export const stringType = (text: string): JsonType => (text === '' ? JsonType.EmptyString : JsonType.String);

export const isEmptyOrZero = (node: TreeValue): boolean =>
  node.type === JsonType.Null ||
  node.type === JsonType.Empty ||
  (!node.members && (node.text === '' || node.text === '0'));

/** Half a URL is of no use. Servers take none that is longer than this. */
export const isUrl = ({ text, overflow }: Leaf): boolean =>
  !overflow && /^[a-z][\d+a-z]{1,15}:\/\/\S{1,8000}$/i.test(text);
