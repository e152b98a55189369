// Statistics of a sample of lines, for detecting their kind and layout.

/** The share of the items that pass a test, from 0 to 1. */
export const shareOf = <T>(items: T[], passes: (item: T) => unknown): number =>
  items.filter(passes).length / (items.length || 1);

export const quantile = (counts: number[], share: number): number =>
  counts.toSorted((a, b) => a - b)[Math.floor(counts.length * share)] ?? 0;

/** How often each distinct value occurs. Empty values are not counted. */
export function countsOf(values: string[]): number[] {
  const counts = new Map<string, number>();
  for (const value of values) if (value !== '') counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts.values()];
}

/** The share of the values that equal the most common one. */
export const topShare = (values: string[]): number => Math.max(0, ...countsOf(values)) / (values.length || 1);

/** Lines with fewer letters are rows of numbers, and have no wording to compare. */
const MIN_LETTERS = 4;

export const lettersOf = (line: string): string => line.replace(/\P{L}+/gu, '');

/** Whether most lines are the same words with other numbers, as the steps of a job are. */
export const differOnlyInNumbers = (lines: string[]): boolean =>
  topShare(lines.map(lettersOf).map((letters) => (letters.length >= MIN_LETTERS ? letters : ''))) > 0.5;
