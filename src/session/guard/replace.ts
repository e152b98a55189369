import type { Edit, Replacement } from './actions.js';
import { keyOf, keysOf } from './lines.js';

const unix = (text: string): string => text.replaceAll('\r\n', '\n');

/**
 * What a replacement makes of a text, where any host would find its old text: exactly, or as whole lines with other
 * spacing. Past that, hosts guess at a block that looks alike, and no outcome can be told.
 */
function replaced(text: string, { oldText, newText, everywhere }: Replacement): string | undefined {
  const [from, to] = [unix(oldText), unix(newText)];
  if (from === '') return `${text}\n${to}`;
  if (text.includes(from)) return everywhere ? text.replaceAll(from, () => to) : text.replace(from, () => to);
  const lines = text.split('\n');
  const [keys, wanted] = [keysOf(text), keysOf(from)];
  const at = `\n${keys.join('\n')}\n`.indexOf(`\n${wanted.join('\n')}\n`);
  if (at < 0) return undefined;
  let first = 0;
  for (let offset = 0; offset < at; first++) offset += keys[first]!.length + 1;
  return lines.toSpliced(first, wanted.length, to).join('\n');
}

/** The file after an edit, or the replacement whose old text is not in it. */
export function outcomeOf(text: string, { content, replacements }: Edit): string | Replacement {
  if (content !== undefined) return content;
  for (const replacement of replacements) {
    const next = replaced(text, replacement);
    if (next === undefined) return replacement;
    text = next;
  }
  return text;
}

/** The hidden lines that an old text seems to reach over, or all of them where it is not clear which. */
export function hiddenNear(keys: string[], hidden: number[], oldText: string): number[] {
  const wanted = oldText.split('\n').map(keyOf);
  const places = wanted
    .map((key) => keys.indexOf(key))
    .filter((place) => place >= 0 && keys.lastIndexOf(keys[place]!) === place);
  const first = places.reduce((least, place) => Math.min(least, place), Infinity);
  const last = places.reduce((most, place) => Math.max(most, place), first + wanted.length);
  const near = hidden.filter((index) => index > first - wanted.length && index < last);
  return near.length > 0 ? near : hidden;
}
