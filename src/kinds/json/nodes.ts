import type { Cut } from '../../input/text.js';
import type { Reader } from '../reader.js';
import type { Field } from './fields.js';

/** Finer than JSON's types, because an empty or negative value among others is worth a look. */
export const enum Type {
  Null,
  Boolean,
  Number,
  Negative,
  EmptyString,
  String,
  /** A marker of Weir's own, in the place of a value. */
  Marker,
  Empty,
  Object,
  Array,
  Count,
}

/** What a node weighs beside its text, in the unit of `size`, which is about a byte. */
export const NODE_SIZE = 100;

/** What stands for a string that is not held whole. */
interface Overflow {
  cuts: Cut[] | undefined;
  reader: Reader | undefined;
}

/** A scalar. Its text is a string's value, or else as the input spelled it. */
export class Leaf {
  /** Its index in its parent, or its line among records that each have a line. */
  place = 0;
  /** How much it stands out, on the log reader's scale. */
  signal = 0;
  readonly members = undefined;

  constructor(
    public field: Field,
    public key: string,
    public type: Type,
    public text: string,
    readonly overflow?: Overflow | undefined,
  ) {}

  clone(): Leaf {
    const leaf = new Leaf(this.field, this.key, this.type, this.text, this.overflow);
    leaf.place = this.place;
    leaf.signal = this.signal;
    return leaf;
  }

  get size(): number {
    return NODE_SIZE + this.key.length + this.text.length;
  }
}

/** An object or an array, with those of its members that are worth holding. */
export class Branch {
  place = 0;
  signal = 0;
  members: Node[] = [];
  /** How many members it has had. */
  count = 0;
  size = NODE_SIZE;
  /** Once members have been dropped, the priority that another needs to be held. */
  floor = -1;
  /** Whether the last member is held only for being the last. */
  endsWithSpare = false;
  /** A marker for its end, if the input stopped before that. */
  stop: string | undefined = undefined;
  /** The input's own text for it, where that is what is shown. */
  source: string | undefined = undefined;

  constructor(
    public field: Field,
    public key: string,
    readonly isArray: boolean,
  ) {}

  get type(): Type {
    return this.count === 0 ? Type.Empty : this.isArray ? Type.Array : Type.Object;
  }

  /** Whether its members are of one sort, as those of an array are, and those of an object keyed by ids. */
  get isList(): boolean {
    return this.isArray || this.field.isMap;
  }

  dropSpare(): Node | undefined {
    if (!this.endsWithSpare) return undefined;
    const spare = this.members.pop()!;
    this.size -= spare.size;
    this.endsWithSpare = false;
    return spare;
  }

  clone(): Branch {
    const members = this.members.map((member): Node => member.clone());
    return Object.assign(new Branch(this.field, this.key, this.isArray), this, { members });
  }
}

export type Node = Leaf | Branch;

export const isString = ({ type }: Node): boolean => type === Type.String || type === Type.EmptyString;

export const stringType = (text: string): Type => (text === '' ? Type.EmptyString : Type.String);

export const numberType = (text: string): Type => (text.charCodeAt(0) === 0x2d ? Type.Negative : Type.Number);
