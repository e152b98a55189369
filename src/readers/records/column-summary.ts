// The facts about columns that the totals line of a table or of JSON Lines lists.

/** A column with at most this many distinct values has all of them listed. */
export const MAX_LISTED_VALUES = 8;

/** A statement about all values of a column. Those with a higher priority are listed first. */
export interface ColumnFact {
  text: string;
  priority: number;
}

/** A value as it is to be shown, its count, and optionally a text to follow the count. */
export type ShownCount = [value: string, count: number, suffix?: string];

/** Such as `status: "settled" ×1398, "failed" ×2`. */
export function formatCounts(name: string, counts: ShownCount[]): string {
  return `${name}: ${counts.map(([value, count, suffix = '']) => `${value} ×${count}${suffix}`).join(', ')}`;
}

/** The most important facts that together take at most `chars`. They make one line, which is one piece to the selector. */
export function fitFacts(facts: ColumnFact[], chars: number): string[] {
  const texts: string[] = [];
  let remaining = chars;
  for (const { text } of facts.toSorted((a, b) => b.priority - a.priority)) {
    if (text.length > remaining) continue;
    texts.push(text);
    remaining -= text.length;
  }
  return texts;
}
