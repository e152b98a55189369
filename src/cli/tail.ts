import { statSync } from 'node:fs';
import { addAbortSignal, type Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { exitCodeOf } from '../live/child.js';
import { Feed } from '../live/feed.js';
import { FollowedFile } from '../live/followed-file.js';
import { openToRead, readPipe } from '../live/pipes.js';
import { OUTPUT_SETTINGS, READING_SETTINGS } from '../settings/engine.js';
import { UPDATE_SETTINGS } from '../settings/live.js';
import type { Values } from '../settings/setting.js';
import { defineCommand } from './command.js';
import { limitHeapGrowth } from './heap.js';
import { openInput } from './input.js';
import { cannot } from './output.js';
import { endLineOnInterrupt, onStopSignal, printDigest, updateOrNotice } from './updates.js';

// Without `kind`, since live output is always read as a log.
const { budget, focus, keepPatterns, dropPatterns, encoding } = READING_SETTINGS;
const SETTINGS = { ...UPDATE_SETTINGS, budget, focus, keepPatterns, dropPatterns, encoding, ...OUTPUT_SETTINGS };
/** Asking works on network and container mounts too, where a watcher is told nothing. */
const POLL_MS = 100;
/** A signal is followed by one more look at the file, for this long at most. */
const LAST_LOOK_MS = 1000;

class Tail {
  readonly stop = new AbortController();
  private readonly feed: Feed;
  /** What has happened to the file since the last update. */
  private note: string | undefined;
  /** How much of what the file held at the start is still to be read. The first update waits for it. */
  private backlog = 0;

  constructor(private readonly options: Values<typeof SETTINGS>) {
    this.feed = new Feed(options, () => this.backlog <= 0 && this.publish());
  }

  async follow(path: string | undefined): Promise<void> {
    if (path === undefined) {
      openInput(undefined);
      return this.readStream(process.stdin.on('data', (bytes) => this.feed.write(bytes)));
    }
    const stats = statSync(path, { throwIfNoEntry: false });
    if (stats?.isFIFO()) return this.readStream(readPipe(openToRead(path), (bytes) => this.feed.write(bytes)).resume());
    if (stats && !stats.isFile())
      throw new Error(stats.isDirectory() ? 'it is a folder' : 'it is not a file or a pipe');
    if (!stats) this.notice(`${path} is not there yet`);
    this.backlog = stats?.size ?? 0;
    return this.readFile(path);
  }

  end(): void {
    this.feed.end();
    this.publish();
  }

  private async readStream(stream: Readable): Promise<void> {
    const { signal } = this.stop;
    await finished(addAbortSignal(signal, stream), { writable: false }).catch((error: unknown) => {
      if (!signal.aborted) throw error;
    });
  }

  private async readFile(path: string): Promise<void> {
    const file = new FollowedFile(path);
    for (let deadline = Infinity; Date.now() < deadline;) {
      if (this.stop.signal.aborted) deadline = Math.min(deadline, Date.now() + LAST_LOOK_MS);
      const news = file.read();
      if (typeof news === 'string') {
        const lastLine = this.feed.startFile();
        this.notice(`${path} was ${news}${lastLine === undefined ? '' : ` after line ${lastLine}`}`);
      } else if (news) this.feed.write(news);
      this.backlog = news instanceof Buffer ? this.backlog - news.length : 0;
      // The new file's first lines are read at once, so that they come with the notice.
      if (typeof news === 'string') continue;
      if (news) await nextTurn();
      else if (deadline < Infinity) break;
      else await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    }
    file.close();
  }

  private notice(note: string): void {
    this.note = note;
    this.feed.hurry();
  }

  private publish(): boolean {
    const { feed, note, options } = this;
    const update = note ? updateOrNotice(feed.updates, { notes: [note], budget: options.budget }) : feed.updates.next();
    this.note = undefined;
    if (update.text !== '' && !printDigest(update, options.json, {})) this.stop.abort();
    return update.text !== '';
  }
}

export const command = defineCommand({
  settings: SETTINGS,
  maxOperands: 1,
  async run(options, [file]) {
    const path = file === '-' || file === '/dev/stdin' ? undefined : file;
    const tail = new Tail(options);
    let exitCode = 0;
    endLineOnInterrupt();
    onStopSignal((signal) => {
      exitCode = exitCodeOf(signal);
      tail.stop.abort();
    });
    await limitHeapGrowth();
    try {
      await tail.follow(path);
    } catch (error) {
      throw path === undefined ? error : cannot(`read ${path}`, error);
    } finally {
      tail.end();
    }
    return exitCode;
  },
});
