// What makes a failure the same one when it is printed again: its test, or else its file and message.
import { anyOf } from './patterns.js';
import { endOfTag, withoutTimes } from './prefix.js';

/** From the best to name a run's failures by to the worst. A `total` counts others, and a `detail` belongs to one. */
export const RANKS = ['cause', 'sign', 'warning', 'total', 'detail'] as const;
export type Rank = (typeof RANKS)[number];

export interface FailureIdentity {
  /** Has the failure's ids and values, but no counter, time or worker's name. */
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
/** The same after the name, and a test's line in its file. */
const AFTER_TEST = anyOf(
  '',
  / [_─]{1,200}$| \.{3}.{0,240}$| (?:FAILED|ERROR|PASSED|SKIPPED|XFAIL)\b.{0,240}$| \[(?:FAIL|SKIP)\]$|(?<=::\S{1,200}) - .{0,240}$/,
  / [([]?(?:< )?\d[\d.]{0,9} ?(?:m?s|m)[)\]]?$| # (?:time=|SKIP|TODO).{0,240}$| \(retry #?\d{1,3}\)$| \(\d{1,6} tests?\b.{0,80}$/,
  / \(\w{1,80}\.[\w.]{1,200}\)|(?<=\.[a-z]{1,6}):\d{1,6}:\d{1,4}(?= )/,
);
const SUITE = /^(.{1,240})(?:::| [>›] )/;
const FILE_OR_PACKAGE = /^[\w@.-]{0,80}(?:\/|\.[a-z]{1,4}\b)\S{0,200}(?: \[.{0,200})?$/;
const PLACE = /(?<!\S)([\w./\\@~-]{1,200}\.[a-z]{1,6})(?::\[?|\()\d{1,6}(?:[:,]\d{1,4})?[)\]]?(?::| -)? /i;
/** A linter's line may say where in the file, and leave the file to a heading. */
export const POSITION = /^\d{1,6}:\d{1,4} /;
const LEVEL = /^\[?(?:fatal )?error\]?(?::| -)? (?:\[\d\d:[\d:.]{1,12}\] )?/i;
/** Numbers that are no part of a name, ids and temporary names: a line, a time, a port or an address in memory. */
const MOVING = /(?<!\w)(?:0x[\da-f]{1,16}|(?=[a-f-]{0,35}\d)[\da-f-]{8,36}\b|\d[\d.,]{0,30})|\/tmp\/[\w.-]{1,80}/gi;

/** Those of them that are known to differ from run to run. Any other number may be an id or a value. */
const INCIDENTAL = anyOf(
  'gi',
  /\b0x[\da-f]{1,16}|\/tmp\/[\w.-]{1,80}|\d{4}-\d\d-\d\d|\d\d?:\d\d:\d[\d.,]{1,10}|(?<=\S):\d{1,6}\b|\(\d{1,6}[:,]\d{1,4}\)/,
  /\b\d[\d.,]{0,12} ?(?:%|(?:[mnµ]?s|secs?|seconds?|min|minutes?|[kmg]i?b)\b)|\b\d{1,6}(?:\/| of )\d{1,6}\b/,
  /\b(?:line|column|attempt|try|retry|pid|port|seed|gw|worker|thread|goroutine)[ #=:_-]{0,2}\d{1,12}\b/,
);
const STATUS = /(?:\b(?:status|code|errno|exit|HTTP\S{0,5})[ =:"]{1,4}|\b[A-Z]{3,6} \/\S{0,200} )(\d{1,3})\b/i;
/** A worker's tag says who happened to get the work. */
const WORKER_TAG = /^\[(?:gw|worker|thread)[_-]?\d{1,6}\]/;

/** The tag that starts a line where programs share a stream, and what follows it and any time, on single spaces. */
export function partsOf(text: string): { source: string; body: string; isTimed: boolean } {
  const start = text.slice(0, 2 * BODY_CHARS);
  const timeless = withoutTimes(start);
  const end = endOfTag(timeless, 0);
  return {
    source: timeless
      .slice(0, end)
      .replace(WORKER_TAG, '')
      .replace(/ {2,}|\[\d{1,8}\]|\d\d:.{0,60}/g, '')
      .trim(),
    body: timeless.slice(end).replace(/\s+/g, ' ').trim().slice(0, BODY_CHARS),
    isTimed: timeless.length < start.length,
  };
}

export const withoutVolatileParts = (body: string): string => body.replace(MOVING, '#');

/** What failures share that differ only in ids and values. Another status makes another template. */
export function templateOf({ name, place, source = '' }: FailureIdentity & { source?: string }): string {
  return `${source} ${place} ${withoutVolatileParts(name)} ${STATUS.exec(name)?.[1] ?? ''}`;
}

function withoutAll(pattern: RegExp, text: string): string {
  const shorter = text.replace(pattern, '').trim();
  return shorter === text ? text : withoutAll(pattern, shorter);
}

/** The test that a line gives a verdict on, whichever verdict that is. */
export function testIn(body: string): FailureIdentity {
  const test = withoutAll(AFTER_TEST, withoutAll(BEFORE_TEST, body));
  const [suite = '', place = ''] = SUITE.exec(test) ?? [];
  const name = test.slice(suite.length);
  const isFile = suite === '' && FILE_OR_PACKAGE.test(test);
  const rank = isFile ? 'total' : /[\p{L}\d]/u.test(name) ? 'cause' : 'detail';
  return { key: test, name, place, rank, isTest: true };
}

export function messageIn(body: string, rank: Rank, heading = ''): FailureIdentity {
  const located = PLACE.exec(body);
  const place = located?.[1] ?? heading;
  const name = body.replace(located?.[0] ?? POSITION, '').replace(LEVEL, '');
  // A word alone after a place, such as the type of an exception, repeats what another line says.
  const isEcho = located && !name.includes(' ');
  const key = `${place} ${name.replace(INCIDENTAL, '#')}`;
  return { key, name, place, rank: isEcho ? 'detail' : rank, isTest: false };
}

/** A line below a message that gives its file, or the name that it is about. */
const SEQUEL = /^ {0,8}(?:(?:-->|┌─) (\S{1,200}?):\d|symbol: {1,8}(\S.{0,80}))/;

/** The identity with what a later line adds to it, if that adds anything. */
export function completed(identity: FailureIdentity, text: string): FailureIdentity | undefined {
  const [sequel, file, subject] = SEQUEL.exec(text) ?? [];
  if (!sequel || identity.isTest) return undefined;
  const key = `${identity.key} ${file ?? subject}`;
  return file ? { ...identity, key, place: file } : { ...identity, key, name: `${identity.name}: ${subject}` };
}
