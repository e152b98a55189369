import { type Digest, toDigest } from '../../digest/digest.js';
import { sizeOf } from '../../digest/measure.js';
import type { Draft } from '../../readers/draft.js';
import { ENGINE_SETTINGS } from '../../settings/engine.js';
import { checkValues } from '../../settings/setting.js';
import type { KeptLine } from '../../signals/findings.js';
import { renderBelow } from '../comparison/against.js';
import { Engine, type ReportOptions } from '../engine.js';
import { budgetOf, type EngineOptions } from '../options.js';
import { briefHeader } from '../small-update.js';
import { Updates } from '../updates.js';
import { withAwaited, withLatest, withoutLibraryFrames } from './revisions.js';
import { addressLine, silenceNote } from './state.js';

/** Facts that are known only as a process runs or ends. The first two are as a child's `close` event gives them. */
export interface Status extends Pick<ReportOptions, 'notes' | 'budget' | 'measure'> {
  exitCode?: number | null | undefined;
  signal?: string | null | undefined;
}

export interface LookStatus extends Status {
  /** How long ago the process last printed anything. */
  silentSeconds?: number | undefined;
  /** Tells the whole state again, for a reader that no longer has the earlier looks. */
  full?: boolean | undefined;
}

/** From here on, an exit code says that a process was stopped, by a timeout or a signal. */
const STOPPED = 124;

export function checked({ exitCode, signal, budget, measure, notes = [] }: Status): ReportOptions {
  const options = { exitCode: exitCode ?? undefined, budget, measure };
  checkValues(ENGINE_SETTINGS, options);
  return { ...options, notes: signal ? [`ended by ${signal}`, ...notes] : notes };
}

/** A running process, which can be asked for what is new and for its whole state. */
export class Watch {
  readonly engine: Engine;
  readonly updates: Updates;

  constructor(private readonly options: EngineOptions) {
    this.engine = new Engine(options);
    this.updates = new Updates(this.engine.hints, options, true);
    this.engine.onBytes = (bytes, stderr) => this.updates.write(bytes, stderr);
  }

  look({ silentSeconds, full, ...status }: LookStatus): Digest {
    const notes = [...(status.notes ?? []), ...silenceNote(silentSeconds)];
    const request = checked({ ...status, notes });
    if (!full) return toDigest(this.updates.next({ ...request, standsAlone: true }));
    const budget = request.budget ?? budgetOf(this.options);
    this.updates.startAfresh();
    const { live } = this.updates;
    const render: ReportOptions['render'] = (view, reduce) =>
      renderBelow([addressLine(live.cycles, Infinity)], view, reduce);
    const digest = this.snapshot({ ...request, render });
    if (digest.mode !== 'unchanged') return digest;
    const text =
      briefHeader({ ...request, budget }, digest.text === '' ? 'no output yet' : 'all output so far') + digest.text;
    if (sizeOf(request, text) > budget)
      return this.snapshot({ ...request, render, budget: sizeOf(request, digest.text) - 1 });
    return { ...digest, text, mode: 'compacted', outputChars: text.length };
  }

  /** `awaited` is a line that must be shown. */
  snapshot(request: ReportOptions, awaited?: KeptLine): Digest {
    const latest = this.updates.live.latestLines(1);
    const revise = (draft: Draft): Draft => withAwaited(withLatest(withoutLibraryFrames(draft), latest), awaited);
    const render: ReportOptions['render'] = (view, reduce) =>
      request.render?.({ ...view, revise }, reduce) ?? reduce({ ...view, revise });
    return this.present(toDigest(this.engine.report({ ...request, render })), request, false, awaited);
  }

  /** `whole` is a digest of all the output. This gives the latest cycle in its place, where that is the state. */
  present(whole: Digest, request: ReportOptions, hasEnded: boolean, awaited?: KeptLine): Digest {
    const { cycles, cycleStart } = this.updates.live;
    const { budget = budgetOf(this.options), exitCode = this.options.exitCode } = request;
    const isCutOff = exitCode === undefined ? !hasEnded : exitCode >= STOPPED;
    // What ends by itself was a run after all, whose every failure counts, unless it was a watcher that was told to quit.
    const isLive = isCutOff || (!exitCode && cycles.isWatcher && whole.kind === 'log');
    if (!isLive || cycleStart === undefined || (whole.mode === 'unchanged' && !cycles.hadFailures)) return whole;
    const { text } = this.updates.wholeCycle({ ...request, budget, exitCode, awaited }, this.engine.inputChars);
    return { ...whole, text, mode: 'compacted', kind: 'log', reason: 'the latest cycle', outputChars: text.length };
  }
}
