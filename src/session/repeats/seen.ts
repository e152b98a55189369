import { Recent } from '../../bounded/recent.js';
import type { Decision, CallState } from '../call.js';
import { hashOf } from '../hash.js';
import type { CallPlan } from '../plan/plan.js';
import { type Copy, copyOf, repeatOf, standsFor } from './duplicates.js';

/** A result takes its place when its call comes, so that calls act in their order however long each takes. */
interface Place {
  id: string | undefined;
  /** Nothing, if its digest failed. */
  copy: Promise<Copy | undefined>;
}

/** The results that are in the model's context, by their hash. */
export class Seen {
  private readonly places: Recent<string, Place>;

  constructor(window: number) {
    this.places = new Recent(window);
  }

  get size(): number {
    return this.places.size;
  }

  /** A stub if the model has this result already, and otherwise what `digest` gives. */
  async answer(plan: CallPlan, turn: CallState, digest: () => Promise<Decision>): Promise<Decision> {
    const { call } = plan;
    const key = `${call.streamed?.hash ?? hashOf(call.result)} ${call.tool}`;
    for (let earlier; turn.mayRefer && (earlier = this.places.get(key));) {
      const copy = await earlier.copy;
      // It was forgotten or replaced in the meantime.
      if (this.places.get(key) !== earlier) continue;
      if (!copy || !standsFor(copy, plan)) break;
      this.places.set(key, earlier);
      return repeatOf(plan, copy);
    }
    const outcome = digest();
    const copy = outcome.then((shown) => copyOf(plan, turn.ordinal, shown)).catch(() => undefined);
    if (!turn.isForgotten) this.places.set(key, { id: call.id, copy });
    return outcome;
  }

  forget(isGone: (id: string | undefined) => boolean): void {
    this.places.deleteWhere(({ id }) => isGone(id));
  }
}
