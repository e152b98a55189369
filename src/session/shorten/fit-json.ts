// Divides a budget among the values of a JSON envelope, and has each value that is too long shortened.
import { escapedLength, lengthOf, type Measure } from '../../digest/measure.js';
import { type Json, JsonLiteral, type JsonObject, jsonSize, stringify, stringifyWithin, syntaxChars } from '../json.js';
import type { PartShortener } from './parts.js';

/** With a smaller budget a digest would be all header, so the start of the text says more. */
const MIN_DIGEST_CHARS = 200;
/** Enough for a few characters and the marker of a cut. */
const MIN_TRUNCATED_CHARS = 32;
/** A list keeps all of its items only if each string in them can have this many characters. */
const FAIR_STRING_CHARS = 300;
const QUOTES_CHARS = 2;

const fairLength: Measure = (text) => Math.min(FAIR_STRING_CHARS, escapedLength(text.slice(0, FAIR_STRING_CHARS)));

const fitsFairly = (value: Json, budget: number): boolean => jsonSize(value, fairLength, budget) <= budget;

/** Whether an object is a wrapper around a long text, and not data that has some text in it. */
const wrapsText = (value: Json, budget: number): boolean =>
  value instanceof Map && [...value.values()].some((child) => typeof child === 'string' && child.length > budget / 2);

/**
 * Keeps every child, or returns undefined if there is no room for them all. The smallest go first, each with an equal
 * share of what is left, so small values stay whole and unused room goes to the next child.
 */
async function fitAllChildren(
  value: Json[] | JsonObject,
  budget: number,
  key: string,
  parts: PartShortener,
): Promise<string | undefined> {
  const isFair = fitsFairly(value, budget);
  const children = [...value.entries()].map(([name, child]) => {
    const text = stringifyWithin(child, budget);
    const size = text?.length ?? Math.max(budget + 1, jsonSize(child, lengthOf));
    const truncatedSize = child instanceof JsonLiteral ? size : Math.min(size, MIN_TRUNCATED_CHARS);
    return { name, child, text, size, minSize: isFair ? jsonSize(child, fairLength) : truncatedSize };
  });
  let room = children.reduce((remaining, { minSize }) => remaining - minSize, budget - syntaxChars(value));
  if (room < 0) return undefined;
  const smallestFirst = children.toSorted((a, b) => a.size - a.minSize - (b.size - b.minSize));
  for (const [index, entry] of smallestFirst.entries()) {
    const allowed = entry.minSize + Math.floor(room / (children.length - index));
    if (entry.text === undefined || entry.size > allowed) {
      entry.text = await fitJson(entry.child, allowed, typeof entry.name === 'string' ? entry.name : key, parts);
    }
    room -= entry.text.length - entry.minSize;
  }
  if (Array.isArray(value)) return `[${children.map(({ text }) => text).join(',')}]`;
  return `{${children.map(({ name, text }) => `${JSON.stringify(name)}:${text}`).join(',')}}`;
}

/** Shortens a value to JSON text within `budget`. `key` is the nearest key above it. An envelope keeps all its keys. */
export async function fitJson(
  value: Json,
  budget: number,
  key: string,
  parts: PartShortener,
  isEnvelope = false,
): Promise<string> {
  if (value instanceof JsonLiteral) return value.text;
  const truncate = (text: string): string => JSON.stringify(parts.truncate(text, budget - QUOTES_CHARS));
  if (typeof value === 'string') {
    if (budget < MIN_DIGEST_CHARS) return truncate(value);
    return JSON.stringify(await parts.shortenText(value, budget - QUOTES_CHARS, key));
  }
  if (isEnvelope || fitsFairly(value, budget) || wrapsText(value, budget)) {
    const text = await fitAllChildren(value, budget, key, parts);
    if (text !== undefined) return text;
  }
  return budget < MIN_DIGEST_CHARS && !isEnvelope ? truncate(stringify(value)) : parts.shortenData(value, budget, key);
}
