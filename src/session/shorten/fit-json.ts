import { escapedLength, lengthOf, type Measure } from '../../digest/measure.js';
import { type JsonObject, syntaxChars, type Json, JsonLiteral, jsonSize, stringify, stringifyWithin } from '../json.js';

/** How the parts of an envelope are shortened. `key` is the nearest key above the part. */
export interface Shorteners {
  /** Gives a text that costs no more than `room` inside a JSON string. */
  text(text: string, room: number, key: string): Promise<string>;
  /** The same, for room in which a digest would be all header. */
  cut(text: string, room: number): string;
  /** Gives JSON text that is no longer than `room`. */
  data(value: Json[] | JsonObject, room: number, key: string): Promise<string>;
}

/** In less room than this a digest would be all header, so a plain cut says more. */
const LEAST_DIGEST = 200;
/** Room for a few characters and the marker of a cut. */
const LEAST_CUT = 32;
/** A list keeps all of its items only if each text in them can have this much. */
const FAIR_TEXT = 300;

/** What a text costs if it takes no more than a fair share. */
const fairly: Measure = (text) => Math.min(FAIR_TEXT, escapedLength(text.slice(0, FAIR_TEXT)));

/** Whether an object is a wrapper around text, as against data that has some text in it. */
const wrapsText = (value: Json, room: number): boolean =>
  value instanceof Map && [...value.values()].some((child) => typeof child === 'string' && child.length > room / 2);

/**
 * Keeps every child. The smallest go first, each with an equal share of what is left, so small values stay whole and
 * what one does not use goes to the next. Undefined if there is no room for them all.
 */
async function share(
  value: Json[] | JsonObject,
  room: number,
  key: string,
  shorten: Shorteners,
): Promise<string | undefined> {
  const isFair = jsonSize(value, fairly, room) <= room;
  const parts = [...value.entries()].map(([name, child]) => {
    const text = stringifyWithin(child, room);
    const size = text?.length ?? Math.max(room + 1, jsonSize(child, lengthOf));
    const least = isFair ? jsonSize(child, fairly) : child instanceof JsonLiteral ? size : Math.min(size, LEAST_CUT);
    return { name, child, text, size, least };
  });
  let spare = parts.reduce((left, { least }) => left - least, room - syntaxChars(value));
  if (spare < 0) return undefined;
  const bySize = parts.toSorted((a, b) => a.size - a.least - (b.size - b.least));
  for (const [index, part] of bySize.entries()) {
    const allowed = part.least + Math.floor(spare / (parts.length - index));
    if (part.text === undefined || part.size > allowed) {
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
  if (value instanceof JsonLiteral) return value.text;
  const cut = (text: string): string => JSON.stringify(shorten.cut(text, room - 2));
  if (typeof value === 'string') {
    return room < LEAST_DIGEST ? cut(value) : JSON.stringify(await shorten.text(value, room - 2, key));
  }
  const keepsAll = isEnvelope || jsonSize(value, fairly, room) <= room || wrapsText(value, room);
  const shared = keepsAll ? await share(value, room, key, shorten) : undefined;
  return shared ?? (room < LEAST_DIGEST && !isEnvelope ? cut(stringify(value)) : shorten.data(value, room, key));
}
