#!/usr/bin/env node
// The `weir` executable. Compiling the command's code would take a fifth of a small run, so it starts from bytecode.
import { readFileSync } from 'node:fs';
import { BYTECODE_FILE, startBundle } from './bundle.js';

startBundle(readFileSync(BYTECODE_FILE));
