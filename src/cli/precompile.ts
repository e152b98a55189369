// The last step of the build: it writes the bytecode that launch.ts starts from.
import { writeFileSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { BYTECODE_FILE, compileBundle } from './bundle.js';

// V8 compiles a function only when it is first called, and accepts bytecode only from a run with its own flags.
setFlagsFromString('--no-lazy');
const script = compileBundle();
setFlagsFromString('--lazy');
writeFileSync(BYTECODE_FILE, script.createCachedData());
