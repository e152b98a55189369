// What the plugins need to carry a request to pruning, and its records back.
import type { HistoryEntry } from '../../session/history/history.js';
import type { PrunedRequest } from '../../session/history/pruning.js';
import type { Setup } from '../../session/options.js';

/** `doctor` shows the lines of a plugin's log that start with this. */
export const NOT_PRUNED = 'old results are not pruned';

/** The record of each of a history's results, in their order. It is undefined for a result that stays. */
export function recordsInOrder(history: HistoryEntry[], { records }: PrunedRequest): (string | undefined)[] {
  return history.flatMap((entry, at) => (entry.type === 'result' ? [records.get(at)] : []));
}

/** Logs why the host gives no limit, unless the settings make up for it. */
export function logMissingLimit({ enabled, prune, window, logFault }: Setup, reason: string): void {
  if (enabled && prune && window === undefined) logFault(NOT_PRUNED, reason);
}
