import type { Quote } from '../../../digest/lines.js';
import type { Features } from '../../../select/weights.js';
import { requestedFeatures } from '../../requested.js';
import { FeatureSet } from '../feature-set.js';
import { type LinePiece, linePiece, quoteLine } from '../../draft.js';
import type { Hints } from '../../reader.js';
import { commentPieces } from './comments.js';
import { TreeEntry, EntryType, type Syntax } from './entry.js';
import { addNotableFeatures, plainFeatures } from './features.js';
import { recordAround } from './key-paths.js';
import { isRoutineKey, type TreeBuilder, type TreeNode } from './nodes.js';
import { featureOfRole, readSnapshot, REF } from './snapshot.js';

/** A record without a key such as `name` is named by one of this many first lines. */
const NAME_SEARCH_LINES = 8;
const MAX_NAME_DEPTH = 5;
/** The largest shares of the budget for a record that is one piece, and for the record around a notable line. */
const MAX_BLOCK_SHARE = 0.3;
const MAX_CONTEXT_SHARE = 0.12;
/** Each line of a flat record repeats its path, so it needs more room. */
const MAX_FLAT_RECORD_SHARE = 0.2;

interface TreeContext {
  hints: Hints;
  tree: TreeBuilder;
  syntax: Syntax;
  /** A line's text without its line number. */
  textOf: (node: TreeNode) => string;
  width: number;
  budget: number;
}

function recordNamedBy(name: TreeNode): TreeNode | undefined {
  return [name, name.parent, name.parent?.parent].find((node) => node?.names?.includes(name));
}

/** Makes pieces of the kept lines of a tree, once all statistics are known. */
export class TreePieces {
  private readonly entry = new TreeEntry();
  private readonly children = new Map<TreeNode, TreeNode[]>();
  private readonly sizes = new Map<TreeNode, number>();
  private readonly owners = new Map<TreeNode, LinePiece | undefined>();

  constructor(
    private readonly context: TreeContext,
    private readonly kept: TreeNode[],
  ) {
    for (const node of kept) {
      const siblings = this.children.get(node.parent!);
      if (siblings) siblings.push(node);
      else this.children.set(node.parent!, [node]);
    }
  }

  /** A plain piece for each line, and a second piece if the line is notable. */
  linePieces(): LinePiece[] {
    return this.kept.flatMap((node) => {
      const requested = this.requestedIn(node);
      if (node.type === EntryType.Comment) return requested?.keepPattern ? this.piece(node, { keepPattern: 1 }) : [];
      const entry = this.parse(node);
      const featureSet = new FeatureSet(requested);
      if (node.hasChildren && requested && node.keyStats?.count === 1)
        featureSet.add('spelledOut', this.context.hints.terms?.spells(entry.key) ?? 0);
      const isName = node.parent!.names?.includes(node) ?? false;
      if (isName && !featureSet.isEmpty) featureSet.add('named', this.isAskedFor(entry, node));
      addNotableFeatures(featureSet, node, entry, this.context);
      const plain = this.piece(node, plainFeatures(node, entry, this.context.syntax));
      if (featureSet.isEmpty) return [plain];
      const piece = this.withMembers(node, featureSet.features, isName ? node.parent! : node);
      const members = piece.parts!;
      const isMatch = Boolean(featureSet.features.intent || featureSet.features.focus);
      const record = isMatch ? recordNamedBy(node) : undefined;
      const body = (): LinePiece[] => [(record && this.blockPiece(record, { body: 1 })) ?? []].flat();
      piece.parts = () => [...members(), ...this.contextOf(node), ...this.flatRecordOf(node, isMatch), ...body()];
      return [plain, Object.assign(piece, { family: featureSet.family })];
    });
  }

  commentPieces(): LinePiece[] {
    const { hints, textOf } = this.context;
    return commentPieces(this.kept, {
      terms: hints.terms,
      textOf,
      quotesOf: (node) => this.quotesOf(node),
      ownerOf: (node) => this.ownerOf(node),
    });
  }

  childrenOf(node: TreeNode): TreeNode[] {
    return this.children.get(node) ?? [];
  }

  descendantsOf(node: TreeNode): TreeNode[] {
    return this.childrenOf(node).flatMap((child) => [child, ...this.descendantsOf(child)]);
  }

  /** A node and all under it as one piece, unless that is too large. */
  blockPiece(node: TreeNode, features: Features): LinePiece | undefined {
    const nodes = this.sizeOf(node) > MAX_BLOCK_SHARE * this.context.budget ? [] : [node, ...this.descendantsOf(node)];
    const quotes = nodes.flatMap((one) => this.quotesOf(one));
    return quotes[0] && { place: quotes[0].line, features, quotes, owner: node.parent && this.ownerOf(node.parent) };
  }

  /** Whether a node is one of several records that start with the same key. */
  isRepeatedRecord({ line, isRecord, keyStats: place }: TreeNode): boolean {
    return line ? isRecord && (place?.count ?? 0) > 1 : this.context.tree.documents > 1;
  }

  /** The lines that name a repeated record. Any other node is named by its own line. */
  namesOf(node: TreeNode): TreeNode[] {
    if (!this.isRepeatedRecord(node)) return node.line ? [node] : [];
    const nameNode =
      node.line && this.parse(node).fieldCount > 0 ? node : (this.findDistinctLine(node) ?? node.firstValue ?? node);
    return node.names ?? (nameNode.line ? [nameNode] : []);
  }

