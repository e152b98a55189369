import type { Steps } from '../readers/steps.js';

/** After so long, the event loop gets a turn. */
export const TURN_MS = 5;

/** Runs the steps, and lets the event loop run between them. */
export async function inTurns<T>(steps: Steps<T>, signal?: AbortSignal): Promise<T> {
  for (let nextTurn = Date.now() + TURN_MS; ;) {
    const { done, value } = steps.next();
    if (done) return value;
    if (Date.now() < nextTurn) continue;
    await new Promise((resolve) => setImmediate(resolve));
    signal?.throwIfAborted();
    nextTurn = Date.now() + TURN_MS;
  }
}
