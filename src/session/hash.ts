import type { XXHash } from 'xxhash-addon';
import { load } from '../packages/load.js';

/** Most texts are hashed in one shared buffer, since making a buffer takes longer than hashing does. */
const SHARED_CHARS = 1 << 16;
const BYTES_PER_CHAR = 2;
let shared: Buffer | undefined;

/** XXH128, in hex. It hashes code units, since UTF-8 would make all lone surrogates equal. */
export function hashOf(text: string): string {
  shared ??= Buffer.allocUnsafe(SHARED_CHARS * BYTES_PER_CHAR);
  const bytes =
    text.length > SHARED_CHARS ? Buffer.from(text, 'utf16le') : shared.subarray(0, shared.write(text, 'utf16le'));
  return load('xxhash-addon').XXHash128.hash(bytes).toString('hex');
}

/** Starts a hash of bytes that come in chunks. */
export const startHash = (): XXHash => new (load('xxhash-addon').XXHash128)(Buffer.alloc(8));
