// What makes a failure the same one when it is printed again: its test, or else its file and message.
import { anyOf } from './patterns.js';
import { endOfTag, withoutTimes } from './prefix.js';

/**
 * How well a failure names what went wrong, best first. A `sign` only has error words, a `total` counts other failures,
 * and a `detail` belongs to another.
 */
export const RANKS = ['cause', 'sign', 'warning', 'total', 'detail'] as const;
export type Rank = (typeof RANKS)[number];

export interface FailureIdentity {
  /** Includes the failure's ids and values, but no counter, time or worker's name. */
  key: string;
  /** The test, or the message. */
  name: string;
  /** Its file or suite, or ''. */
  place: string;
  rank: Rank;
  isTest: boolean;
}

const BODY_CHARS = 240;

/** What a test runner puts before a test's name, in any order: a verdict, a counter or a time. */
const BEFORE_TEST = anyOf(
  '',
  /^(?:[✕✗✘✖×❌⨯●✓✔√○↓❯] |(?:not )?ok \d{0,6}(?: - )?|_{1,80} |\((?:fail|pass|skip)\) |\[ (?:FAILED|OK|SKIPPED) \] |test (?=\S{1,200} \.{3}))/,
  /^(?:ERROR at \w{1,8} of |(?:--- )?(?:X?FAIL(?:ED)?|ERROR|PASS(?:ED)?|SKIP(?:PED)?):? |(?:Passed|Skipped) (?=\S{1,200}(?: \[|$)))/,
  /^(?:\d{1,3}\) |[[(]? ?\d{1,6}\/ ?\d{1,6}[\])]? |\[ ?\d[\d.]{0,9}(?:%|m?s)\] |Test #\d{1,6}: |TRY \d{1,3} |\[xUnit[^\]]{0,40}\] )/,
  /^\d{1,6} (?=\[[\w -]{1,40}\] › |\S{1,200}:\d{1,6}:\d)/,
);
/** What a test runner puts after a test's name, and the test's line number in its file. */
const AFTER_TEST = anyOf(
  '',
  / [_─]{1,200}$| \.{3}.{0,240}$| (?:FAILED|ERROR|PASSED|SKIPPED|XFAIL)\b.{0,240}$| \[(?:FAIL|SKIP)\]$|(?<=::\S{1,200}) - .{0,240}$/,
  / [([]?(?:< )?\d[\d.]{0,9} ?(?:m?s|m)[)\]]?$| # (?:time=|SKIP|TODO).{0,240}$| \(retry #?\d{1,3}\)$| \(\d{1,6} tests?\b.{0,80}$/,
  / \(\w{1,80}\.[\w.]{1,200}\)|(?<=\.[a-z]{1,6}):\d{1,6}:\d{1,4}(?= )/,
);
const SUITE = /^(.{1,240})(?:::| [>›] )/;
const FILE_OR_PACKAGE = /^[\w@.-]{0,80}(?:\/|\.[a-z]{1,4}\b)\S{0,200}(?: \[.{0,200})?$/;
const LOCATION = /(?<!\S)([\w./\\@~-]{1,200}\.[a-z]{1,6})(?::\[?|\()\d{1,6}(?:[:,]\d{1,4})?[)\]]?(?::| -)? /i;
/** A linter's line may say where in the file, and leave the file to a heading. */
export const POSITION = /^\d{1,6}:\d{1,4} /;
const ERROR_LABEL = /^\[?(?:fatal )?error\]?(?::| -)? (?:\[\d\d:[\d:.]{1,12}\] )?/i;
/** Numbers outside of names (lines, times, ports, addresses), ids and temporary paths. */
const VOLATILE = /(?<!\w)(?:0x[\da-f]{1,16}|(?=[a-f-]{0,35}\d)[\da-f-]{8,36}\b|\d[\d.,]{0,30})|\/tmp\/[\w.-]{1,80}/gi;

/** The volatile parts that are known to differ from run to run. Any other number may be an id or a value. */
const PER_RUN_VALUE = anyOf(
  'gi',
  /\b0x[\da-f]{1,16}|\/tmp\/[\w.-]{1,80}|\d{4}-\d\d-\d\d|\d\d?:\d\d:\d[\d.,]{1,10}|(?<=\S):\d{1,6}\b|\(\d{1,6}[:,]\d{1,4}\)/,
  /\b\d[\d.,]{0,12} ?(?:%|(?:[mnµ]?s|secs?|seconds?|min|minutes?|[kmg]i?b)\b)|\b\d{1,6}(?:\/| of )\d{1,6}\b/,
  /\b(?:line|column|attempt|try|retry|pid|port|seed|gw|worker|thread|goroutine)[ #=:_-]{0,2}\d{1,12}\b/,
);
const STATUS = /(?:\b(?:status|code|errno|exit|HTTP\S{0,5})[ =:"]{1,4}|\b[A-Z]{3,6} \/\S{0,200} )(\d{1,3})\b/i;
/** A worker's tag only says which worker ran the test, which varies from run to run. */
const WORKER_TAG = /^\[(?:gw|worker|thread)[_-]?\d{1,6}\]/;

/**
 * Splits a line into its `source`, the tag of a program that shares a stream, and its `body`, without times and with
 * single spaces.
 */
export function partsOf(text: string): { source: string; body: string; isTimed: boolean } {
  const start = text.slice(0, 2 * BODY_CHARS);
  const withoutTime = withoutTimes(start);
  const end = endOfTag(withoutTime, 0);
  return {
    source: withoutTime
      .slice(0, end)
      .replace(WORKER_TAG, '')
      .replace(/ {2,}|\[\d{1,8}\]|\d\d:.{0,60}/g, '')
      .trim(),
    body: withoutTime.slice(end).replace(/\s+/g, ' ').trim().slice(0, BODY_CHARS),
    isTimed: withoutTime.length < start.length,
  };
}

export const withoutVolatileParts = (body: string): string => body.replace(VOLATILE, '#');

/** The template of failures that differ only in ids and values. A different status code gives a different template. */
export function templateOf({ name, place, source = '' }: FailureIdentity & { source?: string }): string {
  return `${source} ${place} ${withoutVolatileParts(name)} ${STATUS.exec(name)?.[1] ?? ''}`;
}

function withoutAll(pattern: RegExp, text: string): string {
  const shorter = text.replace(pattern, '').trim();
  return shorter === text ? text : withoutAll(pattern, shorter);
}

/** Identifies the test that a line reports on, whether it passed or failed. */
export function testIn(body: string): FailureIdentity {
  const test = withoutAll(AFTER_TEST, withoutAll(BEFORE_TEST, body));
  const [suite = '', place = ''] = SUITE.exec(test) ?? [];
  const name = test.slice(suite.length);
  const isFile = suite === '' && FILE_OR_PACKAGE.test(test);
  const rank = isFile ? 'total' : /[\p{L}\d]/u.test(name) ? 'cause' : 'detail';
  return { key: test, name, place, rank, isTest: true };
}

/** Identifies a failure that is not a test by its file and its message. */
export function messageIn(body: string, rank: Rank, heading = ''): FailureIdentity {
  const located = LOCATION.exec(body);
  const place = located?.[1] ?? heading;
  const name = body.replace(located?.[0] ?? POSITION, '').replace(ERROR_LABEL, '');
  // One word after a location, such as the type of an exception, repeats what another line says.
  const isRepeat = located && !name.includes(' ');
  const key = `${place} ${name.replace(PER_RUN_VALUE, '#')}`;
  return { key, name, place, rank: isRepeat ? 'detail' : rank, isTest: false };
}

/** A line below a message that gives its file, or the name that it is about. */
const CONTINUATION = /^ {0,8}(?:(?:-->|┌─) (\S{1,200}?):\d|symbol: {1,8}(\S.{0,80}))/;

/** The identity with what a later line adds to it, if that adds anything. */
export function withContinuation(identity: FailureIdentity, text: string): FailureIdentity | undefined {
  const [continuation, file, subject] = CONTINUATION.exec(text) ?? [];
  if (!continuation || identity.isTest) return undefined;
  const key = `${identity.key} ${file ?? subject}`;
  return file ? { ...identity, key, place: file } : { ...identity, key, name: `${identity.name}: ${subject}` };
}
