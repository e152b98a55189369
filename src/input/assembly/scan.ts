// AssemblyScript, compiled to dist/scan.wasm. It finds line ends and fingerprints lines sixteen bytes at a time.
// ../scan.ts is its only caller, and describes the record that it writes for each line.

const BLOCK_BYTES: usize = 256 << 10;
const RECORD_BYTES: usize = 20;
const MAX_RECORDS: usize = 4096;
const PADDING: usize = 64;

const SHUFFLES: usize = 1024;
export const INPUT: usize = SHUFFLES + 256 * 8 + PADDING;
const MASKED: usize = INPUT + BLOCK_BYTES + PADDING;
export const RECORDS: usize = MASKED + BLOCK_BYTES + PADDING;

const MIX: u64 = 0x9e3779b97f4a7c15;

// For each set of bytes to drop out of eight, the shuffle that moves the others to the front.
for (let dropped: usize = 0; dropped < 256; dropped++) {
  let next = SHUFFLES + dropped * 8;
  for (let lane: usize = 0; lane < 8; lane++) if (!((dropped >> lane) & 1)) store<u8>(next++, <u8>lane);
}

function within(bytes: v128, first: u8, count: u8): v128 {
  return i8x16.lt_u(i8x16.sub(bytes, i8x16.splat(first)), i8x16.splat(count));
}

function equalTo(bytes: v128, byte: u8): u32 {
  return i8x16.bitmask(i8x16.eq(bytes, i8x16.splat(byte)));
}

/** Spreads each seed bit over the whole run of `runs` bits that it lies in. */
function spread(seeds: u32, runs: u32): u32 {
  let reach = runs;
  seeds |= reach & (seeds >> 1);
  reach &= reach >> 1;
  seeds |= reach & (seeds >> 2);
  reach &= reach >> 2;
  seeds |= reach & (seeds >> 4);
  reach &= reach >> 4;
  seeds |= reach & (seeds >> 8);
  // Each run's lowest bit is now set, and adding it carries through the rest of the run.
  return ((runs + (seeds & ~(runs << 1))) ^ runs) & runs;
}

/** Copies sixteen bytes to `to`, with one `0` in place of each run of `masked` bytes. Returns how many it kept. */
function copyMasked(bytes: v128, masked: u32, dropped: u32, to: usize): usize {
  const bits = i64x2.splat(0x8040201008040201);
  const halves = i8x16.swizzle(i16x8.splat(<i16>masked), i64x2(0, 0x0101010101010101));
  const zeroed = v128.bitselect(i8x16.splat(0x30), bytes, i8x16.eq(v128.and(halves, bits), bits));
  const low = dropped & 0xff;
  const high = (dropped >> 8) & 0xff;
  const lowShuffle = v128.load64_zero(SHUFFLES + low * 8);
  const highShuffle = i8x16.add(v128.load64_zero(SHUFFLES + high * 8), i8x16.splat(8));
  v128.store64_lane(to, i8x16.swizzle(zeroed, lowShuffle), 0);
  v128.store64_lane(to + 8 - popcnt(low), i8x16.swizzle(zeroed, highShuffle), 0);
  return 16 - popcnt(dropped);
}

/** The value of the number at `at` if it may carry meaning (0, a log level of 40 to 60, a status of 4xx or 5xx). */
function figureAt(at: usize): u32 {
  const text = load<u32>(at);
  const first = text & 0xff;
  const before = load<u8>(at - 1);
  if (before == 0x2e || before == 0x2c) return 0;
  if (<u8>((text >> 8) - 0x30) > 9) return first == 0x30 ? first : 0;
  if (first == 0x30) return 0;
  if (<u8>((text >> 16) - 0x30) > 9) return <u8>(text >> 8) == 0x30 ? text & 0xffff : 0;
  return <u8>((text >> 24) - 0x30) > 9 && first != 0x36 ? text & 0xffffff : 0;
}

function hashMasked(end: usize): u64 {
  store<u64>(end, 0);
  let hash = <u64>(end - MASKED);
  for (let at = MASKED; at < end; at += 8) hash = rotl<u64>((hash ^ load<u64>(at)) * MIX, 29);
  hash *= MIX;
  return hash ^ (hash >> 32);
}

/** Scans the input from `start` to `end`, which follows a line feed. Returns how many records it wrote. */
export function scan(start: usize, end: usize): usize {
  let at = INPUT + start;
  let count: usize = 0;
  for (; at < INPUT + end && count < MAX_RECORDS; count++) {
    let to = MASKED;
    let figures: u32 = 0;
    let controls: u32 = 0;
    let inRun: u32 = 0;
    let lineFeeds: u32 = 0;
    while (!lineFeeds) {
      const bytes = v128.load(at);
      lineFeeds = equalTo(bytes, 0x0a);
      const digits = <u32>i8x16.bitmask(within(bytes, 0x30, 10));
      const hex = digits | i8x16.bitmask(within(bytes, 0x61, 6));
      // Stop short of hex letters at the end of the window: a digit in the next one would make them part of an id.
      const letters = clz(~((hex & ~digits) << 16));
      const taken = lineFeeds ? ctz(lineFeeds) : letters < 16 ? 16 - letters : 16;
      const window: u32 = (1 << taken) - 1;
      const masked = inline.always(spread((digits | (hex & inRun)) & window, hex & window));
      const continued = masked & ((masked << 1) | inRun);
      const figureDigits = equalTo(bytes, 0x30) | i8x16.bitmask(within(bytes, 0x34, 3));
      for (let starts = masked & ~continued & figureDigits; starts; starts &= starts - 1) {
        const figure = inline.always(figureAt(at + ctz(starts)));
        const place = to + popcnt(~continued & ((starts & -starts) - 1));
        if (figure) figures = (figures ^ figure) * 0x01000193 + <u32>place;
      }
      const others = i8x16.bitmask(within(bytes, 0, 0x20)) & ~equalTo(bytes, 0x09);
      controls |= (others | equalTo(bytes, 0x5e) | equalTo(bytes, 0x7f)) & window;
      to += inline.always(copyMasked(bytes, masked, continued | (~window & 0xffff), to));
      inRun = ((masked << 1) >> taken) & 1;
      at += taken;
    }
    const record = RECORDS + count * RECORD_BYTES;
    store<u32>(record, <u32>(++at - INPUT));
    store<u64>(record, hashMasked(to), 4);
    store<u32>(record, figures, 12);
    store<u32>(record, controls, 16);
  }
  return count;
}

/** How many UTF-16 code units the first `length` bytes of the input make. */
export function countChars(length: usize): u32 {
  // Continuation bytes count for nothing, so they make neutral padding.
  v128.store(INPUT + length, i8x16.splat(<i8>0x80));
  let chars: u32 = 0;
  for (let at = INPUT; at < INPUT + length; at += 16) {
    const bytes = v128.load(at);
    chars += 16 - popcnt(i8x16.bitmask(within(bytes, 0x80, 0x40))) + popcnt(i8x16.bitmask(within(bytes, 0xf0, 5)));
  }
  return chars;
}
