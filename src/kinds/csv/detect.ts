import type { Detection } from '../reader.js';
import { cellsOf } from './cells.js';
import { dialectOf, SAMPLED_LINES } from './dialect.js';

const MIN_ROWS = 5;
/** Without a name to go by, nearly all rows must fit, since logs and code have commas too. */
const LEAST_SHARE = { named: 0.5, unnamed: 0.9 };
/** What a header of a table seldom has, and a line of a log or of code often does. */
const NOT_A_NAME = /: |[;<>"]|^\W{2}|(?:\S{1,60} ){6}|^[^(]*\)|\([^()]*$/;

/** `isNamed` is set when a file's name or a command's flag says CSV or TSV. */
export function detectCsv(sample: string, isNamed: boolean): Detection | undefined {
  const lines = sample.split(/\r\n?|\n/, SAMPLED_LINES + 1).slice(0, -1);
  const dialect = dialectOf(lines);
  if (!dialect) return undefined;
  const { delimiter, columns, start, hasHeader, rows, share } = dialect;
  if (isNamed && share >= LEAST_SHARE.named)
    return { kind: 'csv', reason: 'it is named as a table, and its first rows are alike' };
  const names = cellsOf(lines[start]!, delimiter) ?? [];
  // Two columns of words are more often a sentence with a comma.
  const isWide = columns > 2 || !lines[start]!.includes(' ');
  const isTable = hasHeader && isWide && rows >= MIN_ROWS && share >= LEAST_SHARE.unnamed && delimiter !== '|';
  const isPlain =
    !names.some((name) => NOT_A_NAME.test(name.trim())) &&
    names.filter((name) => name.trim() !== '').length >= Math.max(2, columns / 2);
  return isTable && isPlain ? { kind: 'csv', reason: 'the first lines are rows under a header' } : undefined;
}
