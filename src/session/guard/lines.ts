// Finds lines by their text, since numbers are missing from most output and go stale with each edit.

/** A line as it is compared: digests and editors both change its spacing. */
export const keyOf = (line: string): string => line.trim().replace(/\s{2,}|[^\S ]/g, ' ');

export const keysOf = (text: string): string[] => text.split('\n').map(keyOf);

function placesByKey(keys: string[], among: Iterable<number> = keys.keys()): Map<string, number[]> {
  const places = new Map<string, number[]>();
  for (const place of among) {
    const key = keys[place]!;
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
  const places = placesByKey(file);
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

const withNeighbours = (keys: string[]): string[] => keys.map((key, at) => `${keys[at - 1]}\n${key}\n${keys[at + 1]}`);

/**
 * For each line of a file after a change, the index that it had before, if any. Lines are paired by their neighbours
 * first, so that a repeated line stays itself. Where fewer of a kind remain, those that `matter` are the ones that do.
 */
export function origins(before: string[], after: string[], matters: (index: number) => boolean): Map<number, number> {
  const pairs = new Map<number, number>();
  const taken = new Set<number>();
  for (const [was, is] of [[before, after].map(withNeighbours), [before, after]] as [string[], string[]][]) {
    const sources = placesByKey(
      was,
      [...was.keys()].filter((index) => !taken.has(index)),
    );
    const unpaired = [...is.keys()].filter((index) => !pairs.has(index));
    for (const [key, targets] of placesByKey(is, unpaired)) {
      let candidates = sources.get(key) ?? [];
      let surplus = candidates.length - targets.length;
      if (surplus > 0) candidates = candidates.filter((index) => matters(index) || surplus-- <= 0);
      for (const [nth, source] of candidates.slice(0, targets.length).entries()) {
        pairs.set(targets[nth]!, source);
        taken.add(source);
      }
    }
  }
  return pairs;
}
