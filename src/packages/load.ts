import { createRequire } from 'node:module';
import required from './required.cjs';

type Packages = { [Name in keyof typeof required]: ReturnType<(typeof required)[Name]> };

const loaded: Partial<Packages> = {};

/**
 * In an application that is bundled as an ES module, packages look for a global `require` to reach Node's own modules
 * and native code. This defines it only while a package loads, so that the application need not supply it.
 */
function withGlobalRequire<T>(work: () => T): T {
  if ('require' in globalThis) return work();
  // A CommonJS bundle has an empty `import.meta`.
  Reflect.set(globalThis, 'require', createRequire(import.meta.filename ?? __filename));
  try {
    return work();
  } finally {
    Reflect.deleteProperty(globalThis, 'require');
  }
}

/** A package, loaded on its first use so that other runs start sooner. */
export function load<Name extends keyof Packages>(name: Name): Packages[Name] {
  return (loaded[name] ??= withGlobalRequire(required[name] as () => Packages[Name]));
}
