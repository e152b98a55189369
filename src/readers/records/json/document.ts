import type { TextSink } from '../../../input/json-splitter.js';
import { KeyRole } from '../../../signals/keys.js';
import type { JsonTreeBuilder } from './builder.js';
import { JsonField, JsonType } from './fields.js';
import type { JsonPool } from './pool.js';
import { LongText, type NestedReaders } from './long-text.js';
import { Branch, type Leaf } from './nodes.js';

/**
 * The digest's keys for text outside the JSON. Text that follows the JSON is most often an error, and is ranked as one.
 */
const EXTRA_TEXT_ROLES = { _weir_before: KeyRole.Message, _weir_after: KeyRole.Error, _weir_stderr: KeyRole.Error };
type ExtraTextKey = keyof typeof EXTRA_TEXT_ROLES;

const fieldOf = (key: ExtraTextKey): JsonField => new JsonField(key, EXTRA_TEXT_ROLES[key]);

/** The input so far: its JSON, and the text around the JSON. */
export class JsonDocument {
  constructor(
    readonly builder: JsonTreeBuilder,
    private readonly readers: NestedReaders,
    private readonly extraTexts = new Map<ExtraTextKey, LongText>(),
  ) {}

  readonly text: TextSink = (text, isAfter) => this.addExtraText(isAfter ? '_weir_after' : '_weir_before', text);

  addExtraText(key: ExtraTextKey, text: string): void {
    const { extraTexts, readers } = this;
    if (!extraTexts.has(key))
      extraTexts.set(key, new LongText(readers.wanted, () => readers.readerFor(fieldOf(key), undefined)));
    extraTexts.get(key)!.add(text);
  }

  end(): void {
    for (const text of this.extraTexts.values()) text.end();
  }

  fork(pool: JsonPool): JsonDocument {
    const extraTexts = new Map([...this.extraTexts].map(([key, text]) => [key, text.fork()]));
    return new JsonDocument(this.builder.fork(pool), this.readers, extraTexts);
  }

  /** The whole document as one object: the input's own object, or else a wrapper. */
  toObject(): Branch {
    const { root } = this.builder;
    const value = root.count === 1 ? root.members[0]! : root;
    const isObject = value.members !== undefined && !value.isArray;
    const object = isObject ? value.copy() : new Branch(new JsonField(), '', false);
    const key = value === root ? 'values' : value.members ? 'items' : 'value';
    const wrapped = isObject || root.count === 0 ? [] : [Object.assign(value.copy(), { key })];
    for (const node of [...wrapped, ...this.extraTextLeaves()])
      object.members.push(Object.assign(node, { place: object.count++ }));
    return object;
  }

  /** Says that the wrapper is Weir's, or a model may write a client that expects it. */
  get wrapperRemarks(): string[] {
    const { count, members } = this.builder.root;
    if (count > 1) return ['top-level values wrapped in .values'];
    return members[0]?.members && members[0].isArray ? ['top-level array wrapped in .items'] : [];
  }

  private extraTextLeaves(): Leaf[] {
    const leaves = (Object.keys(EXTRA_TEXT_ROLES) as ExtraTextKey[]).flatMap(
      (key) => this.extraTexts.get(key)?.toLeaf(fieldOf(key), key) ?? [],
    );
    return leaves.filter(({ type, text, overflow }) => type === JsonType.String && (overflow || text.trim() !== ''));
  }
}
