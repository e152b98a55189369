import { addAbortSignal, Writable } from 'node:stream';
import { type Digest, toDigest } from '../digest/digest.js';
import { clip } from '../digest/markers.js';
import { UNTIL_OPTIONS } from '../settings/live.js';
import { checkValues } from '../settings/setting.js';
import type { DistinctFailure, KeptLine } from '../signals/findings.js';
import { finish, type Options, sourceError } from './compact.js';
import { MergedStream } from './live/merged-stream.js';
import { Wait, type WaitEnd } from './live/wait.js';
import { checked, type LookStatus, type Status, Watch } from './live/watch.js';

export type { LookStatus, Status };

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
  /** Waits until nothing has come for so many seconds. */
  quiet?: number | undefined;
  /** Gives up after so many seconds. */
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

const sightingOf = (line: KeptLine): Sighting => ({
  line: line.number,
  text: clip(line, Infinity),
  stderr: line.stderr,
});

/**
 * A stream to write output into. Ending it ends the input, once the streams that are piped to `stderr` have ended too.
 * After a write it emits `failure` for each failure in it that is new, or was over and has returned.
 */
export class Compactor extends Writable {
  declare on: Listen<this>;
  declare once: Listen<this>;
  declare off: Listen<this>;
  /** The digest of everything, once the input has ended. */
  readonly digest: Promise<Digest>;
  /** Goes into every later digest. Set it before `end()` to add an exit code that was not known at the start. */
  status: Status = {};
  private readonly errors: MergedStream;
  private readonly watch: Watch;
  private readonly waits = new Set<Wait>();
  private failures: DistinctFailure[] = [];
  private resolve!: (digest: Digest) => void;
  private reject!: (reason: unknown) => void;

  constructor(private readonly options: Options = {}) {
    super({ decodeStrings: false });
    this.watch = new Watch(options);
    this.watch.updates.live.onFailure = (finding) => this.failures.push(finding);
    this.digest = new Promise((resolve, reject) => Object.assign(this, { resolve, reject }));
    // A fault reaches the user through `digest` or the error event, and neither needs to be watched for the other's sake.
    this.digest.catch(() => {});
    this.on('error', () => {});
    this.errors = new MergedStream({
      decodeStrings: false,
      write: (chunk: string | Buffer, encoding, done) => this.take(chunk, encoding, true, done),
    });
    this.errors.on('error', (error) => this.destroy(error));
    // Last, since a signal that is aborted already destroys the stream at once.
    if (options.signal) addAbortSignal(options.signal, this);
  }

  /** Takes the command's stderr, whose lines are marked. */
  get stderr(): Writable {
    return this.errors;
  }

  /** A digest of the run so far. Of a watcher it gives the latest cycle, and names the failures that are over. */
  snapshot(status: Status = {}): Digest {
    return this.watch.snapshot(checked({ ...this.status, ...status }));
  }

  /** A digest of what came since the last update. Its text is empty if nothing did, or only blank lines. */
  update(status: Status = {}): Digest {
    return toDigest(this.watch.updates.next(checked({ ...this.status, ...status })));
  }

  /** An update that stands alone, for a poll: it also tells what still holds, and is never empty. */
  look(status: LookStatus = {}): Digest {
    return this.watch.look({ ...this.status, ...status });
  }

  /** Waits from now on for a line, for silence or for the end of the input, whichever comes first. */
  async until({ pattern, quiet, timeout }: UntilOptions = {}): Promise<Until> {
    const patterns = pattern === undefined ? undefined : [pattern];
    checkValues(UNTIL_OPTIONS, { pattern: patterns, quiet, timeout });
    const wait = new Wait({ patterns, quiet, timeout });
    this.waits.add(wait);
    this.passLines();
    if (this.writableFinished || this.destroyed) wait.end('ended');
    await wait.done;
    this.waits.delete(wait);
    this.passLines();
    this.options.signal?.throwIfAborted();
    const { reason, line } = wait.outcome!;
    const status = checked({ ...this.status, notes: [...(this.status.notes ?? []), ...wait.notes] });
    return { reason, ...(line && { match: sightingOf(line) }), digest: this.watch.snapshot(status, line) };
  }

  override _write(chunk: string | Buffer, encoding: BufferEncoding, done: Done): void {
    this.take(chunk, encoding, false, done);
  }

  override _final(done: Done): void {
    this.errors.endWithSources();
    const conclude = (): void => void this.conclude().then(() => done(), done);
    if (this.errors.closed) conclude();
    else this.errors.once('close', () => this.destroyed || conclude());
  }

  override _destroy(error: Error | null, done: Done): void {
    const { signal } = this.options;
    this.errors.destroy();
    for (const wait of this.waits) wait.end('ended');
    if (signal?.aborted) this.reject(signal.reason);
    else if (!this.writableFinished) this.reject(sourceError(this.watch.engine, error ?? 'the stream was closed'));
    done(error);
  }

  private async conclude(): Promise<void> {
    const { engine, updates } = this.watch;
    const status = checked(this.status);
    engine.end();
    updates.end();
    this.announce();
    const whole = toDigest(await finish(engine, this.options, status));
    this.resolve(this.watch.present(whole, status, !this.status.signal));
  }

  /** Lines are only counted where they can be, unless a pattern must see them. */
  private passLines(): void {
    const waits = [...this.waits].filter(({ needsLines }) => needsLines);
    this.watch.updates.listen(waits.length > 0 ? (line) => waits.forEach((wait) => wait.see(line)) : undefined);
  }

  private take(chunk: string | Buffer, encoding: BufferEncoding, stderr: boolean, done: Done): void {
    try {
      const isCoded = typeof chunk === 'string' && !/^utf-?8$/i.test(encoding);
      this.watch.engine.write(isCoded ? Buffer.from(chunk, encoding) : chunk, stderr);
    } catch (error) {
      return done(error as Error);
    }
    for (const wait of this.waits) wait.resetQuietTimer();
    this.announce();
    done();
  }

  private announce(): void {
    for (const { line } of this.failures.splice(0)) this.emit('failure', sightingOf(line));
  }
}

export function createCompactor(options: Options = {}): Compactor {
  return new Compactor({ ...options, exitCode: options.exitCode ?? undefined });
}
