import { detach } from '../../../input/text.js';
import { ColumnStats, type KnownValue } from '../../../signals/column-stats.js';
import { KeyRole, keyRoleOf } from '../../../signals/keys.js';
import { parseNumber } from '../../../signals/numbers.js';
import { MAX_FIELDS, MAX_KEY_CHARS, MAX_KEYS_PER_FIELD } from './limits.js';

/** Finer than JSON's types, because an empty value among others is worth a look. */
export const enum JsonType {
  Null,
  Boolean,
  Number,
  EmptyString,
  String,
  /** A marker that Weir put in place of a value. */
  Marker,
  /** An object or an array without members. */
  Empty,
  Object,
  Array,
  /** The number of types. */
  Count,
}

/** Whether a scalar is written without quotes. */
export const isLiteral = (type: JsonType): boolean => type <= JsonType.Number;

/** A field is constant only once it has had this many values. */
const MIN_CONSTANT_VALUES = 5;

const parseNothing = (): number => NaN;

/** The statistics of all values at one path, such as `items[].status`. Fields form a tree, like a schema. */
export class JsonField {
  count = 0;
  readonly types: number[] = new Array<number>(JsonType.Count).fill(0);
  /** How many values had error words, under a key with no known role. */
  valuesWithErrorWords = 0;
  /** The statistics of the scalars, once there has been one. */
  stats: ColumnStats | undefined = undefined;
  /** The lowest and highest number, as the input spelled them. */
  lowest = '';
  highest = '';
  /** For objects at this path: the field of each key, and how many members they have had in all. */
  keys: Map<string, JsonField> | undefined = undefined;
  memberCount = 0;
  /** Set if the objects are keyed by data, such as package names, and their members are similar records. */
  isMap = false;
  /** The role of the nearest key such as `error` or `status`, at or above this field. */
  readonly enclosingRole: KeyRole;
  /**
   * Caches of the key order, which most records repeat: the sibling that last followed this field, and its first
   * member.
   */
  next: JsonField | undefined = undefined;
  first: JsonField | undefined = undefined;
  private itemField: JsonField | undefined = undefined;

  constructor(
    /** Undefined for the items of a list, and for keys past the limits. */
    readonly key?: string | undefined,
    readonly role: KeyRole = KeyRole.None,
    readonly parent?: JsonField | undefined,
    private readonly quota = { fields: MAX_FIELDS },
  ) {
    this.enclosingRole =
      role === KeyRole.Error || role === KeyRole.Status ? role : (parent?.enclosingRole ?? KeyRole.None);
  }

  /** The field of the list's items. They inherit the role of the list's key. */
  items(isRecording: boolean): JsonField {
    if (this.itemField) return this.itemField;
    const field = new JsonField(undefined, this.role, this, this.quota);
    if (!isRecording) return field;
    // Keys past the quota share the field of the items, so such fields may exceed the quota by as many again.
    if (this.quota.fields > -MAX_FIELDS) this.itemField = field;
    this.quota.fields--;
    return field;
  }

  /** The field under a key, which follows `previous` in its object. */
  member(key: string, previous: JsonField | undefined, isRecording: boolean): JsonField {
    if (this.isMap) return this.items(isRecording);
    const expected = previous ? previous.next : this.first;
    if (expected !== undefined && expected.key === key && expected.parent === this) return expected;
    const known = this.keys?.get(key);
    if (known) {
      if (previous) previous.next = known;
      else this.first = known;
      return known;
    }
    const role = keyRoleOf(key);
    const isWithinLimits =
      this.quota.fields > 0 && (this.keys?.size ?? 0) < MAX_KEYS_PER_FIELD && key.length <= MAX_KEY_CHARS;
    if (!isWithinLimits && role === KeyRole.None) return this.items(isRecording);
    const field = new JsonField(detach(key), role, this, this.quota);
    if (isRecording && isWithinLimits) {
      this.quota.fields--;
      (this.keys ??= new Map()).set(field.key!, field);
    }
    return field;
  }

  /** Counts a value, and returns whether it may be rare or an outlier. Objects and arrays have no text. */
  add(type: JsonType, text?: string): boolean {
    this.count++;
    this.types[type]!++;
    if (text === undefined || type === JsonType.Marker) return false;
    const stats = (this.stats ??= this.newStats());
    const { min, max } = stats.numbers;
    const anomaly = stats.add(text, 0, text.length, isLiteral(type));
    if (stats.lastNumber < min) this.lowest = text;
    if (stats.lastNumber > max) this.highest = text;
    return anomaly > 0;
  }

  findKnown(type: JsonType, text: string): KnownValue | undefined {
    return type === JsonType.Marker ? undefined : this.stats?.findKnown(text, isLiteral(type));
  }

  /** 1 if the objects at this path mostly have the same keys, and towards 0 the more they differ. */
  get regularity(): number {
    return Math.min(1, (2 * this.memberCount) / (this.types[JsonType.Object] || 1) / (this.keys?.size ?? 1));
  }

  /** Whether `lowest` and `highest` are certain: all the numbers were parsed, or all the strings on one scale. */
  get hasRange(): boolean {
    const numbers = this.types[JsonType.Number]!;
    return Boolean(this.stats?.isComparable) && (numbers === 0 || numbers === this.stats!.numbers.count);
  }

  /** Whether many records all have the same value, so that the field does not distinguish them. */
  get isConstant(): boolean {
    return this.count >= MIN_CONSTANT_VALUES && this.stats?.count === this.count && this.stats.isConstant;
  }

  /** Many APIs give a number as a string, such as `"12.50"` or `"80 kg"`, so strings are parsed too. Ids are not. */
  private newStats(): ColumnStats {
    const { key, role } = this;
    return new ColumnStats(key, { role, parse: role === KeyRole.Identity ? parseNothing : parseNumber });
  }
}
