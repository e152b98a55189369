// Matches text against what the caller asked for: the keep and drop patterns, the focus and the intent.
import type { Features } from '../select/weights.js';
import type { Hints } from './reader.js';

/** Whether the user's patterns leave a text out. */
export const isDropped = ({ drop, keep }: Hints, text: string): boolean =>
  drop !== undefined && drop.some((pattern) => pattern.test(text)) && !keep?.some((pattern) => pattern.test(text));

/**
 * The features of a text that the caller asked for. Pass `isNew` once for each text, while reading, to count its terms.
 */
export function requestedFeatures({ keep, terms }: Hints, text: string, isNew = false): Features | undefined {
  const match = terms?.match(isNew ? terms.read(text) : text);
  return keep?.some((pattern) => pattern.test(text)) ? { ...match, keepPattern: 1 } : match;
}
