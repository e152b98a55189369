// Parses a tool's own totals of what passed and failed, such as "2 failed, 300 passed".
import { anyOf } from '../../signals/patterns.js';

export interface ToolTotals {
  /** The words before the numbers. They distinguish the totals of two packages or batches. */
  label: string;
  passed?: number | undefined;
  failed?: number | undefined;
  /** All the tests that ran, where the tool gives that in place of those that passed. */
  ran?: number | undefined;
  /** A compiler's or linter's errors. */
  errors?: number | undefined;
}

/** A count does not directly follow a word, as the id in "migration 7 failed" does. */
const COUNT = String.raw`(?<![\w.:%-])(?<!(?<!\b(?:[Tt]ests|[Ff]iles|and|with))(?<=[a-z]) )(\d{1,9}) (?:tests? )?`;

const COUNT_PATTERNS = {
  passed: anyOf('', new RegExp(String.raw`${COUNT}pass(?:ed|ing)?\b(?!:)`), /(?:^[#ℹ] pass|\bPassed:) (\d{1,9})\b/),
  failed: anyOf(
    '',
    new RegExp(String.raw`${COUNT}fail(?:ed|ing|ures?)?\b(?!:)`),
    /(?:^[#ℹ] fail |\b(?:Failed|Failures): |\(failures=)(\d{1,9})\b/,
  ),
  ran: /(?:^Ran|\bTests run:|failed out of) (\d{1,9})\b|^(\d{1,9}) examples?,/,
  errors: /(?<![\w.:-])(\d{1,9}) (?:previous )?errors?\b(?!:)/,
};
/** A cheap test that spares most lines the patterns above. */
export const MAY_HAVE_TOTALS = /\d (?:\w{1,8} )?(?:pass|fail|error|example)|(?:pass|fail)\w{0,4}[:= ] {0,8}\d|ran \d/i;
/** The count for one file, or a test that has such words in its name. */
const IS_PARTIAL = /\(\d{1,6} tests? \||^(?:[✓✔√✕✗✘×●] |(?:not )?ok \d|# Subtest)/;
const VERDICT_WORDS = /\b(?:ok|pass(?:ed)?|fail(?:ed|ures)?|error|info)\b|[^\p{L}\d]/giu;

/** The totals that a line gives, if any. `body` has single spaces. */
export function parseTotals(body: string): ToolTotals | undefined {
  if (!MAY_HAVE_TOTALS.test(body) || IS_PARTIAL.test(body)) return undefined;
  const counts: Omit<ToolTotals, 'label'> = {};
  let start = Infinity;
  for (const [name, pattern] of Object.entries(COUNT_PATTERNS)) {
    const match = pattern.exec(body);
    if (!match) continue;
    counts[name as keyof typeof COUNT_PATTERNS] = Number(match[1] ?? match[2]);
    start = Math.min(start, match.index);
  }
  if (start === Infinity) return undefined;
  const label = body.slice(0, start).replace(/\[[^\]]{0,20}s\]|\d{1,9}(?:%| (?:skipped|todo|tests?|problems?))/g, '');
  return { ...counts, label: label.replace(VERDICT_WORDS, '') };
}

/** Totals may span several lines. A line with another label, as for tests below files, replaces the earlier ones. */
export function mergeTotals(earlier: ToolTotals | undefined, line: ToolTotals): ToolTotals {
  const empty = { passed: undefined, failed: undefined, ran: undefined, errors: undefined };
  return { ...(earlier?.label === line.label ? earlier : empty), ...line };
}

export const countsTests = ({ passed, failed, ran }: ToolTotals): boolean => (passed ?? failed ?? ran) !== undefined;

/** Skipped tests are left out, since they did not run. */
export const testCount = ({ ran, passed = 0, failed = 0 }: ToolTotals): number => ran ?? passed + failed;

export const failureCount = ({ failed = 0, errors = 0 }: ToolTotals): number => failed + errors;
