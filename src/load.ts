import { createRequire } from 'node:module';

interface Packages {
  highland: typeof import('highland');
  'node-sqlite3-wasm': typeof import('node-sqlite3-wasm');
  'p-timeout': typeof import('p-timeout');
  'stream-json/core/parser.js': typeof import('stream-json/core/parser.js');
  tokenx: typeof import('tokenx');
  'xxhash-addon': typeof import('xxhash-addon');
}

const loaded: Partial<Packages> = {};

/**
 * A package, loaded on its first use so that other runs start sooner. `import()` would not do: most callers are
 * synchronous, and the bundled command would take a whole ES module for its default export.
 */
export function load<Name extends keyof Packages>(name: Name): Packages[Name] {
  return (loaded[name] ??= createRequire(import.meta.filename)(name)) as Packages[Name];
}
