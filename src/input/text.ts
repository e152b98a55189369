// Cuts text without splitting a character or a secret, and records what was cut.
import { unsplittable } from './secrets.js';

export const LINE_FEED = 0x0a;
export const CARRIAGE_RETURN = 0x0d;

const isLowSurrogate = (code: number): boolean => code >= 0xdc00 && code <= 0xdfff;

/** `at`, or one less where cutting there would split a surrogate pair. */
export function charBoundary(text: string, at: number): number {
  return at > 0 && at < text.length && isLowSurrogate(text.charCodeAt(at)) ? at - 1 : at;
}

/** Where the kept text ends, for a cut that is to start at `at`. A token at the edge of a cut goes with the cut. */
export const endBefore = (text: string, at: number): number =>
  at >= text.length ? text.length : charBoundary(text, unsplittable(text, at)[0]);

/** Where the kept text resumes, for a cut that is to end at `at`. */
export const startAfter = (text: string, at: number): number =>
  at <= 0 ? 0 : charBoundary(text, unsplittable(text, at)[1]);

/** A copy that shares no memory with `text`. V8's substrings point into their source, so a kept one pins a chunk. */
export function detach(text: string): string {
  return (' ' + text).slice(1);
}

/** Control characters that no terminal output uses. */
const CONTROL = /[\0-\x06\x10-\x1a\x1c-\x1f]/;
const REPLACEMENT = 0xfffd;

/**
 * Whether the end of a text is binary data. Text in another encoding has bad characters too, but no control characters.
 */
export function isBinary(text: string, sampleChars = 256): boolean {
  const sample = text.slice(-sampleChars);
  if (!CONTROL.test(sample)) return false;
  let badChars = 0;
  for (let at = 0; at < sample.length; at++) {
    const code = sample.charCodeAt(at);
    if (code === REPLACEMENT || code < 7 || (code >= 0x10 && code < 0x1b)) badChars++;
  }
  return badChars > 2 + sample.length / 5;
}

/** Text with parts left out. Each cut says at which offset, and how many characters are missing there. */
export interface Excerpt {
  text: string;
  cuts?: Cut[] | undefined;
}

export interface Cut {
  at: number;
  chars: number;
}

/** The cuts of a text that has lost its first `chars` characters. */
export function shiftCuts(cuts: readonly Cut[] | undefined, chars: number): Cut[] | undefined {
  return cuts?.map((cut) => ({ ...cut, at: Math.max(0, cut.at - chars) }));
}

/** Error words that make a part of a long line worth keeping. */
export const ALARM_WORDS =
  /error\b|exception\b|\bfail(?:ed|ure)?\b|\bfatal\b|\bpanic|traceback|segmentation fault|\bdenied\b|\brefused\b/i;

/** How many characters are kept on each side of an error word or a match of the focus. */
const BEFORE_MATCH = 40;
const AFTER_MATCH = 160;

/** The range to keep around the first match of `pattern` in `text`, from `from` on. */
export function stretchAround(text: string, pattern: RegExp, from = 0): [number, number] | undefined {
  const found = text.slice(from).search(pattern);
  if (found < 0) return undefined;
  return [Math.max(from, from + found - BEFORE_MATCH), Math.min(text.length, from + found + AFTER_MATCH)];
}

/** Only the given ranges of an excerpt, which are in order, less any token that an edge would split. */
export function keepRanges(excerpt: Excerpt, ranges: [number, number][]): Excerpt {
  const { text } = excerpt;
  const touchesPrevious = (at: number): boolean => (ranges[at - 1]?.[1] ?? -1) >= (ranges[at]?.[0] ?? Infinity);
  return keepExactly(
    excerpt,
    ranges.map(([from, to], at) => [
      touchesPrevious(at) ? from : startAfter(text, from),
      touchesPrevious(at + 1) ? to : endBefore(text, to),
    ]),
  );
}

/** The same, for edges that are known to split no secret. Cuts that were already in it are carried over. */
export function keepExactly({ text, cuts = [] }: Excerpt, ranges: [number, number][]): Excerpt {
  const kept = { text: '', cuts: [] as Cut[] };
  const addCut = (at: number, chars: number): void => {
    const last = kept.cuts.at(-1);
    if (last?.at === at) last.chars += chars;
    else if (chars > 0) kept.cuts.push({ at, chars });
  };
  let done = 0;
  let nextCut = 0;
  for (const range of [...ranges, [text.length, text.length] as const]) {
    const start = Math.max(done, charBoundary(text, range[0]));
    const end = Math.max(start, charBoundary(text, range[1]));
    addCut(kept.text.length, start - done);
    for (; nextCut < cuts.length && cuts[nextCut]!.at <= end; nextCut++) {
      const cut = cuts[nextCut]!;
      addCut(kept.text.length + Math.max(0, cut.at - start), cut.chars);
    }
    kept.text += text.slice(start, end);
    done = end;
  }
  return kept;
}

/** At most `width` characters: both ends, and the first match of `wanted` between them. */
export function shorten(excerpt: Excerpt, width: number, wanted: RegExp = ALARM_WORDS): Excerpt {
  if (excerpt.text.length <= width) return excerpt;
  const rest = NAMED_TAG.test(excerpt.text) ? withoutIdsAndTimes(excerpt, wanted) : excerpt;
  return rest.text.length <= width ? rest : keepRanges(rest, importantRanges(rest.text, width, wanted));
}

const NAMED_TAG = /^\s{0,80}<\w[^<>]{0,1000}?name="/i;
/** Adjacent attributes whose values are UUIDs or times. */
const IDS_AND_TIMES = /(?: [\w:-]{1,40}="(?:[\da-f]{8}-[\da-f-]{27}|\d{4}-\d\d-\d\dT[\d:.+Z-]{5,30})"){1,20}/gi;

/** A tag that has a name is known by that, so its ids and times are cut first, unless `wanted` is among them. */
function withoutIdsAndTimes(excerpt: Excerpt, wanted: RegExp): Excerpt {
  const ranges: [number, number][] = [];
  let from = 0;
  for (const { 0: run, index } of excerpt.text.matchAll(IDS_AND_TIMES)) {
    if (run.search(wanted) >= 0) continue;
    ranges.push([from, index + 1]);
    from = index + run.length;
  }
  return keepRanges(excerpt, [...ranges, [from, excerpt.text.length]]);
}

/** The share of a shortened line that its start takes. It grows to include an early match. */
const HEAD_SHARE = { usual: 0.75, max: 0.92 };

/** The ranges that `shorten` keeps. */
export function importantRanges(text: string, maxChars: number, wanted: RegExp = ALARM_WORDS): [number, number][] {
  // A width that is a share of the budget may have a fraction, which an offset must not.
  const width = Math.floor(maxChars);
  const match = text.search(wanted);
  const usualHead = Math.floor(width * HEAD_SHARE.usual);
  // A match within a line's first words is part of its message, which is best left in one piece.
  if (match < usualHead || match >= text.length - (width - usualHead)) {
    const head =
      match < usualHead
        ? Math.min(Math.floor(width * HEAD_SHARE.max), Math.max(usualHead, match + AFTER_MATCH / 2))
        : usualHead;
    return [
      [0, head],
      [text.length - (width - head), text.length],
    ];
  }
  const end = Math.floor(width / 5);
  const start = Math.max(end, match - Math.min(BEFORE_MATCH, end));
  return [
    [0, end],
    [start, start + width - 2 * end],
    [text.length - end, text.length],
  ];
}
