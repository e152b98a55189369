// Whether a line's figures are far larger than its shape's usual ones, from their sizes alone: see `Field.Figures`.
import type { LineTemplate } from './tallies.js';

const HIGH_BITS = 0x80808080 | 0;
const LOW_BITS = 0x01010101;
/** After so many lines far beyond it, a ceiling was too low. */
const MAX_STRAYS = 8;

/** Compares all four figures at once. */
export const isWithin = (figures: number, ceiling: number): boolean =>
  (((ceiling | HIGH_BITS) - figures) & HIGH_BITS) === HIGH_BITS;

/** One step beyond is the next digit, which 99 and 100 are apart. */
export const isFarBeyond = (figures: number, ceiling: number): boolean => !isWithin(figures, ceiling + LOW_BITS);

/** Takes a line's figures, and says whether they are far out so far. */
export function isStray(shape: LineTemplate, figures: number): boolean {
  const { ceiling } = shape;
  if (ceiling >= 0 && isWithin(figures, ceiling)) return false;
  if (ceiling >= 0 && isFarBeyond(figures, ceiling) && shape.strays++ < MAX_STRAYS) return true;
  shape.ceiling = shape.strays = 0;
  for (let shift = 0; shift < 32; shift += 8) {
    const size = Math.max((figures >> shift) & 0xff, (Math.max(ceiling, 0) >> shift) & 0xff);
    shape.ceiling |= (size | 1) << shift;
  }
  return false;
}
