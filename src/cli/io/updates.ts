import { isatty } from 'node:tty';
import { type Digest, toDigest } from '../../digest/digest.js';
import { briefHeader, type UpdateOptions } from '../../engine/small-update.js';
import type { Update, Updates } from '../../engine/updates.js';
import { print, printError } from './output.js';

/** The next update. When no output is new, it is a header that holds only the news in `status`. */
export function updateOrNotice(updates: Updates, status: UpdateOptions): Update {
  const update = updates.next(status);
  if (update.text !== '') return update;
  const text = briefHeader(status);
  return { ...update, text, outputChars: text.length };
}

/** A terminal echoes Ctrl-C as `^C`, and the digest should not start on that line. */
export function endLineOnInterrupt(): void {
  if (isatty(2)) process.once('SIGINT', () => printError('\n'));
}

/** `facts` go only into JSON. Returns false if the reader has gone. */
export function printDigest(digest: Digest, json: boolean | undefined, facts: object): boolean {
  return print(json ? `${JSON.stringify({ ...toDigest(digest), ...facts })}\n` : digest.text);
}
