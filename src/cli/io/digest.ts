// Prints the digests of `weir run` and `weir tail`.
import { isatty } from 'node:tty';
import { type Digest, toDigest } from '../../digest/digest.js';
import { print, printError } from './output.js';

/** A terminal echoes Ctrl-C as `^C`, and the digest should not start on that line. */
export function endLineOnInterrupt(): void {
  if (isatty(2)) process.once('SIGINT', () => printError('\n'));
}

/** `facts` go only into JSON. Returns false if the reader has gone. */
export function printDigest(digest: Digest, json: boolean | undefined, facts: object): boolean {
  return print(json ? `${JSON.stringify({ ...toDigest(digest), ...facts })}\n` : digest.text);
}
