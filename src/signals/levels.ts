// The names of log levels, and the patterns that find one in a line.
import { anyOf } from './patterns.js';

/** In capitals, these words seldom mean anything else. */
const COMMON = 'TRACE|DEBUG|INFO|NOTICE|WARN(?:ING)?|ERROR|FATAL';
/** These also grade findings and alerts in tables, so they do not show that output is a log. */
const SYSLOG = 'CRIT(?:ICAL)?|ALERT|EMERG';

/** The source of a pattern for the name of any level, in capitals. */
export const LEVEL_NAMES = `${COMMON}|${SYSLOG}|ERR|SEVERE`;

/** A line's own level. The last group that matched holds its name, its letter, or its number in pino and bunyan. */
export const LOG_LEVEL = anyOf(
  '',
  new RegExp(String.raw`(?:^|[\s[|(<-])(${LEVEL_NAMES})(?=[\s\]|):>[]|\/[A-Z][a-z])(?!: {0,8}0$)`),
  new RegExp(
    String.raw`(?:\[(?:\w{1,12}:)?|(?<!-)\b(?:level|severity|lvl)"?[=:] ?"?)` +
      String.raw`(${COMMON.toLowerCase()}|${SYSLOG.toLowerCase()}|[1-6]0(?=[,}]))(?=[\]"\s,}])`,
  ),
  /^ {0,2}\d{1,6} {1,5}\d{1,6} ([VDIWEF]) |^([IWEF])\d{4} \d\d:|^([VDIWEF])\/\w/,
);

/** For detection: a level anywhere in a text, or at its start. */
export const HAS_LEVEL = new RegExp(
  String.raw`\b(?:${COMMON})\b|\[(?:\w{1,12}:)?(?:${COMMON.toLowerCase()})\]|\blevel=|^[VDIWE][/\d]`,
);
export const STARTS_WITH_LEVEL = new RegExp(String.raw`^\[?(?:${COMMON})[ :\]]`);
