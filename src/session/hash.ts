import type { XXHash } from 'xxhash-addon';
import { load } from '../packages/load.js';

/** XXH128, in hex. It hashes code units, since UTF-8 would make all lone surrogates equal. */
export function hashOf(text: string): string {
  return load('xxhash-addon').XXHash128.hash(Buffer.from(text, 'utf16le')).toString('hex');
}

/** Starts a hash of bytes that come in chunks. */
export const startHash = (): XXHash => new (load('xxhash-addon').XXHash128)(Buffer.alloc(8));
