import { Feed } from '../../live/feed.js';
import { limitHeapGrowth } from '../v8-flags.js';
import type { Job } from './job.js';
import { isBackedUp } from '../io/output.js';
import { printDigest } from '../io/digest.js';

/** `weir run --follow`: prints updates while the command runs, and gives its exit code. */
export async function follow(job: Job): Promise<number> {
  const { budget, label, json } = job.options;
  const readerGone = new AbortController();
  let isFirst = true;
  const feed: Feed = new Feed(job.options, () => {
    // New output stays in the feed's bounded stores until the reader of stdout has caught up.
    if (isBackedUp()) {
      feed.requestEarlyUpdate();
      return false;
    }
    const notes = ['still running', ...(isFirst || job.copy?.error ? job.copyNotes() : [])];
    const update = feed.updates.next({ notes, command: isFirst ? label : undefined });
    if (update.text === '') return false;
    isFirst = false;
    const hasReader = printDigest(update, json, { running: true });
    if (!hasReader) readerGone.abort();
    return true;
  });
  feed.onBytes = (bytes, stderr) => job.copy?.write(bytes, stderr);
  const take = (bytes: Buffer, stderr: boolean): void => {
    void limitHeapGrowth();
    feed.write(bytes, stderr);
  };
  const { status, facts } = job.finish(await job.run(take, readerGone.signal).finally(() => feed.end()));
  printDigest(feed.updates.nextOrHeader({ ...status, command: label, budget }), json, facts);
  return status.exitCode;
}
