// Chooses when to prune, and which results. Each batch makes the server read the prompt again, so batches are few and
// large.

export interface PrunableResult {
  /** Its number among the history's results. */
  index: number;
  /** The number of the request whose reply made the call. */
  request: number;
  tokens: number;
  /** The stubs and comparisons that refer to it, which go when it goes. */
  dependents: PrunableResult[];
}

interface RequestState {
  tokens: number;
  /** The size above which a batch is made. */
  threshold: number;
  request: number;
}

// Shares of the threshold.
/** A batch brings the request down to this, if it can. */
const TARGET_SHARE = 0.55;
/** A batch that frees less is not worth the server's work: the next turns would need another. */
const MIN_FREED_SHARE = 0.1;

/** The results of this many of the latest replies stay while the request is under the threshold without them. */
const RECENT_REPLIES = 2;
const RECORD_TOKENS = 70;
/** A smaller result stays, since its record would hardly be shorter. */
const MIN_RESULT_TOKENS = 2 * RECORD_TOKENS;

/** Returns the numbers of the results to prune, or none. `results` are those not yet pruned, the oldest first. */
export function chooseBatch<Result extends PrunableResult>(
  results: Result[],
  { tokens, threshold, request }: RequestState,
  mayPrune: (result: Result) => boolean,
): number[] {
  const present = new Set<PrunableResult>(results);
  const staying = new Set<PrunableResult>();
  for (const result of results.toReversed()) {
    const isUnseen = result.request === request;
    if (isUnseen || result.dependents.some((other) => staying.has(other)) || !mayPrune(result)) staying.add(result);
  }
  const candidates = results.filter((result) => !staying.has(result) && result.tokens >= MIN_RESULT_TOKENS);
  const prunable = candidates.reduce((sum, result) => sum + result.tokens - RECORD_TOKENS, 0);
  const wanted = Math.max(prunable / 2, tokens - threshold * TARGET_SHARE);
  const minFreed = threshold * MIN_FREED_SHARE;
  const batch: number[] = [];
  let freed = 0;
  for (const candidate of candidates) {
    const isRecent = request - candidate.request < RECENT_REPLIES;
    const isEnough = tokens - freed <= threshold && freed >= minFreed;
    if (freed >= wanted || (isRecent && isEnough)) break;
    const group: PrunableResult[] = [candidate];
    for (const result of group) {
      if (!present.delete(result)) continue;
      batch.push(result.index);
      freed += result.tokens - RECORD_TOKENS;
      group.push(...result.dependents);
    }
  }
  return freed < minFreed ? [] : batch;
}
