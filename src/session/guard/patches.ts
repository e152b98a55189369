// Works out where a host would apply a replacement. Hosts accept an old text that matches only roughly, so an edit can
// reach lines that the model never saw.

import type { Replacement } from './actions.js';
import { type FileView, groupIndexes, normalizedLines } from './lines.js';
import { splitWords } from './words.js';

/** The index of a block's first line, and of the line after its last. */
type IndexRange = [start: number, end: number];

/** No host accepts a block as a match if it has less than this share of the old text's word pairs. */
const MIN_SIMILARITY = 0.3;
/** A pair of words on more lines than this says nothing of where a block is. */
const MAX_LINES_PER_PAIR = 2000;

const withUnixLineEnds = (text: string): string => text.replaceAll('\r\n', '\n');

/** The text after a replacement, if any host would find the old text: exactly, or as whole lines with other spacing. */
export function replaceExactly(text: string, { oldText, newText, everywhere }: Replacement): string | undefined {
  const [from, to] = [withUnixLineEnds(oldText), withUnixLineEnds(newText)];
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
const wordsOnly = (line: string): string => splitWords(line).join(' ') || line;

function wordPairsOfLine(looseLine: string): Set<string> {
  const words = looseLine.split(' ');
  return new Set(words.map((word, index) => `${words[index - 1] ?? ''} ${word}`));
}

const nonBlankIndexes = (lines: string[]): number[] => [...lines.keys()].filter((index) => lines[index] !== '');

/** The positions in `lines` at which `wanted` shares the most word pairs, line for line, and the share that it has there. */
function bestPositions(lines: string[], wanted: string[]): { positions: number[]; similarity: number } {
  const wantedPairs = wanted.map(wordPairsOfLine);
  const linesByPair = new Map(wantedPairs.flatMap((pairs) => [...pairs].map((pair) => [pair, [] as number[]])));
  for (const [index, line] of lines.entries())
    for (const pair of wordPairsOfLine(line)) linesByPair.get(pair)?.push(index);
  const votes = new Map<number, number>();
  let maxVotes = 0;
  for (const [offset, pairs] of wantedPairs.entries()) {
    for (const indexes of [...pairs].map((pair) => linesByPair.get(pair)!)) {
      if (indexes.length > MAX_LINES_PER_PAIR) continue;
      maxVotes++;
      for (const index of indexes) votes.set(index - offset, (votes.get(index - offset) ?? 0) + 1);
    }
  }
  const bestVotes = [...votes.values()].reduce((a, b) => Math.max(a, b), 0);
  return {
    positions: [...votes.keys()].filter((position) => votes.get(position) === bestVotes),
    similarity: bestVotes / maxVotes,
  };
}

const nearestTo = (target: number, indexes: number[]): number | undefined =>
  indexes.toSorted((a, b) => Math.abs(a - target) - Math.abs(b - target))[0];

/**
 * The blocks that look most like an old text which is not in the file. Hosts settle for a similar block of as many
 * lines, or for one that has the same first and last line, so each block covers both.
 */
export function nearestBlocks(fileLines: string[], oldText: string): IndexRange[] {
  const oldLines = normalizedLines(oldText);
  // Blank lines are left out, since models drop and add them.
  const [nonBlank, oldNonBlank] = [nonBlankIndexes(fileLines), nonBlankIndexes(oldLines)];
  const lines = nonBlank.map((index) => wordsOnly(fileLines[index]!));
  const wanted = oldNonBlank.map((index) => wordsOnly(oldLines[index]!));
  const indexesByText = groupIndexes(lines.keys(), (index) => lines[index]!);
  const [firsts = [], lasts = []] = [indexesByText.get(wanted[0]!), indexesByText.get(wanted.at(-1)!)];
  const { positions, similarity } = bestPositions(lines, wanted);
  const toFileIndex = (position: number): number => nonBlank[Math.max(0, Math.min(position, nonBlank.length - 1))]!;
  return positions.flatMap((position): IndexRange[] => {
    const lastPosition = position + wanted.length - 1;
    const bounds: number[] = [];
    if (similarity >= MIN_SIMILARITY) {
      const start = Math.min(toFileIndex(position) - oldNonBlank[0]!, toFileIndex(lastPosition) - oldNonBlank.at(-1)!);
      bounds.push(start, toFileIndex(lastPosition), toFileIndex(position) - oldNonBlank[0]! + oldLines.length - 1);
    }
    const first = nearestTo(position, firsts) ?? Infinity;
    const last = nearestTo(
      lastPosition,
      lasts.filter((index) => index > first),
    );
    if (last !== undefined) bounds.push(toFileIndex(first), toFileIndex(last));
    return bounds.length > 0 ? [[Math.max(0, Math.min(...bounds)), Math.max(...bounds) + 1]] : [];
  });
}

/** The blocks with the old text's length, first line and last line. Hermes takes one before a more similar block. */
function anchoredBlocks(fileLines: string[], oldText: string): IndexRange[] {
  const oldLines = withUnixLineEnds(oldText).split('\n');
  const [first, last] = [normalizedLines(oldLines[0]!)[0] ?? '', normalizedLines(oldLines.at(-1)!)[0] ?? ''];
  if (first === '') return [];
  return [...fileLines.keys()]
    .filter((start) => fileLines[start] === first && fileLines[start + oldLines.length - 1] === last)
    .map((start) => [start, start + oldLines.length]);
}

/** The hidden lines that a host might replace for an old text which is not in the file. */
export function hiddenNear({ file, hidden }: FileView, { oldText, everywhere }: Replacement): number[] {
  const hiddenSet = new Set(hidden);
  const hiddenIn = ([start, end]: IndexRange): number[] =>
    Array.from({ length: end - start }, (_, offset) => start + offset).filter((index) => hiddenSet.has(index));
  const byBlock = nearestBlocks(file.lines, oldText).map(hiddenIn);
  if (everywhere) return [...new Set(byBlock.flat())].sort((a, b) => a - b);
  // Among equally similar blocks, the model means the block that it saw.
  const fewest = (blocks: number[][]): number[] => blocks.sort((a, b) => a.length - b.length)[0] ?? [];
  const nearest = fewest(byBlock);
  return nearest.length > 0 ? nearest : fewest(anchoredBlocks(file.lines, oldText).map(hiddenIn));
}
