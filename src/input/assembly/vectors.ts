// AssemblyScript: SIMD helpers for the scanner, which compare sixteen bytes at once.
import { SPLATS } from './memory';

/** Sixteen copies of a byte. */
export function splat(byte: u8): v128 {
  return v128.load(SPLATS + <usize>byte * 16);
}

/**
 * Marks the bytes that are among the `count` values from `first` on. Shifting that range to the bottom of the signed
 * bytes lets one comparison test both of its ends.
 */
export function within(bytes: v128, first: u8, count: u8): v128 {
  return i8x16.gt_s(splat(0x80 + count), i8x16.add(bytes, splat(0x80 - first)));
}

export function equalTo(bytes: v128, byte: u8): v128 {
  return i8x16.eq(bytes, splat(byte));
}

/** One bit for each of 64 bytes, set where a comparison marked the byte. */
export function bitsOf(a: v128, b: v128, c: v128, d: v128): u64 {
  const low = <u32>(i8x16.bitmask(a) | (i8x16.bitmask(b) << 16));
  const high = <u32>(i8x16.bitmask(c) | (i8x16.bitmask(d) << 16));
  return ((<u64>high) << 32) | low;
}
