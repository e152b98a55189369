// The budget is a ceiling and not a target. These take away lines that would add nothing.
import { FEW } from './novelty.js';
import type { Group, Row } from './rows.js';

/** Below this a line is not worth reading, however much room is left. */
const LEAST_SCORE = 1.5;
/** A line that scores less is background: it shows what else went on. */
const BACKGROUND_SCORE = 8;
/** Lines are compared with each other until they would fill the room this many times over. */
const COMPARED_ROOMS = 4;
/** What is left of an event's score when it has no new word. */
const STALE = 0.03;
const OPENING_WORDS = 6;

const wordsOf = ({ body, indent }: Row): string[] =>
  body.slice(indent, indent + 300).match(/[\w\u0080-\uffff]+/g) ?? [];
const byScore = (a: Row, b: Row): number => b.score - a.score;
const roughCost = ({ body }: Row): number => Math.min(body.length, 160) + 20;

/** Lowers a score, but leaves a kind of line in sight: a warning or failure with a word of its own above the background. */
function lower(row: Row, factor: number): void {
  const isOwnKind = row.group.rows[0] === row && row.score >= LEAST_SCORE;
  const least = row.severity.level && factor > 5 * STALE ? Math.min(row.score, BACKGROUND_SCORE) : LEAST_SCORE;
  row.score = Math.max(row.score * factor, isOwnKind ? least : 0);
}

/** Lowers a line by how much of it has been said. Returns its words, unless it fell too far to be shown. */
function discountLine(row: Row, said: Set<string>): string[] | undefined {
  const words = wordsOf(row);
  let chars = 0;
  let newChars = 0;
  for (const word of words) {
    chars += word.length;
    if (!said.has(word)) newChars += word.length;
  }
  // Expected and received values differ in very little, and so do two places in one file.
  const least = row.role === 'detail' ? 1 : row.isContext && row.role === 'frame' ? 0.55 : 0.3;
  const factor = Math.min(1, least + 1.1 * Math.sqrt(newChars / (chars || 1)));
  lower(row, factor);
  return factor < 0.7 ? undefined : words;
}

/**
 * The same for an event in a log that went on, which is news only by its wording. One or two new words may be a short
 * message after a long prefix, or only another name: the more often that happens after one opening, the likelier a name.
 */
function discountEvent(row: Row, said: Set<string>, openings: Map<string, number>): string[] | undefined {
  const words = wordsOf(row).filter((word) => !/\d/.test(word));
  // A short message after a long prefix may be made of words that are old, though it is new.
  if (row.group.count <= FEW) words.push(words.slice(-2).join(' '));
  const old = words.filter((word) => said.has(word));
  const newWords = words.length - old.length;
  if (newWords === 0) lower(row, STALE);
  else if (newWords <= Math.min(2, old.length)) {
    const opening = old.slice(0, OPENING_WORDS).join(' ');
    const before = openings.get(opening) ?? 0;
    openings.set(opening, before + 1);
    lower(row, 0.6 / (1 + before));
  }
  return row.score <= LEAST_SCORE ? undefined : words;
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
export function discountEchoes(rows: Row[], room: number, pinned: Set<Row>, failed: boolean): void {
  favourFirstCopies(rows.filter((row) => !pinned.has(row)));
  const said = new Set<string>();
  const texts = new Set<string>();
  const openings = new Map<string, number>();
  let chars = COMPARED_ROOMS * room;
  for (const row of rows.filter(({ score }) => score > 0).sort(byScore)) {
    const text = row.body.trim();
    if (!pinned.has(row) && (chars < 0 || texts.has(text))) {
      row.score = 0;
      continue;
    }
    texts.add(text);
    // In a run that failed, another number may be another fault.
    const isEvent = !failed && row.entry.wanted === 0 && (row.isTimed || (!row.isContext && row.group.count > FEW));
    const words = pinned.has(row)
      ? wordsOf(row)
      : isEvent
        ? discountEvent(row, said, openings)
        : discountLine(row, said);
    if (!words) continue;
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
