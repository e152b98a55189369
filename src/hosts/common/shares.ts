import type { Share } from '../../session/call.js';

/** Gives a shorter text, or nothing to leave it as it is. `share` is set if other texts need a part of the budget. */
export type Shorten = (text: string, share: Share | undefined) => Promise<string | undefined>;

/** Shares one budget among texts. The short ones stay whole, and the others get equal parts of what is left. */
export function shareAmong(texts: string[]): Share | undefined {
  if (texts.length < 2) return undefined;
  const sizes = texts.map(({ length }) => length).sort((a, b) => a - b);
  return (budget) => {
    let left = budget;
    for (const [index, size] of sizes.entries()) {
      const part = Math.floor(left / (sizes.length - index));
      if (size > part) return part;
      left -= size;
    }
    return budget;
  };
}
