// Sends requests to the summarizer one at a time, and pauses an endpoint that keeps failing.
import { load } from '../packages/load.js';
import type { Llm } from '../settings/llm.js';
import { timerMs } from '../settings/setting.js';
import { NoSummary } from './no-summary.js';

/**
 * This many failures in a row pause an endpoint. A reply that arrives but is unusable (empty, too long or with
 * invented facts: see reply.ts) counts as a failure too, since the agent waited for it in vain.
 */
const MAX_FAILURES = 3;
const PAUSE_SECONDS = 60;
/** The longest pause that a server can ask for. */
const MAX_PAUSE_SECONDS = 300;

interface FailureState {
  /** Consecutive failures. */
  failures: number;
  pausedUntil: number;
  reason: string;
}

/** Keyed by URL and model. An entry is removed at the endpoint's next success. */
const failureStates = new Map<string, FailureState>();
/** One queue serves all sessions and endpoints, since the agent's own model shares the machine. */
let queueTail: Promise<unknown> = Promise.resolve();

function throwIfPaused(endpoint: string): void {
  const state = failureStates.get(endpoint);
  if (state && performance.now() < state.pausedUntil) throw new NoSummary(`calls are paused after ${state.reason}`);
}

function recordFailure(endpoint: string, error: unknown): void {
  const failures = (failureStates.get(endpoint)?.failures ?? 0) + 1;
  const requestedSeconds = error instanceof NoSummary ? Math.min(error.retrySeconds, MAX_PAUSE_SECONDS) : 0;
  const isRepeated = failures >= MAX_FAILURES;
  failureStates.set(endpoint, {
    failures,
    pausedUntil: performance.now() + 1000 * Math.max(requestedSeconds, isRepeated ? PAUSE_SECONDS : 0),
    reason: isRepeated ? `${failures} failures in a row` : 'the server asked for it',
  });
}

/**
 * Runs `exchange` once all earlier ones have ended. The deadline includes the time in the queue, and aborts the
 * exchange.
 */
export async function enqueue<T>(
  { url, model, deadlineSeconds }: Llm,
  exchange: (signal: AbortSignal) => Promise<T>,
  signal?: AbortSignal,
): Promise<T> {
  const { default: pTimeout } = load('p-timeout');
  const endpoint = `${url.href} ${model}`;
  const timeoutError = new NoSummary(`the deadline of ${Number(deadlineSeconds.toFixed(2))} s passed`);
  if (deadlineSeconds === 0) throw timeoutError;
  throwIfPaused(endpoint);
  const controller = new AbortController();
  const task = queueTail.then(async () => {
    // A call that timed out in the queue never reached the server, so it is not counted as the server's failure.
    controller.signal.throwIfAborted();
    throwIfPaused(endpoint);
    try {
      const result = await exchange(controller.signal);
      failureStates.delete(endpoint);
      return result;
    } catch (error) {
      if (!signal?.aborted) recordFailure(endpoint, error);
      throw error;
    }
  });
  queueTail = task.catch(() => {});
  try {
    return await pTimeout(task, {
      milliseconds: timerMs(deadlineSeconds),
      message: timeoutError,
      ...(signal && { signal }),
    });
  } finally {
    controller.abort();
  }
}
