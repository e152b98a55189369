import { severityOf } from '../signals/failure.js';
import { HAS_LEVEL } from '../signals/levels.js';
import { PASSED } from '../signals/patterns.js';
import { bodyOf, runnerPrefixLength } from '../signals/prefix.js';
import { mayAlarm } from '../signals/sieve.js';
import { shareOf } from '../readers/shares.js';
import { isToolOutput } from '../readers/document/tool-output.js';

const TIME = /(?<![\da-f]:)\d\d[:.]\d\d[:.]\d\d(?!\d|:[\da-f]{2}\b)|^\[ {0,8}\d{1,8}\.\d{3}|\b1\d{9}\b/;
/** A step of a build, a share done, or a place in a file with what is said of it. */
const PROGRESS = /^\s{0,8}(?:\[ {0,3}\d{1,6}(?:%|\/\d{1,6})\]|#\d{1,3} |[+~] \w|\S{1,200}:\d{1,6}(?::\d{1,4})?:? )/;
const SHARE_DONE = /\[ {0,2}\d{1,3}%\]$/;
/** Only a runner of jobs prints these. */
const RUNNER_MARK = /^(?:##\[|::(?:group|error|warning)\b)/;
/** So many reports, or a rise by this share in the lines of a run, show that a start misled. */
const LEAST_REPORTS = 3;
const LEAST_RISE = 0.1;
const SAMPLED_LINES = 200;
/** A level or a time further into the line than this is part of what it says. */
const PREFIX_CHARS = 70;

/** Whether a line is a program's own report of a failure or a warning, and does not only mention one. */
export function reportsProblem(line: string): boolean {
  if (RUNNER_MARK.test(line)) return true;
  return (
    mayAlarm(line) && severityOf(bodyOf(line)).level !== undefined && (isToolOutput(line) || /^warning\b/i.test(line))
  );
}

/** Whether a line has a level, a time, a step or a verdict, as those of a run have. */
export function isLogLine(line: string): boolean {
  const start = line.slice(0, PREFIX_CHARS);
  if (
    HAS_LEVEL.test(start) ||
    TIME.test(start) ||
    PROGRESS.test(line) ||
    SHARE_DONE.test(line) ||
    runnerPrefixLength(line) > 0
  )
    return true;
  return PASSED.test(line) || reportsProblem(line);
}

/** Whether lines that began as data go on as a run, as a job's do after it has printed its settings. */
export function continuesAsLog(lines: string[]): boolean {
  const step = Math.ceil(lines.length / SAMPLED_LINES);
  const spread = lines.filter((_, at) => at % step === 0);
  const rise = shareOf(spread, isLogLine) - shareOf(lines.slice(0, SAMPLED_LINES), isLogLine);
  return rise > LEAST_RISE || lines.filter(reportsProblem).length >= LEAST_REPORTS;
}
