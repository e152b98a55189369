import type { Feature, Features } from '../../select/weights.js';
import { PLAIN, type Severity } from '../../signals/failure.js';
import type { ColumnStats } from '../../signals/column-stats.js';

/** Collects the features of one row or line. Rows whose strongest feature has the same cause form one family. */
export class FeatureSet {
  readonly features: Features;
  family: string | undefined;
  private strongest = 0;
  private severity = PLAIN;

  constructor(requested?: Features) {
    this.features = { ...requested };
    // Rows that the caller asked for get no family, so that they are not discounted as repeats.
    if (requested?.keepPattern ?? requested?.intent) this.strongest = Infinity;
  }

  get isEmpty(): boolean {
    return Object.keys(this.features).length === 0;
  }

  add(name: Feature, amount: number, family?: string): void {
    if (amount > (this.features[name] ?? 0)) this.features[name] = amount;
    if (family !== undefined && amount > this.strongest) [this.strongest, this.family] = [amount, family];
  }

  /** Adds the features of one cell. `columnId` distinguishes its column from the others. */
  addValue(column: ColumnStats, value: string, columnId: string): void {
    const { outlier, rareValue, rareShape } = column.anomalyScores(value);
    this.add('outlier', outlier, columnId);
    this.add('rareValue', rareValue, `${columnId} ${value}`);
    this.add('rareShape', rareShape, columnId);
    this.addSeverity(column.severityAsState(value), `${columnId} ${value}`);
  }

  /** The first severity becomes the feature, and the last one sets the family. */
  addSeverity(severity: Severity, family: string): void {
    if (severity === PLAIN) return;
    if (!this.severity.level) {
      this.severity = severity;
      this.features[severity.name] = 1;
    }
    if (this.strongest < Infinity) [this.strongest, this.family] = [1, family];
  }
}
