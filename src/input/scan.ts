// Loads the WebAssembly scanner in assembly/, and describes the records and results that it writes.
import { isAscii } from 'node:buffer';
import base64 from '#scanner';

/** The most bytes that one scan takes. It matches the buffer in assembly/memory.ts. */
export const BLOCK_BYTES = 256 << 10;

const TERMS_BYTES = 8 << 10;
/** A term is a word of the caller's focus or intent. The scanner compares this much of its start. */
const TERM_START_CHARS = 5;

/** The fields of a line's record, each a 32-bit integer. */
export const enum ScanField {
  /** The offset just past the line feed. */
  End,
  /**
   * The line's fingerprint: a 64-bit hash of it without its colours, and without words that have a digit or a slash.
   */
  FingerprintLow,
  FingerprintHigh,
  /** A rough hash of its letters, which distinguishes paths and names among lines with the same fingerprint. */
  NamesHash,
  /** Not zero if the line may need terminal clean-up. */
  Controls,
  /**
   * The rough sizes of its last four numbers, a byte each, with the last number in the lowest byte. The scale is
   * logarithmic: 10 to 29 give 10, 30 to 99 give 11, and 100 to 299 give 12.
   */
  Magnitudes,
  /** A hash of the words of the focus or intent that it may hold, or 0. */
  Terms,
  /** Four integers: see `ValueHashes`. */
  Values,
  /** Not a field: the number of integers from one record to the next. */
  Stride = Values + 4,
}

/** A 16-bit hash for each of a line's last eight numbers, in order. The first slots are 0 if it has fewer. */
export type ValueHashes = [number, number, number, number];
export const VALUE_SLOTS = 8;
export const NO_VALUES: ValueHashes = [0, 0, 0, 0];
/** Later lines have `NO_VALUES`. Comparing every number would make a long log about a sixth slower. */
export const LAST_LINE_WITH_VALUES = 20_000;

export const valuesAt = (cells: Int32Array, at: number): ValueHashes => [
  cells[at]!,
  cells[at + 1]!,
  cells[at + 2]!,
  cells[at + 3]!,
];

export const valueAt = (values: ValueHashes, slot: number): number =>
  (values[slot >> 1]! >>> (16 * (slot & 1))) & 0xffff;

/** What the scanner found in the last text that it was given, each a 32-bit integer. */
export const enum Result {
  /** A bit for each group of patterns that may match the text. See signals/pattern-groups.ts. */
  Groups,
  /** How many of its words are not masked, and a bit for each that is the key of a setting. */
  WordCount,
  Keys,
  /** The end of a masked first word that is followed by `=` or `:` like a key, or 0. */
  MaskedKeyEnd,
  /** `MAX_WORDS` hashes of words, and then what each adds to the text's hash. */
  Words,
}
export const MAX_WORDS = 24;

interface Scanner {
  memory: { buffer: ArrayBuffer };
  INPUT: { value: number };
  RECORDS: { value: number };
  TERMS: { value: number };
  RESULTS: { value: number };
  TEXT: { value: number };
  mayHoldKey: { value: number };
  scan(length: number, shortestTerm: number, valueLines: number): number;
  addTerm(length: number): void;
  countChars(length: number): number;
  addStems(length: number, groups: number): void;
  prefilterText(length: number): number;
  prefilterLineText(length: number): number;
  prefilterLineBytes(from: number, to: number): number;
  hashCodesOfText(length: number): number;
  hashCodesOfBytes(from: number, to: number): number;
  hashWords(length: number, keyEnd: number, keyHash: number): number;
}

/** The scanner's functions for one line's text. In JavaScript, a short run would end before V8 had optimized them. */
export interface TextScanner {
  exports: Scanner;
  results: Int32Array;
  /** Copies a text in, and returns how many of its characters fit. */
  setText(text: string): number;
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

let inputWrites = 0;

/** Changes whenever the bytes of the last scan are written over. */
export const inputVersion = (): number => inputWrites;

/** The text that the scanner holds, and how much of it fitted. A new line is asked about several times in a row. */
let heldText: string | undefined;
let heldChars = 0;

export function textScanner(): TextScanner {
  const exports = (loaded ??= load()).scanner;
  const { buffer } = exports.memory;
  const bytes = Buffer.from(buffer, exports.TEXT.value, BLOCK_BYTES);
  return {
    exports,
    results: new Int32Array(buffer, exports.RESULTS.value, Result.Words + 2 * MAX_WORDS),
    setText(text) {
      if (text !== heldText) heldChars = bytes.write(text, 'utf16le') >> 1;
      heldText = text;
      return heldChars;
    },
  };
}

/** The starts of some terms, as the scanner looks them up. Text in other scripts is part of the fingerprint anyway. */
export interface TermTable {
  bits: Uint8Array;
  shortest: number;
}

export function termTable(keys: string[]): TermTable | undefined {
  if (keys.length === 0) return undefined;
  const { scanner, input, terms } = (loaded ??= load());
  inputWrites++;
  terms.fill(0);
  for (const key of keys) scanner.addTerm(new TextEncoder().encodeInto(key.slice(0, TERM_START_CHARS), input).written);
  return { bits: terms.slice(), shortest: Math.min(TERM_START_CHARS, ...keys.map(({ length }) => length)) };
}

/** Records for the first lines of `bytes`, which ends with a line feed. They are valid until the next scan. */
export function scanLines(bytes: Uint8Array, table?: TermTable, firstNumber = 1): Int32Array {
  const { scanner, input, records, terms } = (loaded ??= load());
  inputWrites++;
  heldText = undefined;
  input.set(bytes);
  if (table) terms.set(table.bits);
  const valueLines = Math.max(0, LAST_LINE_WITH_VALUES + 1 - firstNumber);
  return records.subarray(0, scanner.scan(bytes.length, table?.shortest ?? 0, valueLines) * ScanField.Stride);
}

/** False if the lines of the last scan cannot hold the start of a private key. */
export const mayHoldKey = (): boolean => loaded!.scanner.mayHoldKey.value !== 0;

/** The length that UTF-8 `bytes`, at most a block, have as a string, without decoding them. */
export function countChars(bytes: Uint8Array): number {
  if (isAscii(bytes)) return bytes.length;
  const { scanner, input } = (loaded ??= load());
  inputWrites++;
  input.set(bytes);
  return scanner.countChars(bytes.length);
}
