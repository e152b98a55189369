// What makes a failure the same one when it is printed again: its test, or else its file and message.
import { anyOf } from './patterns.js';
import { endOfTag, withoutTimes } from './prefix.js';

/** From the best to name a run's failures by to the worst. A `total` counts others, and a `detail` belongs to one. */
export const RANKS = ['cause', 'sign', 'warning', 'total', 'detail'] as const;
export type Rank = (typeof RANKS)[number];

/** All that is remembered of a failure once its run is over. */
export interface Identity {
  key: string;
  /** The test, or the message. */
  name: string;
  /** Its file or suite, or ''. */
  place: string;
  rank: Rank;
  isTest: boolean;
}

const BODY_CHARS = 240;

/** What a test runner puts around a test's name. */
const AROUND_TEST = anyOf(
  'g',
  /^(?:[✕✗✘✖×❌⨯●] |not ok \d{0,6}(?: - )?|_{1,80} |\(fail\) |\d{1,3}\) |\[ FAILED \] |(?:--- )?(?:FAIL(?:ED)?|ERROR):? |test (?=\S{1,200} \.{3}))/,
  / _{1,80}$| \.{3}.{0,240}$| (?:FAILED|ERROR)\b.{0,240}$|(?<=::\S{1,200}) - .{0,240}$| [([]?\d[\d.]{0,9} ?m?s[)\]]?$| \(\w{1,80}\.[\w.]{1,200}\)/,
);
const SUITE = /^(.{1,240})(?:::| [>›] )/;
const FILE_OR_PACKAGE = /^[\w@.-]{0,80}(?:\/|\.[a-z]{1,4}\b)\S{0,200}(?: \[.{0,200})?$/;
const PLACE = /(?<!\S)([\w./\\@~-]{1,200}\.[a-z]{1,6})(?::\[?|\()\d{1,6}(?:[:,]\d{1,4})?[)\]]?(?::| -)? /i;
/** A linter's line may say where in the file, and leave the file to a heading. */
export const POSITION = /^\d{1,6}:\d{1,4} /;
const LEVEL = /^\[?(?:fatal )?error\]?:? /i;
/** Numbers that are no part of a name, ids and temporary names: a line, a time, a port or an address in memory. */
const MOVING = /(?<!\w)(?:0x[\da-f]{1,16}|(?=[a-f-]{0,35}\d)[\da-f-]{8,36}\b|\d[\d.,]{0,30})|\/tmp\/[\w.-]{1,80}/gi;

/** The tag that starts a line where programs share a stream, and what follows it and any time, on single spaces. */
export function partsOf(text: string): { source: string; body: string; isTimed: boolean } {
  const start = text.slice(0, 2 * BODY_CHARS);
  const timeless = withoutTimes(start);
  const end = endOfTag(timeless, 0);
  return {
    source: timeless
      .slice(0, end)
      .replace(/ {2,}|\[\d{1,8}\]|\d\d:.{0,60}/g, '')
      .trim(),
    body: timeless.slice(end).replace(/\s+/g, ' ').trim().slice(0, BODY_CHARS),
    isTimed: timeless.length < start.length,
  };
}

export const withoutMovingParts = (body: string): string => body.replace(MOVING, '#');

export function testIn(body: string): Identity {
  const test = body.replace(AROUND_TEST, '').trim();
  const [suite = '', place = ''] = SUITE.exec(test) ?? [];
  const isFile = suite === '' && FILE_OR_PACKAGE.test(test);
  return { key: test, name: test.slice(suite.length), place, rank: isFile ? 'total' : 'cause', isTest: true };
}

export function messageIn(body: string, rank: Rank, heading = ''): Identity {
  const located = PLACE.exec(body);
  const place = located?.[1] ?? heading;
  const name = body.replace(located?.[0] ?? POSITION, '').replace(LEVEL, '');
  // A word alone after a place, such as the type of an exception, repeats what another line says.
  const isEcho = located && !name.includes(' ');
  return { key: `${place} ${withoutMovingParts(name)}`, name, place, rank: isEcho ? 'detail' : rank, isTest: false };
}

export const identityOf = ({ key, name, place, rank, isTest }: Identity): Identity => ({
  key,
  name,
  place,
  rank,
  isTest,
});

/** A line below a message that gives its file, or the name that it is about. */
const SEQUEL = /^ {0,8}(?:(?:-->|┌─) (\S{1,200}?):\d|symbol: {1,8}(\S.{0,80}))/;

/** The identity with what a later line adds to it, if that adds anything. */
export function completed(identity: Identity, text: string): Identity | undefined {
  const [sequel, file, subject] = SEQUEL.exec(text) ?? [];
  if (!sequel || identity.isTest) return undefined;
  const key = `${identity.key} ${file ?? subject}`;
  return file ? { ...identity, key, place: file } : { ...identity, key, name: `${identity.name}: ${subject}` };
}
