// The budget is a ceiling and not a target. These take away lines that would add nothing.
import type { Group, Row } from './rows.js';

/** Below this a line is not worth reading, however much room is left. */
const LEAST_SCORE = 1.5;
/** A line that scores less is background: it shows what else went on. */
const BACKGROUND_SCORE = 8;
/** Lines are compared with each other until they would fill the room this many times over. */
const COMPARED_ROOMS = 4;
const WORD = /[\w\u0080-\uffff]+/g;

const byScore = (a: Row, b: Row): number => b.score - a.score;
const roughCost = ({ body }: Row): number => Math.min(body.length, 160) + 20;

/** What is left of a line's score when better lines have said some of its words. */
function freshness(row: Row, words: string[], said: Set<string>): number {
  let chars = 0;
  let newChars = 0;
  for (const word of words) {
    chars += word.length;
    if (!said.has(word)) newChars += word.length;
  }
  // Expected and received values differ in very little, and so do two places in one file.
  const least = row.role === 'detail' ? 1 : row.isContext && row.role === 'frame' ? 0.55 : 0.3;
  return Math.min(1, least + 1.1 * Math.sqrt(newChars / (chars || 1)));
}

/** Test runners print a failure twice. Its first copy gets the better score, so that one copy is shown whole. */
function favourFirstCopies(rows: Row[]): void {
  const firsts = new Map<string, Row>();
  for (const row of rows) {
    const text = row.body.trim();
    const first = firsts.get(text);
    if (first && first.score > row.score / 3) first.score = Math.max(first.score, row.score);
    else if (row.score > 0) firsts.set(text, row);
  }
}

/** Lowers lines whose words better lines have said, and drops exact repeats. `pinned` rows stay as they are. */
export function discountEchoes(rows: Row[], room: number, pinned: Set<Row>): void {
  favourFirstCopies(rows.filter((row) => !pinned.has(row)));
  const said = new Set<string>();
  const texts = new Set<string>();
  let chars = COMPARED_ROOMS * room;
  for (const row of rows.filter(({ score }) => score > 0).sort(byScore)) {
    const text = row.body.trim();
    if (!pinned.has(row) && (chars < 0 || texts.has(text))) {
      row.score = 0;
      continue;
    }
    const words = text.slice(0, 300).match(WORD) ?? [];
    const factor = pinned.has(row) ? 1 : freshness(row, words, said);
    const isOwnKind = row.group.rows[0] === row && row.score >= LEAST_SCORE;
    row.score = Math.max(row.score * factor, isOwnKind ? LEAST_SCORE : 0);
    texts.add(text);
    // A line that has fallen far is unlikely to be shown, so its words do not count as said.
    if (factor < 0.7) continue;
    for (const word of words) said.add(word);
    chars -= roughCost(row);
  }
}

/** Leaves the best background lines, up to `chars` of them. */
export function limitBackground(rows: Row[], chars: number): void {
  for (const row of rows.filter(({ score }) => score > 0 && score < BACKGROUND_SCORE).sort(byScore)) {
    if (row.score < LEAST_SCORE || (chars -= roughCost(row)) < 0) row.score = 0;
  }
}

/** Leaves one line of each group that an earlier update has shown: the closing line, or else the best. */
export function foldFamiliar(rows: Row[], end: Row): void {
  const groups = new Set<Group>();
  for (const row of rows.toSorted((a, b) => Number(b === end) - Number(a === end) || byScore(a, b))) {
    // The same failure about another file is news.
    if (groups.has(row.group) && !(row.isFailure && row.entry.repeat === 0)) row.score = 0;
    row.isContext = false;
    groups.add(row.group);
  }
}
