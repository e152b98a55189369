import { Transform, type TransformCallback } from 'node:stream';
import { LINE_FEED } from '../../input/text.js';

/** Rewriting a message takes several copies of it in memory, so a longer message passes through unparsed. */
const MAX_MESSAGE_BYTES = 64 << 20;

type Stage = (chunks: AsyncIterable<Buffer>) => AsyncGenerator<Buffer | string>;

/**
 * A pipeline stage that forwards lines byte for byte, unless `replace` returns another text, which may be empty. It
 * respects backpressure. split2 is not used because it would decode each line and drop its line ending.
 */
export function relay(replace: (line: Buffer) => Promise<string | undefined> | string | undefined): Stage {
  return async function* (chunks) {
    let pending: Buffer[] = [];
    let lineBytes = 0;
    for await (const chunk of chunks) {
      for (let start = 0; start < chunk.length;) {
        const lineFeed = chunk.indexOf(LINE_FEED, start);
        const endsLine = lineFeed >= 0;
        const end = endsLine ? lineFeed + 1 : chunk.length;
        pending.push(chunk.subarray(start, end));
        lineBytes += end - start;
        start = end;
        if (lineBytes > MAX_MESSAGE_BYTES) yield* pending.splice(0);
        else if (endsLine) {
          const line = Buffer.concat(pending);
          pending = [];
          yield (await replace(line)) ?? line;
        }
        if (endsLine) lineBytes = 0;
      }
    }
    yield* pending;
  };
}

/** The stream to the client: the server's messages, with the proxy's own inserted between them. */
export class Outbox extends Transform {
  private readonly ownMessages: string[] = [];
  /** True in the middle of a message that is too long to buffer, and so arrives in several chunks. */
  private isInMessage = false;

  send(line: string): void {
    this.ownMessages.push(line);
    this.flushOwnMessages();
  }

  override _transform(chunk: Buffer, _: string, done: TransformCallback): void {
    this.push(chunk);
    this.isInMessage = chunk.at(-1) !== LINE_FEED;
    this.flushOwnMessages();
    done();
  }

  private flushOwnMessages(): void {
    if (this.isInMessage || this.writableEnded) return;
    for (const line of this.ownMessages.splice(0)) this.push(line);
  }
}
