// Shortens the strings of a JSON text in place, so that its shape and its numbers stay as they are.
import type { Share } from '../../session/call.js';
import { endOfString } from '../../session/json.js';
import { MIN_BUDGET } from '../../session/policy.js';
import { shareBudget } from './shares.js';

/** A string value in a JSON text. */
export interface JsonString {
  text: string;
  /** The keys and indexes that lead to it. */
  path: (string | number)[];
  start: number;
  end: number;
}

/** Finds the string values that are longer than the smallest budget. `json` must be valid JSON. */
export function longStringsIn(json: string): JsonString[] {
  const strings: JsonString[] = [];
  /** The last entry is undefined while an object's next key has not been read yet. */
  const path: (string | number | undefined)[] = [];
  const tokens = /["{}[\],]/g;
  for (let match = tokens.exec(json); match; match = tokens.exec(json)) {
    const { 0: token, index: start } = match;
    const key = path.at(-1);
    if (token === '{' || token === '[') path.push(token === '[' ? 0 : undefined);
    else if (token === ',') path.splice(-1, 1, typeof key === 'number' ? key + 1 : undefined);
    else if (token !== '"') path.pop();
    else {
      const end = endOfString(json, start);
      const decoded = (): string => JSON.parse(json.slice(start, end));
      tokens.lastIndex = end;
      if (path.length > 0 && key === undefined) path.splice(-1, 1, decoded());
      else if (end - start > MIN_BUDGET) strings.push({ text: decoded(), path: path.slice() as string[], start, end });
    }
  }
  return strings;
}

/** Returns the JSON text with `strings` shortened under one budget, or undefined if none changed. */
export async function shortenStrings(
  json: string,
  strings: JsonString[],
  shorten: (string: JsonString, share: Share | undefined) => Promise<string | undefined>,
): Promise<string | undefined> {
  const share = shareBudget(strings.map(({ text }) => text));
  let [shortened, copiedTo] = ['', 0];
  for (const string of strings) {
    const digest = await shorten(string, share);
    if (digest === undefined) continue;
    shortened += json.slice(copiedTo, string.start) + JSON.stringify(digest);
    copiedTo = string.end;
  }
  return copiedTo === 0 ? undefined : shortened + json.slice(copiedTo);
}
