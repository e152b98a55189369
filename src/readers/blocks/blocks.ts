// Finds the blocks of any text from its layout alone: indentation, blank lines, separators and first lines that recur.
import { groupBy } from './group-by.js';

/** A line, as far as its layout goes. */
export interface BlockLine {
  number: number;
  /** Its text, without any timestamp or tag. */
  body: string;
  /** The stream or program that printed it. A block has lines of only one. */
  source: string;
  /** Set on a title, such as a failed test's. It holds all lines up to the next title or ruled heading. */
  isTitle?: boolean | undefined;
  /** Set on a line that no block holds, such as a run's totals. */
  isTopLevel?: boolean | undefined;
  /** Set on an error or a warning. */
  isProblem?: boolean | undefined;
  /** The number of the line that holds it, if that is known even where lines between them are missing. */
  heading?: number | undefined;
}

/** A line, and the blocks that it holds. */
export interface Block<L extends BlockLine> {
  head: L;
  parent: Block<L> | undefined;
  children: Block<L>[];
  depth: number;
}

const LAYOUT_CHARS = 200;
const TAB = '        ';
/** A title holds lines however those are indented. */
const TITLE_DEPTH = -2;
/** A paragraph's first line counts as this much less indented, so that it holds the lines that are level with it. */
const PARAGRAPH_OUTDENT = 0.5;
/** Quoted source belongs to the line above it, and holds nothing. */
const CODE_DEPTH = Infinity;
/** A first word marks a heading if it starts this many paragraphs, and this share of its lines start one. */
const MIN_PARAGRAPHS = 3;
const MIN_OPENING_SHARE = 0.8;
/** It must also start this share of all paragraphs, or it may recur by chance. */
const MIN_PARAGRAPH_SHARE = 1 / 5;

