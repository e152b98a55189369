import { detach } from '../../../input/text.js';
import type { Severity } from '../../../signals/failure.js';
import { parseNumber, smallHash } from '../../../signals/numbers.js';
import { KeyRole, keyRoleOf } from '../../../signals/keys.js';
import { Notation } from '../../../signals/notation.js';
import { Rarity } from '../../../signals/rare.js';
import { Distribution } from '../../../signals/distribution.js';
import { MAX_FIELDS, MAX_KEY_CHARS, MAX_KEYS_PER_FIELD, MAX_VALUE_CHARS, MAX_VALUES } from './limits.js';
import { JsonType } from './type.js';

/** One of the values of a field that has few. */
export interface Value {
  readonly type: JsonType;
  readonly text: string;
  /** What it is counted by. Unlike a hash, no other value has it. */
  readonly id: number;
  /** Once these have been worked out. Its form is its text without ids. */
  severity: Severity | undefined;
  form: string | undefined;
}

/** What is known of all values at one path, such as `items[].status`. It tells the usual from the unusual. */
export class JsonField {
  count = 0;
  readonly types: number[] = new Array<number>(JsonType.Count).fill(0);
  /** Its first values, for as long as a few of them make up most. */
  values: Map<string, Value> | undefined = new Map();
  /** How many had words of failure, where its key does not say that they are a report. */
  valuesWithErrorWords = 0;
  readonly rarity = new Rarity();
  spread: Distribution | undefined = undefined;
  /** Its extremes, as the input spelled them. */
  least = '';
  most = '';
  /** The fields of its objects, and how many members those have had. */
  keys: Map<string, JsonField> | undefined = undefined;
  memberCount = 0;
  /** Set if its objects are keyed by data, such as package names, and hold like records. */
  isMap = false;
  /** Whether it lies under a key such as `error` or `status`. */
  readonly enclosingRole: KeyRole;
  /** The field that came next in the last object, and first in it. Most records repeat the order. */
  next: JsonField | undefined = undefined;
  first: JsonField | undefined = undefined;
  /** How its strings are written, as far as they are figures. */
  private notation: Notation | undefined = undefined;
  private itemField: JsonField | undefined = undefined;
  private lastValue: Value | undefined = undefined;

  constructor(
    /** It has no key if it stands for the items of a list, or for keys past the limits. */
    readonly key?: string | undefined,
    readonly role: KeyRole = KeyRole.None,
    readonly parent?: JsonField | undefined,
    private readonly quota = { fields: MAX_FIELDS },
  ) {
    this.enclosingRole =
      role === KeyRole.Error || role === KeyRole.Status ? role : (parent?.enclosingRole ?? KeyRole.None);
  }

  /** The field of its items. Scalars in a list mean what the list's key says. */
  items(isRecording: boolean): JsonField {
    if (this.itemField) return this.itemField;
    const field = new JsonField(undefined, this.role, this, this.quota);
    if (isRecording && this.quota.fields-- > -MAX_FIELDS) this.itemField = field;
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
    const hasRoom = this.quota.fields > 0 && (this.keys?.size ?? 0) < MAX_KEYS_PER_FIELD && key.length <= MAX_KEY_CHARS;
    if (!hasRoom && role === KeyRole.None) return this.items(isRecording);
    const field = new JsonField(detach(key), role, this, this.quota);
    if (isRecording && hasRoom) {
      this.quota.fields--;
      (this.keys ??= new Map()).set(field.key!, field);
    }
    return field;
  }

  /** Counts a value, and returns whether it may be rare or far out. Objects and arrays have no text. */
  add(type: JsonType, text?: string): boolean {
    this.count++;
    this.types[type]!++;
    if (text === undefined) return false;
    const figure = this.figureOf(type, text);
    if (type === JsonType.String) (this.notation ??= new Notation()).add(text, 0, text.length, figure);
    const isFar = !Number.isNaN(figure) && this.addFigure(figure, text);
    const { values, rarity } = this;
    if (!values) return isFar;
    let value = this.valueOf(type, text);
    if (!value && values.size < MAX_VALUES && text.length <= MAX_VALUE_CHARS && !values.has(text)) {
      value = { type, text: detach(text), id: -1 - values.size, severity: undefined, form: undefined };
      values.set(value.text, value);
    }
    const isRare = rarity.add(value?.id ?? smallHash(text, 0, Math.min(text.length, MAX_VALUE_CHARS))) > 0;
    if (!value && rarity.isVaried) this.values = this.lastValue = undefined;
    return isFar || isRare;
  }

  valueOf(type: JsonType, text: string): Value | undefined {
    const value = this.lastValue?.text === text ? this.lastValue : this.values?.get(text);
    return value?.type === type ? (this.lastValue = value) : undefined;
  }

  /** NaN unless it measures something. Many APIs give a figure as a string, such as `"12.50"` or `"80 kg"`. */
  figureOf(type: JsonType, text: string): number {
    return this.role !== KeyRole.Identity && (type === JsonType.Number || type === JsonType.String)
      ? parseNumber(text)
      : NaN;
  }

  rarityOf(type: JsonType, text: string): number {
    const id = this.valueOf(type, text)?.id ?? smallHash(text, 0, Math.min(text.length, MAX_VALUE_CHARS));
    return this.values ? this.rarity.rarityOf(id) : 0;
  }

  /** 1 if its objects mostly have the same keys, and towards 0 the more they differ. */
  get regularity(): number {
    return Math.min(1, (2 * this.memberCount) / (this.types[JsonType.Object] || 1) / (this.keys?.size ?? 1));
  }

  /** Whether `least` and `most` are sure: all its numbers were read, or all its strings, on one scale. */
  get hasRange(): boolean {
    const numbers = this.types[JsonType.Number]!;
    return (this.notation?.isComparable ?? true) && (numbers === 0 || numbers === this.spread?.count);
  }

  /** Whether it has been the same in many records, and so tells none from another. */
  get isConstant(): boolean {
    return this.count >= 5 && this.values?.size === 1 && this.rarity.countOf(-1) === this.count;
  }

  private addFigure(figure: number, text: string): boolean {
    const spread = (this.spread ??= new Distribution());
    if (figure < spread.min) this.least = text;
    if (figure > spread.max) this.most = text;
    return spread.add(figure) > 0;
  }
}
