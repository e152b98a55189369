// Finds a program's error message inside HTML or XML. When stdout and stderr share a pipe, it can land anywhere, even
// inside a tag.
import { anyOf } from './patterns.js';
import { mayBeFailure } from './prefilter.js';

/** What a program says when a call to the system fails, as in `cat: x: No such file or directory`. */
export const SYSTEM_ERROR =
  /[a-z][a-z\d.-]{0,20}: (?:line \d{1,6}: )?[^:<>]{1,200}: (?:No such file or directory|Permission denied|No space left on device|command not found)/;
/** Errors of clients that fetch markup, whose messages may have no error word. */
export const CLIENT_FAILURE = /curl: \(\d{1,3}\) [A-Za-z]|Error from server(?: \(\w{1,40}\))?: /;
export const TRACEBACK = /Traceback \(most recent call last\):/;

/** These are errors whatever comes before them. */
const UNMISTAKABLE = anyOf(
  '',
  TRACEBACK,
  CLIENT_FAILURE,
  SYSTEM_ERROR,
  /npm (?:ERR!|error) \S|make(?:\[\d{1,3}\])?: \*\*\* |Segmentation fault(?: \(core dumped\))?\s?$|(?<![a-z] )(?:fatal|panic): [a-z]/,
  /(?<! )(?:(?:Type|Reference|Syntax|Range)Error: [A-Za-z]|Killed\s?$)/,
);
/** Signs that an error is only quoted: a page closes an element after it, and a script continues its statement. */
const QUOTED = /<\/|[;,{]\s?$/;
const SEARCHED_END_CHARS = 600;

/** The offset of an error message that runs to the end of a line of markup, or -1. */
export function startOfPrintedFailure(line: string): number {
  if (line.endsWith('>')) return -1;
  const from = Math.max(0, line.length - SEARCHED_END_CHARS);
  const end = line.slice(from);
  const at = mayBeFailure(end) ? end.search(UNMISTAKABLE) : -1;
  return at < 0 || QUOTED.test(end.slice(at)) ? -1 : from + at;
}
