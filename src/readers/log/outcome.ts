import type { Features } from '../../select/weights.js';
import type { LogRow } from './rows.js';

/** This many lines at the end may show how a run ended. */
export const FINAL_LINES = 5;
/** At this many lines from the end, `distanceFromEnd` reaches 1. */
const FAR_LINES = 1000;
/** A run is a test run if more than this share of its stored lines are tests that started or passed. */
const MIN_TEST_LINE_SHARE = 1 / 4;

/** How a run went as a whole, which decides how much its single lines matter. */
export class RunOutcome {
  /** The run's last line, or that of the last CI step that failed, since what follows is clean-up. */
  readonly end: LogRow;
  readonly hasFailed: boolean;
  readonly hasPassed: boolean;
  /** Whether many of the lines are tests that passed. */
  readonly isTestRun: boolean;
  /** The number of the tests' last line if they all passed, and otherwise 0. */
  private readonly passedTestsEnd: number;
  private readonly failedSteps: { from: number; to: number }[];
  /** Whether the part that failed shows a cause. It may not, if a CI step failed because of an earlier one. */
  readonly showsCause: boolean;

  /** `rows` are the rows that are not blank. There must be at least one. */
  constructor(rows: LogRow[], exitCode: number | undefined) {
    const steps = rows.filter(({ severity }) => severity.failsStep);
    this.failedSteps = steps.map(({ entry, number }) => ({ from: entry.section?.line.number ?? 0, to: number }));
    this.end = steps.at(-1) ?? rows.at(-1)!;
    // Without an exit code, a failure in the last lines means that the run failed.
    const endsInFailure = rows.slice(-FINAL_LINES).some(({ isFailure, isTimed }) => isFailure && !isTimed);
    this.hasFailed = steps.length > 0 || (exitCode === undefined ? endsInFailure : exitCode !== 0);
    this.isTestRun =
      rows.filter(({ role }) => role === 'passed' || role === 'started').length > rows.length * MIN_TEST_LINE_SHARE;
    this.hasPassed = exitCode === 0 && !this.hasFailed;
    const hasPassingTests = this.isTestRun && this.hasPassed && !rows.some(isFailedTest);
    this.passedTestsEnd = hasPassingTests ? endOfTests(rows) : 0;
    // A count of errors does not say what they are.
    this.showsCause = rows.some((row) => row.severity.isCause && row.role !== 'summary' && this.isInRelevantStep(row));
  }

  /** Whether tests that passed printed a row. If it is an error, they caused it on purpose. */
  isFromPassingTests({ number }: LogRow): boolean {
    return number <= this.passedTestsEnd;
  }

  /** In a CI job, only the steps that failed are of interest. */
  isInRelevantStep({ number }: LogRow): boolean {
    const { failedSteps } = this;
    return failedSteps.length === 0 || failedSteps.some(({ from, to }) => from <= number && number <= to);
  }

  /** The penalties for a line's position. `last` is the number of the last line like it. */
  positionFeatures(row: LogRow, last = row.number): Features {
    const distance = this.end.number - Math.min(last, this.end.number);
    return { distanceFromEnd: Math.min(1, Math.log1p(distance) / Math.log(FAR_LINES)), ...this.stepFeatures(row) };
  }

  /** The penalties for a line outside the CI steps that failed. */
  stepFeatures(row: LogRow): Features {
    if (this.isInRelevantStep(row)) return {};
    const afterFailedStep = Number(row.number > this.end.number);
    return { [this.showsCause ? 'outsideFailedStep' : 'outsideSilentStep']: 1, afterFailedStep };
  }
}

/** The line of the totals after the last test. What follows them comes from another command of a chain. */
function endOfTests(rows: LogRow[]): number {
  const lastTest = rows.findLast(({ role }) => role === 'passed' || role === 'started')!;
  return rows.findLast(({ role, number }) => role === 'summary' && number > lastTest.number)?.number ?? Infinity;
}

/** A pipeline or a wrapper may hide the exit code of tests that failed. A test that passed may have a title too. */
const isFailedTest = ({ severity, role, entry }: LogRow): boolean =>
  (severity.name === 'failedTest' && entry.template.classification.heading !== 'title') ||
  (role === 'summary' && severity.level === 'failure');
