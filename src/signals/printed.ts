// Where stdout and stderr share a pipe, a program's failure lands wherever its markup had got to, even inside a tag.
import { anyOf } from './patterns.js';
import { mayAlarm } from './sieve.js';

/** What a program says when a call to the system fails, as in `cat: x: No such file or directory`. */
export const COMPLAINT =
  /[a-z][a-z\d.-]{0,20}: (?:line \d{1,6}: )?[^:<>]{1,200}: (?:No such file or directory|Permission denied|No space left on device|command not found)/;
/** Failures of clients that fetch markup, whose own words may name no trouble. */
export const CLIENT_FAILURE = /curl: \(\d{1,3}\) [A-Za-z]|Error from server(?: \(\w{1,40}\))?: /;
export const TRACEBACK = /Traceback \(most recent call last\):/;

/** These leave no doubt, whatever stands before them. */
const UNMISTAKABLE = anyOf(
  '',
  TRACEBACK,
  CLIENT_FAILURE,
  COMPLAINT,
  /npm (?:ERR!|error) \S|make(?:\[\d{1,3}\])?: \*\*\* |Segmentation fault(?: \(core dumped\))?\s?$|(?<![a-z] )(?:fatal|panic): [a-z]/,
  /(?<! )(?:(?:Type|Reference|Syntax|Range)Error: [A-Za-z]|Killed\s?$)/,
);
/** A page that quotes a failure closes the element after it, and a script goes on. */
const QUOTED = /<\/|[;,{]\s?$/;
const SEARCHED_CHARS = 600;

/** Where a program's failure starts that runs to the end of a line of markup, or -1. */
export function startOfPrintedFailure(line: string): number {
  if (line.endsWith('>')) return -1;
  const from = Math.max(0, line.length - SEARCHED_CHARS);
  const end = line.slice(from);
  const at = mayAlarm(end) ? end.search(UNMISTAKABLE) : -1;
  return at < 0 || QUOTED.test(end.slice(at)) ? -1 : from + at;
}
