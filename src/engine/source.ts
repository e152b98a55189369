// Reads a string, stream or iterable without blocking the event loop.
import type { Readable } from 'node:stream';
import type { Steps } from '../readers/steps.js';

type Chunk = string | Uint8Array;
export type Source = Chunk | AsyncIterable<Chunk> | Iterable<Chunk>;

/** In bytes or characters. Even the slowest reader handles a slice of this size in a few milliseconds. */
const SLICE_LENGTH = 16 << 10;

/** The longest stretch of work between two turns of the event loop. */
const TURN_MS = 5;

const isChunk = (value: unknown): value is Chunk => typeof value === 'string' || value instanceof Uint8Array;

/** Closes a source that will not be read to its end. An error that it then reports must not crash the host. */
export function discard(source: unknown): void {
  const stream = Object(source) as Partial<Readable & ReadableStream & AsyncGenerator>;
  if (stream.destroy) stream.on?.('error', () => {}).destroy();
  else
    void Promise.resolve()
      .then((): unknown => stream.cancel?.() ?? stream.return?.(undefined))
      .catch(() => {});
}

function iteratorOf(source: Source): Iterator<unknown> | AsyncIterator<unknown> {
  if (isChunk(source)) return [source].values();
  const methods = Object(source) as Partial<ReadableStream & AsyncIterable<Chunk> & Iterable<Chunk>>;
  // A web stream's own iterator could not cancel it while a read is waiting.
  const reader = methods.getReader?.();
  if (reader) return { next: () => reader.read(), return: () => reader.cancel() } as unknown as AsyncIterator<unknown>;
  const iterator = methods[Symbol.asyncIterator]?.() ?? methods[Symbol.iterator]?.();
  if (!iterator) throw new TypeError('the source must be a string, bytes, or an iterable of them');
  return iterator;
}

/** Settles as `work` does, or rejects once `signal` is aborted, so that a stalled source cannot delay an abort. */
function abortable<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort, { once: true });
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}

/** Lets the event loop run, and returns the time at which the next pause is due. */
async function pause(signal: AbortSignal | undefined): Promise<number> {
  await new Promise((resolve) => setImmediate(resolve));
  signal?.throwIfAborted();
  return Date.now() + TURN_MS;
}

/** Runs all the steps, and lets the event loop run between them. */
export async function runWithPauses<T>(steps: Steps<T>, signal?: AbortSignal): Promise<T> {
  let pauseAt = Date.now() + TURN_MS;
  for (;;) {
    const { done, value } = steps.next();
    if (done) return value;
    if (Date.now() >= pauseAt) pauseAt = await pause(signal);
  }
}

/**
 * Passes all of a source to `write` in small slices, and lets the event loop run between them. `wrapError` makes the
 * error to throw if the source fails. If reading ends early for any reason, the source is closed.
 */
export async function readSource(
  source: Source,
  write: (chunk: Chunk) => void,
  wrapError: (cause: unknown) => Error,
  signal?: AbortSignal,
): Promise<void> {
  const iterator = iteratorOf(source);
  const read = async (): Promise<IteratorResult<unknown>> => {
    try {
      return await iterator.next();
    } catch (cause) {
      throw signal?.aborted ? signal.reason : wrapError(cause);
    }
  };
  let pauseAt = Date.now() + TURN_MS;
  try {
    for (;;) {
      signal?.throwIfAborted();
      const { done, value: chunk } = await (signal ? abortable(read(), signal) : read());
      if (done) return;
      if (!isChunk(chunk)) throw new TypeError('a chunk must be a string or bytes');
      for (let at = 0; at < chunk.length; at += SLICE_LENGTH) {
        write(typeof chunk === 'string' ? chunk.slice(at, at + SLICE_LENGTH) : chunk.subarray(at, at + SLICE_LENGTH));
        if (Date.now() >= pauseAt) pauseAt = await pause(signal);
      }
    }
  } catch (error) {
    discard(source);
    discard(iterator);
    throw error;
  }
}
