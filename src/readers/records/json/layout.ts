// Most records of a long list have the same keys in the same order. One pattern reads such a record several times
// faster than the tokenizer, and gives the same nodes. Any other record goes to the tokenizer.
import { escapeRegExp } from '../../../signals/terms.js';
import type { JsonPool } from './pool.js';
import { type Branch, type Node, type Lead, leastCharsOf, NODE_SIZE, stringType } from './nodes.js';
import { JsonType } from './type.js';

const SPACE = String.raw`[ \t\r\n]*`;
/** A string without escapes in one group, or another scalar in the next. */
const SCALAR = String.raw`(?:"([^"\\\0-\x1f]*)"|(-?(?:0|[1-9]\d{0,99})(?:\.\d{1,99})?(?:[eE][-+]?\d{1,9})?|true|false|null))`;
/** A larger record would make a pattern that is slow to compile and seldom matches. */
const MAX_RECORD_SIZE = 20_000;

const literal = (key: string): string => escapeRegExp(JSON.stringify(key));

function sourceOf(node: Node): string {
  if (!node.members) return SCALAR;
  const members = node.members.map(
    (member) => `${node.isArray ? '' : `${literal(member.key)}${SPACE}:${SPACE}`}${sourceOf(member)}${SPACE}`,
  );
  return `\\${node.isArray ? '[' : '{'}${SPACE}${members.join(`,${SPACE}`)}\\${node.isArray ? ']' : '}'}`;
}

/** Whether it is whole, and each of its values has a field that the next record's would have too. */
function isModel(node: Node): boolean {
  const { field, key } = node;
  if (node.type === JsonType.Marker || (key !== '' && field.parent?.keys?.get(key) !== field)) return false;
  return !node.members || (node.members.length === node.count && node.members.every(isModel));
}

export const typeOf = (text: string): JsonType =>
  text === 'null' ? JsonType.Null : text === 'true' || text === 'false' ? JsonType.Boolean : JsonType.Number;

const cloneOf = <N extends Node>(node: N): N =>
  (node.members ? node.copy(node.members.map(cloneOf)) : node.copy()) as N;

/** A scalar under a key, with its comma, and a comma that may lie before one. They serve an object of very many keys. */
export const MEMBER = new RegExp(String.raw`${SPACE}"([^"\\\0-\x1f]{0,1000})"${SPACE}:${SPACE}${SCALAR}${SPACE},`, 'y');
export const BEFORE_MEMBER = /,(?=[\t\n\r ]{0,200}")/g;

export class Layout {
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
    this.pattern = new RegExp(`${SPACE}${sourceOf(model)}${SPACE}${ending}`, 'y');
    this.boundary = new RegExp(`,(?=[ \\t\\r\\n]{0,200}\\{[ \\t\\r\\n]{0,200}${literal(model.members[0]!.key)})`, 'g');
  }

  static of(record: Node | undefined, ending: string): Layout | undefined {
    if (record?.type !== JsonType.Object || record.size > MAX_RECORD_SIZE || !isModel(record)) return undefined;
    return new Layout(cloneOf(record as Branch), ending);
  }

  /** The record at an offset, if it has this layout. It is to be the next member of `list`. */
  read(text: string, at: number, list: Branch, keeper: JsonPool): Branch | undefined {
    this.pattern.lastIndex = at;
    const match = this.pattern.exec(text);
    if (!match) return undefined;
    this.end = this.pattern.lastIndex;
    this.group = 1;
    // Most records are dropped for the next, which can then have their nodes.
    if (list.dropSpare() !== this.record) this.record = cloneOf(this.model);
    this.fill(this.record, match, keeper);
    return this.record;
  }

  private fill(branch: Branch, match: RegExpExecArray, keeper: JsonPool): void {
    let lead: Lead | undefined;
    let size = NODE_SIZE;
    let chars = 0;
    for (const member of branch.members) {
      if (member.members) this.fill(member, match, keeper);
      else {
        const string = match[this.group++];
        const other = match[this.group++]!;
        member.type = string === undefined ? typeOf(other) : stringType(string);
        member.text = string ?? other;
      }
      const own = keeper.judge(member);
      if (own && own.worth > (lead?.worth ?? 0)) lead = own;
      size += member.size;
      chars += leastCharsOf(member);
    }
    branch.lead = lead;
    branch.size = size;
    branch.chars = chars;
    branch.source = undefined;
  }
}

/** A list needs so many records before a layout pays for itself. */
export const LONG_LIST = 64;

/** Holds the layout of a long list, and takes another when it has missed too often, though ever more seldom. */
export class LayoutChoice {
  layout: Layout | undefined;
  private patience = 1;
  private misses = 0;

  constructor(
    readonly list: Branch,
    private readonly ending: string,
  ) {}

  miss(): void {
    if (this.list.count < LONG_LIST || ++this.misses < this.patience) return;
    this.layout = Layout.of(this.list.members.at(-1), this.ending);
    this.patience *= 2;
  }
}
