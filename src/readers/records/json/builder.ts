import { clip, marker } from '../../../digest/markers.js';
import { depthChange, type Token } from '../../../input/json.js';
import { KeyRole } from '../../../signals/keys.js';
import { JsonField, JsonType } from './fields.js';
import type { JsonPool } from './pool.js';
import { MAX_DEPTH, MAX_KEY_CHARS, MAX_ROW_CELLS } from './limits.js';
import { BEFORE_MEMBER, LayoutCache, MIN_LONG_LIST_ITEMS, MEMBER, literalType } from './layout.js';
import { LongText, type NestedReaders } from './long-text.js';
import { Branch, Leaf, type TreeValue, stringType } from './nodes.js';

/** Clips a long key, and quotes one that imitates a key of Weir's, even with invisible characters in it. */
function safeKey(text: string): string {
  const key = text.length > MAX_KEY_CHARS ? clip({ text }, MAX_KEY_CHARS) : text;
  // Nearly all keys start with a letter, which spares the pattern.
  const initial = key.charCodeAt(0) | 0x20;
  const startsWithLetter = initial >= 0x61 && initial <= 0x7a;
  return startsWithLetter || !/^(?:_weir|…$)/i.test(key.replace(/[\s\p{DI}]/gu, '')) ? key : `> ${key}`;
}

/** Builds a tree of bounded size from JSON tokens. Its root is the list of the input's top-level values. */
export class JsonTreeBuilder {
  /** For JSON Lines: the line number of the next top-level value, which is used in place of its index. */
  line: number | undefined;
  inString = false;
  /** The open branches, from the root down. */
  private open = [new Branch(new JsonField(), '', true)];
  private parent = this.open[0]!;
  /** The open brackets below `MAX_DEPTH`, whose contents are skipped. */
  private tooDeep: string[] = [];
  private key = '';
  private string = '';
  private longText: LongText | undefined;
  private layoutCache: LayoutCache | undefined;

  constructor(
    private readonly pool: JsonPool,
    private readonly readers: NestedReaders,
  ) {}

  get root(): Branch {
    return this.open[0]!;
  }

  get brackets(): string {
    return [...this.open.slice(1).map(({ isArray }) => (isArray ? '[' : '{')), ...this.tooDeep].join('');
  }

  take(tokens: Token[]): void {
    for (let at = this.skipTooDeep(tokens, 0); at < tokens.length; at++) {
      const token = tokens[at]!;
      switch (token.name) {
        case 'keyValue':
          this.key = safeKey(token.value);
          break;
        case 'startString':
          this.inString = true;
          break;
        case 'stringChunk':
          this.string += token.value;
          break;
        case 'endString':
          this.endString();
          break;
        case 'numberValue':
          if (token.value.length <= MAX_KEY_CHARS) this.addLeaf(JsonType.Number, token.value);
          else this.addLeaf(JsonType.Marker, clip({ text: token.value }, MAX_KEY_CHARS));
          break;
        case 'startObject':
        case 'startArray':
          if (this.open.length <= MAX_DEPTH) {
            this.open.push((this.parent = new Branch(this.nextField(), this.nextKey(), token.name === 'startArray')));
          } else {
            this.addLeaf(JsonType.Marker, marker(`deeper than ${MAX_DEPTH} levels`));
            this.tooDeep.push(token.name === 'startArray' ? '[' : '{');
            at = this.skipTooDeep(tokens, at + 1) - 1;
          }
          break;
        case 'endObject':
        case 'endArray':
          this.close();
          break;
        case 'nullValue':
          this.addLeaf(JsonType.Null, 'null');
          break;
        case 'trueValue':
        case 'falseValue':
          this.addLeaf(JsonType.Boolean, token.value ? 'true' : 'false');
      }
    }
    if (this.string !== '') this.flushString();
  }

  /** The offset after `from` where the next record of a long list may start, or else the length of the text. */
  recordStart(text: string, from: number): number {
    const list = this.open.find(({ isArray, count }, depth) => depth > 0 && isArray && count >= MIN_LONG_LIST_ITEMS);
    if (!this.pool.isRecording) return text.length;
    if (list && this.layoutCache?.list !== list) this.layoutCache = new LayoutCache(list, ',');
    if (list && (!this.layoutCache!.layout || from > 0)) this.layoutCache!.recordMiss();
    const boundary = list ? this.layoutCache!.layout?.boundary : this.isInWideObject ? BEFORE_MEMBER : undefined;
    if (boundary) boundary.lastIndex = from;
    return boundary?.test(text) ? boundary.lastIndex : text.length;
  }

  get isBetweenRecords(): boolean {
    return (
      (this.parent === this.layoutCache?.list || this.isInWideObject) && !this.inString && this.tooDeep.length === 0
    );
  }

