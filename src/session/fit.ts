import { escapedLength } from '../reducers/measure.js';
import { cutShort } from './exact.js';
import { type Fields, type Json, Literal, stringify } from './json.js';

/** How the parts of an envelope are shortened. `key` is the nearest key above the part. */
export interface Shorteners {
  /** Gives a text that costs no more than `room` inside a JSON string. */
  text(text: string, room: number, key: string): Promise<string>;
  /** Gives JSON text that is no longer than `room`. */
  data(value: Json[] | Fields, room: number, key: string): Promise<string>;
}

/** In less room than this a digest would be all header, so a plain cut says more. */
const LEAST_DIGEST = 200;
/** Room for a few characters and the marker of a cut. */
const LEAST_CUT = 32;
/** A list keeps all of its items only if each text in them can have this much. */
const FAIR_TEXT = 300;

const childrenOf = (value: Json[] | Fields): [string | number, Json][] => [...value.entries()];

/** The cost of brackets, commas and keys. */
const frameOf = (value: Json[] | Fields): number =>
  childrenOf(value).reduce((sum, [key]) => sum + 1 + (typeof key === 'string' ? escapedLength(key) + 3 : 0), 1);

/** The size of a value if no text in it took more than a fair share. Counting stops once it is past `most`. */
function fairSize(value: Json, most = Infinity): number {
  if (value instanceof Literal) return value.text.length;
  if (typeof value === 'string') return Math.min(FAIR_TEXT, escapedLength(value.slice(0, FAIR_TEXT))) + 2;
  let size = frameOf(value);
  for (const child of value.values()) if (size <= most) size += fairSize(child, most - size);
  return size;
}

/** Whether an object is a wrapper around text, as against data that has some text in it. */
const wrapsText = (value: Json, room: number): boolean =>
  value instanceof Map && [...value.values()].some((child) => typeof child === 'string' && child.length > room / 2);

/**
 * Keeps every child. The smallest go first, each with an equal share of what is left, so small values stay whole and
 * what one does not use goes to the next. Undefined if there is no room for them all.
 */
async function share(
  value: Json[] | Fields,
  room: number,
  key: string,
  shorten: Shorteners,
): Promise<string | undefined> {
  const isFair = fairSize(value, room) <= room;
  const parts = childrenOf(value).map(([name, child]) => {
    const text = stringify(child);
    const least = isFair ? fairSize(child) : child instanceof Literal ? text.length : Math.min(text.length, LEAST_CUT);
    return { name, child, text, least };
  });
  let spare = parts.reduce((left, { least }) => left - least, room - frameOf(value));
  if (spare < 0) return undefined;
  const bySize = parts.toSorted((a, b) => a.text.length - a.least - (b.text.length - b.least));
  for (const [index, part] of bySize.entries()) {
    const allowed = part.least + Math.floor(spare / (parts.length - index));
    if (part.text.length > allowed) {
      part.text = await fit(part.child, allowed, typeof part.name === 'string' ? part.name : key, shorten);
    }
    spare -= part.text.length - part.least;
  }
  if (Array.isArray(value)) return `[${parts.map(({ text }) => text).join(',')}]`;
  return `{${parts.map(({ name, text }) => `${JSON.stringify(name)}:${text}`).join(',')}}`;
}

/** JSON text of at most `room` characters, for a value that is longer. `isEnvelope` says that its keys all matter. */
export async function fit(
  value: Json,
  room: number,
  key: string,
  shorten: Shorteners,
  isEnvelope = false,
): Promise<string> {
  if (value instanceof Literal) return value.text;
  const cut = (text: string): string => JSON.stringify(cutShort(text, room - 2, escapedLength));
  if (typeof value === 'string') {
    return room < LEAST_DIGEST ? cut(value) : JSON.stringify(await shorten.text(value, room - 2, key));
  }
  const keepsAll = isEnvelope || fairSize(value, room) <= room || wrapsText(value, room);
  const shared = keepsAll ? await share(value, room, key, shorten) : undefined;
  return shared ?? (room < LEAST_DIGEST && !isEnvelope ? cut(stringify(value)) : shorten.data(value, room, key));
}
