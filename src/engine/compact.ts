// The library's `compact`: reads a whole source and returns its digest.
import { type Digest, type Report, toDigest } from '../digest/digest.js';
import { Engine, type ReportOptions } from './engine.js';
import type { EngineOptions } from './options.js';
import { type LlmOptions, resolveLlm } from '../settings/llm.js';
import { discard, runWithPauses, readSource, type Source } from './source.js';

export interface Options extends EngineOptions {
  /** Lets a small model summarize prose, and logs that have no failure. */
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

/** Ends the engine's input and returns the final report, with a model's summary if one is requested and succeeds. */
export async function finish(engine: Engine, options: Options, changes: ReportOptions = {}): Promise<Report> {
  options.signal?.throwIfAborted();
  engine.end();
  const report = await runWithPauses(engine.reportInSteps(changes), options.signal);
  if (!options.llm || report.mode !== 'compacted') return report;
  const { summarize } = await import('../llm/summarize.js');
  return summarize(report, (more) => engine.report({ ...changes, ...more }), {
    llm: options.llm,
    exitCode: changes.exitCode ?? options.exitCode,
    firstLine: options.firstLine,
    focus: options.focus,
    intent: options.intent,
    signal: options.signal,
  });
}

/** Like `compact`, but returns the full report. */
export async function compactToReport(source: Source, options: Options = {}, changes?: ReportOptions): Promise<Report> {
  const { signal, llm } = options;
  try {
    signal?.throwIfAborted();
    // A wrong option is reported before the source is used up.
    const engine = new Engine(options);
    if (llm) resolveLlm(llm);
    await readSource(
      source,
      (chunk) => engine.write(chunk),
      (cause) => sourceError(engine, cause),
      signal,
    );
    return await finish(engine, options, changes);
  } catch (error) {
    discard(source);
    throw error;
  }
}

/** `exitCode` may be null, as Node gives it for a process that a signal ended. */
type CompactOptions = Omit<Options, 'exitCode'> & { exitCode?: number | null | undefined };

/** Reads all of `source` in constant memory, and gives a digest that fits the budget. */
export async function compact(source: Source, options: CompactOptions = {}): Promise<Digest> {
  return toDigest(await compactToReport(source, { ...options, exitCode: options?.exitCode ?? undefined }));
}
