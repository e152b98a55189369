import { createRequire } from 'node:module';
import { join } from 'node:path';

/** The path of a file that ships with Weir. Only commands may use it: an application's bundle holds no such files. */
export function packageFile(...parts: string[]): string {
  return join(createRequire(import.meta.filename).resolve('weir/package.json'), '..', ...parts);
}
