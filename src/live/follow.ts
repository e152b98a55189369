// Reads a file, a named pipe or standard input into a Feed, until it ends or the signal is aborted.
import { statSync } from 'node:fs';
import { addAbortSignal, type Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { LINE_FEED } from '../input/text.js';
import type { Feed } from './feed.js';
import { FollowedFile } from './followed-file.js';
import { openToRead } from './pipes.js';
import { readPipe } from './read-pipe.js';

/** Polling also works on network and container mounts, where file watchers get no events. */
const POLL_MS = 100;
/** After an abort, the rest of the file is still read, for at most this long. */
const FINAL_READ_MS = 1000;

function lineFeedsIn(bytes: Buffer): number {
  let count = 0;
  for (let at = bytes.indexOf(LINE_FEED); at >= 0; at = bytes.indexOf(LINE_FEED, at + 1)) count++;
  return count;
}

export class Follower {
  /** What has happened to the file, such as a rotation. The caller clears this once it has been shown. */
  note: string | undefined;
  /** How many of the bytes that the file had at the start are still unread. */
  backlog = 0;

  constructor(
    private readonly feed: Feed,
    private readonly signal: AbortSignal,
  ) {}

  async follow(path: string | undefined, fromEnd = false): Promise<void> {
    if (path === undefined) return this.readStream(process.stdin.on('data', (bytes) => this.feed.write(bytes)));
    const stats = statSync(path, { throwIfNoEntry: false });
    if (stats?.isFIFO()) return this.readStream(readPipe(openToRead(path), (bytes) => this.feed.write(bytes)).resume());
    if (stats && !stats.isFile())
      throw new Error(stats.isDirectory() ? 'it is a folder' : 'it is not a file or a pipe');
    if (!stats) this.setNote(`${path} is not there yet`);
    this.backlog = stats?.size ?? 0;
    const file = new FollowedFile(path);
    return this.readFile(file, path, fromEnd).finally(() => file.close());
  }

  private async readStream(stream: Readable): Promise<void> {
    const { signal } = this;
    await finished(addAbortSignal(signal, stream), { writable: false }).catch((error: unknown) => {
      if (!signal.aborted) throw error;
    });
  }

  private async readFile(file: FollowedFile, path: string, fromEnd: boolean): Promise<void> {
    for (let deadline = Infinity; Date.now() < deadline;) {
      if (this.signal.aborted) deadline = Math.min(deadline, Date.now() + FINAL_READ_MS);
      const chunk = file.read();
      if (typeof chunk === 'string') {
        const lastLine = this.feed.startFile();
        this.setNote(`${path} was ${chunk}${lastLine === undefined ? '' : ` after line ${lastLine}`}`);
      } else if (chunk) this.writeBytes(chunk, fromEnd ? Math.max(0, this.backlog) : 0);
      this.backlog = chunk instanceof Buffer ? this.backlog - chunk.length : 0;
      // The new file's first lines are read at once, so that they come with the notice.
      if (typeof chunk === 'string') continue;
      if (chunk) await nextTurn();
      else if (deadline < Infinity) break;
      else await sleep(POLL_MS);
    }
  }

  /** Skipped lines are still counted, so that line numbers match the file's. */
  private writeBytes(bytes: Buffer, skipped: number): void {
    if (skipped > 0) this.feed.updates.skip(lineFeedsIn(bytes.subarray(0, skipped)));
    if (skipped < bytes.length) this.feed.write(bytes.subarray(skipped));
  }

  private setNote(note: string): void {
    this.note = note;
    this.feed.requestEarlyUpdate();
  }
}
