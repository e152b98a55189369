// Shortens the padding of a table whose cells can be told apart without it.
import { isRule } from './column-layout.js';

const BAR = /[|│┃║]/;
const CELL = /[^|│┃║]+/g;
const RULE_RUN = /([-=_~─━═ ])\1{3,}/g;
const PADDING = /(?<=\S) {2,}/g;

/** Spaces before a word may be the indent of a tree in that cell. Before a number they only align it. */
const shortenCell = (cell: string): string => cell.replace(/^ +(?=[-+]?\d)/, ' ').replace(/(?<! ) +$/, ' ');

/**
 * Gives the function that shortens one of these lines, if there is one. Without bars between the columns, only its place
 * shows a cell to be empty, so every row must have every cell.
 */
export function paddingCutter(lines: string[]): ((line: string) => string) | undefined {
  const rows = lines.filter((line) => line.trim() !== '' && !isRule(line));
  const hasBars = rows.filter((row) => BAR.test(row)).length > rows.length / 2;
  if (!hasBars && new Set(rows.map((row) => row.trim().split(PADDING).length)).size > 1) return undefined;
  return (line) => {
    if (isRule(line)) return line.replace(RULE_RUN, '$1$1$1');
    if (hasBars && line === rows[0]) return line.replace(/ {2,}/g, ' ').trimEnd();
    return (hasBars ? line.replace(CELL, shortenCell) : line.replace(PADDING, '  ')).trimEnd();
  };
}
