import { Recent } from '../../bounded/recent.js';
import { failureDifferences, distinctFailures, PrintedFailures } from '../comparison/compare.js';
import type { Failure } from '../comparison/record.js';
import type { Cycle } from './cycle.js';

export interface EarlierFailure extends Failure {
  /** The number of the last cycle that printed it. */
  cycle: number;
  /** Set once an update has reported that the failure is gone. */
  isTold?: boolean;
}

const MAX_EARLIER = 200;

/** The failures of earlier cycles. Each is unresolved until a cycle redoes its work and does not print it. */
export class EarlierFailures {
  private readonly open = new Recent<string, EarlierFailure>(MAX_EARLIER);
  private readonly closed = new Recent<string, EarlierFailure>(MAX_EARLIER);

  /** `isFromOtherProgram` says whether a failure came from a program that has no part in the cycle. */
  constructor(private readonly isAnothers: (failure: Failure, cycle: Cycle) => boolean) {}

  /** The failures that were unresolved when the latest cycle began. */
  get atStart(): EarlierFailure[] {
    return [...this.open.values()];
  }

  get hasOpen(): boolean {
    return this.open.size > 0;
  }

  /**
   * The failures that `cycle` has not printed: `gone` if it or an earlier cycle redid their work, else `unresolved`.
   */
  against(cycle: Cycle): { gone: EarlierFailure[]; standing: EarlierFailure[] } {
    const { record } = cycle;
    if (this.open.size + this.closed.size === 0 || record.hasOverflowed) return { gone: [], standing: [] };
    const { failures } = record;
    const printed = new PrintedFailures(failures);
    const open = this.atStart;
    const isRedone = (failure: Failure): boolean => !this.isAnothers(failure, cycle) && record.work.hasRedone(failure);
    const candidates = [...this.closed.values(), ...open.filter(isRedone)];
    const { missing } = failureDifferences(
      { failures: candidates, printed: new PrintedFailures([...this.closed.values(), ...open]) },
      { failures: distinctFailures(failures), printed },
    );
    return {
      gone: missing.filter((failure) => !record.mayHaveDropped(failure)),
      standing: open.filter((failure) => !isRedone(failure) && !printed.has(failure)),
    };
  }

  /** Takes the failures of a cycle that has ended. */
  add(cycle: Cycle, number: number): void {
    const { gone, standing } = this.against(cycle);
    this.open.clear();
    this.closed.clear();
    for (const failure of gone) this.closed.set(failure.key, failure);
    for (const failure of standing) this.open.set(failure.key, failure);
    for (const failure of distinctFailures(cycle.record.failures))
      this.open.set(failure.key, { ...failure, cycle: number });
  }
}
