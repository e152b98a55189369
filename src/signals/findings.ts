// Collects the distinct failures of a run, so that runs can be compared.
import { Recent } from '../bounded/recent.js';
import type { Line } from '../input/line.js';
import { detach, type Excerpt, shorten } from '../input/text.js';
import type { Severity, SeverityName } from './failure.js';
import {
  withContinuation,
  type FailureIdentity,
  messageIn,
  partsOf,
  POSITION,
  type Rank,
  RANKS,
  testIn,
} from './identity.js';
import { anyOf } from './patterns.js';

/** A copy of a line for long-term storage, which shares no memory with the input. */
export interface KeptLine extends Excerpt {
  number: number;
  stderr: boolean;
}

/** One distinct failure, with the line that first reported it. */
export interface DistinctFailure extends FailureIdentity {
  /** The tag of the program that printed it, or ''. */
  source: string;
  line: KeptLine;
  /** The line above that names its file, if its own does not. */
  heading: KeptLine | undefined;
}

interface Occurrence {
  identity: FailureIdentity;
  source: string;
  line: Line;
  heading: Line | undefined;
  isNew: boolean;
}

const MAX_FAILURES = 1000;
/** Once the store has overflowed, failures within this many lines of the last new one are skipped as a flood. */
const FLOOD_LINES = 32;
const EXPECT_MORE_LINES = 10_000;
const MAX_CONTINUATION_LINES = 3;
const KEPT_CHARS = 300;
/** A failure within this many lines below a failed test is a detail of that test, unless it is a compiler's. */
const TEST_LINES = 80;
const COMPILER_LOCATION = /:\d{1,6}:\d{1,4}: /;
const TEST_IN_ERROR = /^ERROR:? (?:test\w{0,200} \(|\S{1,200}::)/;
const ORDINAL = /^\d{1,3}(?=\) )/;

/** A line that counts failures, such as `3 failed`. */
const TOTAL = anyOf(
  'i',
  /(?:^|\(|(?:[:,;|=✖⎯]|\b(?:found|with|to|and|tests|files)) )\d{1,9} (?:\w{1,12} )?(?:fail(?:ed|ing|ures?)|errors?|problems?)\b/,
  /\b(?:failures|errors|failed)[:=] ?\d{1,9}(?:$|[,)])|\bfail(?:ed|ing) (?:tests|suites)(?![\w/\\.])|\btests failed\b|\d tests?, listed/,
);

const RANK_OF: Partial<Record<SeverityName, Rank>> = { verdict: 'total', trace: 'total', errorWords: 'sign' };

export const isFailure = ({ level, name }: Severity): boolean => level === 'failure' || name === 'diagnostic';

export function keptLine(line: Line): KeptLine {
  const { text, cuts } = shorten(line, KEPT_CHARS);
  return { number: line.number, stderr: line.stderr, text: detach(text), cuts };
}

/** The failures of the best rank present. These are the ones that are named and quoted. */
export function topRanked<T extends FailureIdentity>(failures: Iterable<T>): T[] {
  const all = [...failures];
  const best = RANKS.find((rank) => all.some((failure) => failure.rank === rank));
  return all.filter(({ rank }) => rank === best);
}

/** The distinct failures of one run or cycle, by key and in the order in which they came. */
export class DistinctFailures extends Recent<string, DistinctFailure> {
  /** Set once failures have been dropped. After that, no failure can be said to be absent from the run. */
  hasOverflowed = false;
  /** The keys that failures had before a later line added a file or a symbol to them. */
  private readonly replacedKeys = new Recent<string, true>(MAX_FAILURES);
  private latest: Occurrence | undefined;
  private lastNewLine = 0;
  private lastTestLine = -Infinity;
  private lastOrdinal = 0;

  constructor() {
    super(MAX_FAILURES);
  }

  /**
   * Whether more failures are likely after this line number. The log reader must then decode lines that differ only in
   * a digit, which it would otherwise only count.
   */
  expectsMore(after: number): boolean {
    return this.size > 0 && !this.hasOverflowed && after - this.lastNewLine < EXPECT_MORE_LINES;
  }

  knows(key: string): boolean {
    return this.has(key) || this.replacedKeys.has(key);
  }

  /** Records a line that is a failure or a warning. Returns the failure if it is new. */
  take(line: Line, severity: Severity, above?: Line): DistinctFailure | undefined {
    if (this.hasOverflowed && line.number - this.lastNewLine < FLOOD_LINES) return undefined;
    const { source, body, isTimed } = partsOf(line.text);
    const heading = POSITION.test(body) ? above : undefined;
    // A log's "job 12 FAILED" is not a test, and its number is not part of a name.
    const isTest = !isTimed && (severity.name === 'failedTest' || TEST_IN_ERROR.test(body));
    const identity = TOTAL.test(body)
      ? messageIn(body, 'total')
      : isTest
        ? this.identifyTest(body, line.number)
        : messageIn(body, this.rankOf(body, line.number, severity), heading?.text.trim());
    const isNew = !this.has(source + identity.key);
    this.latest = { identity, source, line, heading, isNew };
    return isNew ? this.add(this.latest) : undefined;
  }

  /** Takes any other line, which may give the file or the symbol of the failure just above it. */
  readOn({ number, text }: Line): void {
    const { latest } = this;
    if (!latest || number - latest.line.number > MAX_CONTINUATION_LINES) {
      this.latest = undefined;
      return;
    }
    const identity = withContinuation(latest.identity, text);
    if (!identity) return;
    this.replacedKeys.set(detach(latest.source + latest.identity.key), true);
    this.latest = undefined;
    if (latest.isNew) this.delete(latest.source + latest.identity.key);
    if (!this.has(latest.source + identity.key)) this.add({ ...latest, identity });
  }

  private add({ identity, source, line, heading }: Occurrence): DistinctFailure {
    const { key, name, place } = identity;
    const texts = { key: detach(source + key), name: detach(name), place: detach(place), source: detach(source) };
    const failure = { ...identity, ...texts, line: keptLine(line), heading: heading && keptLine(heading) };
    this.lastNewLine = line.number;
    this.hasOverflowed ||= this.size === MAX_FAILURES;
    this.set(failure.key, failure);
    return failure;
  }

  private identifyTest(body: string, number: number): FailureIdentity {
    const test = testIn(body);
    if (test.rank === 'cause') this.lastTestLine = number;
    const ordinal = Number(ORDINAL.exec(body)?.[0] ?? Infinity);
    // A numbered list that starts again gives the details of the first, under the names of suites.
    if (ordinal <= this.lastOrdinal) return { ...test, rank: 'detail' };
    if (ordinal < Infinity) this.lastOrdinal = ordinal;
    return test;
  }

  private rankOf(body: string, number: number, { name, level }: Severity): Rank {
    if (level === 'warning') return 'warning';
    const isBelowTest = number - this.lastTestLine <= TEST_LINES && !COMPILER_LOCATION.test(body);
    return isBelowTest ? 'detail' : (RANK_OF[name] ?? 'cause');
  }
}
