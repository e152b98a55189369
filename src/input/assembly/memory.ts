// AssemblyScript: the addresses of the scanner's buffers and tables in WebAssembly memory, and the code that fills the
// tables at start-up. A window is the 64 bytes that the scanner reads at a time.

const BLOCK_BYTES: usize = 256 << 10;
export const RECORD_BYTES: usize = 44;
export const MAX_RECORDS: usize = 4096;
export const WINDOW: u32 = 64;
const PADDING: usize = 2 * WINDOW;

/** The compiler's own data lies below this. */
export const SHUFFLES: usize = 4096;
/** Sixteen copies of each byte. V8 loads these faster than it builds a constant vector. */
export const SPLATS: usize = SHUFFLES + 256 * 8;
/** Ones and then zeros, from which a mask for the first N bytes of a window is loaded. */
export const LANES: usize = SPLATS + 256 * 16;
/** For each byte, whether a number may end before it: a space, punctuation or the first letter of a unit. */
export const NUMBER_ENDS: usize = LANES + PADDING;
/** A bit for each hash of the start of a term, which is a word of the caller's focus or intent. */
export const TERMS: usize = NUMBER_ENDS + 256;
export const TERMS_BITS: u64 = 16;
/** For each ASCII code: its place in the alphabet, and its class in words.ts. */
export const LETTERS: usize = TERMS + (1 << (<usize>TERMS_BITS - 3));
export const CLASSES: usize = LETTERS + 128;
/** What was found in the last text, in addition to the return value. */
export const RESULTS: usize = CLASSES + 128;
/** A row for each keyword stem (see stems.ts), and for each three letters the last stem that starts with them. */
export const STEMS: usize = RESULTS + 256;
export const STEM_HEADS: usize = STEMS + 512 * 16;
export const INPUT: usize = STEM_HEADS + (2 << 15) + PADDING;
/** The bytes of a line that are left after masking, from which its fingerprint is hashed. */
export const KEPT: usize = INPUT + BLOCK_BYTES + PADDING;
export const UNCOLOURED: usize = KEPT + BLOCK_BYTES + PADDING;
export const RECORDS: usize = UNCOLOURED + BLOCK_BYTES + PADDING;
/** One line in UTF-16. It shares its memory with `UNCOLOURED`, which is in use only during a scan. */
export const TEXT: usize = UNCOLOURED;

export const MIX: u64 = 0x9e3779b97f4a7c15;

memory.grow(<i32>((RECORDS + MAX_RECORDS * RECORD_BYTES) >> 16) + 1 - memory.size());
for (let byte: usize = 0; byte < 256; byte++) {
  v128.store(SPLATS + byte * 16, i8x16.splat(<i8>byte));
  // For each set of bytes to drop out of eight, the shuffle that moves the others to the front.
  let next = SHUFFLES + byte * 8;
  for (let lane: usize = 0; lane < 8; lane++) if (!((byte >> lane) & 1)) store<u8>(next++, <u8>lane);
}
for (let letter: u8 = 1; letter <= 26; letter++) {
  store<u8>(LETTERS + 0x40 + letter, letter);
  store<u8>(LETTERS + 0x60 + letter, letter);
}
memory.fill(LANES, 0xff, WINDOW);
const ENDINGS = '\t\n\r "%),.;]}BGKMhkmnsu\xc2';
for (let at = 0; at < ENDINGS.length; at++) store<u8>(NUMBER_ENDS + ENDINGS.charCodeAt(at), 1);
