// Signs that lines belong to a log, and are not data or a document.
import { severityOf } from '../signals/failure.js';
import { HAS_LEVEL, STARTS_WITH_LEVEL } from '../signals/levels.js';
import { PASSED } from '../signals/patterns.js';
import { bodyOf, runnerPrefixLength } from '../signals/prefix.js';
import { mayBeFailure } from '../signals/prefilter.js';
import { shareOf } from '../readers/shares.js';
import { isToolOutput } from '../readers/document/tool-output.js';

const TIME = /(?<![\da-f]:)\d\d[:.]\d\d[:.]\d\d(?!\d|:[\da-f]{2}\b)|^\[ {0,8}\d{1,8}\.\d{3}|\b1\d{9}\b/;
/** A step of a build, a percentage, or a `file:line` with a message. */
const PROGRESS = /^\s{0,8}(?:\[ {0,3}\d{1,6}(?:%|\/\d{1,6})\]|#\d{1,3} |[+~] \w|\S{1,200}:\d{1,6}(?::\d{1,4})?:? )/;
const PERCENT_DONE = /\[ {0,2}\d{1,3}%\]$/;
/** Only a CI runner prints these. */
const RUNNER_MARK = /^(?:##\[|::(?:group|error|warning)\b)/;
/** This many failures or warnings, or such a rise in the share of log lines, show that output is a log after all. */
const MIN_PROBLEM_LINES = 3;
const MIN_LOG_SHARE_RISE = 0.1;
const SAMPLED_LINES = 200;
/** A level or a time further into the line than this is part of its message. */
const PREFIX_CHARS = 70;
const STARTS_WITH_DATE = /^\[?\d{4}-\d\d-\d\d[ T]\d\d:/;
const OPENING_LINES = 6;

/** Whether each of the first lines starts with a date or a level. A title may come first, but not a table's header. */
export function startsAsLog(lines: string[]): boolean {
  const hasTitle = lines.length >= OPENING_LINES && !/[\t,;|]| {2}/.test(lines[0]!);
  const opening = lines.slice(hasTitle ? 1 : 0, OPENING_LINES);
  return opening.every((line) => STARTS_WITH_DATE.test(line) || STARTS_WITH_LEVEL.test(line));
}

/** Whether a line is a program's own report of a failure or a warning, and does not only mention one. */
export function reportsProblem(line: string): boolean {
  if (RUNNER_MARK.test(line)) return true;
  return (
    mayBeFailure(line) &&
    severityOf(bodyOf(line)).level !== undefined &&
    (isToolOutput(line) || /^warning\b/i.test(line))
  );
}

/** Whether a line has a level, a time, a build step or a test result. */
export function isLogLine(line: string): boolean {
  const start = line.slice(0, PREFIX_CHARS);
  return (
    HAS_LEVEL.test(start) ||
    TIME.test(start) ||
    PROGRESS.test(line) ||
    PERCENT_DONE.test(line) ||
    runnerPrefixLength(line) > 0 ||
    PASSED.test(line) ||
    reportsProblem(line)
  );
}

/** Whether lines that begin as data go on as a log, as when a job first prints its settings. */
export function continuesAsLog(lines: string[]): boolean {
  const step = Math.ceil(lines.length / SAMPLED_LINES);
  const evenSample = lines.filter((_, at) => at % step === 0);
  const rise = shareOf(evenSample, isLogLine) - shareOf(lines.slice(0, SAMPLED_LINES), isLogLine);
  return rise > MIN_LOG_SHARE_RISE || lines.filter(reportsProblem).length >= MIN_PROBLEM_LINES;
}
