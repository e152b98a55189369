// The library's `createCompactor`: a writable stream for a running process. An Engine gives snapshots and the final
// digest, and Updates gives what is new. Both read the start of the input. If it is a log, they share the rest.
import { addAbortSignal, Writable } from 'node:stream';
import { type Digest, toDigest } from '../digest/digest.js';
import { clip } from '../digest/markers.js';
import { sizeOf } from '../digest/measure.js';
import type { Draft } from '../readers/draft.js';
import { ENGINE_SETTINGS } from '../settings/engine.js';
import { UNTIL_OPTIONS } from '../settings/live.js';
import { checkValues } from '../settings/setting.js';
import type { DistinctFailure, KeptLine } from '../signals/findings.js';
import { finish, type Options, sourceError } from './compact.js';
import { renderBelow } from './comparison/render.js';
import { STOPPED_EXIT_CODE } from './comparison/work.js';
import { briefHeader, Engine, type ReportOptions } from './engine.js';
import { MergedStream } from './live/merged-stream.js';
import { withAwaited, withLatestLines, withoutLibraryFrames } from './live/revisions.js';
import { addressLine, silenceNote } from './live/own-lines.js';
import { Updates } from './live/updates.js';
import { Wait, type WaitEnd } from './live/wait.js';
import { budgetOf } from './options.js';

/** Facts that are known only as a process runs or ends. `exitCode` and `signal` are as in a child's `close` event. */
export interface Status extends Pick<ReportOptions, 'notes' | 'budget' | 'measure'> {
  exitCode?: number | null | undefined;
  signal?: string | null | undefined;
}

export interface LookStatus extends Status {
  /** How long ago the process last printed anything. */
  silentSeconds?: number | undefined;
  /** Reports the whole state again, for a model whose context no longer has the earlier updates. */
  full?: boolean | undefined;
}

/** A line of the output. */
export interface Sighting {
  /** Counted from 1, over both streams. */
  line: number;
  text: string;
  stderr: boolean;
}

export interface UntilOptions {
  /** Waits for a line that matches, finished or not. A string is read as a regular expression. */
  pattern?: string | RegExp | undefined;
  /** Waits until there has been no output for this many seconds. */
  quiet?: number | undefined;
  /** Gives up after this many seconds. */
  timeout?: number | undefined;
}

export interface Until {
  reason: WaitEnd;
  match?: Sighting;
  /** A snapshot, which shows the line that matched. */
  digest: Digest;
}

type Done = (error?: Error | null) => void;
type Listen<Self> = ((event: 'failure', listener: (failure: Sighting) => void) => Self) &
  ((event: 'close' | 'drain' | 'finish', listener: () => void) => Self) &
  ((event: 'error', listener: (error: Error) => void) => Self) &
  ((event: string | symbol, listener: Parameters<Writable['on']>[1]) => Self);

const toSighting = (line: KeptLine): Sighting => ({
  line: line.number,
  text: clip(line, Infinity),
  stderr: line.stderr,
});

/** Throws if a value is not valid. */
export function reportOptionsOf({ exitCode, signal, budget, measure, notes = [] }: Status): ReportOptions {
  const options = { exitCode: exitCode ?? undefined, budget, measure };
  checkValues(ENGINE_SETTINGS, options);
  return { ...options, notes: signal ? [`ended by ${signal}`, ...notes] : notes };
}

/**
 * Ending this stream ends the input, once the streams that are piped to `stderr` have ended too. After a write, it
 * emits `failure` for each failure that is new, or was fixed and has come back.
 */
export class Compactor extends Writable {
  declare on: Listen<this>;
  declare once: Listen<this>;
  declare off: Listen<this>;
  /** The digest of everything, once the input has ended. */
  readonly digest: Promise<Digest>;
  /** Applies to every later digest. Set it before `end()` to add an exit code that was not known at the start. */
  status: Status = {};
  private readonly stderrStream: MergedStream;
  private readonly engine: Engine;
  private readonly updates: Updates;
  private readonly waits = new Set<Wait>();
  private failures: DistinctFailure[] = [];
  private resolve!: (digest: Digest) => void;
  private reject!: (reason: unknown) => void;

