import { BLOCK_BYTES } from './scan.js';
import { charBoundary } from './text.js';

/** A string of this length takes at most `BLOCK_BYTES` in UTF-8. */
const BLOCK_CHARS = Math.floor(BLOCK_BYTES / 3) - 1;

/** Turns the chunks of one stream, strings or bytes in any encoding, into UTF-8 slices of at most `BLOCK_BYTES`. */
export class ChunkEncoder {
  private readonly decoder: InstanceType<typeof TextDecoder> | undefined;
  /** The first half of a surrogate pair that a chunk ended on. */
  private pendingSurrogate = '';

  constructor(
    private readonly emit: (bytes: Buffer) => void,
    encoding?: string,
  ) {
    const decoder = encoding === undefined ? undefined : new TextDecoder(encoding);
    this.decoder = decoder?.encoding === 'utf-8' ? undefined : decoder;
  }

  write(chunk: string | Uint8Array): void {
    if (typeof chunk === 'string') return this.writeText(chunk);
    for (let at = 0; at < chunk.length; at += BLOCK_BYTES) {
      const bytes = Buffer.from(chunk.buffer, chunk.byteOffset + at, Math.min(BLOCK_BYTES, chunk.length - at));
      if (this.decoder) this.writeText(this.decoder.decode(bytes, { stream: true }));
      else this.emit(bytes);
    }
  }

  end(): void {
    const rest = this.pendingSurrogate + (this.decoder?.decode() ?? '');
    if (rest !== '') this.emit(Buffer.from(rest));
  }

  private writeText(chunk: string): void {
    const text = this.pendingSurrogate + chunk;
    this.pendingSurrogate = /[\ud800-\udbff]/.test(text.slice(-1)) ? text.slice(-1) : '';
    const length = text.length - this.pendingSurrogate.length;
    for (let at = 0, end; at < length; at = end) {
      end = charBoundary(text, Math.min(length, at + BLOCK_CHARS));
      if (length - end === 1) end = length;
      this.emit(Buffer.from(text.slice(at, end)));
    }
  }
}
