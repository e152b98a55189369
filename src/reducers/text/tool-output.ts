import { anyOf } from '../log/patterns.js';

/** Starts of lines that a running program prints, and that code and prose do not have. */
const STARTS = [
  /Traceback \(most recent call last\)/,
  /(?:[\w$]{1,40}\.){0,8}[A-Z]\w{0,60}(?:Error|Exception)(?: \[\w{1,40}\])?: /,
  /(?:Error|Exception|error(?:\[\w{1,8}\])?|fatal(?: error)?|panic): \S/,
  /Exception in thread |thread '[^']{1,80}' |Segmentation fault|Killed$|Aborted\b|npm (?:ERR!|error) |--- FAIL/,
  /\[?(?:FATAL|CRITICAL|ERROR|WARN(?:ING)?|FAIL(?:ED)?)\]?:?[\t ]{1,8}[^\s:=]/,
  /\[?\d{4}-\d\d-\d\d[ T]\d\d:\d\d/,
  /[\w./-]{1,200}(?::\d{1,7}(?::\d{1,5})?|\(\d{1,7},\d{1,5}\)): /,
  /TAP version \d|(?:not )?ok \d{1,6}(?: - |$)|# Subtest: |=== RUN |running \d{1,6} tests?$|[✓✔✕✖▶] /,
  /(?:PHP )?(?:Fatal|Parse) error: |[^\s#].{0,200} at \S{1,200} line \d{1,7}\.$/,
  /g?make(?:\[\d\])?: |(?:\/[\w/]{1,20})?(?:ba|z)?sh: |={3,80} \w/,
  /[\w./-]{1,80}: .{0,200}(?:No such file or directory|Permission denied|not found)$/,
];
const TOOL_OUTPUT = new RegExp(`^(?:${anyOf('', ...STARTS).source})`);

export function isToolOutput(text: string): boolean {
  return TOOL_OUTPUT.test(text);
}
