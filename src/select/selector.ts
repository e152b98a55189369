// Chooses the pieces of a digest: greedily, tier by tier, and by score for size, until the budget is used.
import { Heap } from '../bounded/heap.js';
import type { Writer } from '../digest/writer.js';
import { explainFeatures } from './explain.js';
import { IsolatedCandidates } from './isolated.js';
import { type Piece, type Score, scoreOf } from './piece.js';
import { MIN_TIER_SCORE, type SelectionPlan, type Tier } from './tiers.js';
import type { Features } from './weights.js';

/** Added to each size in ranking, so that a piece does not win by being short alone. */
const SIZE_OFFSET_CHARS = 80;
const DEFAULT_SIZE_CHARS = 50;
/** With less than this share of the budget left, the search ends once `MAX_MISSES` more pieces have not fitted. */
const NEARLY_FULL_SHARE = 0.06;
const MAX_MISSES = 32;
/** Filling short gaps is worth more than a piece of the last tier that scores less than this. */
const SHORT_GAP_SCORE = 2 * MIN_TIER_SCORE;
/** A problem or a name is of use on its own, so these are never penalised for opening a gap. */
const STANDALONE_TIERS = new Set<Tier>(['failure', 'warning', 'outline']);
/** A piece that is clipped to less than this says nothing. */
const MIN_CLIPPED_CHARS = 16;
/** A clipped piece that still does not fit is tried again at this share of its length. */
const CLIP_RETRY_SHARE = 0.97;

/** A queued piece. Its score can only fall, so it is recomputed only when the piece reaches the front of the queue. */
interface Candidate<P> extends Score {
  piece: P;
  /** The piece that this one is a part of, with the score that it had when its parts were queued. */
  parent: (Score & { piece: P }) | undefined;
  features: Features;
  /** Set once it is counted in its family and its parts are queued. */
  isExpanded: boolean;
  /** The index of its tier in the plan. */
  tierIndex: number;
  /** Its score, adjusted for its size. */
  priority: number;
}

export interface SelectionResult<P> {
  /** Each chosen piece, with the reason in words. */
  chosen: Map<P, string>;
  /** The score of the best piece that did not fit. */
  bestLeftOut: number;
}

/** Names a piece in the reason for another, as "line 901" does. */
type PieceLabel<P> = (piece: P) => string | undefined;

const precedes = <P extends Piece<P>>(a: Candidate<P>, b: Candidate<P>): boolean =>
  (a.tierIndex - b.tierIndex || b.priority - a.priority || a.piece.place - b.piece.place) < 0;

const isBackground = <P extends Piece<P>>({ worth, piece }: Candidate<P>): boolean =>
  worth < MIN_TIER_SCORE && !piece.isEvidence;

class Selector<P extends Piece<P>> {
  readonly chosen = new Map<P, string>();
  readonly leftOut: Candidate<P>[] = [];
  private readonly queue = new Heap<Candidate<P>>(precedes);
  private readonly isolated = new IsolatedCandidates<Candidate<P>>(({ piece }) => this.writer.opensGap!(piece));
  private readonly familyCounts = new Map<unknown, number>();
  private readonly shownPlaceByKey = new Map<string | undefined, number>();
  private readonly shownWords = new Set<string>();
  private readonly spentChars: Partial<Record<Tier | 'background', number>> = {};
  private isInSpareRoom = false;

  constructor(
    private readonly writer: Writer<P>,
    private readonly budget: number,
    private readonly plan: SelectionPlan,
    private readonly labelOf: PieceLabel<P> | undefined,
  ) {}

  private get isNearlyFull(): boolean {
    return this.writer.cost > this.budget * (1 - NEARLY_FULL_SHARE);
  }

  offer(pieces: P[], parent?: Candidate<P>['parent']): void {
    for (const piece of pieces) {
      const { features } = piece;
      this.enqueue({ piece, parent, features, isExpanded: false, tier: 'rest', worth: 0, tierIndex: 0, priority: 0 });
    }
  }

  fill(): void {
    let misses = 0;
    while (misses < MAX_MISSES) {
      const candidate = this.queue.pop();
      if (!candidate) break;
      const change = this.refresh(candidate);
      if (change === 'drop') continue;
      if (change) {
        this.enqueue(candidate, change);
        continue;
      }
      if (this.plan.tiers[candidate.tierIndex] === 'rest' && candidate.worth < SHORT_GAP_SCORE) this.startSpareRoom();
      // The best piece is clipped if it must be, so that the digest is not left to lesser ones.
      const isAdded =
        this.tryAdd(candidate, candidate.piece) || (this.chosen.size === 0 && this.tryAddClipped(candidate));
      if (isAdded) continue;
      this.leftOut.push(candidate);
      if (this.isNearlyFull) misses++;
    }
    for (const candidate of this.leftOut.slice(0, MAX_MISSES)) if (!this.isNearlyFull) this.tryAddClipped(candidate);
    this.startSpareRoom();
  }

  /** Once all that matters has had its turn, short gaps are filled before anything else. */
  private startSpareRoom(): void {
    if (!this.isInSpareRoom) this.writer.useSpareRoom?.(this.budget);
    this.isInSpareRoom = true;
  }

