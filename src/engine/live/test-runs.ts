import { testIn } from '../../signals/identity.js';
import { anyOf, verdictOf } from '../../signals/patterns.js';
import type { RunRecord } from '../comparison/record.js';
import { merged, type Tally, tallyIn, testsIn } from '../comparison/totals.js';
import type { Step } from './cycle.js';

/** What a runner prints after its totals, as part of the same run. */
const TRAILER = anyOf(
  'i',
  /^$|^(?:snapshots|time|duration|start at|ran all|total test time|watch usage|press|finished in|ok$)\b/,
  /^[#ℹ] (?:tests|suites|cancelled|skipped|todo|duration_ms) \d|^\d{1,9} (?:pending|skipped)\b|^› press/,
);
const NUMBERED_FAILURE = /^\d{1,3}\) /;

/** Some runners print the details of failures after the totals. Those details end with the last stack frame. */
function withoutEarlierDetails(steps: Step[]): Step[] {
  if (!NUMBERED_FAILURE.test(steps[0]!.body)) return steps;
  const end = steps.findLastIndex(({ body, cue }) => body.startsWith('at ') || cue === 'idle');
  return steps.slice(steps.findIndex(({ body }, at) => at > end && body !== ''));
}

/** Detects a new run of tests that nothing announces: the same totals come again, or a failed test now passes. */
export class TestRuns {
  /** The lines since the last totals and their trailer, while they may be another run. */
  private steps: Step[] | undefined;
  private chars = 0;
  private earlier: Tally | undefined;
  private latest: Tally | undefined;
  private isInTrailer = false;
  /** Whether the same tests have been run twice. */
  private hasRecurred = false;

  constructor(private readonly maxChars: number) {}

  get needsAll(): boolean {
    return this.isInTrailer || this.steps !== undefined;
  }

  /** Called when a new cycle has been detected in another way. */
  forget(): void {
    this.steps = this.latest = undefined;
    this.isInTrailer = false;
  }

  /** Returns the lines so far of a new run, if this line proves that one has begun. */
  take(step: Step, record: RunRecord): Step[] | undefined {
    const tally = step.cue === 'tally' ? tallyIn(step.body) : undefined;
    if (!tally && this.isInTrailer && step.cue !== 'idle' && !TRAILER.test(step.body))
      [this.steps, this.chars, this.isInTrailer] = [[], 0, false];
    this.steps?.push(step);
    this.chars += step.line.length + 1;
    if (this.chars > this.maxChars) this.steps = undefined;
    if (tally) this.count({ ...tally, label: step.source + tally.label });
    const { steps } = this;
    if (!steps || !(tally ? this.isCountedAgain() : record.failedTest(step.source + passedTest(step))))
      return undefined;
    const run = withoutEarlierDetails(steps);
    const start = run[0]!.line.number;
    if (tally ? !isSameSuite(run, record) : !isPassedSince(step, record, start)) {
      if (tally) this.steps = undefined;
      return undefined;
    }
    this.steps = undefined;
    this.hasRecurred = true;
    return run;
  }

  private count(tally: Tally): void {
    if (!this.isInTrailer) [this.earlier, this.latest] = [this.latest, undefined];
    this.latest = merged(this.latest, tally);
    this.isInTrailer = true;
  }

  private isCountedAgain(): boolean {
    const { earlier, latest } = this;
    if (!earlier || !latest || earlier.label !== latest.label) return false;
    const added = testsIn(latest) - testsIn(earlier);
    // Once the runs are known to recur, a total that is higher by one is the same suite, and not another package's.
    return testsIn(latest) > 0 && (added === 0 || (added === 1 && this.hasRecurred));
  }
}

const passedTest = ({ body }: Step): string => (verdictOf(body) === 'passed' ? testIn(body).key : '');

/** Whether the line says that a test has passed which failed before line `start`. */
export function isPassedSince(step: Step, record: RunRecord, start: number): boolean {
  return (record.failedTest(step.source + passedTest(step))?.line.number ?? Infinity) < start;
}

/** Two packages may have equally many tests. If the run names its tests, one that failed before must be among them. */
function isSameSuite(run: Step[], record: RunRecord): boolean {
  const failures = record.failures.filter(({ line, rank }) => rank === 'cause' && line.number < run[0]!.line.number);
  if (failures.length === 0) return true;
  const tests = run.filter((step) => step.severity.name === 'failedTest' || passedTest(step));
  const names = new Set(tests.map(({ body }) => testIn(body).name));
  const namesPasses = tests.some((step) => passedTest(step) && testIn(step.body).rank === 'cause');
  return failures.some(({ isTest, name }) => isTest && (!namesPasses || names.has(name)));
}
