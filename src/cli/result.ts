// Makes the final report of `weir` and `weir run`.
import type { Report } from '../digest/digest.js';
import { finish, type Options } from '../engine/compact.js';
import { briefHeader, type Engine, type ReportOptions } from '../engine/engine.js';
import { onStopSignal } from './stop.js';

export interface FinalReport {
  report: Report;
  /** A line for stderr. It carries the notes when the output is printed unchanged, and so has no header. */
  notice: string;
}

/** A signal ends the wait for a summary, and leaves the plain digest. */
async function lastReport(engine: Engine, options: Options, status: ReportOptions): Promise<Report> {
  if (!options.llm) return finish(engine, options, status);
  const stop = new AbortController();
  onStopSignal(() => stop.abort());
  return finish(engine, { ...options, signal: stop.signal }, status).catch(() => engine.report(status));
}

/** Ends the engine's input. `importantNotes` must be printed even if there is no header. */
export async function finishReport(
  engine: Engine,
  options: Options & { budget: number },
  status: ReportOptions,
  importantNotes: string[],
): Promise<FinalReport> {
  const report = await lastReport(engine, options, status);
  if (report.mode !== 'unchanged' || importantNotes.length === 0) return { report, notice: '' };
  const notice = briefHeader({ notes: importantNotes, budget: options.budget / 2 });
  if (report.outputChars + notice.length > options.budget)
    return { report: engine.report({ ...status, budget: report.outputChars - 1 }), notice: '' };
  return { report, notice: /[^\n]$/.test(report.text) ? `\n${notice}` : notice };
}
