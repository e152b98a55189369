// Keeps the markers of Weir's digests out of files, and out of whatever else a tool stores. A marker is a note of a
// cut, such as `[… lines 2-899]`, which a model may copy as if it were text.

import { Recent } from '../../bounded/recent.js';
import { findMarkers } from '../../digest/parse-markers.js';
import { detach } from '../../input/text.js';
import { tryParseJson } from '../json.js';
import { type FileAction, writtenText } from './actions.js';
import { unescapeUnicode, splitWords } from './words.js';

/**
 * Markers are compared by this many first characters. The rest may be a command, whose escapes change when it is
 * copied.
 */
const KEY_CHARS = 40;
/** More markers than the contexts of a host's open sessions hold. */
const MAX_ISSUED_MARKERS = 20_000;

/** A search program with its arguments, up to the end of its step. */
const SEARCH_STEP = /\b(?:[ef]?grep|rg|ag|ack) (?:[^\n'"|&;<>]|'[^'\n]{0,500}'|"[^"\n]{0,500}"){0,500}/g;
/** A search program that takes its patterns from a here-document. */
const SEARCH_FROM_INPUT = /^(?:[ef]?grep|rg) [^\n|&;]{0,200}-f ?- [^\n|&;]{0,200}<<[\s\S]*/g;
/** A string that a script searches for. */
const SEARCH_CALL =
  /\b(?:r?find\w{0,4}|count|search\w{0,6}|match|includes|index\w{0,2}|starts[wW]ith|replace\w{0,3}|split)\((?:pattern=)?r?(?:'[^'\n]{0,500}'|"[^"\n]{0,500}")/g;
/** A string that a Python script tests with `in`. */
const MEMBERSHIP = /(?:'[^'\n]{0,500}'|"[^"\n]{0,500}") (?:not )?in /g;
const SEARCHES = [SEARCH_FROM_INPUT, SEARCH_STEP, SEARCH_CALL, MEMBERSHIP];
/** Arguments that say what to look for, and are stored nowhere. */
const SEARCH_ARGUMENT = /^(?:old_?(?:string|str|text)|pattern|search|find|needle)$/i;

// Words in the names of tools.
const PLANNING = /^(?:todo\w*|plan)$/;
const SEARCHING_OR_TALKING =
  /^(?:(?:web)?search|grep|glob|find|clarify|question|ask|task|subagent|delegate|message|speech|\w{0,12}think\w*)$/;
const STORING = /^(?:add|append|create|edit|insert|patch|put|replace|save|set|update|write)$/;

/** Whether a tool only searches, talks or plans, so that a marker in its call harms nothing. */
export function storesNothing(tool: string): boolean {
  const words = splitWords(tool);
  const has = (pattern: RegExp): boolean => words.some((word) => pattern.test(word));
  return has(PLANNING) || (has(SEARCHING_OR_TALKING) && !has(STORING));
}

/** The markers in a text, also where a string literal spells them with escapes. */
export const markersIn = (text: string): string[] =>
  findMarkers(unescapeUnicode(text).replace(/\\{1,8}(?=["[\]])/g, ''));

const keyOf = (marker: string): string => marker.replace(/[\s\\]/g, '').slice(0, KEY_CHARS);

export const containsMarker = (text: string, marker: string): boolean =>
  markersIn(text).map(keyOf).includes(keyOf(marker));

/** The markers in a call, except those that it only searches for. */
export function markersInCall(args: unknown, { code, edits }: FileAction): string[] {
  if (code !== undefined) {
    const written = edits.flatMap((edit) => markersIn(writtenText(edit)));
    if (written.length > 0 || markersIn(code).length === 0) return written;
    return markersIn(SEARCHES.reduce((rest, search) => rest.replace(search, ''), code));
  }
  if (edits.length > 0) return edits.flatMap((edit) => markersIn(writtenText(edit)));
  const isSearchTerm = (name: string, value: unknown): boolean =>
    typeof value === 'string' && SEARCH_ARGUMENT.test(name);
  return markersIn(
    JSON.stringify(tryParseJson(args) ?? args ?? '', (name, value) => (isSearchTerm(name, value) ? '' : value)),
  );
}

/** The markers that Weir has put into digests. */
export class IssuedMarkers {
  private readonly keys = new Recent<string, true>(MAX_ISSUED_MARKERS);

  get isEmpty(): boolean {
    return this.keys.size === 0;
  }

  add(digest: string): void {
    for (const marker of markersIn(digest)) this.keys.set(detach(keyOf(marker)), true);
  }

  has(marker: string): boolean {
    return this.keys.has(keyOf(marker));
  }
}
