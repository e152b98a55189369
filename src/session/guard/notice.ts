// What the guard tells the model.

import { abridge } from '../../digest/markers.js';
import { isObject, parsed } from '../json.js';

const MAX_RANGES = 20;
const PATH_CHARS = 300;

/** "lines 5-8, 11", from indexes. A range runs on over blank lines. */
function named(lines: number[], keys: string[]): string {
  const ranges: [first: number, last: number][] = [];
  for (const index of lines) {
    const range = ranges.at(-1);
    if (range && keys.slice(range[1], index).every((key) => key === '')) range[1] = index + 1;
    else ranges.push([index + 1, index + 1]);
  }
  const listed = ranges.slice(0, MAX_RANGES).map(([first, last]) => (first === last ? first : `${first}-${last}`));
  const rest = ranges.slice(MAX_RANGES);
  const more = rest.length > 0 ? `, and more within ${rest[0]![0]}-${rest.at(-1)![1]}` : '';
  return `${lines.length === 1 ? 'line' : 'lines'} ${listed.join(', ')}${more}`;
}

const unseen = (path: string, lines: number[], keys: string[]): string =>
  `${named(lines, keys)} of ${abridge(path, PATH_CHARS)}, which you have not been shown`;

export const wouldDrop = (path: string, lines: number[], keys: string[]): string =>
  `Nothing was written. This would drop ${unseen(path, lines, keys)}. ` +
  'Read them first (one range may cover them all), or change only text that you have seen.';

export const mayDrop = (path: string, lines: number[], keys: string[]): string =>
  `Nothing was written. The old text is not in the file as given, and a near match could drop ${unseen(path, lines, keys)}. ` +
  'Read them first, or copy the old text exactly from lines that follow one another.';

export const holdsMarker = (marker: string, verb: 'written' | 'run'): string =>
  `Nothing was ${verb}. The text holds ${JSON.stringify(marker)}, which is Weir's mark in a shortened view and no part of ` +
  'any file. Read what it stands for, and write that.';

export const wereLost = (path: string, lines: number[], keys: string[], copy: string | undefined): string =>
  `gone or changed: ${unseen(path, lines, keys)}. ` +
  (copy ? `The file as it was is at ${copy}` : 'No copy of the file could be saved');

/** Adds a notice so that a result which is a JSON object stays one. */
export function withNotice(result: string, notice: string): string {
  const [line = ''] = result.split('\n', 1);
  const object = [result, line].find((text) => text.startsWith('{') && isObject(parsed(text)));
  if (!object) return `${result}${result.endsWith('\n') || !result ? '' : '\n'}[weir: ${notice}]\n`;
  const end = object.lastIndexOf('}');
  const comma = object.slice(1, end).trim() ? ',' : '';
  return `${result.slice(0, end)}${comma}"_weir_lost":${JSON.stringify(notice)}${result.slice(end)}`;
}
