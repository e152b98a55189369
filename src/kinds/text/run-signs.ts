import { severityOf } from '../../signals/failure.js';
import { PASSED } from '../../signals/patterns.js';
import { bodyOf, runnerPrefixLength } from '../../signals/prefix.js';
import { isToolOutput } from './tool-output.js';

const LEVEL =
  /\b(?:TRACE|DEBUG|INFO|NOTICE|WARN(?:ING)?|ERROR|FATAL)\b|\[(?:\w{1,12}:)?(?:debug|info|notice|warn|error)\]|\blevel=|^[VDIWE][/\d]/;
const TIME = /\d\d[:.]\d\d[:.]\d\d(?!\d)|^\[ {0,8}\d{1,8}\.\d{3}|\b1\d{9}\b/;
/** A step of a build, a share done, or a place in a file with what is said of it. */
const PROGRESS = /^\s{0,8}(?:\[ {0,3}\d{1,6}(?:%|\/\d{1,6})\]|#\d{1,3} |[+~] \w|\S{1,200}:\d{1,6}(?::\d{1,4})?:? )/;
/** A level or a time further into the line than this is part of what it says. */
const PREFIX_CHARS = 70;

/** Whether a line has a level, a time, a step or a verdict, as those of a run have. */
export function isOfRun(line: string): boolean {
  const start = line.slice(0, PREFIX_CHARS);
  if (LEVEL.test(start) || TIME.test(start) || PROGRESS.test(line) || runnerPrefixLength(line) > 0) return true;
  return PASSED.test(line) || (severityOf(bodyOf(line)).level !== undefined && isToolOutput(line));
}
