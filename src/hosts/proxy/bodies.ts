import type { IncomingMessage } from 'node:http';
import { pipeline, type Readable, type Transform } from 'node:stream';
import { createBrotliDecompress, createGunzip, createInflate } from 'node:zlib';

/** A larger request or reply passes unread. A window of a million tokens takes a few megabytes, and images the rest. */
export const MAX_BODY_BYTES = 64 << 20;

export type Body = Buffer | AsyncIterable<Buffer | string>;

const DECOMPRESSORS = new Map<string, () => Transform>([
  ['gzip', createGunzip],
  ['deflate', createInflate],
  ['br', createBrotliDecompress],
]);

export const isCompressed = ({ headers }: IncomingMessage): boolean =>
  (headers['content-encoding'] ?? 'identity') !== 'identity';

/** Undefined if the encoding is not known. An error reaches whoever reads the stream. */
export function decompressed(message: IncomingMessage): Readable | undefined {
  if (!isCompressed(message)) return message;
  const create = DECOMPRESSORS.get(message.headers['content-encoding']!);
  return create && pipeline(message, create(), () => {});
}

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
