import { readFileSync } from 'node:fs';
import { Script } from 'node:vm';
import { packageFile } from '../package-files.js';

/** V8's bytecode for the bundled command. A Node with another V8 than the build's ignores it. */
export const BYTECODE_FILE = packageFile('dist', 'command.bytecode');

/** The bundled command, as a script whose value is a function of `require`, `__dirname` and `__filename`. */
export function compileBundle(cachedData?: Buffer): Script {
  const filename = packageFile('dist', 'command.cjs');
  const source = `(function (require, __dirname, __filename) {${readFileSync(filename, 'utf8')}\n})`;
  return new Script(source, { filename, cachedData });
}
