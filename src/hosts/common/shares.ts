import type { Share } from '../../session/call.js';

/**
 * Returns a shorter text, or undefined to leave it unchanged. `share` is set if other texts need part of the budget.
 */
export type Shorten = (text: string, share: Share | undefined) => Promise<string | undefined>;

/** Shares one budget among texts. The short ones stay whole, and the others get equal parts of what is left. */
export function shareBudget(texts: string[]): Share | undefined {
  if (texts.length < 2) return undefined;
  const sizes = texts.map(({ length }) => length).sort((a, b) => a - b);
  return (budget) => {
    let remaining = budget;
    for (const [index, size] of sizes.entries()) {
      const equalShare = Math.floor(remaining / (sizes.length - index));
      if (size > equalShare) return equalShare;
      remaining -= size;
    }
    return budget;
  };
}
