import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream';
import { load } from '../../packages/load.js';

/** Joins the chunks of a long line. split2 would search its whole buffer again for each chunk, which is quadratic. */
async function* joinPartialLines(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const pending: Buffer[] = [];
  for await (const chunk of chunks) {
    pending.push(chunk);
    if (chunk.includes('\n')) yield Buffer.concat(pending.splice(0));
  }
  yield Buffer.concat(pending);
}

/**
 * The lines of a JSON Lines file, or of standard input for `-`. `readline` is not used, since it also splits at U+2028.
 */
export async function* jsonLinesIn(path: string): AsyncGenerator<string> {
  const input = path === '-' ? process.stdin : createReadStream(path);
  // An error in any stream destroys the last one, so the loop throws it and the callback has nothing to do.
  for await (const line of pipeline(input, joinPartialLines, load('split2')('\n'), () => {})) {
    // This also removes a byte order mark.
    const text = (line as string).trim();
    if (text !== '') yield text;
  }
}
