// Finds lines by their text, since numbers are missing from most output and go stale with each edit.

import { stripVTControlCharacters } from 'node:util';
import { parseGapEnd, startsWithWeirLine } from '../../digest/parse-markers.js';

/** A line as it is compared: digests and editors both change its spacing. */
const normalized = (line: string): string => line.trim().replace(/\s{2,}|[^\S ]/g, ' ');

export const normalizedLines = (text: string): string[] => text.split('\n').map(normalized);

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
/** So many places of a repeated line are compared, each by so many of the lines after it. */
const MAX_PLACES = 50;
const MAX_LOOKAHEAD = 10;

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
  private readonly places: Map<string, number[]>;

  constructor(content: Buffer | string) {
    this.text = (typeof content === 'string' ? content : new TextDecoder().decode(content)).replaceAll('\r\n', '\n');
    this.lines = normalizedLines(this.text);
    this.places = groupIndexes(this.lines.keys(), (index) => this.lines[index]!);
  }

  /** The indexes of the lines that some output shows whole. `firstLine` is where in the file the output starts. */
  linesShownIn(output: string, firstLine = 1): number[] {
    const outputLines = normalizedLines(stripVTControlCharacters(output)).map((line) => this.withoutPrefix(line));
    const shown: number[] = [];
    let expected: number | undefined = firstLine - 1;
    for (const [at, { text, index }] of outputLines.entries()) {
      const given: number | undefined = [index, expected].find((one) => one !== undefined && this.lines[one] === text);
      const place: number | undefined = given ?? this.onlyPlace(outputLines, at);
      if (place !== undefined) {
        shown.push(place);
        expected = place + 1;
      } else if (!startsWithWeirLine(text)) expected = parseGapEnd(text) || undefined;
    }
    return shown;
  }

  private withoutPrefix(line: string): OutputLine {
    const [prefix = '', number] = NUMBER_PREFIX.exec(line) ?? [];
    const numbered = { text: line.slice(prefix.length).trim(), index: Number(number) - 1 };
    if (this.lines[numbered.index] === numbered.text) return numbered;
    const readings = [line, numbered.text, line.replace(PATH_PREFIX, '').trim()];
    return { text: readings.find((text) => this.places.has(text)) ?? line };
  }

  /** Where a line of output is in the file, judged by the lines after it. A line that could be one of several is none. */
  private onlyPlace(output: OutputLine[], at: number): number | undefined {
    const { text } = output[at]!;
    const places = this.places.get(text) ?? [];
    if (places.length > MAX_PLACES || text === '') return undefined;
    const following = output.slice(at, at + MAX_LOOKAHEAD);
    const runs = places.map((place) => {
      const mismatch = following.findIndex((line, offset) => this.lines[place + offset] !== line.text);
      return mismatch < 0 ? following.length : mismatch;
    });
    const longest = Math.max(...runs);
    return runs.indexOf(longest) === runs.lastIndexOf(longest) ? places[runs.indexOf(longest)] : undefined;
  }
}

/** A file as the model knows it. */
export interface FileView {
  file: FileText;
  /** The indexes of the lines that it has not been shown. A blank line has nothing to lose, and is never one. */
  hidden: number[];
}
