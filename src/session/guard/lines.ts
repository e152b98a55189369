// Finds lines by their text, since numbers are missing from most output and go stale with each edit.

/** A line as it is compared: digests and editors both change its spacing. */
export const keyOf = (line: string): string => line.trim().replace(/\s{2,}|[^\S ]/g, ' ');

export const keysOf = (text: string): string[] => text.split('\n').map(keyOf);

export function placesByKey(among: Iterable<number>, keyAt: (place: number) => string): Map<string, number[]> {
  const places = new Map<string, number[]>();
  for (const place of among) {
    const key = keyAt(place);
    if (!places.get(key)?.push(place)) places.set(key, [place]);
  }
  return places;
}

/** The number that a read or a search puts before a line, with any path before that. */
const NUMBERED = /^(?:[^\s:]{1,300}?[:-]|Line )??(\d{1,9})(?:[ |→:-]|$)/;
const NAMED = /^[^\s:]{1,300}:/;
const GAP = /^\[… lines? (?:\d{1,9}-)?(\d{1,9})\b/;
/** So many places of a repeated line are compared, each by so many of the lines after it. */
const MAX_PLACES = 50;
const MAX_LOOKAHEAD = 10;

export interface Row {
  key: string;
  /** The index of the line that the row says it is. */
  claims?: number;
}

/** A row without the number before it. */
export function numberedRow(key: string): Row | undefined {
  const [prefix, number] = NUMBERED.exec(key) ?? [];
  return prefix === undefined ? undefined : { key: key.slice(prefix.length).trim(), claims: Number(number) - 1 };
}

/** The indexes of the lines of a file that some output shows whole. `firstLine` is where the output starts. */
export function linesShown(file: string[], output: string, firstLine = 1): number[] {
  const places = placesByKey(file.keys(), (place) => file[place]!);
  const keys = keysOf(output);
  const rows = keys.map((key): Row => {
    const numbered = numberedRow(key);
    if (numbered && file[numbered.claims!] === numbered.key) return numbered;
    if (places.has(key)) return { key };
    return [numbered, { key: key.replace(NAMED, '').trim() }].find((row) => row && places.has(row.key)) ?? { key };
  });
  const runFrom = (place: number, at: number): number => {
    let length = 1;
    while (length < MAX_LOOKAHEAD && at + length < rows.length && file[place + length] === rows[at + length]!.key)
      length++;
    return length;
  };
  /** A line that could be one of several is none of them. */
  const bestPlace = (at: number): number | undefined => {
    const candidates = places.get(rows[at]!.key) ?? [];
    if (candidates.length > MAX_PLACES || rows[at]!.key === '') return undefined;
    const runs = candidates.map((place) => runFrom(place, at));
    const longest = Math.max(...runs);
    return runs.indexOf(longest) === runs.lastIndexOf(longest) ? candidates[runs.indexOf(longest)] : undefined;
  };
  const shown: number[] = [];
  let next = firstLine - 1;
  for (const [at, { key, claims }] of rows.entries()) {
    const place = claims !== undefined && file[claims] === key ? claims : file[next] === key ? next : bestPlace(at);
    if (place !== undefined) shown.push(place);
    // Only a header may stand before the first line. After any other stranger, the next line's place is unknown.
    next = place !== undefined ? place + 1 : Number(GAP.exec(key)?.[1] ?? (key.startsWith('[weir') ? next : -1));
  }
  return shown;
}
