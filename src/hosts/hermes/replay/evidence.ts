// Extracts what a replay expects a digest to keep: error lines, and "facts", which are paths and identifiers.
import { cleanLine } from '../../../input/terminal.js';
import { bodyOf } from '../../../signals/prefix.js';
import { severityOf } from '../../../signals/failure.js';
import { tryParseJson } from '../../../session/json.js';

/** How much of a line is classified, and how much of its words must be in the digest for the line to count as kept. */
const CLASSIFIED_CHARS = 400;
const COMPARED_CHARS = 60;
/** A shorter name is too common to trace to one result. */
const MIN_FACT_CHARS = 4;
/** A token of the characters that paths and identifiers have. One of over 300 characters is data, and is skipped. */
const TOKEN = /(?<![\p{L}\d_./@-])[\p{L}\d_./@-]{4,300}(?![\p{L}\d_./@-])/gu;
/** Most tokens are plain words or numbers, and skip the slower checks. */
const PLAIN_WORD = /^(?:[A-Z]?[a-z]+|[A-Z]+|[\d./-]+)$/;
const FILE_NAME = /[^./]\.[a-z][a-z\d]{0,4}$/;
/** snake_case, camelCase, or a letter beside a digit, as in a hash or an element's ref. */
const IDENTIFIER = /[a-z\d]_[a-z\d]|[a-z]\d|\d[a-z]/i;
const CAMEL_CASE = /[a-z][A-Z]/;

/** The keys and values of a JSON text, each on lines of its own and without escapes. Other text stays as it is. */
export function flattenJson(text: string): string {
  // Hermes adds hints after the object.
  const end = /^\s*[[{]/.test(text) ? text.search(/\n\n|$/) : 0;
  const values = [tryParseJson(text) ?? tryParseJson(text.slice(0, end))];
  if (typeof values[0] !== 'object' || values[0] === null) return text;
  const parts: string[] = [];
  for (const value of values) {
    if (typeof value === 'string') parts.push(flattenJson(value));
    else if (typeof value !== 'object' || value === null) parts.push(String(value));
    else {
      // A key that is a plain word is no fact, and `error` on a line of its own would read as a failure.
      for (const [key, child] of Object.entries(value))
        values.push(...(/^(?:[a-z]+|\d+)$/.test(key) ? [] : [key]), child);
    }
  }
  return parts.join('\n');
}

/**
 * The words of a text without those that have a digit, so that lines which differ only in a number or an id are equal.
 */
export function wordsWithoutIds(text: string): string {
  return (text.match(/[\p{L}\d]+/gu) ?? []).filter((word) => !/\d/.test(word)).join(' ');
}

/** The distinct lines that report a failure, each as the start of its words. */
export function errorLines(text: string): Set<string> {
  const found = new Set<string>();
  for (const line of text.split('\n')) {
    const body = bodyOf(cleanLine(line).slice(0, CLASSIFIED_CHARS));
    if (severityOf(body).level === 'failure') found.add(wordsWithoutIds(body).slice(0, COMPARED_CHARS));
  }
  found.delete('');
  return found;
}

/** Yields the spellings of each path and identifier. For a path they are the whole path, then each shorter suffix. */
export function* factsIn(text: string): Generator<string[]> {
  for (const token of new Set(text.match(TOKEN))) {
    if (PLAIN_WORD.test(token)) continue;
    const word = token.replace(/(?<![./-])[./-]+$/, '');
    const parts = word.split('/').filter((part) => !/^\.*$/.test(part));
    const suffixes = parts.map((_, index) => parts.slice(index).join('/'));
    const paths = suffixes.filter(
      (suffix) => (suffix.includes('/') && /\p{L}/u.test(suffix)) || FILE_NAME.test(suffix),
    );
    if (paths.length > 0) yield paths;
    else {
      for (const name of word.split(/[./@-]/)) {
        if (name.length >= MIN_FACT_CHARS && (IDENTIFIER.test(name) || CAMEL_CASE.test(name))) yield [name];
      }
    }
  }
}

export const factSet = (text: string): Set<string> => new Set([...factsIn(text)].flat());
