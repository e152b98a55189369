// Helps cycles.ts find where one pass of a test watcher ends and the next begins.
import { testIn } from '../../signals/identity.js';
import { anyOf, verdictOf } from '../../signals/patterns.js';
import type { RunRecord } from '../comparison/record.js';
import { mergeTotals, type ToolTotals, parseTotals, testCount } from '../comparison/totals.js';
import type { CycleLine } from './cycle.js';

/** What a runner prints after its totals, as part of the same run. */
const TRAILER = anyOf(
  'i',
  /^$|^(?:snapshots|time|duration|start at|ran all|total test time|watch usage|press|finished in|ok$)\b/,
  /^[#ℹ] (?:tests|suites|cancelled|skipped|todo|duration_ms) \d|^\d{1,9} (?:pending|skipped)\b|^› press/,
);
const NUMBERED_FAILURE = /^\d{1,3}\) /;

/** Some runners print the details of failures after the totals. Those details end with the last stack frame. */
function withoutEarlierDetails(entries: CycleLine[]): CycleLine[] {
  if (!NUMBERED_FAILURE.test(entries[0]!.body)) return entries;
  const end = entries.findLastIndex(({ body, cue }) => body.startsWith('at ') || cue === 'idle');
  return entries.slice(entries.findIndex(({ body }, at) => at > end && body !== ''));
}

/** Detects a new run of tests that nothing announces: the same totals come again, or a failed test now passes. */
export class TestRuns {
  /** The lines since the last totals and their trailer, while they may be another run. */
  private entries: CycleLine[] | undefined;
  private chars = 0;
  private earlier: ToolTotals | undefined;
  private latest: ToolTotals | undefined;
  private isInTrailer = false;
  /** Whether the same tests have been run twice. */
  private hasRecurred = false;

  constructor(private readonly maxChars: number) {}

  get needsEveryLine(): boolean {
    return this.isInTrailer || this.entries !== undefined;
  }

  /** Called when a new cycle has been detected in another way. */
  reset(): void {
    this.entries = this.latest = undefined;
    this.isInTrailer = false;
  }

  /** Returns the lines so far of a new run, if this line proves that one has begun. */
  addLine(entry: CycleLine, record: RunRecord): CycleLine[] | undefined {
    const totals = entry.cue === 'totals' ? parseTotals(entry.body) : undefined;
    if (!totals && this.isInTrailer && entry.cue !== 'idle' && !TRAILER.test(entry.body)) {
      this.entries = [];
      this.chars = 0;
      this.isInTrailer = false;
    }
    this.entries?.push(entry);
    this.chars += entry.line.length + 1;
    if (this.chars > this.maxChars) this.entries = undefined;
    if (totals) this.addTotals({ ...totals, label: entry.source + totals.label });
    const { entries } = this;
    if (!entries) return undefined;
    const mayBeNewRun = totals ? this.hasSameTotalsAgain() : record.failedTest(entry.source + passedTestKey(entry));
    if (!mayBeNewRun) return undefined;
    const run = withoutEarlierDetails(entries);
    const isNewRun = totals ? isSameSuite(run, record) : passesAfterFailing(entry, record, run[0]!.line.number);
    if (totals || isNewRun) this.entries = undefined;
    if (!isNewRun) return undefined;
    this.hasRecurred = true;
    return run;
  }

  private addTotals(totals: ToolTotals): void {
    if (!this.isInTrailer) [this.earlier, this.latest] = [this.latest, undefined];
    this.latest = mergeTotals(this.latest, totals);
    this.isInTrailer = true;
  }

  private hasSameTotalsAgain(): boolean {
    const { earlier, latest } = this;
    if (!earlier || !latest || earlier.label !== latest.label) return false;
    const added = testCount(latest) - testCount(earlier);
    // Once the runs are known to recur, a total that is higher by one is the same suite, and not another package's.
    return testCount(latest) > 0 && (added === 0 || (added === 1 && this.hasRecurred));
  }
}

const passedTestKey = ({ body }: CycleLine): string => (verdictOf(body) === 'passed' ? testIn(body).key : '');

/** Whether the line says that a test has passed which failed before line `start`. */
export function passesAfterFailing(entry: CycleLine, record: RunRecord, start: number): boolean {
  return (record.failedTest(entry.source + passedTestKey(entry))?.line.number ?? Infinity) < start;
}

/** Two packages may have equally many tests. If the run names its tests, one that failed before must be among them. */
function isSameSuite(run: CycleLine[], record: RunRecord): boolean {
  const failures = record.failures.filter(({ line, rank }) => rank === 'cause' && line.number < run[0]!.line.number);
  if (failures.length === 0) return true;
  const tests = run.filter((entry) => entry.severity.name === 'failedTest' || passedTestKey(entry));
  const names = new Set(tests.map(({ body }) => testIn(body).name));
  const namesPasses = tests.some((entry) => passedTestKey(entry) && testIn(entry.body).rank === 'cause');
  return failures.some(({ isTest, name }) => isTest && (!namesPasses || names.has(name)));
}
