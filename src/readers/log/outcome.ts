import type { Features } from '../../select/weights.js';
import type { LogRow } from './rows.js';

/** The lines at the end that may tell how a run ended. */
export const CLOSING_LINES = 5;
/** At this many lines from the end, a line is as far from it as can be. */
const FAR = 1000;

/** How a run went as a whole, which decides what its single lines mean. */
export class RunOutcome {
  /** Its last line, or that of the last CI step that failed, since what follows is clean-up. */
  readonly end: LogRow;
  readonly hasFailed: boolean;
  readonly hasPassed: boolean;
  /** Whether many of its lines are tests that passed. */
  readonly isTestRun: boolean;
  /** Whether it ran tests and succeeded. Errors that it printed on the way were then the tests' own doing. */
  readonly isGreen: boolean;
  private readonly failedSteps: { from: number; to: number }[];
  /** A step may also fail for what an earlier one did. Then it shows no failure of its own. */
  readonly showsCause: boolean;

  /** `rows` are those that have a word. There is one at least. */
  constructor(rows: LogRow[], exitCode: number | undefined) {
    const steps = rows.filter(({ severity }) => severity.failsStep);
    this.failedSteps = steps.map(({ entry, number }) => ({ from: entry.section?.line.number ?? 0, to: number }));
    this.end = steps.at(-1) ?? rows.at(-1)!;
    // Without an exit code, the closing lines tell whether the run ended in its failure.
    const endsBadly = rows.slice(-CLOSING_LINES).some(({ isFailure, isTimed }) => isFailure && !isTimed);
    this.hasFailed = steps.length > 0 || (exitCode === undefined ? endsBadly : exitCode !== 0);
    this.isTestRun = rows.filter(({ role }) => role === 'passed' || role === 'started').length > rows.length / 4;
    this.hasPassed = exitCode === 0 && !this.hasFailed;
    this.isGreen = this.isTestRun && this.hasPassed && !rows.some(isFailedTest);
    this.showsCause = rows.some((row) => row.severity.isCause && this.isCentral(row));
  }

  /** In a CI job, only the steps that failed are of interest. */
  isCentral({ number }: LogRow): boolean {
    const { failedSteps } = this;
    return failedSteps.length === 0 || failedSteps.some(({ from, to }) => from <= number && number <= to);
  }

  /** Where a line stands. `last` is the number of the last line like it. */
  placeOf(row: LogRow, last = row.number): Features {
    const distance = this.end.number - Math.min(last, this.end.number);
    return { distanceFromEnd: Math.min(1, Math.log1p(distance) / Math.log(FAR)), ...this.stepFeatures(row) };
  }

  /** The penalties for a line outside the CI steps that failed. */
  stepFeatures(row: LogRow): Features {
    if (this.isCentral(row)) return {};
    const afterFailedStep = Number(row.number > this.end.number);
    return { [this.showsCause ? 'outsideFailedStep' : 'outsideSilentStep']: 1, afterFailedStep };
  }
}

/** A pipeline or a wrapper may hide the exit code of tests that failed. */
const isFailedTest = ({ severity, role }: LogRow): boolean =>
  severity.name === 'failedTest' || (role === 'summary' && severity.level === 'failure');
