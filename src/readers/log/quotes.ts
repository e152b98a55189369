// Formats a row for the digest: removes what says little, and clips what is too long.
import type { Quote } from '../../digest/lines.js';
import { clip, SHORTENED_PADDING, STDERR_MARK } from '../../digest/markers.js';
import { type Excerpt, keepExactly, shiftCuts } from '../../input/text.js';
import { LEVEL_NAMES } from '../../signals/levels.js';
import { endOfStamp } from '../../signals/prefix.js';
import { shortenJsonIn } from '../records/json/inline.js';
import type { Hints } from '../reader.js';
import type { LogRow } from './rows.js';

export interface QuoteStyle {
  hints: Hints;
  /** Which lines lose their leading time, and the columns of ids after it. */
  cutsTimes: 'none' | 'routine' | 'all';
  /** Set when the budget is tight, so that no line keeps its logger's thread and package. */
  isTight: boolean;
  /** What to keep from the middle of a long line. */
  wanted: (text: string) => RegExp;
}

const SEPARATOR = /([=\-_*#.~+\u2500-\u259f⎯])\1{7,}|(?:_ ){8,}_?/g;
const CARETS = /^\s{0,12}[|?E][\s|]{0,200}[\^~+-]|^ {1,200}[\^~]/;
/** A row that only underlines a part of the one above, perhaps behind a tag and a gutter. */
const UNDERLINE = / {2}[\^~]{1,200}$/;
const PADDING = /(?<=\S) {8,}/g;
const STRINGS = /\B'[^']{0,400}'|"[^"]{0,400}"/g;

/** A level, and after it a logger's thread in brackets and the package of its class. */
const LOGGER = new RegExp(
  String.raw`^(.{0,60}?\b(?:${LEVEL_NAMES}) {1,4})(?:\[[^\]]{1,200}\] )?(?:[a-z][a-z\d_]{0,30}\.){1,12}(?=[A-Z][\w$]{0,80}(?::| -) )`,
);
const MIN_LOGGER_CHARS = 40;

/** Cuts the thread and package between a long line's level and its logger's name, which matter less than its message. */
function withShortLogger(line: Excerpt): Excerpt {
  const [whole = '', level = ''] = LOGGER.exec(line.text) ?? [];
  if (whole.length - level.length < MIN_LOGGER_CHARS) return line;
  return keepExactly(line, [
    [0, level.length],
    [whole.length, line.text.length],
  ]);
}

const isPointer = ({ isCaret, body }: LogRow): boolean => isCaret || CARETS.test(body) || UNDERLINE.test(body);

/** Whether the spaces in a row matter: they line up the marks under quoted source, or are part of a compared value. */
function isExact(row: LogRow): boolean {
  const { role, below } = row;
  if (role === 'code' || role === 'faultyCode' || role === 'detail') return true;
  return isPointer(row) || (below !== undefined && isPointer(below));
}

/** Spaces before the first word stay, also behind a gutter or a diff's sign: they indent code, or place a pointer. */
function withoutPadding(text: string): string {
  const firstWord = text.search(/[\p{L}\d]/u);
  return firstWord < 0 ? text : text.slice(0, firstWord) + text.slice(firstWord).replace(PADDING, '  ');
}

/** Shortens separators and padding, unless that would change a quoted string, where they are part of a value. */
function tightened(text: string): string {
  const short = withoutPadding(text.replace(SEPARATOR, (rule) => rule.slice(0, 3)));
  const keepsStrings = short === text || (text.match(STRINGS) ?? []).every((string) => short.includes(string));
  return keepsStrings ? short : text;
}

export const hasTimeToCut = ({ line, start, timeEnd }: LogRow): boolean =>
  endOfStamp(line.text, start, timeEnd) > start;

/** A row in about `width` characters, with remarks for the header on what was removed. */
export function quoteOf(row: LogRow, width: number, { cutsTimes, isTight, wanted, hints }: QuoteStyle): Quote {
  const { line } = row;
  const losesTime = cutsTimes === 'all' || (cutsTimes === 'routine' && !row.isFailure);
  const start = losesTime ? endOfStamp(line.text, row.start, row.timeEnd) : row.start;
  const timeless = line.text.slice(start).trimEnd();
  const whole = isTight && !line.cuts ? timeless.replace(LOGGER, '$1') : timeless;
  const text = line.cuts || isExact(row) ? whole : tightened(whole);
  const source = { text, cuts: shiftCuts(line.cuts, start) };
  const isLong = text.length > width;
  const asJson = isLong && !line.cuts && text.includes('{"') ? shortenJsonIn(text, width, hints) : undefined;
  const remarks = [
    line.stderr && `${STDERR_MARK}is stderr`,
    start > 0 && 'timestamps removed',
    whole !== timeless && 'logger names shortened',
    text !== whole && SHORTENED_PADDING,
  ];
  return {
    line: line.number,
    text: isLong ? (asJson ?? clip(withShortLogger(source), width, wanted(text))) : clip(source, width),
    source,
    wanted: isLong ? wanted(text) : undefined,
    level: row.severity.level,
    stderr: line.stderr,
    remarks: remarks.filter((remark) => remark !== false),
  };
}
