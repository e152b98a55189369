import { isAscii } from 'node:buffer';
import base64 from '#scanner';

/** The most bytes that one scan takes. It matches the buffer in assembly/memory.ts. */
export const BLOCK_BYTES = 256 << 10;

const TERMS_BYTES = 8 << 10;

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
  /** The sizes of its last four figures, a byte each and the last lowest. Two more is ten times as much. */
  Figures,
  /** A hash of the terms that it may hold, or 0. */
  Terms,
  Count,
}

interface Scanner {
  memory: { buffer: ArrayBuffer };
  INPUT: { value: number };
  RECORDS: { value: number };
  TERMS: { value: number };
  mayHoldKey: { value: number };
  scan(length: number, shortestTerm: number): number;
  addTerm(length: number): void;
  countChars(length: number): number;
}

// Node's type package leaves this global to the DOM's.
declare const WebAssembly: {
  Module: new (code: Uint8Array) => object;
  Instance: new (module: object) => { exports: Scanner };
};

function load(): { scanner: Scanner; input: Uint8Array; records: Int32Array; terms: Uint8Array } {
  const { exports: scanner } = new WebAssembly.Instance(new WebAssembly.Module(Buffer.from(base64, 'base64')));
  const { buffer } = scanner.memory;
  return {
    scanner,
    input: new Uint8Array(buffer, scanner.INPUT.value, BLOCK_BYTES),
    terms: new Uint8Array(buffer, scanner.TERMS.value, TERMS_BYTES),
    records: new Int32Array(buffer, scanner.RECORDS.value),
  };
}

let loaded: ReturnType<typeof load> | undefined;

/** The starts of some terms, as the scanner looks them up. Text in other scripts is part of a line's form anyway. */
export interface TermTable {
  bits: Uint8Array;
  shortest: number;
}

export function termTable(keys: string[]): TermTable | undefined {
  if (keys.length === 0) return undefined;
  const { scanner, input, terms } = (loaded ??= load());
  terms.fill(0);
  for (const key of keys) scanner.addTerm(new TextEncoder().encodeInto(key.slice(0, 5), input).written);
  return { bits: terms.slice(), shortest: Math.min(5, ...keys.map(({ length }) => length)) };
}

/** Records for the first lines of `bytes`, which ends with a line feed. They hold until the next scan. */
export function scanLines(bytes: Uint8Array, table?: TermTable): Int32Array {
  const { scanner, input, records, terms } = (loaded ??= load());
  input.set(bytes);
  if (table) terms.set(table.bits);
  return records.subarray(0, scanner.scan(bytes.length, table?.shortest ?? 0) * Field.Count);
}

/** False if the lines of the last scan cannot hold the start of a private key. */
export const mayHoldKey = (): boolean => loaded!.scanner.mayHoldKey.value !== 0;

/** The length that UTF-8 `bytes`, at most a block, have as a string, without decoding them. */
export function countChars(bytes: Uint8Array): number {
  if (isAscii(bytes)) return bytes.length;
  const { scanner, input } = (loaded ??= load());
  input.set(bytes);
  return scanner.countChars(bytes.length);
}
