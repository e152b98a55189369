import { placesByKey } from './lines.js';

/** Lines are paired by their neighbours first, so that a repeated line stays itself, and then by their own text. */
const LIKENESSES = [
  (keys: string[], at: number) => `${keys[at - 1]}\n${keys[at]}\n${keys[at + 1]}`,
  (keys: string[], at: number) => keys[at]!,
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
 * For each line of a file after a change, the index that it had before, if any. Where fewer of a kind remain, those
 * that `matter` are the ones that do.
 */
export function origins(
  before: string[],
  after: string[],
  matters: (index: number) => boolean,
): (number | undefined)[] {
  const [start, end] = untouchedEnds(before, after);
  const shift = before.length - after.length;
  const pairs = after.map((_, index) =>
    index < start ? index : index >= after.length - end ? index + shift : undefined,
  );
  const between = (keys: string[]): number[] => [...keys.keys()].slice(start, keys.length - end);
  const left = new Set(between(before));
  for (const likeness of LIKENESSES) {
    const sources = placesByKey(left, (at) => likeness(before, at));
    const unpaired = between(after).filter((index) => pairs[index] === undefined);
    for (const [key, targets] of placesByKey(unpaired, (at) => likeness(after, at))) {
      let candidates = sources.get(key) ?? [];
      let surplus = candidates.length - targets.length;
      if (surplus > 0) candidates = candidates.filter((index) => matters(index) || surplus-- <= 0);
      for (const [nth, source] of candidates.slice(0, targets.length).entries()) {
        pairs[targets[nth]!] = source;
        left.delete(source);
      }
    }
  }
  return pairs;
}
