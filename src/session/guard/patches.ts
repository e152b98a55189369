// Works out where a host would apply a replacement.

import type { Replacement } from './actions.js';
import { type FileView, groupIndexes, normalizedLines } from './lines.js';
import { splitWords } from './words.js';

/** The index of a block's first line, and of the line after its last. */
type Block = [start: number, end: number];

/** No host takes a block for the old text if it has less than this share of the old text's word pairs. */
const MIN_LIKENESS = 0.3;
/** A pair of words on more lines than this says nothing of where a block is. */
const MAX_LINES_A_PAIR = 2000;

const unix = (text: string): string => text.replaceAll('\r\n', '\n');

/** The text after a replacement, if any host would find the old text: exactly, or as whole lines with other spacing. */
export function replaceExactly(text: string, { oldText, newText, everywhere }: Replacement): string | undefined {
  const [from, to] = [unix(oldText), unix(newText)];
  if (from === '') return `${text}\n${to}`;
  if (text.includes(from)) return everywhere ? text.replaceAll(from, () => to) : text.replace(from, () => to);
  const joined = `\n${normalizedLines(text).join('\n')}\n`;
  const wanted = normalizedLines(from);
  const at = joined.indexOf(`\n${wanted.join('\n')}\n`);
  if (at < 0) return undefined;
  const first = joined.slice(0, at).split('\n').length - 1;
  return text.split('\n').toSpliced(first, wanted.length, to).join('\n');
}

/** A line without its punctuation, unless that is all it has. */
const loosely = (line: string): string => splitWords(line).join(' ') || line;

function pairsIn(looseLine: string): Set<string> {
  const words = looseLine.split(' ');
  return new Set(words.map((word, index) => `${words[index - 1] ?? ''} ${word}`));
}

const filledIndexes = (lines: string[]): number[] => [...lines.keys()].filter((index) => lines[index] !== '');

/** The positions in `lines` at which `wanted` shares the most word pairs, line for line, and the share that it has there. */
function bestPositions(lines: string[], wanted: string[]): { positions: number[]; likeness: number } {
  const wantedPairs = wanted.map(pairsIn);
  const holders = new Map(wantedPairs.flatMap((pairs) => [...pairs].map((pair) => [pair, [] as number[]])));
  for (const [index, line] of lines.entries()) for (const pair of pairsIn(line)) holders.get(pair)?.push(index);
  const votes = new Map<number, number>();
  let possible = 0;
  for (const [offset, pairs] of wantedPairs.entries()) {
    for (const indexes of [...pairs].map((pair) => holders.get(pair)!)) {
      if (indexes.length > MAX_LINES_A_PAIR) continue;
      possible++;
      for (const index of indexes) votes.set(index - offset, (votes.get(index - offset) ?? 0) + 1);
    }
  }
  const most = [...votes.values()].reduce((a, b) => Math.max(a, b), 0);
  return { positions: [...votes.keys()].filter((position) => votes.get(position) === most), likeness: most / possible };
}

const nearestTo = (target: number, indexes: number[]): number | undefined =>
  indexes.toSorted((a, b) => Math.abs(a - target) - Math.abs(b - target))[0];

/**
 * The blocks that look most like an old text which is not in the file. Hosts settle for a similar block of as many
 * lines, or for one that has the same first and last line, so each block covers both.
 */
export function nearestBlocks(fileLines: string[], oldText: string): Block[] {
  const oldLines = normalizedLines(oldText);
  // Blank lines are left out, since models drop and add them.
  const [filled, oldFilled] = [filledIndexes(fileLines), filledIndexes(oldLines)];
  const lines = filled.map((index) => loosely(fileLines[index]!));
  const wanted = oldFilled.map((index) => loosely(oldLines[index]!));
  const places = groupIndexes(lines.keys(), (index) => lines[index]!);
  const [firsts = [], lasts = []] = [places.get(wanted[0]!), places.get(wanted.at(-1)!)];
  const { positions, likeness } = bestPositions(lines, wanted);
  const inFile = (position: number): number => filled[Math.max(0, Math.min(position, filled.length - 1))]!;
  return positions.flatMap((position): Block[] => {
    const lastPosition = position + wanted.length - 1;
    const ends: number[] = [];
    if (likeness >= MIN_LIKENESS) {
      const start = Math.min(inFile(position) - oldFilled[0]!, inFile(lastPosition) - oldFilled.at(-1)!);
      ends.push(start, inFile(lastPosition), inFile(position) - oldFilled[0]! + oldLines.length - 1);
    }
    const first = nearestTo(position, firsts) ?? Infinity;
    const last = nearestTo(
      lastPosition,
      lasts.filter((index) => index > first),
    );
    if (last !== undefined) ends.push(inFile(first), inFile(last));
    return ends.length > 0 ? [[Math.max(0, Math.min(...ends)), Math.max(...ends) + 1]] : [];
  });
}

/** The hidden lines that a host might replace for an old text which is not in the file. */
export function hiddenNear({ file, hidden }: FileView, { oldText, everywhere }: Replacement): number[] {
  const hiddenSet = new Set(hidden);
  const byBlock = nearestBlocks(file.lines, oldText).map(([start, end]) =>
    Array.from({ length: end - start }, (_, offset) => start + offset).filter((index) => hiddenSet.has(index)),
  );
  if (everywhere) return [...new Set(byBlock.flat())].sort((a, b) => a - b);
  // Of blocks that are equally near, the model means the one that it saw.
  return byBlock.sort((a, b) => a.length - b.length)[0] ?? [];
}
