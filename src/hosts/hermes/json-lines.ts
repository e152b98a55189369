import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream';
import { load } from '../../packages/load.js';

/** split2 searches all that it holds with each chunk, so the chunks of a long line reach it as one. */
async function* endingLines(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const held: Buffer[] = [];
  for await (const chunk of chunks) {
    held.push(chunk);
    if (chunk.includes('\n')) yield Buffer.concat(held.splice(0));
  }
  yield Buffer.concat(held);
}

/** The lines of a JSON Lines file, or of standard input for `-`. `readline` would also end one at U+2028. */
export async function* jsonLinesIn(path: string): AsyncGenerator<string> {
  const input = path === '-' ? process.stdin : createReadStream(path);
  // A fault destroys the last stream, and so reaches the loop.
  for await (const line of pipeline(input, endingLines, load('split2')('\n'), () => {})) {
    // This also removes a byte order mark.
    const text = (line as string).trim();
    if (text !== '') yield text;
  }
}
