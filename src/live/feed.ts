// Takes live output, and schedules its updates. No timer runs while there is no new output.
import { ChunkEncoder } from '../input/chunks.js';
import { LineEnds } from '../input/line-ends.js';
import { load } from '../packages/load.js';
import type { EngineOptions } from '../engine/options.js';
import { timerMs } from '../settings/setting.js';
import { Updates } from '../engine/live/updates.js';

/** An early update waits this long, so that a failure comes with the trace that follows it. */
const SETTLE_MS = 100;
/** At most three updates a second. A longer pause could delay a failure by over half a second. */
const MIN_GAP_MS = 334;

/** The first output, a new failure and a resolved one are `urgent`. */
type Urgency = 'routine' | 'urgent';

export class Feed {
  readonly updates: Updates;
  /** Also receives every chunk of the input, as UTF-8. */
  onBytes: ((bytes: Buffer, stderr: boolean) => void) | undefined;
  private readonly lineEnds = new LineEnds((bytes) => this.writeBytes(bytes, false));
  private readonly stdout: ChunkEncoder;
  private readonly stderr: ChunkEncoder;
  private readonly queues: Record<Urgency, Highland.Stream<Urgency>>;
  /** The queues that already have a request, so that a flood of output adds no more. */
  private readonly waiting = new Set<Urgency>();
  private hasPublished = false;
  private hasEnded = false;

  /** `publish` is called when an update is due, and returns whether there was one to show. */
  constructor(options: EngineOptions & { interval: number }, publish: () => boolean) {
    this.updates = new Updates(options);
    this.updates.live.onFailure = () => this.schedule('urgent');
    this.stdout = new ChunkEncoder((bytes) => this.lineEnds.write(bytes), options.encoding);
    this.stderr = new ChunkEncoder((bytes) => this.writeBytes(bytes, true), options.encoding);
    const highland = load('highland');
    const { routine, urgent } = (this.queues = { routine: highland<Urgency>(), urgent: highland<Urgency>() });
    highland([
      routine.batchWithTimeOrCount(timerMs(options.interval), Infinity),
      urgent.batchWithTimeOrCount(SETTLE_MS, Infinity),
    ])
      .merge()
      .consume((_error, batch, _push, next) => {
        if (this.hasEnded || highland.isNil(batch)) return next();
        for (const urgency of batch) this.waiting.delete(urgency);
        const wasShown = publish();
        if (!wasShown) return next();
        this.hasPublished = true;
        // Highland's own `ratelimit` would hold back an update even after a long silence.
        setTimeout(next, MIN_GAP_MS).unref();
      })
      .resume();
  }

  /** Holds no reference to the chunk afterwards. */
  write(chunk: Uint8Array, stderr = false): void {
    (stderr ? this.stderr : this.stdout).write(chunk);
  }

  /** See `Updates.startFile`. */
  startFile(): number | undefined {
    this.stdout.end();
    this.lineEnds.end();
    return this.updates.startFile();
  }

  /** Requests an early update, for an event other than new output. */
  requestEarlyUpdate(): void {
    // Highland drops what is written to a batch while it hands that batch on.
    queueMicrotask(() => this.schedule('urgent'));
  }

  /** Ends the input and the timers. The caller takes the last update itself. */
  end(): void {
    this.stdout.end();
    this.lineEnds.end();
    this.stderr.end();
    this.updates.end();
    this.hasEnded = true;
    for (const queue of Object.values(this.queues)) queue.end();
  }

  private writeBytes(bytes: Buffer, stderr: boolean): void {
    const { cycles } = this.updates.live;
    const failures = cycles.findings.size;
    this.updates.write(bytes, stderr);
    this.onBytes?.(bytes, stderr);
    this.schedule(!this.hasPublished || (failures > 0 && cycles.findings.size === 0) ? 'urgent' : 'routine');
  }

  private schedule(urgency: Urgency): void {
    if (this.hasEnded || this.waiting.has(urgency)) return;
    this.waiting.add(urgency);
    this.queues[urgency].write(urgency);
  }
}
