// Keeps Weir's own markers out of files.

import { anyOf } from '../../signals/patterns.js';

const MARKERS = anyOf(
  'g',
  /\[… (?:[^\]\n\d]{0,80}\d|also (?:defined|used)|other fields|redrawn)[^\]\n]{0,80}\]?/,
  /\[weir: [^\]\n\d]{0,80}\d[^\]\n]{0,80}\]?/,
  /"_weir\w{0,20}": ?"[^"\n]{0,80}/,
  /\[×[\d,]{1,20} alike[^\]\n]{0,40}\]/,
);

/** A program that looks for its arguments, up to the end of its step. */
const SEARCH_STEP = /\b(?:[ef]?grep|rg|ag|ack) (?:[^\n'"|&;<>]|'[^'\n]{0,500}'|"[^"\n]{0,500}"){0,500}/g;
/** A string that a script looks for, and the start of one that it tests with `in`. */
const SEARCH_CALL =
  /\b(?:r?find\w{0,4}|count|search\w{0,6}|match|includes|index\w{0,2}|starts[wW]ith|replace\w{0,3}|split)\((?:pattern=)?r?(?:'[^'\n]{0,500}'|"[^"\n]{0,500}")/g;
const MEMBERSHIP = /(?:'[^'\n]{0,500}'|"[^"\n]{0,500}") (?:not )?in /g;

/** The ways in which a command or script puts text into a file. */
const WRITES = [
  /(?<![-=<>2])>[>|]? ?(?![\d=&]+(?:[\s:;)]|$)|\/dev\/)[\w"'$~./]/,
  /\b(?:tee|dd|sponge|patch|apply_patch|git apply|ed|ex) /,
  /\b(?:sed|perl|awk) (?:-\w{1,9} ){0,4}(?:-[a-zA-Z]{0,4}i|--in-place)/,
  /(?<!std(?:out|err)\.)\b(?:(?:write|append)_?[fF]ile\w{0,4}|write(?:lines|_text|_bytes)?|patch|dump)\(/,
  /\bopen\([^\n]{1,300}["'][wax][bt+]{0,2}["']/,
];

/** A string literal may spell a marker with escapes. */
const unescaped = (text: string): string =>
  text
    .replace(/\\u([\da-f]{4})/gi, (_, code: string) => String.fromCharCode(parseInt(code, 16)))
    .replace(/\\(?=["[\]])/g, '');

export const markersIn = (text: string): string[] => unescaped(text).match(MARKERS) ?? [];

/** The markers that a command or script would write. Nothing is run to find out, so this goes by its wording. */
export function markersWrittenBy(code: string): string[] {
  if (markersIn(code).length === 0) return [];
  const rest = [SEARCH_STEP, SEARCH_CALL, MEMBERSHIP].reduce((text, search) => text.replace(search, ''), code);
  return WRITES.some((write) => write.test(rest)) ? markersIn(rest) : [];
}
