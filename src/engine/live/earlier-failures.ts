// Remembers failures from one cycle (one pass of a watcher, such as a rebuild) to the next.
import { Recent } from '../../bounded/recent.js';
import { failureDifferences, distinctFailures, PrintedFailures } from '../comparison/compare.js';
import type { Failure } from '../comparison/record.js';
import type { Cycle } from './cycle.js';

export interface EarlierFailure extends Failure {
  /** The number of the last cycle that printed it. */
  cycle: number;
  /** Set once an update has reported that the failure is gone. */
  isReported?: boolean;
}

const MAX_EARLIER = 200;

/** The failures of earlier cycles. Each is unresolved until a cycle redoes its work and does not print it. */
export class EarlierFailures {
  private readonly unresolved = new Recent<string, EarlierFailure>(MAX_EARLIER);
  private readonly resolved = new Recent<string, EarlierFailure>(MAX_EARLIER);

  /** `isFromOtherProgram` says whether a failure came from a program that has no part in the cycle. */
  constructor(
    private readonly isFromOtherProgram: (failure: Failure, cycle: Cycle) => boolean,
    private readonly mayHaveParts: boolean,
  ) {}

  /** The failures that were unresolved when the latest cycle began. */
  get unresolvedAtStart(): EarlierFailure[] {
    return [...this.unresolved.values()];
  }

  get hasUnresolved(): boolean {
    return this.unresolved.size > 0;
  }

  /**
   * The failures that `cycle` has not printed: `gone` if it or an earlier cycle redid their work, else `unresolved`.
   */
  classify(cycle: Cycle): { gone: EarlierFailure[]; unresolved: EarlierFailure[] } {
    const { record } = cycle;
    if (this.unresolved.size + this.resolved.size === 0 || record.hasOverflowed) return { gone: [], unresolved: [] };
    const { failures } = record;
    const printed = new PrintedFailures(failures);
    const unresolved = this.unresolvedAtStart;
    const repeatedCycles = new Set(unresolved.filter(({ key }) => printed.keys.has(key)).map(({ cycle }) => cycle));
    const isRedone = (failure: EarlierFailure): boolean =>
      !this.isFromOtherProgram(failure, cycle) &&
      record.work.hasRedone(failure, this.mayHaveParts && !repeatedCycles.has(failure.cycle));
    const candidates = [...this.resolved.values(), ...unresolved.filter(isRedone)];
    const { missing } = failureDifferences(
      { failures: candidates, printed: new PrintedFailures([...this.resolved.values(), ...unresolved]) },
      { failures: distinctFailures(failures), printed },
    );
    return {
      gone: missing.filter((failure) => !record.mayHaveDropped(failure)),
      unresolved: unresolved.filter((failure) => !isRedone(failure) && !printed.has(failure)),
    };
  }

  /** Takes the failures of a cycle that has ended. */
  add(cycle: Cycle, number: number): void {
    const { gone, unresolved } = this.classify(cycle);
    this.unresolved.clear();
    this.resolved.clear();
    for (const failure of gone) this.resolved.set(failure.key, failure);
    for (const failure of unresolved) this.unresolved.set(failure.key, failure);
    for (const failure of distinctFailures(cycle.record.failures))
      this.unresolved.set(failure.key, { ...failure, cycle: number });
  }
}