  labelOf(node: TreeNode): string {
    const entry = this.parse(node);
    const named = Array.from({ length: entry.fieldCount }, (_, at) => at).find((at) => entry.nameOf(at) === 'name');
    return entry.valueOf(named ?? 0).replace(/^[{[|>]$/, '') || entry.key.replace(/^\[+/, '');
  }

  /** The piece that shows which record or key a line is under. Intermediate keys that every record has are skipped. */
  ownerOf(node: TreeNode, isParent = true): LinePiece | undefined {
    const isRoutine = isRoutineKey(node) && this.parse(node).fieldCount === 0;
    const isSkipped =
      this.context.syntax === readSnapshot
        ? !featureOfRole(node.keyStats?.key ?? '') && this.parse(node).fieldCount === 0
        : isRoutine && !isParent;
    if (isSkipped) return node.parent && this.ownerOf(node.parent, false);
    if (!this.owners.has(node)) {
      const owner = node.parent && this.ownerOf(node.parent, false);
      const quotes = this.namesOf(node).flatMap((name) => this.quotesOf(name));
      this.owners.set(node, quotes.length > 0 ? { place: quotes[0]!.line, features: {}, quotes, owner } : owner);
    }
    return this.owners.get(node);
  }

  /** The first line of a record with a word that differs from record to record. */
  private findDistinctLine(record: TreeNode): TreeNode | undefined {
    for (const node of this.childrenOf(record).slice(0, NAME_SEARCH_LINES)) {
      const entry = this.parse(node);
      const isName =
        entry.isKeyed && node.keyStats?.columnOf(entry, 0)?.isDistinct && /(?![a-fx])\p{L}/iu.test(entry.valueOf(0));
      const found =
        isName && node.keyStats!.count > 1 ? node : node.depth < MAX_NAME_DEPTH && this.findDistinctLine(node);
      if (found) return found;
    }
    return undefined;
  }

  private requestedIn(node: TreeNode): Features | undefined {
    return requestedFeatures(this.context.hints, (node.label?.line.text ?? '') + this.context.textOf(node));
  }

  /** 1 if the focus or the intent has every word of a record's name, and records seldom share a name. */
  private isAskedFor(entry: TreeEntry, { keyStats }: TreeNode): number {
    const { terms } = this.context.hints;
    const words = keyStats?.columnOf(entry, 0)?.isDistinct ? entry.valueOf(0).match(/[\p{L}\d]+/gu) : null;
    return Number(words?.every((word) => terms?.strength(word)) ?? false);
  }

  /** The largest block around a line that is small, so that the line is read in a whole record. */
  private contextOf(node: TreeNode): LinePiece[] {
    let block = node;
    while (block.parent && this.sizeOf(block.parent) <= MAX_CONTEXT_SHARE * this.context.budget) block = block.parent;
    const piece = block.hasChildren && this.blockPiece(block, { wholeRecord: 1 });
    return piece ? [piece] : [];
  }

  /** The same in a flat list, where only the keys show which lines belong together. */
  private flatRecordOf(node: TreeNode, isMatch: boolean): LinePiece[] {
    const { key, isKeyed } = this.parse(node);
    const maxChars = MAX_FLAT_RECORD_SHARE * this.context.budget;
    const record = isKeyed ? recordAround(node, key, this.childrenOf(node.parent!), maxChars) : [];
    const quotes = record.flatMap((each) => this.quotesOf(each));
    const features = isMatch ? { enclosingBlock: 1 } : { wholeRecord: 1 };
    return quotes[0] ? [{ place: quotes[0].line, features, quotes, owner: this.ownerOf(node.parent!) }] : [];
  }

  /** The characters of a node and of the kept lines under it. */
  private sizeOf(node: TreeNode): number {
    let size = this.sizes.get(node);
    if (size !== undefined) return size;
    size = node.lines.reduce((sum, { text }) => sum + Math.min(text.length, this.context.width) + 1, 0);
    for (const child of this.childrenOf(node)) size += this.sizeOf(child);
    this.sizes.set(node, size);
    return size;
  }

  private quotesOf({ lines }: TreeNode): Quote[] {
    return lines.map((line) => quoteLine(line, this.context.width));
  }

  private parse(node: TreeNode): TreeEntry {
    this.context.syntax(this.entry, this.context.textOf(node));
    if (node.label) this.entry.setLabel(node.label.key);
    return this.entry;
  }

  private piece(node: TreeNode, features: Features): LinePiece {
    const { hints, width, syntax } = this.context;
    const line = node.line!;
    const wanted =
      line.text.length <= width ? undefined : syntax === readSnapshot ? REF : hints.terms?.around(line.text);
    const piece = linePiece(line, features, width, wanted);
    if (node.label) piece.quotes.unshift(quoteLine(node.label.line, width));
    piece.owner = this.ownerOf(node.parent!);
    return piece;
  }

  /** A line's piece, with the children of `whole` as its parts. */
  private withMembers(node: TreeNode, features: Features, whole: TreeNode): LinePiece {
    const piece = this.piece(node, features);
    const { parts } = piece;
    const member = (child: TreeNode): LinePiece =>
      Object.assign(this.withMembers(child, { childLine: 1 }, child), {
        family: features.dialog || features.named ? undefined : whole,
      });
    const members = (): TreeNode[] =>
      this.childrenOf(whole).filter(
        (child) => child !== node && child.type !== EntryType.Closer && child.type !== EntryType.Comment,
      );
    piece.parts = () => [...(parts?.() ?? []), ...members().map(member)];
    return piece;
  }
}
