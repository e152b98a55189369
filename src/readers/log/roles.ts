// Detects the role of a line in a trace, a diagnostic or a test report. To support a tool's layout, add a pattern here.
import { anyOf, firstMatch, type PatternTable, type TestVerdict, verdictOf } from '../../signals/patterns.js';

/** A line that names what the lines below it are about: a file, a test or a step of a build. */
export type LogHeading = 'path' | 'title' | 'section';

const HEADINGS: PatternTable<LogHeading> = [
  [/^(?:##\[group\]Run |Step \d{1,3}\/\d{1,3} : |TASK \[|Executing ")/, 'section'],
  [
    /^\s{0,8}(?:_{1,80} [\w[].{0,300} _{1,80}$|● (?!Console)|-{4} \S{1,200} stdout|(?:FAIL|ERROR): \w{1,200} \()|^ {1,4}\d{1,3}\) \S|^ > \[[\w -]{0,80}\d\/\d/,
    'title',
  ],
];

const PATH = /^[\w./\\:@~-]{3,240}$(?<=\.[a-z]{1,6}:?)/i;

export function headingOf(body: string): LogHeading | undefined {
  return PATH.test(body) ? 'path' : firstMatch(HEADINGS, body);
}

export type LineRole =
  | TestVerdict
  | 'blank'
  | 'summary'
  | 'job'
  | 'libraryFrame'
  | 'finding'
  | 'frame'
  | 'framePart'
  | 'detail'
  | 'faultyCode'
  | 'code'
  | 'text';

const FRAME = anyOf(
  '',
  /^\s{0,40}(?:==\d{1,8}== {1,8})?(?:at \S|by 0x|#\d{1,3} {1,4}\S|File "|from \S{1,300}:\d|--> |In file included|l\.\d{1,6} |\d{1,3}: (?:\S{1,300}$|\S{0,300}::[\w<])|\.\.\. \d{1,4} (?:more|common))/,
  /\w\.[a-z]{1,6}(?::\d|\(\d{1,6}[,)]| line \d)/,
);

/** A place with a message after it. A frame has only a function there, and if it is indented it has no column. */
const FINDING = anyOf(
  '',
  /^(?: {1,8}(?=\S{1,300}:\d{1,7}:\d))?[\w./\\@-]{1,300}(?::\d{1,7}(?::\d{1,5})?(?::| -)|\(\d{1,7},\d{1,5}\):) {1,2}(?!in |note: )\S{1,200} \S/,
  /^ {1,8}\d{1,6}:\d{1,4} {2,8}\S{1,12} {2}/,
);

const LIBRARY = anyOf(
  '',
  /node_modules|[( ]node:|\(<anonymous>\)|(?:site|dist)-packages|\/lib\/python\d|<frozen |\/gems\/|\/vendor\/|\.\.\. \d{1,4} (?:more|common)/,
  /\/usr\/(?:lib|include|libexec|local\/(?:go|lib))\b|\/rustc\/|\.cargo\/registry|\/pkg\/mod\/|\/src\/(?:runtime|testing|reflect|net)\/|libc\.so|libsanitizer|sysdeps\/|\/csu\//,
  /\bat (?:java|javax|jdk|sun|kotlin|scala|System|Microsoft|org\.(?:junit|testng|assertj|mockito|gradle|apache|springframework|hibernate|eclipse))\.|^\s{0,40}\d{1,3}: (?:<|_|core::|std::|alloc::|rust_)/,
);

/** Installed tests are still the user's. */
const TEST_FILE = /\/tests?\/test_\w{1,80}\.py/;

const SUMMARY = anyOf(
  'i',
  /(?<![\w:.-])\d{1,9} (?:\w{1,12} )?(?:passed|passing|failed|failing|failures?|errors?|problems?|examples|vulnerabilities)\b(?!=)/,
  /^\s{0,8}(?:\[\w{1,8}\] )?(?:\d{1,9} warnings?(?: generated)?\.?$|total [a-z ]{0,40}(?:errors|warnings|failures|issues): {0,8}\d)/,
  /^\s{0,8}(?:\[\w{1,8}\] )?(?:tests?(?: run| suites| files| result)?:? {1,8}\d|test result:|ran \d|collected \d|(?:#|ℹ) (?:tests|pass|fail) \d|build (?:success|fail)|successfully (?:installed|built|tagged)|added \d{1,6} packages|test run with \d|executed \d|plan: \d)|^ok {1,4}\t/,
);

const ROLES: PatternTable<LineRole> = [
  [/^(?:==\d{1,8}==|\[[A-Z]{4,7}\])?[\s!-/:-@[-`{-~\u2500-\u259f⎯]*$|^##\[endgroup\]$/, 'blank'],
  [/^(?:\S{1,200} )?[.sx]{1,300} {0,200}\[ {0,2}\d{1,3}%\]$|^[.sx]{20}/, 'started'],
  [/^\s{0,40}>{1,3}(?: {2}| ?\d{1,6} ?\|)|^\s{0,12}\d{1,6} \| >>> /, 'faultyCode'],
  [/^\s{0,12}\|[\s|_]{0,200}[\^~-]{1,200} \w/, 'detail'],
  // A level in a cell of its own makes a row of a report, and no quoted source.
  [/^\s{0,12}\d{1,6} [|│] [A-Z]{4,7} {1,4}[|│]/, 'finding'],
  [/^\s{0,12}(?:\d{1,6} {0,4})?[|│]/, 'code'],
  [
    /^(?:\[[A-Z]{4,7}\] {2})?\s{0,40}(?:E {2}|[-+] {1,40}[^\s-]|(?:expected|received|actual|got|want(?:ed)?|left|right|found|required|reason|but was|symbol|location|detail) ?:)/i,
    'detail',
  ],
  [SUMMARY, 'summary'],
  [/^Complete job name: /, 'job'],
  // A log entry may name the source line that wrote it, and is no stack frame.
  [/^(?!\s).{0,60}?(?:\b(?:TRACE|DEBUG|INFO)\b|\blevel=|\d:\d\d:\d\d)|^[VDIWEF]\/\w/, 'text'],
  // A place between a label and a colon introduces the lines below it.
  [/^[A-Z][a-z]{1,20} (?:[a-z]{1,20} )?\S{1,300}:\d{1,7}:$/, 'text'],
  [FINDING, 'finding'],
  [FRAME, 'frame'],
];

/** A bar down the side of a report. The bar beside quoted source is different: it has line numbers and carets. */
const SIDE_BAR = /^ {0,8}[|│](?= {1,40}(?:[\w/]|[-+] ))/;

/** `body` is a line without its timestamp. */
export function roleOf(body: string, verdict = verdictOf(body)): LineRole {
  if (verdict) return verdict;
  const role = firstMatch(ROLES, body.replace(SIDE_BAR, ' ')) ?? 'text';
  return role === 'frame' && LIBRARY.test(body) && !TEST_FILE.test(body) ? 'libraryFrame' : role;
}

/** The place of the message on the line above. */
export const PLACE_BELOW = /^\s{0,12}--> \S/;

/** Whether a line looks like a stack frame. */
export const isFrame = (body: string): boolean => FRAME.test(body);
