import type { TextSink } from '../../../input/json-splitter.js';
import { KeyRole } from '../../../signals/keys.js';
import type { JsonTreeBuilder } from './builder.js';
import { JsonField } from './fields.js';
import type { JsonPool } from './pool.js';
import { LongText, type NestedReaders } from './long-text.js';
import { Branch, type Leaf } from './nodes.js';
import { JsonType } from './type.js';

/** The keys for what came beside the JSON. Text that follows it is most often an error, and is ranked as one. */
const ASIDES = { _weir_before: KeyRole.Message, _weir_after: KeyRole.Error, _weir_stderr: KeyRole.Error };
type Aside = keyof typeof ASIDES;

const fieldOf = (key: Aside): JsonField => new JsonField(key, ASIDES[key]);

/** All that an input has given: its JSON, and the text around it. */
export class Document {
  constructor(
    readonly builder: JsonTreeBuilder,
    private readonly nester: NestedReaders,
    private readonly asides = new Map<Aside, LongText>(),
  ) {}

  readonly text: TextSink = (text, isAfter) => this.aside(isAfter ? '_weir_after' : '_weir_before', text);

  aside(key: Aside, text: string): void {
    const { asides, nester } = this;
    if (!asides.has(key)) asides.set(key, new LongText(nester.wanted, () => nester.readerFor(fieldOf(key), undefined)));
    asides.get(key)!.add(text);
  }

  end(): void {
    for (const text of this.asides.values()) text.end();
  }

  fork(keeper: JsonPool): Document {
    const asides = new Map([...this.asides].map(([key, text]) => [key, text.fork()]));
    return new Document(this.builder.fork(keeper), this.nester, asides);
  }

  /** One object for all of it: the input's own, or else one that wraps it. */
  toObject(): Branch {
    const { root } = this.builder;
    const value = root.count === 1 ? root.members[0]! : root;
    const isObject = value.members !== undefined && !value.isArray;
    const object = isObject ? value.copy() : new Branch(new JsonField(), '', false);
    const key = value === root ? 'values' : value.members ? 'items' : 'value';
    const wrapped = isObject || root.count === 0 ? [] : [Object.assign(value.copy(), { key })];
    for (const node of [...wrapped, ...this.texts()])
      object.members.push(Object.assign(node, { place: object.count++ }));
    return object;
  }

  private texts(): Leaf[] {
    const leaves = (Object.keys(ASIDES) as Aside[]).flatMap(
      (key) => this.asides.get(key)?.toLeaf(fieldOf(key), key) ?? [],
    );
    return leaves.filter(({ type, text, overflow }) => type === JsonType.String && (overflow || text.trim() !== ''));
  }
}