  constructor(private readonly options: Options = {}) {
    super({ decodeStrings: false });
    this.engine = new Engine(options);
    this.updates = new Updates(options, this.engine.hints, true);
    this.engine.onBytes = (bytes, stderr) => this.updates.write(bytes, stderr);
    this.engine.takeOverLog = (log) => this.updates.takeOver(log);
    this.updates.live.onFailure = (failure) => this.failures.push(failure);
    this.digest = new Promise((resolve, reject) => Object.assign(this, { resolve, reject }));
    // An error is reported through both `digest` and the error event. Leaving either unhandled must not crash.
    this.digest.catch(() => {});
    this.on('error', () => {});
    this.stderrStream = new MergedStream({
      decodeStrings: false,
      write: (chunk: string | Buffer, encoding, done) => this.writeChunk(chunk, encoding, true, done),
    });
    this.stderrStream.on('error', (error) => this.destroy(error));
    // Last, since a signal that is aborted already destroys the stream at once.
    if (options.signal) addAbortSignal(options.signal, this);
  }

  /** Takes the command's stderr, whose lines are marked. */
  get stderr(): Writable {
    return this.stderrStream;
  }

  /** A digest of the run so far. For a watcher it shows the latest cycle, and names the failures that are gone. */
  snapshot(status: Status = {}): Digest {
    return this.renderSnapshot(this.reportOptions(status));
  }

  /** A digest of the output since the last update. Its text is empty if there was none, or only blank lines. */
  update(status: Status = {}): Digest {
    return toDigest(this.updates.next(this.reportOptions(status)));
  }

  /** An update for a poll: it also repeats what is still true, and is never empty. */
  look(status: LookStatus = {}): Digest {
    const { silentSeconds, full, notes = [] }: LookStatus = { ...this.status, ...status };
    const request = this.reportOptions({ ...status, notes: [...notes, ...silenceNote(silentSeconds)] });
    return full ? this.renderFullLook(request) : toDigest(this.updates.next({ ...request, standsAlone: true }));
  }

  /** Waits from now on for a line, for silence or for the end of the input, whichever comes first. */
  async until({ pattern, quiet, timeout }: UntilOptions = {}): Promise<Until> {
    const patterns = pattern === undefined ? undefined : [pattern];
    checkValues(UNTIL_OPTIONS, { pattern: patterns, quiet, timeout });
    const wait = new Wait({ patterns, quiet, timeout });
    this.waits.add(wait);
    this.updateLineListener();
    if (this.writableFinished || this.destroyed) wait.end('ended');
    await wait.done;
    this.waits.delete(wait);
    this.updateLineListener();
    this.options.signal?.throwIfAborted();
    const { reason, line } = wait.outcome!;
    const status = this.reportOptions({ notes: [...(this.status.notes ?? []), ...wait.notes] });
    return { reason, ...(line && { match: toSighting(line) }), digest: this.renderSnapshot(status, line) };
  }

  override _write(chunk: string | Buffer, encoding: BufferEncoding, done: Done): void {
    this.writeChunk(chunk, encoding, false, done);
  }

  override _final(done: Done): void {
    this.stderrStream.endWithSources();
    const finishDigest = (): void => void this.finishDigest().then(() => done(), done);
    if (this.stderrStream.closed) finishDigest();
    else
      this.stderrStream.once('close', () => {
        if (!this.destroyed) finishDigest();
      });
  }

  override _destroy(error: Error | null, done: Done): void {
    const { signal } = this.options;
    this.stderrStream.destroy();
    for (const wait of this.waits) wait.end('ended');
    if (signal?.aborted) this.reject(signal.reason);
    else if (!this.writableFinished) this.reject(sourceError(this.engine, error ?? 'the stream was closed'));
    done(error);
  }

  private reportOptions(status: Status): ReportOptions {
    return reportOptionsOf({ ...this.status, ...status });
  }

