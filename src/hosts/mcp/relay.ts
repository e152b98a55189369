import { Transform, type TransformCallback } from 'node:stream';
import { LINE_FEED } from '../../input/text.js';

/** A message is held several times over while it is rewritten. A longer one flows through unread. */
const MAX_MESSAGE_BYTES = 64 << 20;

type Stage = (chunks: AsyncIterable<Buffer>) => AsyncGenerator<Buffer | string>;

/**
 * A stage of a pipeline that passes lines on byte for byte, unless `look` gives another text, which may be empty.
 * It takes no more input while its output waits. split2 would decode each line, and drop its ending.
 */
export function relay(look: (line: Buffer) => Promise<string | undefined> | string | undefined): Stage {
  return async function* (chunks) {
    let held: Buffer[] = [];
    let bytes = 0;
    for await (const chunk of chunks) {
      for (let start = 0; start < chunk.length;) {
        const end = chunk.indexOf(LINE_FEED, start) + 1;
        held.push(chunk.subarray(start, (start = end || chunk.length)));
        bytes += held.at(-1)!.length;
        if (bytes > MAX_MESSAGE_BYTES) yield* held.splice(0);
        else if (end) {
          const line = Buffer.concat(held);
          held = [];
          yield (await look(line)) ?? line;
        }
        if (end) bytes = 0;
      }
    }
    yield* held;
  };
}

/** What goes to the client: the server's messages, and the proxy's own between them. */
export class Outbox extends Transform {
  private readonly own: string[] = [];
  /** A message that is too long to hold comes in pieces. */
  private isInMessage = false;

  send(line: string): void {
    this.own.push(line);
    this.pushOwn();
  }

  override _transform(chunk: Buffer, _: string, done: TransformCallback): void {
    this.push(chunk);
    this.isInMessage = chunk.at(-1) !== LINE_FEED;
    this.pushOwn();
    done();
  }

  private pushOwn(): void {
    if (this.isInMessage || this.writableEnded) return;
    for (const line of this.own.splice(0)) this.push(line);
  }
}
