// A fast path. Most records of a long list have the same keys in the same order. One regular expression reads such a
// record several times faster than the tokenizer, and gives the same nodes. Other records go to the tokenizer.
import { escapeRegExp } from '../../../signals/term-finder.js';
import type { JsonPool } from './pool.js';
import { type Branch, type TreeValue, type BestValue, minShownChars, NODE_SIZE, stringType } from './nodes.js';
import { JsonType } from './fields.js';

const SPACE = String.raw`[ \t\r\n]*`;
/** Captures a string without escapes in the first group, or any other scalar in the second. */
const SCALAR = String.raw`(?:"([^"\\\0-\x1f]*)"|(-?(?:0|[1-9]\d{0,99})(?:\.\d{1,99})?(?:[eE][-+]?\d{1,9})?|true|false|null))`;
/** A larger record would make a pattern that is slow to compile and seldom matches. */
const MAX_RECORD_SIZE = 20_000;

const literal = (key: string): string => escapeRegExp(JSON.stringify(key));

function patternSource(node: TreeValue): string {
  if (!node.members) return SCALAR;
  const members = node.members.map(
    (member) => `${node.isArray ? '' : `${literal(member.key)}${SPACE}:${SPACE}`}${patternSource(member)}${SPACE}`,
  );
  return `\\${node.isArray ? '[' : '{'}${SPACE}${members.join(`,${SPACE}`)}\\${node.isArray ? ']' : '}'}`;
}

/** Whether a record can be the model of a layout: it is complete, and its fields will be reused by the next record. */
function canBeModel(node: TreeValue): boolean {
  const { field, key } = node;
  if (node.type === JsonType.Marker || (key !== '' && field.parent?.keys?.get(key) !== field)) return false;
  return !node.members || (node.members.length === node.count && node.members.every(canBeModel));
}

export const literalType = (text: string): JsonType =>
  text === 'null' ? JsonType.Null : text === 'true' || text === 'false' ? JsonType.Boolean : JsonType.Number;

const deepCopy = <N extends TreeValue>(node: N): N =>
  (node.members ? node.copy(node.members.map(deepCopy)) : node.copy()) as N;

/** For objects with very many keys: a scalar member with its comma, and a comma that may precede a member. */
export const MEMBER = new RegExp(String.raw`${SPACE}"([^"\\\0-\x1f]{0,1000})"${SPACE}:${SPACE}${SCALAR}${SPACE},`, 'y');
export const BEFORE_MEMBER = /,(?=[\t\n\r ]{0,200}")/g;

/** A compiled pattern for records with the same structure as a model record. */
export class RecordLayout {
  /** Matches a comma that may separate two records of this layout. */
  readonly boundary: RegExp;
  /** The offset after the last record that was read. */
  end = 0;
  private readonly pattern: RegExp;
  private group = 0;
  private record: Branch;

  /** `ending` is the source of a pattern for what must follow a record. */
  private constructor(
    private readonly model: Branch,
    ending: string,
  ) {
    this.record = model;
    this.pattern = new RegExp(`${SPACE}${patternSource(model)}${SPACE}${ending}`, 'y');
    this.boundary = new RegExp(`,(?=[ \\t\\r\\n]{0,200}\\{[ \\t\\r\\n]{0,200}${literal(model.members[0]!.key)})`, 'g');
  }

  static of(record: TreeValue | undefined, ending: string): RecordLayout | undefined {
    if (record?.type !== JsonType.Object || record.size > MAX_RECORD_SIZE || !canBeModel(record)) return undefined;
    return new RecordLayout(deepCopy(record as Branch), ending);
  }

  /** Reads the record at an offset, if it has this layout. The caller must add it to `list` next. */
  read(text: string, at: number, list: Branch, pool: JsonPool): Branch | undefined {
    this.pattern.lastIndex = at;
    const match = this.pattern.exec(text);
    if (!match) return undefined;
    this.end = this.pattern.lastIndex;
    this.group = 1;
    // Most records are dropped when the next arrives, so their nodes are reused.
    const dropped = list.dropProvisional();
    if (dropped !== this.record) this.record = deepCopy(this.model);
    this.fill(this.record, match, pool);
    return this.record;
  }

  private fill(branch: Branch, match: RegExpExecArray, pool: JsonPool): void {
    let best: BestValue | undefined;
    let size = NODE_SIZE;
    let chars = 0;
    for (const member of branch.members) {
      if (member.members) this.fill(member, match, pool);
      else {
        const string = match[this.group++];
        const other = match[this.group++]!;
        member.type = string === undefined ? literalType(other) : stringType(string);
        member.text = string ?? other;
      }
      const own = pool.evaluate(member);
      if (own && own.worth > (best?.worth ?? 0)) best = own;
      size += member.size;
      chars += minShownChars(member);
    }
    branch.best = best;
    branch.size = size;
    branch.chars = chars;
    branch.source = undefined;
  }
}

/** A list needs this many records before compiling a layout pays off. */
export const MIN_LONG_LIST_ITEMS = 64;

/** Caches the layout of a long list, and compiles a new one after repeated misses, with exponential backoff. */
export class LayoutCache {
  layout: RecordLayout | undefined;
  private missesBeforeRetry = 1;
  private misses = 0;

  constructor(
    readonly list: Branch,
    private readonly ending: string,
  ) {}

  recordMiss(): void {
    if (this.list.count < MIN_LONG_LIST_ITEMS) return;
    this.misses++;
    if (this.misses < this.missesBeforeRetry) return;
    this.layout = RecordLayout.of(this.list.members.at(-1), this.ending);
    this.missesBeforeRetry *= 2;
  }
}
