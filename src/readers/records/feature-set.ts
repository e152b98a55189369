import type { Feature, Features } from '../../select/weights.js';
import { PLAIN, type Severity } from '../../signals/failure.js';
import type { ColumnStats } from '../../signals/column-stats.js';

/** Gathers what speaks for a row or a record's line. Those whose strongest claim is the same are one family. */
export class FeatureSet {
  readonly features: Features;
  family: string | undefined;
  private strongest = 0;
  private severity = PLAIN;

  constructor(requested?: Features) {
    this.features = { ...requested };
    // What the caller asks for is not worth less because there is more of it.
    if (requested?.keepPattern) this.strongest = Infinity;
  }

  get isEmpty(): boolean {
    return Object.keys(this.features).length === 0;
  }

  add(name: Feature, amount: number, family?: string): void {
    if (amount > (this.features[name] ?? 0)) this.features[name] = amount;
    if (family !== undefined && amount > this.strongest) [this.strongest, this.family] = [amount, family];
  }

  /** `slotName` tells the slot from the others. */
  addValue(column: ColumnStats, value: string, columnId: string): void {
    const { outlier, rareValue, rareShape } = column.anomalyScores(value);
    this.add('outlier', outlier, columnId);
    this.add('rareValue', rareValue, `${columnId} ${value}`);
    this.add('rareShape', rareShape, columnId);
    this.addSeverity(column.severityAsState(value), `${columnId} ${value}`);
  }

  /** Only the first that reports trouble counts, and the last names the family. */
  addSeverity(severity: Severity, family: string): void {
    if (severity === PLAIN) return;
    if (!this.severity.level) this.features[(this.severity = severity).name] = 1;
    if (this.strongest < Infinity) [this.strongest, this.family] = [1, family];
  }
}
