// Most records of a long list have the same keys in the same order. One pattern reads such a record several times
// faster than the tokenizer, and gives the same nodes. Any other record goes to the tokenizer.
import { escapeRegExp } from '../../../signals/terms.js';
import type { JsonPool } from './pool.js';
import { type Branch, type TreeValue, type BestValue, minShownChars, NODE_SIZE, stringType } from './nodes.js';
import { JsonType } from './type.js';

const SPACE = String.raw`[ \t\r\n]*`;
/** A string without escapes in one group, or another scalar in the next. */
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

/** Whether it is whole, and each of its values has a field that the next record's would have too. */
function canBeModel(node: TreeValue): boolean {
  const { field, key } = node;
  if (node.type === JsonType.Marker || (key !== '' && field.parent?.keys?.get(key) !== field)) return false;
  return !node.members || (node.members.length === node.count && node.members.every(canBeModel));
}

export const literalType = (text: string): JsonType =>
  text === 'null' ? JsonType.Null : text === 'true' || text === 'false' ? JsonType.Boolean : JsonType.Number;

const deepCopy = <N extends TreeValue>(node: N): N =>
  (node.members ? node.copy(node.members.map(deepCopy)) : node.copy()) as N;

/** A scalar under a key, with its comma, and a comma that may lie before one. They serve an object of very many keys. */
export const MEMBER = new RegExp(String.raw`${SPACE}"([^"\\\0-\x1f]{0,1000})"${SPACE}:${SPACE}${SCALAR}${SPACE},`, 'y');
export const BEFORE_MEMBER = /,(?=[\t\n\r ]{0,200}")/g;

export class RecordLayout {
  /** Finds the end of a comma that may lie between two such records. */
  readonly boundary: RegExp;
  /** Where the last record that was read ended. */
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

  /** The record at an offset, if it has this layout. It is to be the next member of `list`. */
  read(text: string, at: number, list: Branch, pool: JsonPool): Branch | undefined {
    this.pattern.lastIndex = at;
    const match = this.pattern.exec(text);
    if (!match) return undefined;
    this.end = this.pattern.lastIndex;
    this.group = 1;
    // Most records are dropped for the next, which can then have their nodes.
    if (list.dropProvisional() !== this.record) this.record = deepCopy(this.model);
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

/** A list needs so many records before a layout pays for itself. */
export const MIN_LONG_LIST_ITEMS = 64;

/** Holds the layout of a long list, and takes another when it has missed too often, though ever more seldom. */
export class LayoutCache {
  layout: RecordLayout | undefined;
  private missesBeforeRetry = 1;
  private misses = 0;

  constructor(
    readonly list: Branch,
    private readonly ending: string,
  ) {}

  recordMiss(): void {
    if (this.list.count < MIN_LONG_LIST_ITEMS || ++this.misses < this.missesBeforeRetry) return;
    this.layout = RecordLayout.of(this.list.members.at(-1), this.ending);
    this.missesBeforeRetry *= 2;
  }
}
