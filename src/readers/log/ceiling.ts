// Detects numbers far larger than a template's usual ones, without decoding the line. The scanner packs the sizes of four
// numbers into one integer, a byte each. A template's ceiling is the largest usual size of each, packed in the same way.
import type { LineTemplate } from './template.js';

const HIGH_BITS = 0x80808080 | 0;
const LOW_BITS = 0x01010101;
/** After this many lines far above a ceiling, the ceiling counts as too low and is raised. */
const MAX_OUTLIERS = 8;

/** Compares all four sizes at once: subtracting clears a byte's high bit only where the size exceeds the ceiling. */
export const isWithin = (sizes: number, ceiling: number): boolean =>
  (((ceiling | HIGH_BITS) - sizes) & HIGH_BITS) === HIGH_BITS;

/** One step above the ceiling is not far, since 99 and 100 already differ by one. */
export const isFarAbove = (sizes: number, ceiling: number): boolean => !isWithin(sizes, ceiling + LOW_BITS);

/** Returns whether a line's numbers are outliers so far. If they are not, raises the ceiling to cover them. */
export function checkOutlier(template: LineTemplate, sizes: number): boolean {
  const { ceiling } = template;
  if (ceiling >= 0 && isWithin(sizes, ceiling)) return false;
  if (ceiling >= 0 && isFarAbove(sizes, ceiling) && template.outlierCount < MAX_OUTLIERS) {
    template.outlierCount++;
    return true;
  }
  template.ceiling = template.outlierCount = 0;
  for (let shift = 0; shift < 32; shift += 8) {
    const size = Math.max((sizes >> shift) & 0xff, (Math.max(ceiling, 0) >> shift) & 0xff);
    template.ceiling |= (size | 1) << shift;
  }
  return false;
}
