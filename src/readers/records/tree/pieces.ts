import type { Features } from '../../../select/weights.js';
import { requestedFeatures } from '../../requested.js';
import { FeatureSet } from '../feature-set.js';
import { type LinePiece, linePiece } from '../../draft.js';
import type { Hints } from '../../reader.js';
import { Entry, Form, type Syntax } from './entry.js';
import { addClaims, plainOf } from './judge.js';
import type { Nesting, Node } from './nodes.js';
import { featureOfRole, readSnapshot, REF } from './snapshot.js';

/** A key that comes this often is in every record, so it is not shown only to own what is further under it. */
const ROUTINE = 4;
/** A record without a key such as `name` is told by one of its first lines. */
const NAMED_WITHIN = 8;
const MAX_NAME_DEPTH = 5;

interface Context {
  hints: Hints;
  nesting: Nesting;
  syntax: Syntax;
  /** A line without its gutter. */
  textOf: (node: Node) => string;
  width: number;
}

/** Makes pieces of the lines that were held, now that all is known of their places. */
export class Pieces {
  private readonly entry = new Entry();
  private readonly children = new Map<Node, Node[]>();
  private readonly owners = new Map<Node, LinePiece | undefined>();

  constructor(
    private readonly context: Context,
    private readonly held: Node[],
  ) {
    for (const node of held) {
      const siblings = this.children.get(node.parent!);
      if (siblings) siblings.push(node);
      else this.children.set(node.parent!, [node]);
    }
  }

  /** Each line as a plain one, and again if something speaks for it. */
  ofLines(): LinePiece[] {
    return this.held.flatMap((node) => {
      const entry = this.read(node);
      const claims = new FeatureSet(requestedFeatures(this.context.hints, entry.text));
      addClaims(claims, node, entry, this.context);
      const plain = this.piece(node, plainOf(node, entry, this.context.syntax));
      if (claims.isEmpty) return [plain];
      const piece = this.withMembers(node, claims.features, node.parent!.names?.includes(node) ? node.parent! : node);
      return [plain, Object.assign(piece, { family: claims.family })];
    });
  }

  /** Whether it is one of several records that start alike. */
  recurs({ line, isRecord, place }: Node): boolean {
    return line ? isRecord && (place?.count ?? 0) > 1 : this.context.nesting.documents > 1;
  }

  /** The lines that tell a record from its like. Any other line is told by itself. */
  namesOf(node: Node): Node[] {
    if (!this.recurs(node)) return node.line ? [node] : [];
    const told = node.line && this.read(node).fieldCount > 0 ? node : (this.distinctIn(node) ?? node.first ?? node);
    return node.names ?? (told.line ? [told] : []);
  }

  labelOf(node: Node): string {
    const entry = this.read(node);
    const named = Array.from({ length: entry.fieldCount }, (_, at) => at).find((at) => entry.nameOf(at) === 'name');
    return entry.valueOf(named ?? 0).replace(/^[{[|>]$/, '') || entry.key.replace(/^\[+/, '');
  }

  /** Shows which record or key a line stands under. A line between the two that every record has is passed over. */
  ownerOf(node: Node, isParent = true): LinePiece | undefined {
    const isRoutine = !node.isRecord && (node.place?.count ?? 0) >= ROUTINE && this.read(node).fieldCount === 0;
    const isSkipped =
      this.context.syntax === readSnapshot
        ? !featureOfRole(node.place?.key ?? '') && this.read(node).fieldCount === 0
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
  private distinctIn(record: Node): Node | undefined {
    for (const node of this.children.get(record)?.slice(0, NAMED_WITHIN) ?? []) {
      const entry = this.read(node);
      const isName =
        entry.isKeyed && node.place?.slotOf(entry, 0)?.isDistinct && /(?![a-fx])\p{L}/iu.test(entry.valueOf(0));
      const found = isName && node.place!.count > 1 ? node : node.depth < MAX_NAME_DEPTH && this.distinctIn(node);
      if (found) return found;
    }
    return undefined;
  }

  private read(node: Node): Entry {
    this.context.syntax(this.entry, this.context.textOf(node));
    return this.entry;
  }

  private piece(node: Node, features: Features): LinePiece {
    const { hints, width, syntax } = this.context;
    const line = node.line!;
    const wanted =
      line.text.length <= width ? undefined : syntax === readSnapshot ? REF : hints.terms?.around(line.text);
    return Object.assign(linePiece(line, features, width, wanted), { owner: this.ownerOf(node.parent!) });
  }

  /** What stands under `whole` shares in a line's worth. */
  private withMembers(node: Node, features: Features, whole: Node): LinePiece {
    const piece = this.piece(node, features);
    const { parts } = piece;
    const member = (child: Node): LinePiece =>
      Object.assign(this.withMembers(child, { childLine: 1 }, child), { family: features.dialog ? undefined : whole });
    const members = (): Node[] =>
      (this.children.get(whole) ?? []).filter((child) => child !== node && child.form !== Form.Closer);
    piece.parts = () => [...(parts?.() ?? []), ...members().map(member)];
    return piece;
  }
}