  /**
   * Checks the front candidate against what has been chosen since it was queued. Returns 'drop' if it is no longer
   * wanted, the features to queue it again with if its rank has fallen, and undefined if it is still the best.
   */
  private refresh(candidate: Candidate<P>): Features | 'drop' | undefined {
    const { piece, features } = candidate;
    if (!candidate.isExpanded) {
      const alike = piece.family === undefined ? 0 : (this.familyCounts.get(piece.family) ?? 0);
      if (alike > (features.alike ?? 0)) return { alike };
      this.familyCounts.set(piece.family, alike + 1);
      candidate.isExpanded = true;
      // Queue parts before the duplicate penalty: only the second copy of an error may have the stack trace.
      this.offer(piece.parts?.() ?? [], { piece, tier: candidate.tier, worth: candidate.worth });
    }
    const isShownElsewhere = (this.shownPlaceByKey.get(piece.key) ?? piece.place) !== piece.place;
    if (this.chosen.has(piece) || isShownElsewhere) return 'drop';
    const duplicateText = piece.words ? this.duplicationOf(piece.words()) : 0;
    if (duplicateText > (features.duplicateText ?? 0)) return { duplicateText };
    if (candidate.tierIndex < this.tierIndexOf(candidate)) return {};
    if (!features.opensGap && this.isSpare(candidate) && this.writer.opensGap?.(piece)) {
      this.isolated.add(candidate);
      return { opensGap: 1 };
    }
    const { background, maxBackgroundChars = Infinity } = this.plan;
    const backgroundChars = Math.min(background * this.budget, maxBackgroundChars);
    return isBackground(candidate) && (this.spentChars.background ?? 0) >= backgroundChars ? 'drop' : undefined;
  }

  /** Whether a candidate only fills spare room. */
  private isSpare({ piece, features, tierIndex }: Candidate<P>): boolean {
    const { tiers } = this.plan;
    if (tiers[tierIndex] !== 'rest' || piece.isEvidence) return false;
    // Scored without its parent, a failure's context or frame is not in the failure's tier.
    if (STANDALONE_TIERS.has(scoreOf(features, tiers).tier)) return false;
    // These say something new wherever they stand.
    const isFirstOfFamily = piece.family !== undefined && !features.alike;
    return !(isFirstOfFamily || features.newKey || features.signature || features.hasRef);
  }

  private enqueue(candidate: Candidate<P>, newFeatures?: Features): void {
    const { piece } = candidate;
    if (newFeatures) candidate.features = { ...candidate.features, ...newFeatures };
    Object.assign(candidate, scoreOf(candidate.features, this.plan.tiers, candidate.parent));
    candidate.tierIndex = this.tierIndexOf(candidate);
    candidate.priority = candidate.worth / Math.sqrt((piece.size ?? DEFAULT_SIZE_CHARS) + SIZE_OFFSET_CHARS);
    if (candidate.worth > (piece.isEvidence ? 0 : this.plan.minScore)) this.queue.push(candidate);
  }

  private tierIndexOf({ tier, worth }: Score): number {
    const isShareUsed = (this.spentChars[tier] ?? 0) > (this.plan.shares[tier] ?? Infinity) * this.budget;
    return this.plan.tiers.indexOf(worth < MIN_TIER_SCORE || isShareUsed ? 'rest' : tier);
  }

  /** From 0 to 1: how much of these words is shown already. It falls steeply at first, since one new word can matter. */
  private duplicationOf(words: string[]): number {
    let chars = 0;
    let newChars = 0;
    for (const word of words) {
      chars += word.length;
      if (!this.shownWords.has(word)) newChars += word.length;
    }
    return chars === 0 ? 0 : (1 - Math.sqrt(newChars / chars)) ** 2;
  }

  /** Adds a piece with its owners, if they all fit. */
  private tryAdd(candidate: Candidate<P>, piece: P): boolean {
    const { writer, chosen } = this;
    const costBefore = writer.cost;
    const group = [piece];
    for (let owner = piece.owner; owner && !chosen.has(owner); owner = owner.owner) group.unshift(owner);
    for (const member of group) writer.add(member);
    if (writer.cost > this.budget) {
      group.forEach(() => writer.undo());
      return false;
    }
    for (const member of group) {
      const reason =
        member === piece
          ? explainFeatures(candidate.features, candidate.parent && this.labelOf?.(candidate.parent.piece))
          : explainFeatures(member.features) || `needed to understand ${this.labelOf?.(piece) ?? 'what follows'}`;
      chosen.set(member, reason);
      if (member.key !== undefined) this.shownPlaceByKey.set(member.key, member.place);
      for (const word of member.words?.() ?? []) this.shownWords.add(word);
    }
    const account = isBackground(candidate) ? 'background' : candidate.tier;
    this.spentChars[account] = (this.spentChars[account] ?? 0) + writer.cost - costBefore;
    for (const neighbour of this.isolated.releaseBeside(piece.place)) this.enqueue({ ...neighbour }, { opensGap: 0 });
    return true;
  }

  private tryAddClipped(candidate: Candidate<P>): boolean {
    const room = this.budget - this.writer.cost;
    for (let chars = room; chars >= MIN_CLIPPED_CHARS; chars = Math.floor(chars * CLIP_RETRY_SHARE) - 2) {
      const clipped = this.writer.squeeze?.(candidate.piece, chars);
      if (!clipped) return false;
      const isAdded = this.tryAdd(candidate, clipped);
      if (isAdded) return true;
    }
    return false;
  }
}

/** Gives the writer the pieces that score best for their size, tier by tier, for as long as they fit the budget. */
export function select<P extends Piece<P>>(
  pieces: P[],
  writer: Writer<P>,
  budget: number,
  plan: SelectionPlan,
  labelOf?: PieceLabel<P>,
): SelectionResult<P> {
  const selector = new Selector(writer, budget, plan, labelOf);
  selector.offer(pieces);
  selector.fill();
  const bestLeftOut = selector.leftOut.reduce((best, { worth }) => Math.max(best, worth), 0);
  return { chosen: selector.chosen, bestLeftOut };
}
