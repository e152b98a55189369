// Distinguishes what a running program prints from code, prose and file names. The log reader's patterns take any error
// word for a report, so this file decides which part of a line they may classify.
import { endOfTime } from '../../signals/prefix.js';
import { roleOf } from '../log/roles.js';
import { PLAIN, severityOf } from '../../signals/failure.js';
import { COMMENT, declaredIn, IMPORT } from './source/syntax.js';

const CHECKED_CHARS = 400;
const BANNER = /^={3,80} \w/;
/** PHP prints its errors into the page, in bold. */
const BOLD = /<\/?b>/g;
/** What may name a failure without being one: a handler, an assignment, markup, a quotation, a statement. */
const CODE_OR_MARKUP = /^(?:except |rescue |[\w.]{1,80} {0,40}[:|]?= |[-*+>|] |["'(<`]|\[[a-z][^\]]{0,80}\]: )|[,;{]$/;
/** A file and a line number, before or after a message. The program's name may come first. */
const FILE_LOCATION =
  /^(?:[a-z]\w{0,20}:)?[\w./+-]{1,200}(?::\d{1,7}(?::\d{1,5})?|\(\d{1,7},\d{1,5}\)): | (?:at \S{1,200}|on) line \d{1,7}\.?$/;
/** A program and what it worked on, as in `cat: notes: No such file`. */
const PROGRAM_MESSAGE = /^[a-z./][\w./-]{0,80}(?:\[\d\])?: (?:[^:]{1,200}: \S|\*{3} )/;
/** A word in capitals, or a label of a few words, with more after it. */
const LABEL = /^(?:\[?[A-Z]{4,9}\]?[\t ]|(?:\S{1,200} ){0,4}?\S{1,200}: )(?=\s{0,8}\S)/;
const FIRST_WORDS = /^(?:\S{1,200} {1,3}){0,3}\S{1,200}/;
/** Signs of running text, which may mention an error without reporting one. */
const SENTENCE =
  /(?<!\S)(?:the|an?|to|be|is|are|was|will|and|or|that|if|of|when|it)(?!\S)|[a-z]\.$|\]\(|^error(?::$| [a-z-]{1,20} )/i;

export function isToolOutput(line: string): boolean {
  // Most lines of code are indented, and those of a listing are paths.
  if (!/^\S/.test(line) || (!line.includes(' ') && /[./]/.test(line))) return false;
  const text = line.slice(0, CHECKED_CHARS).replace(BOLD, '');
  if (BANNER.test(text) || endOfTime(text, 0) > 0) return true;
  return (
    !CODE_OR_MARKUP.test(text) &&
    !COMMENT.test(text) &&
    !IMPORT.test(text) &&
    !declaredIn(text) &&
    isStatusMessage(text)
  );
}

function isStatusMessage(text: string): boolean {
  if (FILE_LOCATION.test(text)) return true;
  if (PROGRAM_MESSAGE.test(text)) return severityOf(text) !== PLAIN;
  const label = LABEL.exec(text)?.[0];
  const start = label ?? FIRST_WORDS.exec(text)?.[0] ?? '';
  if (SENTENCE.test(label ?? text)) return false;
  // Error words alone are not enough. A traceback's first line counts, although it gives no cause.
  const severity = severityOf(label ? `${label}…` : start);
  if (severity.isCause || severity.isVerdict || start.startsWith('Traceback (')) return true;
  return label ? severity !== PLAIN && label.startsWith('WARN') : roleOf(start) === 'passed';
}
