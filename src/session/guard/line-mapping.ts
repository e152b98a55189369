// Maps the lines of a file after a change to its lines before the change.

import { type FileView, groupIndexes } from './lines.js';

/**
 * Lines are paired first together with their neighbours, which tells repeated lines apart, and then by their text
 * alone.
 */
const PAIRING_KEYS = [
  (lines: string[], position: number) => `${lines[position - 1]}\n${lines[position]}\n${lines[position + 1]}`,
  (lines: string[], position: number) => lines[position]!,
];

/**
 * Counts the unchanged lines at the start and at the end. A line that could belong to either end counts for neither.
 */
function countUnchangedEnds(before: string[], after: string[]): [start: number, end: number] {
  const shorterLength = Math.min(before.length, after.length);
  let [start, end] = [0, 0];
  while (start < shorterLength && before[start] === after[start]) start++;
  while (end < shorterLength && before.at(-1 - end) === after.at(-1 - end)) end++;
  return [Math.min(start, shorterLength - end), Math.min(end, shorterLength - start)];
}

/**
 * For each line of a file after a change, the index that it had before, if any. Where only some copies of a line
 * remain, they are taken to be the hidden ones, since the model would change those that it saw.
 */
export function mapToOldLines({ file: { lines: before }, hidden }: FileView, after: string[]): (number | undefined)[] {
  const [start, end] = countUnchangedEnds(before, after);
  const shift = before.length - after.length;
  const pairs = after.map((_, index) =>
    index < start ? index : index >= after.length - end ? index + shift : undefined,
  );
  const changedIndexes = (lines: string[]): number[] => [...lines.keys()].slice(start, lines.length - end);
  const unpaired = new Set(changedIndexes(before));
  const hiddenSet = new Set(hidden);
  for (const keyOf of PAIRING_KEYS) {
    const sources = groupIndexes(unpaired, (position) => keyOf(before, position));
    const unpairedAfter = changedIndexes(after).filter((index) => pairs[index] === undefined);
    for (const [key, targets] of groupIndexes(unpairedAfter, (position) => keyOf(after, position))) {
      const hiddenFirst = (sources.get(key) ?? []).sort((a, b) => Number(hiddenSet.has(b)) - Number(hiddenSet.has(a)));
      const kept = hiddenFirst.slice(0, targets.length).sort((a, b) => a - b);
      for (const [nth, source] of kept.entries()) {
        pairs[targets[nth]!] = source;
        unpaired.delete(source);
      }
    }
  }
  return pairs;
}

/** The hidden lines that are not in the file after a change. */
export function droppedHiddenLines(view: FileView, after: string[]): number[] {
  const kept = new Set(mapToOldLines(view, after));
  return view.hidden.filter((index) => !kept.has(index));
}
