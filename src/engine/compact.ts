import { type Digest, type Report, toDigest } from '../digest/digest.js';
import { Engine, type ReportOptions } from './engine.js';
import type { EngineOptions } from './options.js';
import { type LlmOptions, resolveLlm } from '../settings/llm.js';

export type Source = string | Uint8Array | AsyncIterable<string | Uint8Array> | Iterable<string | Uint8Array>;

export interface Options extends EngineOptions {
  /** Has a small model summarize prose, and logs without a failure. */
  llm?: LlmOptions | undefined;
  /** Ends the work early. The promise then rejects with the signal's reason. */
  signal?: AbortSignal | undefined;
}

/** The source failed before its end. `digest` covers what had been read. */
export class SourceError extends Error {
  override readonly name = 'SourceError';

  constructor(
    cause: unknown,
    readonly digest: Digest,
  ) {
    super(`the input ended early: ${cause instanceof Error ? cause.message : String(cause)}`, { cause });
  }
}

export function sourceError(engine: Engine, cause: unknown): SourceError {
  engine.end();
  return new SourceError(cause, toDigest(engine.report({ notes: ['input ended early'] })));
}

/** Settles as `work` does, or rejects once `signal` is aborted, so that a stalled source holds up nothing. */
function abortable<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    signal.addEventListener('abort', abort, { once: true });
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}

async function drain(
  source: Exclude<Source, string | Uint8Array>,
  engine: Engine,
  signal?: AbortSignal,
): Promise<void> {
  let reading = true;
  try {
    for await (const chunk of source) {
      reading = false;
      signal?.throwIfAborted();
      if (typeof chunk !== 'string' && !(chunk instanceof Uint8Array))
        throw new TypeError('a chunk must be a string or bytes');
      engine.write(chunk);
      reading = true;
    }
  } catch (error) {
    throw reading ? sourceError(engine, error) : error;
  }
}

/** Ends the engine's input and gives its last report, with a model's summary if one is asked for and can be had. */
export async function finish(engine: Engine, options: Options, changes: ReportOptions = {}): Promise<Report> {
  options.signal?.throwIfAborted();
  engine.end();
  const report = engine.report(changes);
  if (!options.llm || report.mode !== 'compacted') return report;
  const { summarize } = await import('../llm/summarize.js');
  return summarize(report, (more) => engine.report({ ...changes, ...more }), {
    llm: options.llm,
    exitCode: changes.exitCode ?? options.exitCode,
    firstLine: options.firstLine,
    focus: options.focus,
    signal: options.signal,
  });
}

/** `compact`, with what lies behind the digest. */
export async function compactToReport(source: Source, options: Options = {}, changes?: ReportOptions): Promise<Report> {
  const { signal } = options;
  signal?.throwIfAborted();
  const engine = new Engine(options);
  // A wrong option is reported before the source is used up.
  if (options.llm) resolveLlm(options.llm);
  if (typeof source === 'string' || source instanceof Uint8Array) engine.write(source);
  else if (!(Symbol.asyncIterator in Object(source) || Symbol.iterator in Object(source))) {
    throw new TypeError('the source must be a string, bytes, or an iterable of them');
  } else await (signal ? abortable(drain(source, engine, signal), signal) : drain(source, engine));
  return finish(engine, options, changes);
}

/** Reads all of `source` in constant memory, and gives a digest that fits the budget. */
export async function compact(source: Source, options: Options = {}): Promise<Digest> {
  return toDigest(await compactToReport(source, options));
}
