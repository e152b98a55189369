import { Heap } from '../bounded/heap.js';
import type { Writer } from '../digest/writer.js';
import { describe, type Piece, type Score, scoreOf } from './piece.js';
import { MIN_TIER_WORTH, type SelectionPlan, type Tier } from './tiers.js';
import type { Features } from './weights.js';

/** Added to each size in ranking, so that a piece does not win by being short alone. */
const SIZE_OFFSET = 80;
const USUAL_SIZE = 50;
/** With less than this share of the room left, it counts as full: after so many more misses, the search ends. */
const FULL = 0.06;
const MAX_MISSES = 32;
/** A cut that is shorter than this says nothing. */
const LEAST_CUT = 16;

/** A piece that waits for its turn. Its standing only ever falls, so it need be looked at again only at the front. */
interface Candidate<P> extends Score {
  piece: P;
  /** The standing of the piece that it is a part of. */
  whole: Score | undefined;
  features: Features;
  /** Set once its family has counted it, and its parts compete. */
  isOpened: boolean;
  /** Its tier's place in the plan, and its worth for its size. */
  turn: number;
  rank: number;
}

export interface Selection<P> {
  /** Each chosen piece, with the reason in words. */
  chosen: Map<P, string>;
  /** The worth of the best piece that did not fit. */
  bestLeftOut: number;
}

const precedes = <P extends Piece<P>>(a: Candidate<P>, b: Candidate<P>): boolean =>
  (a.turn - b.turn || b.rank - a.rank || a.piece.place - b.piece.place) < 0;

class Selector<P extends Piece<P>> {
  readonly chosen = new Map<P, string>();
  readonly leftOut: Candidate<P>[] = [];
  private readonly queue = new Heap<Candidate<P>>(precedes);
  private readonly families = new Map<unknown, number>();
  /** Where each key has been shown. */
  private readonly places = new Map<string | undefined, number>();
  private readonly said = new Set<string>();
  private readonly spent: Partial<Record<Tier | 'background', number>> = {};

  constructor(
    private readonly writer: Writer<P>,
    private readonly room: number,
    private readonly plan: SelectionPlan,
  ) {}

  private get isFull(): boolean {
    return this.writer.cost > this.room * (1 - FULL);
  }

  offer(pieces: P[], whole?: Score): void {
    for (const piece of pieces) {
      const { features } = piece;
      this.enqueue({ piece, whole, features, isOpened: false, tier: 'rest', worth: 0, turn: 0, rank: 0 });
    }
  }

  fill(): void {
    for (let bid, misses = 0; misses < MAX_MISSES && (bid = this.queue.pop());) {
      if (this.hasFallen(bid)) continue;
      if (this.take(bid, bid.piece) || (this.chosen.size === 0 && this.takeCut(bid))) continue;
      this.leftOut.push(bid);
      if (this.isFull) misses++;
    }
    for (const bid of this.leftOut.slice(0, MAX_MISSES)) if (!this.isFull) this.takeCut(bid);
  }

  /** Brings a bid up to date with what has been chosen. If that lowers it, it goes back into the queue. */
  private hasFallen(bid: Candidate<P>): boolean {
    const { piece } = bid;
    if (!bid.isOpened) {
      const alike = piece.family === undefined ? 0 : (this.families.get(piece.family) ?? 0);
      if (alike > (bid.features.alike ?? 0)) return this.enqueue(bid, { alike });
      this.families.set(piece.family, alike + 1);
      bid.isOpened = true;
      // A failure that is printed twice may have its details under the second copy, so its parts suffer no echo.
      this.offer(piece.parts?.() ?? [], { tier: bid.tier, worth: bid.worth });
    }
    if (this.chosen.has(piece) || (this.places.get(piece.key) ?? piece.place) !== piece.place) return true;
    const echo = piece.words ? this.echoOf(piece.words()) : 0;
    if (echo > (bid.features.duplicateText ?? 0)) return this.enqueue(bid, { duplicateText: echo });
    if (bid.turn < this.turnOf(bid)) return this.enqueue(bid);
    return isBackground(bid) && (this.spent.background ?? 0) >= this.plan.background * this.room;
  }

  private enqueue(bid: Candidate<P>, more?: Features): true {
    if (more) bid.features = { ...bid.features, ...more };
    Object.assign(bid, scoreOf(bid.features, this.plan.tiers, bid.whole));
    bid.turn = this.turnOf(bid);
    bid.rank = bid.worth / Math.sqrt((bid.piece.size ?? USUAL_SIZE) + SIZE_OFFSET);
    if (bid.worth > (bid.piece.isEvidence ? 0 : this.plan.leastWorth)) this.queue.push(bid);
    return true;
  }

  private turnOf({ tier, worth }: Score): number {
    const hasHadShare = (this.spent[tier] ?? 0) > (this.plan.shares[tier] ?? Infinity) * this.room;
    return this.plan.tiers.indexOf(worth < MIN_TIER_WORTH || hasHadShare ? 'rest' : tier);
  }

  /** One new word is news, so the measure falls steeply at first. */
  private echoOf(words: string[]): number {
    let chars = 0;
    let newChars = 0;
    for (const word of words) {
      chars += word.length;
      if (!this.said.has(word)) newChars += word.length;
    }
    return chars === 0 ? 0 : (1 - Math.sqrt(newChars / chars)) ** 2;
  }

  /** Adds a piece with its owners, if they all fit. */
  private take(bid: Candidate<P>, piece: P): boolean {
    const { writer, chosen } = this;
    const before = writer.cost;
    const group = [piece];
    for (let owner = piece.owner; owner && !chosen.has(owner); owner = owner.owner) group.unshift(owner);
    for (const member of group) writer.add(member);
    if (writer.cost > this.room) {
      group.forEach(() => writer.undo());
      return false;
    }
    for (const member of group) {
      chosen.set(member, member === piece ? describe(bid.features) : describe(member.features) || 'owner');
      if (member.key !== undefined) this.places.set(member.key, member.place);
      for (const word of member.words?.() ?? []) this.said.add(word);
    }
    const account = isBackground(bid) ? 'background' : bid.tier;
    this.spent[account] = (this.spent[account] ?? 0) + writer.cost - before;
    return true;
  }

  private takeCut(bid: Candidate<P>): boolean {
    for (let chars = this.room - this.writer.cost; chars >= LEAST_CUT; chars = Math.floor(chars * 0.97) - 2) {
      const cut = this.writer.squeeze?.(bid.piece, chars);
      if (!cut) return false;
      if (this.take(bid, cut)) return true;
    }
    return false;
  }
}

const isBackground = <P extends Piece<P>>({ worth, piece }: Candidate<P>): boolean =>
  worth < MIN_TIER_WORTH && !piece.isEvidence;

/** Gives the writer the pieces that are worth most for their size, tier by tier, for as long as they fit the room. */
export function select<P extends Piece<P>>(
  pieces: P[],
  writer: Writer<P>,
  room: number,
  plan: SelectionPlan,
): Selection<P> {
  const selector = new Selector(writer, room, plan);
  selector.offer(pieces);
  selector.fill();
  const bestLeftOut = selector.leftOut.reduce((best, { worth }) => Math.max(best, worth), 0);
  return { chosen: selector.chosen, bestLeftOut };
}
