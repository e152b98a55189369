// Classifies a line as a failure, a warning or plain. A pattern for a particular tool is a row in a table here. It only
// changes a score, and never hides a line.
import { PatternGroup } from './pattern-groups.js';
import { LOG_LEVEL } from './levels.js';
import { anyOf, firstMatch, PASSED, PASSED_FIRST, PASSED_GROUPS, type PatternTable } from './patterns.js';
import { CLIENT_FAILURE, SYSTEM_ERROR } from './printed.js';
import { prefilter } from './prefilter.js';

/** Each is also a feature, with a weight of its own in the selector. */
export type SeverityName =
  | 'crash'
  | 'failure'
  | 'failedTest'
  | 'verdict'
  | 'errorWords'
  | 'trace'
  | 'diagnostic'
  | 'warningWithErrorWords'
  | 'suspect'
  | 'warning'
  | 'plain';

export interface Severity {
  /** A distinct number, for use in hashes. */
  readonly id: number;
  readonly name: SeverityName;
  readonly level: 'failure' | 'warning' | undefined;
  /** The line says that something failed but not why, so the lines before it matter more than usual. */
  readonly isVerdict: boolean;
  /** The line comes from a CI runner, and marks a step as failed. What follows the last such line is clean-up. */
  readonly failsStep: boolean;
  /** The line says both that something failed and what. */
  readonly isCause: boolean;
}

let nextId = 0;

/** Every severity is made here, so that V8 gives them one hidden class, which keeps reading them fast. */
function defineSeverity(
  name: SeverityName,
  level?: Severity['level'],
  { isVerdict = false, failsStep = false } = {},
): Severity {
  return {
    id: nextId++,
    name,
    level,
    isVerdict,
    failsStep,
    isCause: ['crash', 'failure', 'failedTest'].includes(name),
  };
}

export const PLAIN = defineSeverity('plain');
const CRASH = defineSeverity('crash', 'failure');
export const FAILURE = defineSeverity('failure', 'failure');
const STEP_FAILURE = defineSeverity('failure', 'failure', { failsStep: true });
const FAILED_TEST = defineSeverity('failedTest', 'failure');
const STEP_VERDICT = defineSeverity('verdict', 'failure', { isVerdict: true, failsStep: true });
export const VERDICT = defineSeverity('verdict', 'failure', { isVerdict: true });
const ERROR_WORDS = defineSeverity('errorWords', 'failure');
const TRACE = defineSeverity('trace', 'failure');
/** A linter's or compiler's line that has a location or a rule's code, but no word for its level. */
const DIAGNOSTIC = defineSeverity('diagnostic');
const WARNING_WITH_ERROR_WORDS = defineSeverity('warningWithErrorWords', 'warning');
export const SUSPECT = defineSeverity('suspect');
export const WARNING = defineSeverity('warning', 'warning');

const NON_ENGLISH_ERROR = anyOf(
  'i',
  /\b(?:fehler|erreur|errore?|erro|fout|hata|chyba|virhe|hiba|eroare)\s?:|fehlgeschlagen|échec|échoué|\bfall(?:ó|ito\b|o\b)|\bfalh(?:a|ou)\b/,
  /błąd|ошибк|помилк|не удалось|错误|錯誤|失败|失敗|异常|エラー|오류|실패/,
);
const NON_ENGLISH_WARNING =
  /\b(?:aviso|advertencia|warnung|avertissement|attenzione|avviso|waarschuwing|ostrzeżenie)\b|предупрежд|警告|경고/i;

