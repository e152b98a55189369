import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { Script } from 'node:vm';
import { packageFile } from '../package-files.js';

/** V8's bytecode for the bundled command. A Node with another V8 than the build's ignores it. */
export const BYTECODE_FILE = packageFile('dist', 'command.bytecode');

/** Starts the bundled command on this process's arguments. */
export function startBundle(cachedData?: Buffer): Script {
  const filename = packageFile('dist', 'command.cjs');
  const source = `(function (require, __dirname, __filename) {${readFileSync(filename, 'utf8')}\n})`;
  const script = new Script(source, { filename, cachedData });
  script.runInThisContext()(createRequire(filename), packageFile('dist'), filename);
  return script;
}