  /** Reads records of the cached layout from an offset on, each with its comma, and returns the offset after them. */
  takeRecords(text: string, from: number): number {
    if (this.isInWideObject) return this.takeMembers(text, from);
    const { layout } = this.layoutCache!;
    let at = from;
    if (!layout) return at;
    for (let record; (record = layout.read(text, at, this.parent, this.pool)); at = layout.end) this.add(record);
    return at;
  }

  /** Reads a line as one top-level record. Returns false if the line does not have the cached layout. */
  takeLine(text: string): boolean {
    const record = (this.layoutCache ??= new LayoutCache(this.root, '$')).layout?.read(text, 0, this.root, this.pool);
    if (record) this.add(record);
    else this.layoutCache.recordMiss();
    return record !== undefined;
  }

  /** Closes the open string and brackets, with a marker where the input stopped. Returns whether any was open. */
  finish(what: string): boolean {
    const isUnfinished = this.inString || this.open.length > 1;
    if (this.inString && this.tooDeep.length === 0) {
      this.string += marker(what);
      this.endString();
    }
    if (this.open.length > 1) this.parent.endMarker = this.open[1]!.endMarker = marker(what);
    while (this.open.length > 1) this.close();
    return isUnfinished;
  }

  /** A copy that can read on without changing this builder. The given pool must not be recording. */
  fork(pool: JsonPool): JsonTreeBuilder {
    const open = this.open.map((branch) => branch.copy());
    const own = { pool, open, parent: open.at(-1), tooDeep: [...this.tooDeep], longText: this.longText?.fork() };
    return Object.assign(new JsonTreeBuilder(pool, this.readers), this, own);
  }

  private get isInWideObject(): boolean {
    return !this.parent.isArray && this.parent.count >= MIN_LONG_LIST_ITEMS;
  }

  private takeMembers(text: string, from: number): number {
    let at = (MEMBER.lastIndex = from);
    for (let match; (match = MEMBER.exec(text)); at = MEMBER.lastIndex) {
      const { 1: key, 2: string, 3: other } = match;
      this.key = safeKey(key!);
      this.addLeaf(string === undefined ? literalType(other!) : stringType(string), string ?? other!);
    }
    return at;
  }

  private skipTooDeep(tokens: Token[], from: number): number {
    let at = from;
    for (let token; this.tooDeep.length > 0 && (token = tokens[at]); at++) {
      if (depthChange(token) > 0) this.tooDeep.push(token.name === 'startArray' ? '[' : '{');
      else if (depthChange(token) < 0) this.tooDeep.pop();
      else if (token.name !== 'stringChunk') this.inString = token.name === 'startString';
    }
    return at;
  }

  private nextKey(): string {
    return this.parent.isArray ? '' : this.key;
  }

  private nextField(isScalar = false): JsonField {
    const { field, isArray, members, count } = this.parent;
    const { isRecording } = this.pool;
    if (isArray && !(isScalar && this.isInRow)) return field.items(isRecording);
    const previous = members.length > 0 ? members[members.length - 1]!.field : undefined;
    return field.member(isArray ? String(count) : this.key, previous, isRecording);
  }

  /** An array in a list is most often a row of a table, whose cells each have a column of their own. */
  private get isInRow(): boolean {
    const { open, parent } = this;
    const isInList = open.length > 2 ? open[open.length - 2]!.isArray : open.length === 2 && this.line !== undefined;
    return isInList && parent.count < MAX_ROW_CELLS && parent.field.role === KeyRole.None;
  }

  /** Moves the unfinished string into `longText`, since it goes on in the next chunk of input. */
  private flushString(): void {
    const { readers, parent, pool } = this;
    this.longText ??= new LongText(readers.wanted, () =>
      pool.isRecording ? readers.streamingReaderFor(this.nextField(), parent) : undefined,
    );
    this.longText.add(this.string);
    this.string = '';
  }

  private endString(): void {
    this.inString = false;
    if (this.longText) {
      this.flushString();
      this.longText.end();
      this.add(this.longText.toLeaf(this.nextField(true), this.nextKey()));
      this.longText = undefined;
    } else this.addLeaf(stringType(this.string), this.string);
    this.string = '';
  }

  private addLeaf(type: JsonType, text: string): void {
    this.add(new Leaf(this.nextField(true), this.nextKey(), type, text));
  }

  private close(): void {
    const branch = this.open.pop()!;
    this.parent = this.open[this.open.length - 1]!;
    this.add(branch);
  }

  private add(node: TreeValue): void {
    const depth = this.open.length - 1;
    this.pool.add(this.parent, node, depth, depth === 0 ? this.line : undefined);
  }
}
