// What the guard tells the model. The guard (guard.ts) keeps edits from destroying lines that a digest left out.

import { oneLineLabel } from '../../digest/markers.js';
import { isObject, tryParseJson } from '../json.js';

const MAX_REFUSAL_RANGES = 20;
const MAX_NOTICE_RANGES = 4;
const MAX_PATH_CHARS = 300;

/**
 * Formats indexes as "lines 5-8, 11". A range continues over blank lines. Past `maxRanges`, one range covers the rest.
 */
function lineRanges(indexes: number[], lines: string[], maxRanges: number): string {
  const ranges: [first: number, last: number][] = [];
  for (const index of indexes) {
    const range = ranges.at(-1);
    if (range && lines.slice(range[1], index).every((line) => line === '')) range[1] = index + 1;
    else ranges.push([index + 1, index + 1]);
  }
  const rest = ranges.length > maxRanges ? ranges.splice(maxRanges - 1) : [];
  const listed = ranges.map(([first, last]) => (first === last ? first : `${first}-${last}`));
  const more = rest.length > 0 ? `, and more within ${rest[0]![0]}-${rest.at(-1)![1]}` : '';
  return `${indexes.length === 1 ? 'line' : 'lines'} ${listed.join(', ')}${more}`;
}

const describeHidden = (path: string, indexes: number[], lines: string[], maxRanges = MAX_REFUSAL_RANGES): string =>
  `${lineRanges(indexes, lines, maxRanges)} of ${oneLineLabel(path, MAX_PATH_CHARS)}, which you have not been shown`;

export const wouldDropReason = (path: string, indexes: number[], lines: string[]): string =>
  `This would drop ${describeHidden(path, indexes, lines)}. ` +
  'Read them first (one range may cover them all), or change only text that you have seen.';

export const mayDropReason = (path: string, indexes: number[], lines: string[]): string =>
  `The old text is not in the file as given, and the nearest match could drop ${describeHidden(path, indexes, lines)}. ` +
  'Read them first, or copy the old text exactly from lines that follow one another.';

export const markerReason = (marker: string): string =>
  `The call holds ${JSON.stringify(marker)}, which is Weir's marker in a shortened view, not part of the real text. ` +
  'Read the text that it stands for, and use that text.';

export const refusal = (reason: string, isCommand: boolean): string =>
  `Nothing was ${isCommand ? 'run' : 'written'}. ${reason}`;

export const isRefusal = (text: string): boolean => /Nothing was (?:run|written)\. /.test(text);

/** Stricter than `isRefusal`: a result that only quotes a refusal does not count. */
export const isRefusalResult = (result: string): boolean =>
  /^(?:\{"error": ?")?Nothing was (?:run|written)\. /.test(result);

export const lossNotice = (path: string, indexes: number[], lines: string[], copy: string | undefined): string =>
  `gone or changed: ${describeHidden(path, indexes, lines, MAX_NOTICE_RANGES)}` +
  (copy ? `. The file as it was is at ${copy}` : '');

/** Adds a notice to a result. A result that is a JSON object stays a valid object. */
export function withNotice(result: string, notice: string): string {
  const [line = ''] = result.split('\n', 1);
  const object = [result, line].find((text) => text.startsWith('{') && isObject(tryParseJson(text)));
  if (!object) return `${result}${result.endsWith('\n') || !result ? '' : '\n'}[weir: ${notice}]\n`;
  const end = object.lastIndexOf('}');
  const comma = object.slice(1, end).trim() ? ',' : '';
  return `${result.slice(0, end)}${comma}"_weir_lost":${JSON.stringify(notice)}${result.slice(end)}`;
}

/** The most that a notice adds to any result. */
export const noticeChars = (notice: string): number => (notice ? withNotice('{"":0}', notice).length : 0);
