import type { Features } from '../../../select/weights.js';
import { requestedFeatures } from '../../requested.js';
import { FeatureSet } from '../feature-set.js';
import { type LinePiece, linePiece } from '../../draft.js';
import type { Hints } from '../../reader.js';
import { TreeEntry, EntryType, type Syntax } from './entry.js';
import { addNotableFeatures, plainFeatures } from './features.js';
import type { TreeBuilder, TreeNode } from './nodes.js';
import { featureOfRole, readSnapshot, REF } from './snapshot.js';

/** A key that occurs this often is in every record, so it is not shown merely as the owner of a deeper line. */
const MIN_ROUTINE_KEY_COUNT = 4;
/** A record without a key such as `name` is named by one of this many first lines. */
const NAME_SEARCH_LINES = 8;
const MAX_NAME_DEPTH = 5;

interface TreeContext {
  hints: Hints;
  tree: TreeBuilder;
  syntax: Syntax;
  /** A line's text without its line number. */
  textOf: (node: TreeNode) => string;
  width: number;
}

/** Makes pieces of the kept lines of a tree, once all statistics are known. */
export class TreePieces {
  private readonly entry = new TreeEntry();
  private readonly children = new Map<TreeNode, TreeNode[]>();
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
      const entry = this.parse(node);
      const featureSet = new FeatureSet(requestedFeatures(this.context.hints, entry.text));
      addNotableFeatures(featureSet, node, entry, this.context);
      const plain = this.piece(node, plainFeatures(node, entry, this.context.syntax));
      if (featureSet.isEmpty) return [plain];
      const piece = this.withMembers(
        node,
        featureSet.features,
        node.parent!.names?.includes(node) ? node.parent! : node,
      );
      return [plain, Object.assign(piece, { family: featureSet.family })];
    });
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
    const isRoutine =
      !node.isRecord && (node.keyStats?.count ?? 0) >= MIN_ROUTINE_KEY_COUNT && this.parse(node).fieldCount === 0;
    const isSkipped =
      this.context.syntax === readSnapshot
        ? !featureOfRole(node.keyStats?.key ?? '') && this.parse(node).fieldCount === 0
        : isRoutine && !isParent;
    if (isSkipped) return node.parent && this.ownerOf(node.parent, false);
    if (!this.owners.has(node)) {
      const owner = node.parent && this.ownerOf(node.parent, false);
      const quotes = this.namesOf(node).flatMap((name) => linePiece(name.line!, {}, this.context.width).quotes);
      this.owners.set(node, quotes.length > 0 ? { place: quotes[0]!.line, features: {}, quotes, owner } : owner);
    }
    return this.owners.get(node);
  }

  /** The first line of a record with a word that differs from record to record. */
  private findDistinctLine(record: TreeNode): TreeNode | undefined {
    for (const node of this.children.get(record)?.slice(0, NAME_SEARCH_LINES) ?? []) {
      const entry = this.parse(node);
      const isName =
        entry.isKeyed && node.keyStats?.columnOf(entry, 0)?.isDistinct && /(?![a-fx])\p{L}/iu.test(entry.valueOf(0));
      const found =
        isName && node.keyStats!.count > 1 ? node : node.depth < MAX_NAME_DEPTH && this.findDistinctLine(node);
      if (found) return found;
    }
    return undefined;
  }

  private parse(node: TreeNode): TreeEntry {
    this.context.syntax(this.entry, this.context.textOf(node));
    return this.entry;
  }

  private piece(node: TreeNode, features: Features): LinePiece {
    const { hints, width, syntax } = this.context;
    const line = node.line!;
    const wanted =
      line.text.length <= width ? undefined : syntax === readSnapshot ? REF : hints.terms?.around(line.text);
    return Object.assign(linePiece(line, features, width, wanted), { owner: this.ownerOf(node.parent!) });
  }

  /** A line's piece, with the children of `whole` as its parts. */
  private withMembers(node: TreeNode, features: Features, whole: TreeNode): LinePiece {
    const piece = this.piece(node, features);
    const { parts } = piece;
    const member = (child: TreeNode): LinePiece =>
      Object.assign(this.withMembers(child, { childLine: 1 }, child), { family: features.dialog ? undefined : whole });
    const members = (): TreeNode[] =>
      (this.children.get(whole) ?? []).filter((child) => child !== node && child.type !== EntryType.Closer);
    piece.parts = () => [...(parts?.() ?? []), ...members().map(member)];
    return piece;
  }
}