const SEPARATOR = /^\s*(?:([-=_*~#─━═⎯])\1{3,}\s*)?$/;
/** A heading between rules holds nothing. One with a rule on its left alone is an ordinary line, and may. */
const RULED_HEADING = /^(?:[=⎯]{3}(?:.{0,196}[=⎯] ?$|.{197})|-{3,80} coverage|##\[)/;
const BRANCH = /^[\s|│]*(?:[+\\`|]-{2,3}|[├└][─┬]{1,3}) /;
const QUOTED_CODE = /^(?:\d{1,6}(?:\t|$)|[\s>]{0,12}(?:\d{1,6} {0,4})?[|│](?! [A-Z]{4,7} {1,4}[|│])|\s*[\^~]+$|>\s{3})/;
const CARET = /^ {0,200}~{0,200}\^[\^~ ]{0,200}$/;
const LONE_PLACE = /^[\w./-]{1,300}:\d{1,7}(?::\d{1,5})?:?$/;
const COMMENT = /^ {0,8}# \p{L}/u;
const OPENING_BRACKET = /^\s*[[{(]$/;
/** An indented number is more often aligned to the right than a heading. */
const CAN_HOLD = /^(?!\s+\d+(?![\d.)]))\P{L}*\p{L}|^\d|[[{(]$/u;

const HEX_BYTES = /^\s{0,40}(?:[\dx]{4,18}:? {1,2})?(?=[\d: ]{0,80}[a-f])(?:[\da-f]{2}[: ]{1,2}){8}/i;

/** Whether a line is a row of bytes, as in a key or a dump. */
export const isHex = (body: string): boolean => HEX_BYTES.test(body);

/** A line's first word, with its numbers masked. Records of one kind, and their fields, start alike. */
export function firstWordOf({ body }: BlockLine): string {
  return /^[^\p{L}\d]{0,80}[\p{L}\d_]{0,40}/u.exec(body.trimStart())![0].replace(/\d+/g, '0');
}

/** What records of one kind start with. A comment above each may start with any word. */
export const startOf = (line: BlockLine): string => (COMMENT.test(line.body) ? 'comment' : firstWordOf(line));

export const isQuotedCode = <L extends BlockLine>({ depth }: Block<L>): boolean => depth === CODE_DEPTH;

/** Whether a block is a place in a file with quoted source alone. Some programs print the message about it last. */
const awaitsMessage = <L extends BlockLine>({ head, children }: Block<L>): boolean =>
  LONE_PLACE.test(head.body) && children.length > 0 && children.every(isQuotedCode);

function depthOf(body: string, below: BlockLine | undefined): number {
  const branch = BRANCH.exec(body);
  if (branch) return branch[0].length;
  return QUOTED_CODE.test(body) || CARET.test(below?.body ?? '')
    ? CODE_DEPTH
    : /^\s*/.exec(body)![0].replaceAll('\t', TAB).length;
}

/** The lines that start a paragraph with a word that starts several, as the threads of a dump do. */
function recurringHeads<L extends BlockLine>(lines: L[], isBreak: boolean[]): Set<L> {
  const openers = lines.filter((_, at) => !isBreak[at] && (at === 0 || isBreak[at - 1]));
  if (openers.length < MIN_PARAGRAPHS) return new Set();
  // Where a record has several comments, as in `# file:` and `# owner:`, only their words tell its first line.
  return new Set([startOf, firstWordOf].flatMap((wordOf) => headsAmong(openers, lines, wordOf)));
}

function headsAmong<L extends BlockLine>(openers: L[], lines: L[], wordOf: (line: L) => string): L[] {
  const minHeads = Math.max(MIN_PARAGRAPHS, MIN_PARAGRAPH_SHARE * openers.length);
  const common = [...groupBy(openers, wordOf)].filter(
    ([word, heads]) => heads.length >= minHeads && /^(?:# )?\p{L}/u.test(word),
  );
  if (common.length === 0) return [];
  const all = groupBy(lines, wordOf);
  return common.flatMap(([word, heads]) => (heads.length >= MIN_OPENING_SHARE * all.get(word)!.length ? heads : []));
}

/** The lines that stand between a blank line and a rule, if several do and differ, as the files of a linter's report do. */
function underlinedHeads<L extends BlockLine>(lines: L[], isBreak: boolean[]): Set<L> {
  const heads = lines.filter(
    (_, at) => !isBreak[at] && lines[at - 1]?.body === '' && isBreak[at + 1] && /^\S/.test(lines[at + 1]!.body),
  );
  return new Set(new Set(heads.map(({ body }) => body)).size >= MIN_PARAGRAPHS ? heads : []);
}

/** A block's lines, in order. */
export function linesOf<L extends BlockLine>(block: Block<L>): Block<L>[] {
  return [block, ...block.children.flatMap(linesOf)];
}

/** The blocks of some lines, which are in order. A block reaches across missing lines only by `heading`. */
export class Blocks<L extends BlockLine> {
  /** A block for each line that is not blank or a separator, by the line's number. */
  readonly byNumber = new Map<number, Block<L>>();

  private readonly breaks = new Set<number>();
  /** The places in files that hold the message below their quoted source. */
  private readonly places = new Set<Block<L>>();

  constructor(lines: L[]) {
    const isBreak = lines.map(({ body }) => body.length <= LAYOUT_CHARS && SEPARATOR.test(body));
    const heads = recurringHeads(lines, isBreak);
    const underlined = underlinedHeads(lines, isBreak);
    /** For each source, its innermost block that may hold further lines. */
    const open = new Map<string, Block<L> | undefined>();
    lines.forEach((line, at) => {
      if (lines[at - 1]?.number !== line.number - 1) open.clear();
      if (isBreak[at]) return void this.breaks.add(line.number);
      const start = line.body.slice(0, LAYOUT_CHARS);
      const holdsAll = line.isTitle || underlined.has(line);
      const isTitle = holdsAll || RULED_HEADING.test(start);
      const depth = isTitle ? TITLE_DEPTH : depthOf(start, lines[at + 1]) - (heads.has(line) ? PARAGRAPH_OUTDENT : 0);
      // After a break, a line that is level with a paragraph starts something new.
      const outdented = isBreak[at - 1] ? Math.ceil(depth) - PARAGRAPH_OUTDENT : depth;
      // Totals just under a heading are that heading's own.
      let parent = line.isTopLevel && !underlined.has(lines[at - 2]!) ? undefined : open.get(line.source);
      const isMessage = line.isProblem && !isTitle && parent !== undefined && awaitsMessage(parent);
      if (isMessage) this.places.add(parent!);
      else while (parent && parent.depth >= outdented) parent = parent.parent;
      parent ??= this.byNumber.get(line.heading ?? 0);
      const block: Block<L> = { head: line, parent, children: [], depth };
      parent?.children.push(block);
      this.byNumber.set(line.number, block);
      const canHold = isTitle ? holdsAll : depth !== CODE_DEPTH && CAN_HOLD.test(start);
      open.set(line.source, canHold ? block : parent);
    });
  }

  /** The lines between the blank lines or rules around a line, if they are known and no more than `maxLines`. */
  paragraphOf(number: number, maxLines: number): Block<L>[] | undefined {
    const { byNumber, breaks } = this;
    let [first, last] = [number, number];
    while (byNumber.has(first - 1) && last - first < maxLines) first--;
    while (byNumber.has(last + 1) && last - first < maxLines) last++;
    if (!breaks.has(first - 1) || !breaks.has(last + 1)) return undefined;
    return Array.from({ length: last - first + 1 }, (_, at) => byNumber.get(first + at)!);
  }

  /** The place that a line is, or stands under, if that place holds its message. */
  placeOf(number: number): Block<L> | undefined {
    const block = this.byNumber.get(number);
    return [block, block?.parent].find((each) => each && this.places.has(each));
  }

  /** The lines without which a line would seem to belong elsewhere, innermost first. */
  ownersOf(number: number): L[] {
    const owners: L[] = [];
    for (let block = this.byNumber.get(number)?.parent; block; block = block.parent) {
      // A bracket alone names nothing, so a record is known by its first field.
      const [first] = block.children;
      if (OPENING_BRACKET.test(block.head.body) && first!.head.number !== number && first!.children.length === 0)
        owners.push(first!.head);
      owners.push(block.head);
    }
    return owners;
  }
}
