import { createRequire } from 'node:module';
import type { XXHash128 } from 'xxhash-addon';

let hasher: typeof XXHash128 | undefined;

/** XXH128, in hex. It hashes code units, since UTF-8 would make all lone surrogates equal. */
export function hashOf(text: string): string {
  hasher ??= createRequire(import.meta.filename)('xxhash-addon').XXHash128 as typeof XXHash128;
  return hasher.hash(Buffer.from(text, 'utf16le')).toString('hex');
}
