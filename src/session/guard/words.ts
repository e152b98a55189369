// Compares texts by their words, so that line numbers, colours, spacing and quote marks make no difference.

import { stripVTControlCharacters } from 'node:util';

/** `readFile`, `read_file` and `fs.read-file` all hold the word `read`. */
const WORD = /\p{Lu}{1,100}(?!\p{Ll})|\p{Lu}?[\p{Ll}\p{Lo}\p{M}]+|\p{N}+/gu;
const WHOLE_WORD = /[\p{L}\p{N}]+/gu;
/** What a read or a search puts before each line: its number, with any path before that. */
const LINE_NUMBER = /^ {0,8}(?:[^\s:]{1,300}[:-])?\d{1,9}[\t|→:]/gm;
/** This much of a result is compared with files. No host would have shown more. */
export const MAX_COMPARED_CHARS = 1e6;

export const splitWords = (text: string): string[] => (text.match(WORD) ?? []).map((word) => word.toLowerCase());

/** Decodes `\uXXXX` escapes, which in a string literal may stand for letters or for the `…` and `×` of markers. */
export const unescapeUnicode = (text: string): string =>
  text.replace(/\\u([\da-f]{4})/gi, (_, code: string) => String.fromCharCode(parseInt(code, 16)));

/** A hash for each pair of neighbouring words, in their order. */
function wordPairs(text: string): Int32Array {
  const plain = unescapeUnicode(stripVTControlCharacters(text))
    .replace(LINE_NUMBER, '')
    .replace(/\\[nrt]/g, ' ');
  const words = plain.match(WHOLE_WORD) ?? [];
  const hashes = new Int32Array(words.length);
  for (let index = 0; index < words.length; index++) hashes[index] = hashOfWord(words[index]!);
  return hashes.subarray(1).map((hash, index) => Math.imul(hashes[index]!, 31) + hash);
}

/** FNV-1a. A call into xxhash for each word would cost more than the rest of a digest. */
function hashOfWord(word: string): number {
  let hash = 0x811c9dc5;
  for (let index = 0; index < word.length; index++) hash = Math.imul(hash ^ word.charCodeAt(index), 0x01000193);
  return hash;
}

/** The distinct word pairs of a text, as sorted hashes. They identify the text's source without storing the text. */
export type WordPairSet = Int32Array;

export const wordPairSet = (text: string): WordPairSet =>
  wordPairs(text.slice(0, MAX_COMPARED_CHARS))
    .sort()
    .filter((pair, index, sorted) => pair !== sorted[index - 1]);

/** Fewer pairs than this are shared by chance. */
const MIN_SHARED_PAIRS = 3;
/** A run of this many shared words is a copy, whatever else the two texts hold. A licence notice is shorter. */
const COPIED_WORDS = 300;

/** Returns a test of whether a result came from `file`: either must hold `share` of the other's word pairs. */
export function sourceMatcher(file: string): (resultPairs: WordPairSet, share: number) => boolean {
  const pairs = wordPairs(file);
  const distinct = new Set(pairs);
  return (resultPairs, share) => {
    const shared = resultPairs.filter((pair) => distinct.has(pair));
    if (shared.length < MIN_SHARED_PAIRS) return false;
    if (shared.length >= share * Math.min(distinct.size, resultPairs.length)) return true;
    return shared.length >= COPIED_WORDS / 2 && longestRun(pairs, new Set(shared)) >= COPIED_WORDS;
  };
}

function longestRun(pairs: Int32Array, among: Set<number>): number {
  let [longest, run] = [0, 0];
  for (const pair of pairs) {
    run = among.has(pair) ? run + 1 : 0;
    longest = Math.max(longest, run);
  }
  return longest;
}
