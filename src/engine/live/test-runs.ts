import { testIn } from '../../signals/identity.js';
import { anyOf, verdictOf } from '../../signals/patterns.js';
import type { RunRecord } from '../comparison/record.js';
import { merged, type Tally, tallyIn, testsIn } from '../comparison/totals.js';
import type { Step } from './cycle.js';

/** What a runner prints after its tally, as a part of the same run. */
const TRAILER = anyOf(
  'i',
  /^$|^(?:snapshots|time|duration|start at|ran all|total test time|watch usage|press|finished in|ok$)\b/,
  /^[#ℹ] (?:tests|suites|cancelled|skipped|todo|duration_ms) \d|^\d{1,9} (?:pending|skipped)\b|^› press/,
);
const NUMBERED_FAILURE = /^\d{1,3}\) /;

/** Some runners give the details of their failures after the tally. Those end with the last stack frame. */
function withoutEarlierDetails(steps: Step[]): Step[] {
  if (!NUMBERED_FAILURE.test(steps[0]!.body)) return steps;
  const end = steps.findLastIndex(({ body, cue }) => body.startsWith('at ') || cue === 'idle');
  return steps.slice(steps.findIndex(({ body }, at) => at > end && body !== ''));
}

/** Tells runs of tests apart where nothing marks their start: the same tests are counted again. */
export class TestRuns {
  /** The lines since the last tally and its trailer, while they may be another run. */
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

  /** A cycle has begun by other signs. */
  forget(): void {
    this.steps = this.latest = undefined;
    this.isInTrailer = false;
  }

  /** Gives the lines so far of another run, if this line shows that they are one. */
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
    // Once the runs are known to recur, one more test is the same suite, and not another package's.
    return testsIn(latest) > 0 && (added === 0 || (added === 1 && this.hasRecurred));
  }
}

const passedTest = ({ body }: Step): string => (verdictOf(body) === 'passed' ? testIn(body).key : '');

/** Whether the line says that a test has passed which failed before line `start`. */
export function isPassedSince(step: Step, record: RunRecord, start: number): boolean {
  return (record.failedTest(step.source + passedTest(step))?.line.number ?? Infinity) < start;
}

/** Two packages may have as many tests. If the run names its tests, those that failed before must be among them. */
function isSameSuite(run: Step[], record: RunRecord): boolean {
  const failures = record.failures.filter(({ line, rank }) => rank === 'cause' && line.number < run[0]!.line.number);
  if (failures.length === 0) return true;
  const tests = run.filter((step) => step.severity.name === 'failedTest' || passedTest(step));
  const names = new Set(tests.map(({ body }) => testIn(body).name));
  const namesPasses = tests.some((step) => passedTest(step) && testIn(step.body).rank === 'cause');
  return failures.some(({ isTest, name }) => isTest && (!namesPasses || names.has(name)));
}
