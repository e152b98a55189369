import type { Features } from '../select/weights.js';
import type { Hints } from './reader.js';

/** Whether the user's patterns leave a text out. */
export const isDropped = ({ drop, keep }: Hints, text: string): boolean =>
  drop !== undefined && drop.some((pattern) => pattern.test(text)) && !keep?.some((pattern) => pattern.test(text));

/** How far a text is what the caller asks for. Its terms are counted if `isNew`, which it is once, while reading. */
export function requestedFeatures({ keep, terms }: Hints, text: string, isNew = false): Features | undefined {
  const match = terms?.match(isNew ? terms.read(text) : text);
  return keep?.some((pattern) => pattern.test(text)) ? { ...match, keepPattern: 1 } : match;
}
