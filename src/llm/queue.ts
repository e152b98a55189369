import { load } from '../packages/load.js';
import type { Llm } from '../settings/llm.js';
import { timerMs } from '../settings/setting.js';
import { NoSummary } from './no-summary.js';

/** Refused replies count too: a model that is always refused costs as much time as one that is always late. */
const MAX_FAILURES = 3;
const PAUSE_SECONDS = 60;
/** The longest pause that a server can ask for. */
const MAX_PAUSE_SECONDS = 300;

interface Trouble {
  /** In a row. */
  failures: number;
  pausedUntil: number;
  why: string;
}

/** By address and model. An entry lasts until its next success. */
const troubles = new Map<string, Trouble>();
/** One queue serves all sessions and endpoints, since the agent's own model shares the machine. */
let lastTurn: Promise<unknown> = Promise.resolve();

function throwIfPaused(endpoint: string): void {
  const trouble = troubles.get(endpoint);
  if (trouble && performance.now() < trouble.pausedUntil) throw new NoSummary(`calls are paused after ${trouble.why}`);
}

function noteFailure(endpoint: string, error: unknown): void {
  const failures = (troubles.get(endpoint)?.failures ?? 0) + 1;
  const asked = error instanceof NoSummary ? Math.min(error.retrySeconds, MAX_PAUSE_SECONDS) : 0;
  const isRepeated = failures >= MAX_FAILURES;
  troubles.set(endpoint, {
    failures,
    pausedUntil: performance.now() + 1000 * Math.max(asked, isRepeated ? PAUSE_SECONDS : 0),
    why: isRepeated ? `${failures} failures in a row` : 'the server asked for it',
  });
}

/** Runs `exchange` once those before it have ended. The deadline covers the wait too, and aborts the exchange. */
export async function inTurn<T>(
  { url, model, deadlineSeconds }: Llm,
  exchange: (signal: AbortSignal) => Promise<T>,
  signal?: AbortSignal,
): Promise<T> {
  const { default: pTimeout } = load('p-timeout');
  const endpoint = `${url.href} ${model}`;
  const late = new NoSummary(`the deadline of ${Number(deadlineSeconds.toFixed(2))} s passed`);
  if (deadlineSeconds === 0) throw late;
  throwIfPaused(endpoint);
  const ended = new AbortController();
  const turn = lastTurn.then(async () => {
    // A call that never reached the server says nothing about it.
    ended.signal.throwIfAborted();
    throwIfPaused(endpoint);
    try {
      const result = await exchange(ended.signal);
      troubles.delete(endpoint);
      return result;
    } catch (error) {
      if (!signal?.aborted) noteFailure(endpoint, error);
      throw error;
    }
  });
  lastTurn = turn.catch(() => {});
  try {
    return await pTimeout(turn, {
      milliseconds: timerMs(deadlineSeconds),
      message: late,
      ...(signal && { signal }),
    });
  } finally {
    ended.abort();
  }
}
