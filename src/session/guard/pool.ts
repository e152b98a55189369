// Holds the guards of all of a host's sessions, within a limit on their memory. The guard (guard.ts) keeps edits from
// destroying lines that a digest left out.
import type { Setup } from '../options.js';
import type { Planner } from '../plan/plan.js';
import { Guard } from './guard.js';
import { IssuedMarkers } from './markers.js';

/** The most memory that all guards together may hold, apart from the guard in use. */
const MAX_IDLE_BYTES = 8e6;
const EMPTY_GUARD_BYTES = 4000;

/** A guard that is dropped starts anew, and asks the host for its history. */
class GuardPool {
  /** All guards share the markers, since an agent may hand a digest to a subagent. */
  private readonly markers = new IssuedMarkers();
  /** Keyed by each session's planner, the least recently used first. */
  private readonly guards = new Map<Planner, { guard: Guard; bytes: number }>();
  private latest: Planner | undefined;

  use(setup: Setup, planner: Planner): Guard {
    const entry = this.guards.get(planner) ?? { guard: new Guard(setup, planner, this.markers), bytes: 0 };
    if (planner === this.latest) return entry.guard;
    const previous = this.latest && this.guards.get(this.latest);
    if (previous) previous.bytes = previous.guard.bytes + EMPTY_GUARD_BYTES;
    this.latest = planner;
    this.guards.delete(planner);
    let idleBytes = [...this.guards.values()].reduce((sum, { bytes }) => sum + bytes, 0);
    for (const [oldest, { bytes }] of this.guards) {
      if (idleBytes <= MAX_IDLE_BYTES) break;
      this.guards.delete(oldest);
      idleBytes -= bytes;
    }
    this.guards.set(planner, entry);
    return entry.guard;
  }
}

const POOLS = new WeakMap<Setup, GuardPool>();

/** The guard of the session that has this planner. */
export function guardOf(setup: Setup, planner: Planner): Guard {
  const pool = POOLS.get(setup) ?? new GuardPool();
  POOLS.set(setup, pool);
  return pool.use(setup, planner);
}
