import type { Setup } from '../options.js';
import type { Planner } from '../plan/plan.js';
import { Guard } from './guard.js';
import { IssuedMarkers } from './markers.js';

/** What the guards of the other sessions may hold, beside that of the session in use. */
const MAX_IDLE_BYTES = 8e6;
/** What an empty guard takes. */
const GUARD_BYTES = 4000;

/** The guards of one host's sessions. One that is dropped starts anew, and asks the host for its history. */
class Guards {
  /** They are shared, since an agent may hand a digest to a subagent. */
  private readonly markers = new IssuedMarkers();
  /** By each session's planner, the one that was used longest ago first. */
  private readonly guards = new Map<Planner, { guard: Guard; bytes: number }>();
  private latest: Planner | undefined;

  use(setup: Setup, planner: Planner): Guard {
    const entry = this.guards.get(planner) ?? { guard: new Guard(setup, planner, this.markers), bytes: 0 };
    if (planner === this.latest) return entry.guard;
    const previous = this.latest && this.guards.get(this.latest);
    if (previous) previous.bytes = previous.guard.bytes + GUARD_BYTES;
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

const GUARDS = new WeakMap<Setup, Guards>();

/** The guard of the session that has this planner. */
export function guardOf(setup: Setup, planner: Planner): Guard {
  const guards = GUARDS.get(setup) ?? new Guards();
  GUARDS.set(setup, guards);
  return guards.use(setup, planner);
}
