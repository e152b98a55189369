// The last step of the build. It runs the command on a sample log, and saves the bytecode of the functions that ran.
import { writeFileSync } from 'node:fs';
import { BYTECODE_FILE, startBundle } from './bundle.js';

const script = startBundle();
process.on('exit', () => writeFileSync(BYTECODE_FILE, script.createCachedData()));
