// Measures of a sample of lines, by which their kind and layout are told.

export const shareOf = <T>(items: T[], passes: (item: T) => unknown): number =>
  items.filter(passes).length / (items.length || 1);

export const quantile = (counts: number[], share: number): number =>
  counts.toSorted((a, b) => a - b)[Math.floor(counts.length * share)] ?? 0;

/** How often each value comes, without those that are empty. */
export function countsOf(values: string[]): number[] {
  const counts = new Map<string, number>();
  for (const value of values) if (value !== '') counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts.values()];
}

/** The share that the commonest value has. */
export const topShare = (values: string[]): number => Math.max(0, ...countsOf(values)) / (values.length || 1);

export const lettersOf = (line: string): string => line.replace(/\P{L}+/gu, '');

/** Whether most lines are the same words with other numbers, as the steps of a job are. */
export const sayTheSame = (lines: string[]): boolean =>
  topShare(lines.map(lettersOf).map((letters) => (letters.length > 3 ? letters : ''))) > 0.5;
