import { addAbortSignal, type Readable, Writable } from 'node:stream';
import { finish, type Options, sourceError } from './compact.js';
import { type Digest, toDigest } from '../digest/digest.js';
import { Engine, type ReportOptions } from './engine.js';
import { Updates } from './updates.js';

/** Facts that are known only as a process runs or ends. */
export type Status = Pick<ReportOptions, 'exitCode' | 'notes' | 'budget' | 'measure'>;

type Done = (error?: Error | null) => void;

/**
 * A stream to write output into. Ending it ends the input, once a stream that is piped to `stderr` has ended too.
 * It emits `failure` after a write that held a kind of failure which it had not seen before.
 */
export class Compactor extends Writable {
  /** Takes the command's stderr, whose lines are marked and have a store of their own. */
  readonly stderr: Writable;
  /** The digest of everything, once the input has ended. */
  readonly digest: Promise<Digest>;
  /** Goes into every later digest. Set it before `end()` to add an exit code that was not known at the start. */
  status: Status = {};
  private readonly engine: Engine;
  private readonly updates: Updates;
  private readonly stderrSources = new Set<Readable>();
  private resolve!: (digest: Digest) => void;
  private reject!: (reason: unknown) => void;

  constructor(private readonly options: Options = {}) {
    super({ decodeStrings: false });
    this.engine = new Engine(options);
    this.updates = new Updates(this.engine.hints, options);
    this.engine.onBytes = (bytes, stderr) => this.updates.write(bytes, stderr);
    this.digest = new Promise((resolve, reject) => Object.assign(this, { resolve, reject }));
    // A fault reaches the user through `digest` or the error event, and neither needs to be watched for the other's sake.
    this.digest.catch(() => {});
    this.on('error', () => {});
    this.stderr = new Writable({
      decodeStrings: false,
      write: (chunk: string | Buffer, encoding, done) => this.take(chunk, encoding, true, done),
    });
    this.stderr.on('pipe', (source) => this.waitFor(source)).on('error', (error) => this.destroy(error));
    // Last, since a signal that is aborted already destroys the stream at once.
    if (options.signal) addAbortSignal(options.signal, this);
  }

  /** A digest of everything so far. */
  snapshot(status: Status = {}): Digest {
    return toDigest(this.engine.report({ ...this.status, ...status }));
  }

  /** A digest of what came since the last update. Its text is empty if nothing did, or only blank lines. */
  update(status: Status = {}): Digest {
    return this.updates.next({ ...this.status, ...status });
  }

  override _write(chunk: string | Buffer, encoding: BufferEncoding, done: Done): void {
    this.take(chunk, encoding, false, done);
  }

  override _final(done: Done): void {
    const conclude = (): void => {
      this.updates.end();
      finish(this.engine, this.options, this.status).then((report) => {
        this.resolve(toDigest(report));
        done();
      }, done);
    };
    if (this.stderrSources.size === 0) this.stderr.end();
    if (this.stderr.closed) conclude();
    else this.stderr.once('close', () => this.destroyed || conclude());
  }

  override _destroy(error: Error | null, done: Done): void {
    const { signal } = this.options;
    this.stderr.destroy();
    if (signal?.aborted) this.reject(signal.reason);
    else if (!this.writableFinished) this.reject(sourceError(this.engine, error ?? 'the stream was closed'));
    done(error);
  }

  /** A source that fails, is unpiped or was piped with `end: false` never ends `stderr`, and must not hold up the digest. */
  private waitFor(source: Readable): void {
    const release = (): void => {
      this.stderrSources.delete(source);
      if (this.stderrSources.size === 0 && this.writableEnded) this.stderr.end();
    };
    if (source.readableEnded || source.destroyed) return;
    this.stderrSources.add(source);
    source.once('end', release).once('close', release);
    this.stderr.on('unpipe', (unpiped) => unpiped === source && release());
  }

  private take(chunk: string | Buffer, encoding: BufferEncoding, stderr: boolean, done: Done): void {
    const known = this.updates.failureKinds;
    try {
      const isCoded = typeof chunk === 'string' && !/^utf-?8$/i.test(encoding);
      this.engine.write(isCoded ? Buffer.from(chunk, encoding) : chunk, stderr);
    } catch (error) {
      return done(error as Error);
    }
    if (this.updates.failureKinds > known) this.emit('failure');
    done();
  }
}

export function createCompactor(options: Options = {}): Compactor {
  return new Compactor(options);
}
