// AssemblyScript: finds terms in a line, by the hashes of their first five bytes. A term is a word of the caller's
// focus or intent. A line that has one gets another hash, so it is not counted away among lines that look like it.
import { INPUT, MIX, TERMS, TERMS_BITS, WINDOW } from './memory';
import { bitsOf, within } from './vectors';

/** A hash of the first `length` bytes at `at`, five at most and in lower case. */
function hashOfStart(at: usize, length: u32): u64 {
  return ((load<u64>(at) | 0x2020202020) & (0xffffffffff >> (40 - 8 * (length > 5 ? 5 : length)))) * MIX;
}

/** Mixes a part of a word into `hash` if it may be a term. For a long number, its end is mixed in too. */
function addIfTerm(hash: u32, at: usize, length: u32): u32 {
  const start = hashOfStart(at, length);
  const position = <u32>(start >> (64 - TERMS_BITS));
  if (!((load<u8>(TERMS + (position >> 3)) >> ((<u8>position) & 7)) & 1)) return hash;
  const end = length > 5 && load<u8>(at) <= 0x39 ? hashOfStart(at + length - 5, 5) : 0;
  return (hash * 31 + <u32>((start + end) >> 32)) | 1;
}

/** Adds the term whose bytes are at the start of the input. */
export function addTerm(length: u32): void {
  const position = <u32>(hashOfStart(INPUT, length) >> (64 - TERMS_BITS));
  store<u8>(TERMS + (position >> 3), load<u8>(TERMS + (position >> 3)) | (1 << ((<u8>position) & 7)));
}

/** A hash of the terms that start the words, parts of names and numbers of a line. It is 0 if there are none. */
export function hashTerms(at: usize, end: usize, shortestTerm: u32): u32 {
  let hash: u32 = 0;
  // Windows overlap, so that the byte before a part and its first five are in the window that it starts in.
  for (const start = at--; at + 1 < end; at += 56) {
    const a = v128.load(at);
    const b = v128.load(at, 16);
    const c = v128.load(at, 32);
    const d = v128.load(at, 48);
    const inLine = (end - at < WINDOW ? ((<u64>1) << (end - at)) - 1 : -1) & ~(<u64>(at < start));
    const digits = bitsOf(within(a, 0x30, 10), within(b, 0x30, 10), within(c, 0x30, 10), within(d, 0x30, 10)) & inLine;
    const upper = bitsOf(within(a, 0x41, 26), within(b, 0x41, 26), within(c, 0x41, 26), within(d, 0x41, 26)) & inLine;
    const lower = bitsOf(within(a, 0x61, 26), within(b, 0x61, 26), within(c, 0x61, 26), within(d, 0x61, 26)) & inLine;
    const continues =
      (digits & (digits << 1)) | (lower & ((lower | upper) << 1)) | (upper & (upper << 1) & ~(lower >> 1));
    let rest = (digits | upper | lower) & ~continues & 0x01fffffffffffffe;
    for (let more: u64 = 1; more < shortestTerm; more++) rest &= continues >> more;
    for (; rest; rest &= rest - 1) {
      const position = ctz(rest);
      const length = <u32>ctz(~(continues >> (position + 1))) + 1;
      hash = addIfTerm(hash, at + <usize>position, length);
      // A term of four letters also matches the start of a longer word.
      if (length > 4 && shortestTerm < 5) hash = addIfTerm(hash, at + <usize>position, 4);
    }
  }
  return hash;
}
