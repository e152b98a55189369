// The first lines of some output, from which its kind and layout are detected.
import { cleanLine } from '../input/terminal.js';
import { GUTTER } from './document/numbering.js';

const SAMPLE_LINES = 200;
const LINE_CHARS = 600;
const GUTTER_SAMPLE_LINES = 5;

/** The start of each of the first lines, without any gutter. */
export interface Sample {
  all: string[];
  /** The lines that are not blank. */
  lines: string[];
  /** Whether the lines started with consecutive line numbers, as `cat -n` prints them. */
  hasGutter: boolean;
}

/** The first lines of a text that may be cut short, as a terminal shows them. */
export function sampleLines(text: string, count = SAMPLE_LINES): string[] {
  const lines = text.split('\n', count + 1);
  if (lines.length > 1) lines.pop();
  return lines.map((line) => (/[\r\x1b]/.test(line) ? cleanLine(line.replace(/\r$/, '')) : line));
}

export function sampleOf(text: string): Sample {
  let all = sampleLines(text).map((line) => line.slice(0, LINE_CHARS));
  const numbers = all.slice(0, GUTTER_SAMPLE_LINES).map((line) => Number(GUTTER.exec(line)?.[1]));
  const hasGutter = numbers.length > 1 && numbers.every((number, at) => number === numbers[0]! + at);
  if (hasGutter) all = all.map((line) => line.replace(GUTTER, ''));
  return { all, lines: all.filter((line) => line.trim() !== ''), hasGutter };
}
