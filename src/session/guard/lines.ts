// Finds which lines of a file some output shows. Lines are matched by their text, since most output has no line
// numbers, and numbers go stale with each edit.

import { stripVTControlCharacters } from 'node:util';
import { parseGapEnd, startsWithWeirLine } from '../../digest/parse-markers.js';

/** Collapses spacing, which both digests and editors change. */
const normalizeLine = (line: string): string => line.trim().replace(/\s{2,}|[^\S ]/g, ' ');

export const normalizedLines = (text: string): string[] => text.split('\n').map(normalizeLine);

export function groupIndexes(indexes: Iterable<number>, keyAt: (index: number) => string): Map<string, number[]> {
  const groups = new Map<string, number[]>();
  for (const index of indexes) {
    const key = keyAt(index);
    const group = groups.get(key);
    if (group) group.push(index);
    else groups.set(key, [index]);
  }
  return groups;
}

/** The number that a read or a search puts before a line, with any path before that. */
const NUMBER_PREFIX = /^(?:[^\s:]{1,300}?[:-]|Line )??(\d{1,9})(?:[ |→:-]|$)/;
const PATH_PREFIX = /^[^\s:]{1,300}:/;
/**
 * A line that occurs in a file more often than this is not matched. Candidates are compared by the lines after them.
 */
const MAX_CANDIDATES = 50;
const MAX_LOOKAHEAD_LINES = 10;

/** A line of output, without its prefix. */
interface OutputLine {
  text: string;
  /** The index in the file that its prefix gives. */
  index?: number;
}

/** The text of a file, with its lines indexed. */
export class FileText {
  readonly text: string;
  readonly lines: string[];
  private readonly indexesByText: Map<string, number[]>;

  constructor(content: Buffer | string) {
    this.text = (typeof content === 'string' ? content : new TextDecoder().decode(content)).replaceAll('\r\n', '\n');
    this.lines = normalizedLines(this.text);
    this.indexesByText = groupIndexes(this.lines.keys(), (index) => this.lines[index]!);
  }

  /** The indexes of the lines that some output shows whole. `firstLine` is where in the file the output starts. */
  linesShownIn(output: string, firstLine = 1): number[] {
    const outputLines = normalizedLines(stripVTControlCharacters(output)).map((line) => this.withoutPrefix(line));
    const shown: number[] = [];
    let expected: number | undefined = firstLine - 1;
    for (const [position, { text, index }] of outputLines.entries()) {
      const hinted: number | undefined = [index, expected].find(
        (candidate) => candidate !== undefined && this.lines[candidate] === text,
      );
      const fileIndex: number | undefined = hinted ?? this.findUniqueMatch(outputLines, position);
      if (fileIndex !== undefined) {
        shown.push(fileIndex);
        expected = fileIndex + 1;
      } else if (!startsWithWeirLine(text)) expected = parseGapEnd(text) || undefined;
    }
    return shown;
  }

  private withoutPrefix(line: string): OutputLine {
    const [prefix = '', number] = NUMBER_PREFIX.exec(line) ?? [];
    const numbered = { text: line.slice(prefix.length).trim(), index: Number(number) - 1 };
    if (this.lines[numbered.index] === numbered.text) return numbered;
    const variants = [line, numbered.text, line.replace(PATH_PREFIX, '').trim()];
    return { text: variants.find((text) => this.indexesByText.has(text)) ?? line };
  }

  /** Finds a line of output in the file, by the longest match of the lines after it. A tie gives undefined. */
  private findUniqueMatch(output: OutputLine[], position: number): number | undefined {
    const { text } = output[position]!;
    const candidates = this.indexesByText.get(text) ?? [];
    if (candidates.length > MAX_CANDIDATES || text === '') return undefined;
    const following = output.slice(position, position + MAX_LOOKAHEAD_LINES);
    const matchLengths = candidates.map((fileIndex) => {
      const mismatch = following.findIndex((line, offset) => this.lines[fileIndex + offset] !== line.text);
      return mismatch < 0 ? following.length : mismatch;
    });
    const longest = Math.max(...matchLengths);
    return matchLengths.indexOf(longest) === matchLengths.lastIndexOf(longest)
      ? candidates[matchLengths.indexOf(longest)]
      : undefined;
  }
}

/** A file as the model knows it. */
export interface FileView {
  file: FileText;
  /**
   * The indexes of the lines that the model has not been shown. Blank lines never count, since they hold nothing to
   * lose.
   */
  hidden: number[];
}
