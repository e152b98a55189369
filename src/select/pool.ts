import { Reservoir } from '../bounded/reservoir.js';
import { scoreOf } from './piece.js';
import { type Tier, TIERS } from './tiers.js';
import type { Features } from './weights.js';

/** The most items of one tier that are held, whatever the budget. */
const MAX_ITEMS = 50_000;

/**
 * Holds, in constant memory, the items that may yet be chosen, ranked by their features on arrival. Each tier
 * has a reservoir of its own, so that a flood in one evicts nothing from another.
 */
export class Pool<T> {
  private readonly reservoirs = new Map<Tier, Reservoir<T>>();
  private readonly capacity: number;

  /** A tier holds enough to fill the budget, if each item takes `minItemChars`. */
  constructor(
    budget: number,
    private readonly minItemChars: number,
  ) {
    this.capacity = Math.min(Math.ceil(budget / minItemChars), MAX_ITEMS);
  }

  /** Lets a reader skip the work on an item that would be refused. */
  admits(features: Features): boolean {
    const { tier, worth } = scoreOf(features, TIERS);
    return worth > 0 && this.reservoirOf(tier).admits(worth);
  }

  /** Returns whether the item was taken. The caller must then copy its text out of the input's buffer, as `Line.keep` does. */
  offer(item: T, features: Features): boolean {
    const { tier, worth } = scoreOf(features, TIERS);
    const reservoir = this.reservoirOf(tier);
    if (worth === 0 || !reservoir.admits(worth)) return false;
    reservoir.offer(item, worth);
    return true;
  }

  /** By tier, and then in order of arrival. With a smaller budget than its own, only what such a pool would hold. */
  toArray(budget = Infinity): T[] {
    return TIERS.flatMap((tier) => this.reservoirs.get(tier)?.toArray(Math.ceil(budget / this.minItemChars)) ?? []);
  }

  private reservoirOf(tier: Tier): Reservoir<T> {
    let reservoir = this.reservoirs.get(tier);
    if (!reservoir) this.reservoirs.set(tier, (reservoir = new Reservoir(this.capacity)));
    return reservoir;
  }
}
