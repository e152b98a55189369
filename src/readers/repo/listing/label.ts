// Finds the words that a program prints before each of many paths, as in `Would remove build/`.
import { shareOf } from '../../shares.js';

const LABEL = /^(?:[[a-z][\]:a-z]{0,19} ){1,3}(?=\S{1,1000} {0,8}$)/i;
/** A name with a folder or an extension, perhaps in quotes. */
const PATH = /^'?(?=[^\s/]{0,200}(?:\/|\.[a-z]))([^\s:']{1,1000})'?$/i;
const MIN_ROWS = 10;
const MIN_ROW_SHARE = 0.9;

/** The path in a row that has this label and nothing else. */
export const pathAfter = (label: string, row: string): string | undefined =>
  row.startsWith(label) ? PATH.exec(row.slice(label.length).trimEnd())?.[1] : undefined;

/** The label, with the space after it, if nearly all of these lines have it and no two are the same. */
export function labelOf(lines: string[]): string | undefined {
  const label = LABEL.exec(lines[lines.length >> 1] ?? '')?.[0];
  if (!label || lines.length < MIN_ROWS || new Set(lines).size < lines.length) return undefined;
  return shareOf(lines, (line) => pathAfter(label, line) !== undefined) >= MIN_ROW_SHARE ? label : undefined;
}