  /** `awaited` is a line that must be shown. */
  private renderSnapshot(request: ReportOptions, awaited?: KeptLine): Digest {
    const latest = this.updates.live.latestLines(1);
    const revise = (draft: Draft): Draft => withAwaited(withLatestLines(withoutLibraryFrames(draft), latest), awaited);
    const render: ReportOptions['render'] = (renderRequest, renderDefault) =>
      request.render?.({ ...renderRequest, revise }, renderDefault) ?? renderDefault({ ...renderRequest, revise });
    return this.preferLatestCycle(toDigest(this.engine.report({ ...request, render })), request, false, awaited);
  }

  /** A snapshot that always has a header and gives the server's address. The next update starts after it. */
  private renderFullLook(request: ReportOptions): Digest {
    const budget = request.budget ?? budgetOf(this.options);
    this.updates.reset();
    const render: ReportOptions['render'] = (renderRequest, renderDefault) =>
      renderBelow([addressLine(this.updates.live.cycles, Infinity)], renderRequest, renderDefault);
    const digest = this.renderSnapshot({ ...request, render });
    if (digest.mode !== 'unchanged') return digest;
    const title = digest.text === '' ? 'no output yet' : 'all output so far';
    const text = briefHeader({ ...request, budget }, title) + digest.text;
    if (sizeOf(request, text) <= budget) return { ...digest, text, mode: 'compacted', outputChars: text.length };
    // The output fits only without a header. A budget just below its size forces a digest.
    return this.renderSnapshot({ ...request, render, budget: sizeOf(request, digest.text) - 1 });
  }

  /** Replaces `whole`, a digest of all the output, with a digest of the latest cycle if that shows the present state. */
  private preferLatestCycle(whole: Digest, request: ReportOptions, hasEnded: boolean, awaited?: KeptLine): Digest {
    const { cycles, cycleStart } = this.updates.live;
    const { budget = budgetOf(this.options), exitCode = this.options.exitCode } = request;
    const isUnfinished = exitCode === undefined ? !hasEnded : exitCode >= STOPPED_EXIT_CODE;
    // If a command ends by itself, the failures of all its cycles count. The exception is a watcher that quit cleanly.
    const isLive = isUnfinished || (!exitCode && cycles.isWatcher && whole.kind === 'log');
    if (!isLive || cycleStart === undefined || (whole.mode === 'unchanged' && !cycles.hadFailures)) return whole;
    const text = this.updates.renderLatestCycle({ ...request, budget, exitCode, awaited }, this.engine.inputChars);
    return { ...whole, text, mode: 'compacted', kind: 'log', reason: 'the latest cycle', outputChars: text.length };
  }

  private async finishDigest(): Promise<void> {
    const { engine, updates } = this;
    const status = this.reportOptions({});
    engine.end();
    updates.end();
    this.emitFailures();
    const whole = toDigest(await finish(engine, this.options, status));
    this.resolve(this.preferLatestCycle(whole, status, !this.status.signal));
  }

  /** Listens to lines only while a wait has a pattern, since a listener turns off the fast path. */
  private updateLineListener(): void {
    const waits = [...this.waits].filter(({ needsLines }) => needsLines);
    this.updates.listen(waits.length > 0 ? (line) => waits.forEach((wait) => wait.checkLine(line)) : undefined);
  }

  private writeChunk(chunk: string | Buffer, encoding: BufferEncoding, stderr: boolean, done: Done): void {
    try {
      const needsDecoding = typeof chunk === 'string' && !/^utf-?8$/i.test(encoding);
      this.engine.write(needsDecoding ? Buffer.from(chunk, encoding) : chunk, stderr);
    } catch (error) {
      return done(error as Error);
    }
    for (const wait of this.waits) wait.resetQuietTimer();
    this.emitFailures();
    done();
  }

  private emitFailures(): void {
    for (const { line } of this.failures.splice(0)) this.emit('failure', toSighting(line));
  }
}

export function createCompactor(options: Options = {}): Compactor {
  return new Compactor({ ...options, exitCode: options.exitCode ?? undefined });
}
