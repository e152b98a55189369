import type { StoredLine } from './store.js';
import type { LineFingerprint, LineTemplate } from './template.js';

const MAX_OUTAGES = 256;
const MAX_FAILED_PATHS = 256;
/** Fewer failures than this are no outage. */
const MIN_FAILURES = 3;

/** The lines of one template that have a failing status code. */
interface Outage {
  /** Hashes of the paths that failed. */
  failedPaths: Set<number>;
  lastFailure: StoredLine;
  /** The first good line after the last failure. One for a path that failed is preferred. */
  recovery?: StoredLine | undefined;
}

export const mayStartOutage = ({ hasCodes, template: { severity } }: LineFingerprint): boolean =>
  hasCodes && severity.level === 'failure' && !severity.isVerdict;

/** Finds where a series of failing status codes stopped. Without that, a server that is well again looks broken. */
export class Outages {
  private readonly byTemplate = new Map<LineTemplate, Outage>();
  private current: Outage | undefined = undefined;

  /** Returns whether the line must be stored. */
  add(entry: StoredLine, fingerprint: LineFingerprint): boolean {
    const { hasCodes, template } = fingerprint;
    if (mayStartOutage(fingerprint)) {
      this.addFailure(entry, template);
      return true;
    }
    const { namesHash } = entry.line;
    if (!hasCodes || template.severity.name !== 'plain' || !this.mayBeEndedBy(namesHash)) return false;
    this.current!.recovery = entry;
    if (this.current!.failedPaths.has(namesHash)) this.current = undefined;
    return true;
  }

  /** Whether a good line for these paths would be the recovery from the current outage. */
  mayBeEndedBy(namesHash: number): boolean {
    const { current } = this;
    return current !== undefined && (!current.recovery || current.failedPaths.has(namesHash));
  }

  /** The last failure and the first good line of each outage that has ended. */
  endings(): StoredLine[] {
    return [...this.byTemplate.values()].flatMap(({ lastFailure, recovery }) =>
      recovery && lastFailure.template.count >= MIN_FAILURES ? [lastFailure, recovery] : [],
    );
  }

  private addFailure(entry: StoredLine, template: LineTemplate): void {
    const known = this.byTemplate.get(template);
    const failedPaths = known?.failedPaths ?? new Set();
    if (failedPaths.size < MAX_FAILED_PATHS) failedPaths.add(entry.line.namesHash);
    this.current = { failedPaths, lastFailure: entry };
    if (known || this.byTemplate.size < MAX_OUTAGES) this.byTemplate.set(template, this.current);
  }
}
