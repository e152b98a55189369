import { clip, repeatMarker } from '../../digest/markers.js';
import { type Candidate, MAX_BRIDGED_LINES } from '../../digest/pack.js';
import { type Excerpt, keepExactly, shiftCuts } from '../../input/text.js';
import { endOfStamp } from '../../signals/prefix.js';
import type { Row } from './rows.js';

export interface Style {
  room: number;
  /** Which lines lose their leading time, and the columns of ids after it. */
  cutsTimes: 'none' | 'routine' | 'all';
  /** The least count that is worth a marker. */
  leastRepeats: number;
  /** What to keep from the middle of a long line. */
  wanted: RegExp;
}

const RULE = /([=\-_*#.~+\u2500-\u259f⎯])\1{7,}|(?:_ ){8,}_?/g;
const MARKS = /^\s{0,12}[|?E][\s|]{0,200}[\^~+-]|^ {1,200}[\^~]/;
const PADDING = /(?<=\S) {8,}/g;
/** A line that scores this much will be shown, so it need not be counted in another line's marker. */
const SURE_SCORE = 25;
/** How much of the room one line may take, when nothing better needs it. */
const LONG_LINE_SHARE = 1 / 3;

/** A level, and after it a logger's thread in brackets and the package of its class. */
const LOGGER =
  /^(.{0,60}?\b(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|SEVERE|FATAL) {1,4})(?:\[[^\]]{1,200}\] )?(?:[a-z][a-z\d_]{0,30}\.){2,12}(?=\w{1,80}(?::| -) )/;
const LEAST_LOGGER_CHARS = 40;

/** A long line without what stands between its level and its logger's own name, which says less than its message. */
function withShortLogger(line: Excerpt): Excerpt {
  const [whole = '', level = ''] = LOGGER.exec(line.text) ?? [];
  if (whole.length - level.length < LEAST_LOGGER_CHARS) return line;
  return keepExactly(line, [
    [0, level.length],
    [whole.length, line.text.length],
  ]);
}

function widthOf({ isFailure, score }: Row, room: number): number {
  const width = Math.min(Math.max(room / 12, Math.min(room / 4, 240)), 600);
  return Math.floor(isFailure || score >= SURE_SCORE ? width : width * 0.65);
}

function suffixOf(row: Row): string | undefined {
  const { count, lastLine, rows } = row.group;
  if (row.score === 0 || row.isContext || (row.role.endsWith('frame') && !row.severity.level)) return undefined;
  const isLoud = ({ score }: Row): boolean => score >= Math.min(SURE_SCORE, row.score / 2);
  if (rows.find(({ score, isContext }) => score > 0 && !isContext) !== row || rows.filter(isLoud).length >= count)
    return undefined;
  return repeatMarker(count, lastLine === row.number ? undefined : lastLine);
}

/** Turns rows into what is shown of them, and says what that drops throughout. */
export function presentable(
  rows: Row[],
  { room, cutsTimes, leastRepeats, wanted }: Style,
): { candidates: Candidate[]; remarks: string[] } {
  const remarks = new Set<string>();
  const needed = new Set(rows.map((row) => (row.score > 0 ? row.needs : undefined)));
  for (const row of needed) needed.add(row?.needs);
  const candidates = new Map<Row, Candidate>();
  const fullWidth = Math.floor(room * LONG_LINE_SHARE);
  let sinceWanted = 0;
  for (const row of rows) {
    const { line, why, score, role } = row;
    const isWanted = score > 0 || needed.has(row);
    sinceWanted = isWanted ? 0 : sinceWanted + 1;
    // The rest can only bridge a gap, which takes a short line just after a shown one.
    if (sinceWanted > MAX_BRIDGED_LINES || (!isWanted && row.body.length > 200 && role !== 'blank')) continue;
    const losesTime = cutsTimes === 'all' || (cutsTimes === 'routine' && !row.isFailure);
    const start = losesTime ? endOfStamp(line.text, row.start, row.timeEnd) : row.start;
    const whole = line.text.slice(start).trimEnd();
    // Padding lines up the marks under quoted source.
    const isAligned = role === 'code' || role === 'faulty code' || MARKS.test(whole);
    const text =
      line.cuts || isAligned ? whole : whole.replace(RULE, (rule) => rule.slice(0, 3)).replace(PADDING, '  ');
    if (isWanted && start > 0) remarks.add('leading times cut');
    if (isWanted && text !== whole) remarks.add('rules and padding cut');
    const excerpt = { text, cuts: shiftCuts(line.cuts, start) };
    const width = widthOf(row, room);
    // The cause may be anywhere in a long message, and so may the difference between two long values.
    const isTelling = role === 'detail' || (row.isFailure && role !== 'library frame');
    candidates.set(row, {
      line: line.number,
      text: clip(text.length > width ? withShortLogger(excerpt) : excerpt, width, wanted),
      fuller: isTelling && Math.min(text.length, fullWidth) > width ? clip(excerpt, fullWidth, wanted) : undefined,
      score,
      why,
      level: row.severity.level,
      suffix: row.group.count < leastRepeats ? undefined : suffixOf(row),
      stderr: line.stderr,
    });
  }
  for (const [{ needs }, candidate] of candidates) candidate.needs = needs && candidates.get(needs);
  return { candidates: [...candidates.values()], remarks: [...remarks] };
}

/** Whether enough of the lines worth showing begin with a time for cutting it to matter. */
export function hasTimesToCut(rows: Row[]): boolean {
  const wanted = rows.filter(({ score }) => score > 0);
  const timed = wanted.filter(({ line, start, timeEnd }) => endOfStamp(line.text, start, timeEnd) > start);
  return timed.length > wanted.length / 3;
}