/** Error words that report no error: counts of zero, flags, settings and names. */
const HARMLESS = anyOf(
  'gi',
  /\b(?:0|no|zero|without|expected) (?:\w{1,12} )?(?:errors?|fail(?:ed|ures?|ing)|warnings?|vulnerabilities|conflicts)\b(?!=|: ?\d)/,
  /\b(?:errors?|err|fail(?:ed|ures?)|warnings?|exception|unreachable)["']?\s?[:=] {0,8}(?:0(?![\d.:x])|null\b|nil\b|<nil>|none\b|false\b|""|\[\])/,
  /\b(?:errors|fail(?:ed|ures)?) 0$/,
  /[\w=][-_/]{1,2}(?:err|fail|warn|fatal|panic|exception|crash|abort|timeout)[\w-]{0,30}|\s--?\w{0,3}(?:err|fail|warn|fatal|abort|timeout)[\w=-]{0,30}/,
  /\b(?:err|fail|warn|fatal|panic|exception|crash|abort)[a-z]{0,4}(?:[-_/][a-z]|\.[a-z]{1,4}\b)/,
);

/** A level further into the line than this is part of the message. */
const MAX_LEVEL_OFFSET = 140;
const TEST_ID = /\w::\w| > |^\S{0,2} {0,2}[Tt]est/;
/** By a level's first letter, or its number in pino and bunyan. */
const SEVERITY_BY_LEVEL: Record<string, Severity> = {
  ...{ w: WARNING, e: FAILURE, s: FAILURE, a: FAILURE, f: CRASH, c: CRASH },
  ...{ 4: WARNING, 5: FAILURE, 6: CRASH },
};

const STRONG_ERROR_WORDS = anyOf(
  'i',
  /\bfail(?:s|ed|ing|ures?)?\b|\berrors?\b|exception\b|\bfatal\b|\b(?:permission|access) denied|\brefused\b|no such (?:file|host|table|column|module)|\bnot found\b/,
  /no space left|undefined (?:reference|symbol)|\btimed out\b|\btimeout (?:expired|exceeded)|\b(?:could ?n[o']t|cannot|can't|unable to) \w|\bcrash(?:ed)?\b|\baborted\b|quota exceeded|\bunresolved\b|already in use|\bmismatch\b/,
);
const MILD_ERROR_WORDS = anyOf(
  'i',
  /\b(?:invalid|missing|unexpected|illegal|denied|forbidden|unauthori[sz]ed|unavailable|unreachable|rejected|corrupt(?:ed)?|broken|killed|exceeded|deadlock|conflicts?|vulnerabilities)\b/,
  /\bconnection (?:reset|lost)|\b(?:is|was|does|did|are) ?n[o']t (?:exist|match|defined|allowed|supported|installed|set|valid|respond)|\btimeout (?:of|after|waiting|while)/,
);
const CLIENT_ERROR =
  /(?:status(?:_?code)?|code|HTTP\S{0,5})[ =:"]{1,4}4\d\d\b|(?:^|\s)(?:GET|POST|PUT|PATCH|DELETE) \S{1,200} 4\d\d\b/i;
const SERVER_ERROR =
  /(?:status(?:_?code)?|code|HTTP\S{0,5})[ =:"]{1,4}5\d\d\b|(?:^|\s)(?:GET|POST|PUT|PATCH|DELETE) \S{1,200} 5\d\d\b/i;

const CRASHED = anyOf(
  '',
  /[Ss]egmentation fault|\bSIG(?:SEGV|ABRT|BUS|ILL|FPE|KILL)\b|core dumped|(?:^|\s)panic(?:ked at|:)|Fatal (?:Python )?error|\b[Oo]ut of memory|OOMKilled|CrashLoopBackOff/,
  /(?:^|\s)Killed(?:$|:| {2}| process)|Sanitizer:|DATA RACE|stack (?:overflow|smashing)|double free|^==\d{1,8}== (?:Invalid |Conditional jump|Use of uninit|Process terminating)/,
);

/** NaN or infinity as a measurement, and not as a limit or a bucket's edge. */
const NOT_A_NUMBER =
  /(?<!(?:max|min|limit|timeout|best|clip|ttl|\ble|\bge)\w{0,20} ?| )[=:] ?[+-]?(?:nan|NaN|NAN|inf|Inf(?:inity)?|INF)(?![\w-])/;

/** These rules apply whatever log level the line has. */
const OVERRIDING_RULES: PatternTable<Severity> = [
  [PASSED_FIRST, PLAIN, PASSED_GROUPS],
  [
    /^##\[error\](?:Process completed|The (?:process|operation|job))|^ERROR: Job failed|^Exited with code exit|^script returned exit code/,
    STEP_VERDICT,
  ],
  [/^##\[error\]/, STEP_FAILURE],
  [/^::error|^\* What went wrong:|^\s{0,12}(?:npm (?:ERR!|error) \S|\[?ERR_[A-Z])/, FAILURE],
  [/^(?:##\[|::)warning/, WARNING],
  // Echoed commands, stack frames and quoted source name errors without being one.
  [
    /^(?:##\[group\]|\[command\]|\+{1,3} \w|\$ )|^\s{1,40}(?:at \S|File "|(?:raise|throw|except|catch|if|def|assert|return|echo|printf) )|^\s{0,12}>? {0,4}\d{1,6} [|│](?! [A-Z]{4,7} {1,4}[|│])|^\s{0,12}\|[\s|_]{0,200}[\^~-]/,
    PLAIN,
  ],
];

/** For lines without a log level. */
const FORMAT_RULES: PatternTable<Severity> = [
  [PASSED, PLAIN, PASSED_GROUPS],
  [CRASHED, CRASH, PatternGroup.Crash],
  [/^\s{0,40}Traceback \(most|^goroutine \d{1,9} \[running|^\s{0,40}stack backtrace:/, TRACE, PatternGroup.Trace],
  [
    anyOf(
      '',
      /^g?make(?:\[\d{1,3}\])?: \*\*\*|\bexit(?:ed|ing)?(?: with)?(?: exit)? (?:code|status):? -?[1-9]|^Exit status [1-9]|non-zero (?:exit|code)/,
      /^\s{0,8}(?:FAIL(?:ED|URES?)?!?|Failures:|failures:)$|^={3,80} (?:FAILURES|ERRORS) =|BUILD FAIL(?:ED|URE)|build stopped/,
    ),
    VERDICT,
    PatternGroup.Verdict,
  ],
  [
    /^\s{0,40}(?:[✕✗✘✖×❌⨯] |● (?!Console)|not ok\b|_{1,80} [\w[](?!overage:).{0,300} _{1,80}$|\(fail\) |\S{1,2} {1,2}Test .{1,300} (?:failed after|recorded an issue))|^ {1,4}\d{1,3}\) \S/,
    FAILED_TEST,
  ],
  [
    /(?:^|[\s[])FAIL(?:ED|URE)?(?:$|[\s:\]!])|\.{3} {0,8}(?:\*{3})?Failed\b|\*{3}(?:Failed|Exception|Timeout)/,
    FAILED_TEST,
    PatternGroup.FailedTest,
  ],
  [
    /^(?:\S{1,300}[:)] {1,8}|\s{0,8}(?:\d{1,6}:\d{1,4} {1,8})?|\S{1,300} - |npm )(?:[Ww]arn(?:ing)?|WARN)\b/,
    WARNING,
    PatternGroup.Warning,
  ],
  [/^\S{1,300}: {1,8}(?:note|help|hint|remark|info): |^\s{0,12}(?:= )?(?:note|help|hint):/, PLAIN, PatternGroup.Note],
  [
    anyOf(
      '',
      /(?:^|[\s[(:])(?:[Ee]rror|ERROR|[Ff]atal|FATAL)(?: ?\[[\w-]{1,24}\]| [A-Z]{1,8}\d{2,6})? ?:|^\s{0,8}(?:\d{1,6}:\d{1,4} {1,8})?error\s|^E {2,4}\S|^E {2,40}(?:assert |[+-] )|^E: |^e: /,
      /\b[Ee]rror (?:near|at|on|in) line \d/,
      /[a-zA-Z](?:Error|Exception|Failure|Fault)(?: \[\w{1,40}\])?(?::(?!:)|$)|^\s{0,12}Caused by\b|Exception in thread|[Uu]n(?:caught|handled) (?:\w{1,12} ?)?(?:[Ee]rror|[Ee]xception|[Rr]ejection)|[Aa]ssertion .{0,200}failed/,
      /\b[1-9]\d{0,8} (?:\w{1,12} )?(?:failed|failing|failures?|errors?)\b(?!=)|\b(?:Failures|Errors|Failed|fail):? {1,8}[1-9]|command not found|^CONFLICT \(|^ ! \[(?:remote )?rejected|^\S{1,200}:\d{1,6}:\d{1,4}: [EF]\d{3,4}[ :]/,
    ),
    FAILURE,
    PatternGroup.Failure,
  ],
  [new RegExp(`^(?:${CLIENT_FAILURE.source}|${SYSTEM_ERROR.source}$)`), FAILURE, PatternGroup.SystemError],
  [NON_ENGLISH_ERROR, FAILURE, PatternGroup.NonEnglishError | PatternGroup.NotAscii],
  [/[Ww]arning:|^\s{0,8}(?:⚠|W: )/, WARNING, PatternGroup.Warning | PatternGroup.NotAscii],
  [NON_ENGLISH_WARNING, WARNING, PatternGroup.NonEnglishWarning | PatternGroup.NotAscii],
  [SERVER_ERROR, ERROR_WORDS, PatternGroup.Http],
  [NOT_A_NUMBER, ERROR_WORDS, PatternGroup.NotANumber],
  [/^! [A-Z]/, ERROR_WORDS],
  [/\b(?:rc|exit|(?:exit|return)_?[Cc]ode)[=:] ?-?[1-9]/, ERROR_WORDS, PatternGroup.Exit],
  [CLIENT_ERROR, SUSPECT, PatternGroup.Http],
];

/** For the remaining lines. Paths and identifiers are removed first, since they may contain any word. */
const WORD_RULES: PatternTable<Severity> = [
  [/\b(?:[Ww]arning|WARNING)\b|\b[Dd]eprecat(?:ed|ion)\b/, WARNING, PatternGroup.Warning],
  [STRONG_ERROR_WORDS, ERROR_WORDS, PatternGroup.StrongErrorWords],
  [MILD_ERROR_WORDS, SUSPECT, PatternGroup.MildErrorWords],
];
const LOCATION_OR_CODE = /^(?:[^\s:]{1,200}:\d{1,6}:\d{1,4}: \S|[A-Z]{1,4}\d{3,4} (?:\[\*\] )?[A-Z`])/;
/** Deep indentation or a comment: the words are a programmer's, not a report. */
const QUOTED_SOURCE = /^ {8}|^ {4,7}[#*"]/;
const PATH_OR_IDENTIFIER = /(?<!\S)\S{0,200}?(?:[/_\\]|[a-z]-[a-z])\S{0,200}|\b(?:[A-Z][a-z]{1,30}){2,12}(?= [./~]\S)/g;

/** Removing parts of a text can form new keywords, so the prefilter must run again. */
const gatesAfterCut = (text: string, rest: string, groups: PatternGroup): PatternGroup =>
  rest === text || groups === PatternGroup.All ? groups : prefilter(rest).groups;

const withoutHarmless = (text: string, groups: PatternGroup): string =>
  groups & PatternGroup.Harmless ? text.replace(HARMLESS, ' ') : text;

function severityWithoutLevel(body: string, bodyGroups: PatternGroup): Severity {
  const text = withoutHarmless(body, bodyGroups);
  const groups = gatesAfterCut(body, text, bodyGroups);
  const byFormat = firstMatch(FORMAT_RULES, text, groups);
  if (byFormat || QUOTED_SOURCE.test(text)) return byFormat ?? PLAIN;
  // Removing paths and identifiers is costly, so it is done only after an error word has been found.
  const byWords =
    (firstMatch(WORD_RULES, text, groups) && firstMatch(WORD_RULES, text.replace(PATH_OR_IDENTIFIER, '_'))) ?? PLAIN;
  return !byWords.level && LOCATION_OR_CODE.test(text) ? DIAGNOSTIC : byWords;
}

/** `body` is a line without its leading time. */
export function severityOf(body: string): Severity {
  const { keywordHash, groups } = prefilter(body);
  return keywordHash === 0 ? PLAIN : classifySeverity(body, groups);
}

/** `severityOf` for a caller that has already run the prefilter. Without `bodyGroups`, every pattern is tried. */
export function classifySeverity(body: string, bodyGroups = PatternGroup.All): Severity {
  const overriding = firstMatch(OVERRIDING_RULES, body, bodyGroups);
  if (overriding) return overriding;
  const match = LOG_LEVEL.exec(body.slice(0, MAX_LEVEL_OFFSET));
  // A test may have a level in its name.
  if (!match || (TEST_ID.test(body.slice(0, match.index + 1)) && PASSED.test(body)))
    return severityWithoutLevel(body, bodyGroups);
  const level = SEVERITY_BY_LEVEL[match.findLast(Boolean)![0]!.toLowerCase()] ?? PLAIN;
  if (level.level === 'failure') return level;
  // The program's own level decides, but error words still rank a line above others of that level.
  const message = withoutHarmless(body.slice(match.index + match[0].length), bodyGroups);
  const groups = gatesAfterCut(body, message, bodyGroups);
  if (groups & PatternGroup.Crash && CRASHED.test(message)) return CRASH;
  if (groups & PatternGroup.NotANumber && NOT_A_NUMBER.test(message)) return ERROR_WORDS;
  const hasErrorWords =
    (groups & PatternGroup.StrongErrorWords &&
      STRONG_ERROR_WORDS.test(message) &&
      STRONG_ERROR_WORDS.test(message.replace(PATH_OR_IDENTIFIER, '_'))) ||
    (groups & PatternGroup.Http && SERVER_ERROR.test(message));
  if (level === WARNING) return hasErrorWords ? WARNING_WITH_ERROR_WORDS : WARNING;
  return hasErrorWords ? SUSPECT : PLAIN;
}

const FAILED_STATE =
  /fail|(?<![a-z])err(?:or(?:ed)?)?(?![a-z])|fatal|\bcrit(?:ical)?\b|panic|crash|backoff\b|(?<![a-z])(?:oom(?:kill|\b)|kill)|evict|unhealthy|timed?.?out|denied|reject|refus|abort|broken|invalid|declin|unreach|unavail|unschedul|not.?(?:ok|ready|found)|emerg|severe|exception|exited \([1-9]|^(?:dead|down|lost|high|alarm|red)$/i;
const FAILED_NAME = /[a-z]Error|^Err[A-Z]/;
const DOUBTFUL_STATE =
  /warn|cancel|degrad|impair|blocked|conflict|expire|restarting|unknown|pending$|moderate|missing/i;

/** For the value of a field or a cell that holds a state, such as `CrashLoopBackOff` or `degraded`. */
export function severityOfState(state: string): Severity {
  return FAILED_STATE.test(state) || FAILED_NAME.test(state) ? VERDICT : DOUBTFUL_STATE.test(state) ? SUSPECT : PLAIN;
}
