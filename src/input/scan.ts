import { isAscii } from 'node:buffer';
import { readFileSync } from 'node:fs';
import { packageFile } from '../package-files.js';

/** The most bytes that one scan takes. It matches the buffer in assembly/scan.ts. */
export const BLOCK_BYTES = 256 << 10;

/** The fields of a line's record, each a 32-bit integer. */
export const enum Field {
  /** The offset just past the line feed. */
  End,
  /** The line's form: a hash of it without its colours, and without words that hold a digit or a slash. */
  FormLow,
  FormHigh,
  /** A rough hash of its letters. Among lines of one form, it tells one path or name from another. */
  Detail,
  /** Not zero if the line may need terminal clean-up. */
  Controls,
  Count,
}

interface Scanner {
  memory: { buffer: ArrayBuffer };
  INPUT: { value: number };
  RECORDS: { value: number };
  scan(length: number): number;
  countChars(length: number): number;
}

// Node's type package leaves this global to the DOM's.
declare const WebAssembly: {
  Module: new (code: Uint8Array) => object;
  Instance: new (module: object) => { exports: Scanner };
};

function load(): { scanner: Scanner; input: Uint8Array; records: Int32Array } {
  const { exports: scanner } = new WebAssembly.Instance(
    new WebAssembly.Module(readFileSync(packageFile('dist', 'scan.wasm'))),
  );
  const { buffer } = scanner.memory;
  return {
    scanner,
    input: new Uint8Array(buffer, scanner.INPUT.value, BLOCK_BYTES),
    records: new Int32Array(buffer, scanner.RECORDS.value),
  };
}

let loaded: ReturnType<typeof load> | undefined;

/** Records for the first lines of `bytes`, which ends with a line feed. They hold until the next scan. */
export function scanLines(bytes: Uint8Array): Int32Array {
  const { scanner, input, records } = (loaded ??= load());
  input.set(bytes);
  return records.subarray(0, scanner.scan(bytes.length) * Field.Count);
}

/** The length that UTF-8 `bytes`, at most a block, have as a string, without decoding them. */
export function countChars(bytes: Uint8Array): number {
  if (isAscii(bytes)) return bytes.length;
  const { scanner, input } = (loaded ??= load());
  input.set(bytes);
  return scanner.countChars(bytes.length);
}
