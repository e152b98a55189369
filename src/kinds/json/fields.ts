import { detach } from '../../input/text.js';
import { MAX_FIELDS, MAX_KEY_CHARS, MAX_KEYS_A_FIELD, MAX_VALUE_CHARS, MAX_VALUES } from './limits.js';
import { Type } from './nodes.js';
import { Role, roleOf } from './roles.js';
import { isQuantity, Spread } from './spread.js';

/** One of the values of a field that has few. */
interface Value {
  readonly type: Type;
  readonly text: string;
  count: number;
  /** What its words say, once that has been worked out. */
  trouble: number | undefined;
}

/** What is known of all values at one path, such as `items[].status`. It tells the usual from the unusual. */
export class Field {
  count = 0;
  readonly types: number[] = new Array<number>(Type.Count).fill(0);
  /** The counts of its values, for as long as a few of them make up most. */
  values: Map<string, Value> | undefined = new Map();
  /** How many values found no room there, and the highest count. */
  uncounted = 0;
  topCount = 0;
  readonly spread = new Spread();
  /** The fields of its objects, and how many members those have had. */
  keys: Map<string, Field> | undefined = undefined;
  keyCount = 0;
  /** Set if its objects are keyed by data, such as package names, and hold like records. */
  isMap = false;
  /** Whether it lies under a key such as `error` or `status`. */
  readonly within: Role;
  /** The field that came next in the last object, and first in it. Most records repeat the order. */
  next: Field | undefined = undefined;
  first: Field | undefined = undefined;
  private itemField: Field | undefined = undefined;
  private lastValue: Value | undefined = undefined;

  constructor(
    /** It has no key if it stands for the items of a list, or for keys past the limits. */
    readonly key?: string | undefined,
    readonly role: Role = Role.None,
    readonly parent?: Field | undefined,
    private readonly room = { fields: MAX_FIELDS },
  ) {
    this.within = role === Role.Error || role === Role.Status ? role : (parent?.within ?? Role.None);
  }

  /** The field of its items. Scalars in a list mean what the list's key says. */
  items(learns: boolean): Field {
    if (this.itemField) return this.itemField;
    const field = new Field(undefined, this.role, this, this.room);
    if (learns && this.room.fields-- > -MAX_FIELDS) this.itemField = field;
    return field;
  }

  /** The field under a key, which follows `previous` in its object. */
  member(key: string, previous: Field | undefined, learns: boolean): Field {
    if (this.isMap) return this.items(learns);
    const expected = previous ? previous.next : this.first;
    if (expected !== undefined && expected.key === key && expected.parent === this) return expected;
    const known = this.keys?.get(key);
    if (known) {
      if (previous) previous.next = known;
      else this.first = known;
      return known;
    }
    const role = roleOf(key);
    const hasRoom = this.room.fields > 0 && (this.keys?.size ?? 0) < MAX_KEYS_A_FIELD && key.length <= MAX_KEY_CHARS;
    if (!hasRoom && role === Role.None) return this.items(learns);
    const field = new Field(detach(key), role, this, this.room);
    if (learns && hasRoom) {
      this.room.fields--;
      (this.keys ??= new Map()).set(field.key!, field);
    }
    return field;
  }

  /** Counts a value. Objects and arrays have no text. */
  learn(type: Type, text?: string): void {
    this.count++;
    this.types[type]!++;
    if (text === undefined) return;
    if (isQuantity(type, text)) this.spread.add(text);
    const { values } = this;
    if (!values) return;
    let value = this.valueOf(type, text);
    if (!value && values.size < MAX_VALUES && text.length <= MAX_VALUE_CHARS && !values.has(text)) {
      value = { type, text: detach(text), count: 0, trouble: undefined };
      values.set(value.text, value);
    }
    if (value) this.topCount = Math.max(this.topCount, ++value.count);
    else if (++this.uncounted > 4 + this.count / 8) this.values = this.lastValue = undefined;
  }

  valueOf(type: Type, text: string): Value | undefined {
    const value = this.lastValue?.text === text ? this.lastValue : this.values?.get(text);
    return value?.type === type ? (this.lastValue = value) : undefined;
  }

  /** 1 if its objects mostly have the same keys, and towards 0 the more they differ. */
  get regularity(): number {
    return Math.min(1, (2 * this.keyCount) / (this.types[Type.Object] || 1) / (this.keys?.size ?? 1));
  }

  /** Whether it has been the same in many records, and so tells none from another. */
  get isConstant(): boolean {
    return this.count >= 5 && this.topCount === this.count;
  }
}
