import type { Readable } from 'node:stream';

/** A larger request or reply passes unread. A window of a million tokens takes a few megabytes, and images the rest. */
export const MAX_BODY_BYTES = 64 << 20;

export type Body = Buffer | AsyncIterable<Buffer | string>;

/** Gives the whole body, or a stream of it if it is past the limit. */
export async function readBody(stream: Readable): Promise<Body> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of stream.iterator({ destroyOnReturn: false })) {
    chunks.push(chunk);
    bytes += chunk.length;
    if (bytes > MAX_BODY_BYTES) return joined(chunks, stream);
  }
  return Buffer.concat(chunks);
}

async function* joined(start: Buffer[], rest: Readable): AsyncGenerator<Buffer> {
  yield* start.splice(0);
  yield* rest;
}
