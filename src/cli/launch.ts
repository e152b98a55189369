#!/usr/bin/env node
// The `weir` executable. Parsing the command's code would take a fifth of a small run, so it starts from bytecode.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { BYTECODE_FILE, compileBundle } from './bundle.js';

const start = compileBundle(readFileSync(BYTECODE_FILE)).runInThisContext();
start(createRequire(import.meta.filename), import.meta.dirname, import.meta.filename);
