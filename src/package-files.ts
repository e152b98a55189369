import { join } from 'node:path';

/** The path of a file that ships with Weir. This module and the bundled command both sit directly in dist/. */
export function packageFile(...parts: string[]): string {
  return join(import.meta.dirname, '..', ...parts);
}
