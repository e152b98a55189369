import { Recent } from '../bounded/recent.js';
import type { Line } from '../input/line.js';
import { detach, type Excerpt, shorten } from '../input/text.js';
import type { Severity, SeverityName } from './failure.js';
import { completed, type FailureIdentity, messageIn, partsOf, POSITION, type Rank, RANKS, testIn } from './identity.js';
import { anyOf } from './patterns.js';

/** A line that is held for long, in memory of its own. */
export interface KeptLine extends Excerpt {
  number: number;
  stderr: boolean;
}

/** One distinct failure, with the line that first told of it. */
export interface DistinctFailure extends FailureIdentity {
  /** The tag of the program that printed it, or ''. */
  source: string;
  line: KeptLine;
  /** The line above that names its file, if its own does not. */
  heading: KeptLine | undefined;
}

interface Sighted {
  identity: FailureIdentity;
  source: string;
  line: Line;
  heading: Line | undefined;
  isNew: boolean;
}

const MAX_FINDINGS = 1000;
/** Past that, failures that follow a new one so closely are a flood, and not worth telling apart. */
const FLOOD_LINES = 32;
const EXPECTED_LINES = 10_000;
const SEQUEL_LINES = 3;
const HELD_CHARS = 300;
/** A failure up to so many lines below a failed test says how that test failed, unless it is a compiler's. */
const TEST_LINES = 80;
const COMPILERS = /:\d{1,6}:\d{1,4}: /;
const TEST_IN_ERROR = /^ERROR:? (?:test\w{0,200} \(|\S{1,200}::)/;
const ORDINAL = /^\d{1,3}(?=\) )/;

const TOTAL = anyOf(
  'i',
  /(?:^|\(|(?:[:,;|=✖⎯]|\b(?:found|with|to|and|tests|files)) )\d{1,9} (?:\w{1,12} )?(?:fail(?:ed|ing|ures?)|errors?|problems?)\b/,
  /\b(?:failures|errors|failed)[:=] ?\d{1,9}(?:$|[,)])|\bfail(?:ed|ing) (?:tests|suites)(?![\w/\\.])|\btests failed\b|\d tests?, listed/,
);

const RANK_OF: Partial<Record<SeverityName, Rank>> = { verdict: 'total', trace: 'total', errorWords: 'sign' };

export const isFailure = ({ level, name }: Severity): boolean => level === 'failure' || name === 'diagnostic';

export function keptLine(line: Line): KeptLine {
  const { text, cuts } = shorten(line, HELD_CHARS);
  return { number: line.number, stderr: line.stderr, text: detach(text), cuts };
}

/** Those of the best rank that there is: the ones to name, and to give a line each. */
export function topRanked<T extends FailureIdentity>(findings: Iterable<T>): T[] {
  const all = [...findings];
  const best = RANKS.find((rank) => all.some((finding) => finding.rank === rank));
  return all.filter(({ rank }) => rank === best);
}

/** The distinct failures of one run or cycle, by key and in the order in which they came. */
export class DistinctFailures extends Recent<string, DistinctFailure> {
  /** Set once some have been let go. Nothing can then be said of what the run did not print. */
  hasOverflowed = false;
  /** The keys that failures had before a later line told them apart. */
  private readonly stems = new Recent<string, true>(MAX_FINDINGS);
  private latest: Sighted | undefined;
  private lastNewLine = 0;
  private lastTestLine = -Infinity;
  private lastOrdinal = 0;

  constructor() {
    super(MAX_FINDINGS);
  }

  /** Whether more are likely to follow a line. The log reader would only count those that differ in a digit. */
  expectsMore(after: number): boolean {
    return this.size > 0 && !this.hasOverflowed && after - this.lastNewLine < EXPECTED_LINES;
  }

  knows(key: string): boolean {
    return this.has(key) || this.stems.has(key);
  }

  /** Takes a failure or a warning, and gives its finding if that was not here yet. */
  take(line: Line, severity: Severity, above?: Line): DistinctFailure | undefined {
    if (this.hasOverflowed && line.number - this.lastNewLine < FLOOD_LINES) return undefined;
    const { source, body, isTimed } = partsOf(line.text);
    const heading = POSITION.test(body) ? above : undefined;
    // A log's "job 12 FAILED" is no test, and its number no part of a name.
    const isTest = !isTimed && (severity.name === 'failedTest' || TEST_IN_ERROR.test(body));
    const identity = TOTAL.test(body)
      ? messageIn(body, 'total')
      : isTest
        ? this.test(body, line.number)
        : messageIn(body, this.rankOf(body, line.number, severity), heading?.text.trim());
    const isNew = !this.has(source + identity.key);
    this.latest = { identity, source, line, heading, isNew };
    return isNew ? this.add(this.latest) : undefined;
  }

  /** Takes any other line, which may say where the failure just above it is, or what it is about. */
  readOn({ number, text }: Line): void {
    const { latest } = this;
    if (!latest || number - latest.line.number > SEQUEL_LINES) return void (this.latest = undefined);
    const identity = completed(latest.identity, text);
    if (!identity) return;
    this.stems.set(detach(latest.source + latest.identity.key), true);
    this.latest = undefined;
    if (latest.isNew) this.delete(latest.source + latest.identity.key);
    if (!this.has(latest.source + identity.key)) this.add({ ...latest, identity });
  }

  private add({ identity, source, line, heading }: Sighted): DistinctFailure {
    const { key, name, place } = identity;
    const texts = { key: detach(source + key), name: detach(name), place: detach(place), source: detach(source) };
    const finding = { ...identity, ...texts, line: keptLine(line), heading: heading && keptLine(heading) };
    this.lastNewLine = line.number;
    this.hasOverflowed ||= this.size === MAX_FINDINGS;
    this.set(finding.key, finding);
    return finding;
  }

  private test(body: string, number: number): FailureIdentity {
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
    const isBelowTest = number - this.lastTestLine <= TEST_LINES && !COMPILERS.test(body);
    return isBelowTest ? 'detail' : (RANK_OF[name] ?? 'cause');
  }
}
