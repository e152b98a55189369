// Reads Weir's own header and markers back out of a digest; header.ts and markers.ts write them. A resumed session
// holds digests of older releases, so these patterns also match forms that are no longer written.
import { counted, gapMarker, marker } from './markers.js';

/** The header in plain text, or Weir's key in a JSON result. */
const HEADER = /\[weir: [^\n]{0,300}|"_weir": ?"[^"]{0,300}/;
/** The header at the start of a result or of one of its JSON fields, or Weir's key. */
const LEADING_HEADER = /^(?:Error.*\n)?\[weir: |": ?"\[weir: |[{,] ?"_weir": ?"/;
const HOST_LINES_CHARS = 1000;
/** A page does not state its size. */
const MAX_PAGE_CHARS = 50_000;
const MAP_LINE = /^\[weir: map of .*/m;
const GAP = String.raw`^\[… lines? (\d{1,9})(?:-(\d{1,9}))?`;
const GAP_AT_START = new RegExp(String.raw`${GAP}\b`);
const GAP_LINES = new RegExp(String.raw`${GAP}\]$`, 'gm');
const LAST_REPEAT = /(?<=alike[a-z ]{0,20}), last at line (\d{1,9})(?=\]$)/gm;

/** Most forms must hold a digit, so that prose such as `[… and so on]` is not taken for a marker. */
const ANY_MARKER = new RegExp(
  [
    /\[… (?:[^\]\n\d]{0,80}\d|also (?:defined|used)|other fields|redrawn)[^\]\n]{0,80}\]?/,
    /\[weir: [^\]\n\d]{0,80}\d[^\]\n]{0,80}\]?/,
    /\[(?:table|JSON Lines)(?:, this part only)?: [\d,]{1,20} (?:row|record)[^\]\n]{0,80}\]?/,
    /"_weir\w{0,20}": ?"[^"\n]{0,80}/,
    /\[×[\d,]{1,20} alike[^\]\n]{0,40}\]/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'g',
);

/** Whether a text starts with the header, or with another line that Weir says in its own name. */
export const startsWithWeirLine = (text: string): boolean => text.startsWith('[weir:');

/** Whether a text starts with a marker for something that is left out. */
export const startsWithCutMarker = (text: string): boolean => text.startsWith('[…');

/** The text of each line in which Weir compares a run with an earlier one. */
export const findComparisons = (digest: string): string[] =>
  digest.match(/(?<=^\[weir: )compared with .{1,2000}(?=\]$)/gm) ?? [];

const REFERENCE = /(?:\[weir: |"_weir": ?")[^\n]{0,300}?(identical to that of|compared with) call ([^\s,\]"\\]{1,200})/;

/** The call that a stub or a comparison refers to. */
export function findReference(digest: string): { name: string; isStub: boolean } | undefined {
  const [, relation, name] = (digest.includes('weir') && REFERENCE.exec(digest)) || [];
  return name === undefined ? undefined : { name: name.replace(/:$/, ''), isStub: relation !== 'compared with' };
}

export const containsHeader = (text: string): boolean => HEADER.test(text);

/** Stricter than `containsHeader`: a result that only quotes a digest further down does not count. */
export const hasLeadingHeader = (result: string): boolean => LEADING_HEADER.test(result);

/** Whether a result is Weir's own text, apart from a few lines of the host's. One that goes on with more output is not. */
export function isDigest(result: string): boolean {
  const start = result.slice(0, HOST_LINES_CHARS);
  if (!/(?:^|Output: |": ?")\[weir: |[{,] ?"_weir": ?"/m.test(start)) return false;
  const stated = /→ ([\d,]{1,13}) chars/.exec(start)?.[1]?.replaceAll(',', '');
  // JSON's escapes may have made it longer than it says.
  return result.length <= (stated ? 2 * Number(stated) + HOST_LINES_CHARS : MAX_PAGE_CHARS);
}

/** Removes the header, and the map of a file, which is Weir's own text too. */
export const withoutHeader = (digest: string): string => digest.replace(MAP_LINE, '').replace(HEADER, '');

/** Removes the header's sizes and the line numbers of gaps. */
export const withoutOwnNumbers = (digest: string): string =>
  digest.replace(/^\[(?:weir: [^·\]\n]{0,100}|… lines? [\d-]{1,40}\])/gm, '');

/** The number of input lines that a digest's header states. */
export function parseLineCount(digest: string): number | undefined {
  const count = /, ([\d,]{1,13}) lines?\b/.exec(HEADER.exec(digest)?.[0] ?? '')?.[1];
  return count === undefined ? undefined : Number(count.replaceAll(',', ''));
}

/** The path of the saved copy that a digest names. */
export const parseSavedPath = (digest: string): string | undefined =>
  /saved as ([^\n"·\]]{1,1000}\.txt)/.exec(digest)?.[1];

/** For a line that starts with `[… lines N-M]` or `[… line M]`: the number M. */
export function parseGapEnd(line: string): number | undefined {
  const [, first, last = first] = GAP_AT_START.exec(line) ?? [];
  return last === undefined ? undefined : Number(last);
}

/** The first and last line of each gap that a digest marks. */
export const findGaps = (digest: string): [number, number][] =>
  [...digest.matchAll(GAP_LINES)].map(([, first, last = first]) => [Number(first), Number(last)]);

/** Whether a digest marks anything as left out or as repeated. */
export const hasOmissionMarker = (digest: string): boolean => /\[[…×]/.test(digest);

/** Every header, marker and line of totals in a text. A long one is given by its start. */
export const findMarkers = (text: string): string[] => text.match(ANY_MARKER) ?? [];

/** Adds `shift` to the line numbers in a digest's markers. Past `lastValidLine`, markers give counts and no numbers. */
export function renumberMarkers(digest: string, shift: number, lastValidLine = Infinity): string {
  const renumberGap = (_: string, from: string, to = from): string => {
    const [first, last] = [Number(from) + shift, Number(to) + shift];
    const markers = first <= lastValidLine ? [gapMarker(first, Math.min(last, lastValidLine))] : [];
    const unnumbered = last - Math.max(first - 1, lastValidLine);
    if (unnumbered > 0) markers.push(marker(counted(unnumbered, 'line')));
    return markers.join('\n');
  };
  const renumberRepeat = (_: string, line: string): string =>
    Number(line) + shift <= lastValidLine ? `, last at line ${Number(line) + shift}` : '';
  return digest.replace(GAP_LINES, renumberGap).replace(LAST_REPEAT, renumberRepeat);
}
