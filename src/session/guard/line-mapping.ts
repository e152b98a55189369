// Follows the lines of a file through a change.

import { type FileView, groupIndexes } from './lines.js';

/** Lines are paired by their neighbours first, so that a repeated line stays itself, and then by their own text. */
const PAIRING_KEYS = [
  (lines: string[], at: number) => `${lines[at - 1]}\n${lines[at]}\n${lines[at + 1]}`,
  (lines: string[], at: number) => lines[at]!,
];

/** How many lines at the start and at the end are untouched. Lines that could belong to either are neither. */
function untouchedEnds(before: string[], after: string[]): [start: number, end: number] {
  const most = Math.min(before.length, after.length);
  let [start, end] = [0, 0];
  while (start < most && before[start] === after[start]) start++;
  while (end < most && before.at(-1 - end) === after.at(-1 - end)) end++;
  return [Math.min(start, most - end), Math.min(end, most - start)];
}

/**
 * For each line of a file after a change, the index that it had before, if any. Where only some copies of a line
 * remain, they are taken to be the hidden ones, since the model would change those that it saw.
 */
export function mapToOldLines({ file: { lines: before }, hidden }: FileView, after: string[]): (number | undefined)[] {
  const [start, end] = untouchedEnds(before, after);
  const shift = before.length - after.length;
  const pairs = after.map((_, index) =>
    index < start ? index : index >= after.length - end ? index + shift : undefined,
  );
  const between = (lines: string[]): number[] => [...lines.keys()].slice(start, lines.length - end);
  const unpaired = new Set(between(before));
  const hiddenSet = new Set(hidden);
  for (const keyOf of PAIRING_KEYS) {
    const sources = groupIndexes(unpaired, (at) => keyOf(before, at));
    const open = between(after).filter((index) => pairs[index] === undefined);
    for (const [key, targets] of groupIndexes(open, (at) => keyOf(after, at))) {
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
