// Helpers for tables of patterns, and the patterns for tests that passed, were skipped or started.
import { PatternGroup } from './pattern-groups.js';

/** One pattern out of several, which keeps each readable and lets the linter check it. */
export function anyOf(flags: string, ...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join('|'), flags);
}

/** A table in which the first row that matches decides. A row is skipped if the prefilter rules out its groups. */
export type PatternTable<T> = [pattern: RegExp, value: T, groups?: PatternGroup][];

export function firstMatch<T>(rows: PatternTable<T>, text: string, lineGroups = PatternGroup.All): T | undefined {
  // Until V8 has compiled it, a loop by index is several times as fast as one by iterator.
  for (let at = 0; at < rows.length; at++) {
    const row = rows[at]!;
    if ((row.length < 3 || row[2]! & lineGroups) && row[0].test(text)) return row[1];
  }
  return undefined;
}

/** What a line says of a test that did not fail. The test's name may contain error words. */
export type TestVerdict = 'passed' | 'skipped' | 'started';

/** These start a line, and so apply whatever follows. */
const VERDICT_FIRST: PatternTable<TestVerdict> = [
  [
    /^\s{0,40}(?:[✓✔√✅☑](?! Test run)|--- PASS\b|(?:PASS|XPASS)(?:ED)?\b(?!$)|ok(?: \d| -|$)|\[ {1,8}OK {1,8}\]|\(pass\))/,
    'passed',
  ],
  [/^\s{0,40}(?:[○↓﹣]|(?:--- )?(?:SKIP|XFAIL)(?:PED)?\b|\[ {1,8}SKIPPED {1,8}\]|\(skip\))/, 'skipped'],
  [/^\s{0,40}(?:=== (?:RUN|PAUSE|CONT|NAME)|# Subtest: |\[ {1,8}RUN {1,8}\]|PASS$)/, 'started'],
];
const TEST_NAME = String.raw`^(?:\S{1,2} {1,2})?(?:Test(?: [Cc]ase| Suite)?|Suite) (?!run )\S.{0,400} `;
const VERDICT_LAST: PatternTable<TestVerdict> = [
  [
    anyOf(
      '',
      /\s(?:PASSED|XPASS)\b(?!:)|\.\.\. ?ok\b|\.{3} {0,8}Passed\b|: Passed$|\.{3} {1,200}\[OK\]$/,
      new RegExp(String.raw`${TEST_NAME}passed (?:after|at|on|\()`),
    ),
    'passed',
  ],
  // A build's task that had nothing to do is no test.
  [/^> Task \S{1,200} [A-Z-]{7,10}$/, 'started'],
  [
    anyOf(
      '',
      /\s(?:SKIPPED|XFAIL)\b(?!:)|\.\.\. ?(?:ignored|skipped)\b|\.{3} {0,8}Skipped\b/,
      new RegExp(String.raw`${TEST_NAME}skipped\b`),
    ),
    'skipped',
  ],
  [new RegExp(String.raw`${TEST_NAME}started(?:\.$| at )`), 'started'],
];

export const PASSED_GROUPS = PatternGroup.Passed | PatternGroup.NotAscii;
export const PASSED_FIRST = anyOf('', ...VERDICT_FIRST.map(([pattern]) => pattern), /^ok\s/);
export const PASSED = anyOf('', ...[...VERDICT_FIRST, ...VERDICT_LAST].map(([pattern]) => pattern));

/** A test that was expected to fail has a verdict of its own, whether it did or not. */
const EXPECTED_TO_FAIL = /\bX(?:FAIL|PASS)/;
/** Why a test was skipped, as pytest, unittest and cargo say it. */
const SKIP_REASON =
  /(?:SKIPPED|XFAIL) \((?!\d)[^)]{1,200}|^SKIPPED \[\d{1,6}\] \S{1,200}: (.{1,200})|\.\.\. ?(?:skipped |ignored, ).{1,200}/;

/** A verdict with its qualifiers: an expected failure, or the reason for a skip. A plain pass gives 'passed'. */
export function outcomeOf(body: string, verdict: TestVerdict): string {
  const reason = verdict === 'skipped' ? SKIP_REASON.exec(body)?.findLast(Boolean) : undefined;
  return verdict + (EXPECTED_TO_FAIL.exec(body)?.[0] ?? '') + (reason ?? '').replace(/\d/g, '');
}

export function verdictOf(body: string, groups = PatternGroup.All): TestVerdict | undefined {
  return groups & PASSED_GROUPS && PASSED.test(body)
    ? (firstMatch(VERDICT_FIRST, body) ?? firstMatch(VERDICT_LAST, body))
    : undefined;
}
