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

/**
 * The same for an event in a log that went on, which is news only by its wording. One or two new words may be a short
 * message after a long prefix, or only another name: the more often that happens after one opening, the likelier a name.
 */
function freshnessOfEvent(words: string[], said: Set<string>, openings: Map<string, number>): number {
  const old = words.filter((word) => said.has(word));
  const newWords = words.length - old.length;
  if (newWords === 0) return STALE;
  if (newWords > 2 || newWords > old.length) return 1;
  const opening = old.slice(0, OPENING_WORDS).join(' ');
  const before = openings.get(opening) ?? 0;
  openings.set(opening, before + 1);
  return 0.6 / (1 + before);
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
    // In a run that failed, another number may be another fault.
    const isEvent =
      !failed && row.entry.wanted === 0 && (row.timeEnd > row.start || (!row.isContext && row.group.count > FEW));
    const words = (text.slice(0, 300).match(WORD) ?? []).filter((word) => !(isEvent && /\d/.test(word)));
    // A short message after a long prefix may be made of words that are old, though it is new.
    if (isEvent && row.group.count <= FEW) words.push(words.slice(-2).join(' '));
    const factor = pinned.has(row)
      ? 1
      : isEvent
        ? freshnessOfEvent(words, said, openings)
        : freshness(row, words, said);
    const isOwnKind = row.group.rows[0] === row && row.score >= LEAST_SCORE;
    // A kind of warning or failure with a word of its own stays above the background.
    const least = row.severity.level && factor > 5 * STALE ? Math.min(row.score, BACKGROUND_SCORE) : LEAST_SCORE;
    row.score = Math.max(row.score * factor, isOwnKind ? least : 0);
    texts.add(text);
    // A line that has fallen far is unlikely to be shown, so its words do not count as said.
    if (isEvent ? row.score <= LEAST_SCORE : factor < 0.7) continue;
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
