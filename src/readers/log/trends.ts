import { Series } from '../../signals/series.js';
import { KeyedNumbers } from './outliers.js';
import type { StoredLine } from './store.js';
import type { LineFingerprint, LineTemplate } from './tallies.js';

/** Every line is looked at up to here. Each time the input then doubles, half as many again are, evenly spread. */
const FIRST_LINES = 512;
const MAX_SHAPES = 256;
/** So many failures alike are a run, whose end is worth telling. */
const LEAST_RUN = 3;

/** Lines with a failing code. */
interface Outage {
  /** The details of its lines, which tell the paths that failed. */
  details: Set<number>;
  last: StoredLine;
  /** The first good line after the last, of a path that failed if there has been one. */
  recovery?: StoredLine | undefined;
}

/** How lines that are alike change over time: where their figures turn, and where a run of failing codes stops. */
export class Trends {
  readonly keyedNumbers = new KeyedNumbers();
  private readonly series = new Map<LineTemplate, Series<StoredLine>>();
  private readonly outages = new Map<LineTemplate, Outage>();
  private latest: Outage | undefined;

  constructor(private readonly firstLine: number) {}

  /** The first line from `number` on that must be decoded, whatever its form. */
  nextSample(number: number): number {
    const offset = number - this.firstLine;
    if (offset < FIRST_LINES) return number;
    // An odd stride keeps out of step with lines that alternate.
    const stride = (2 << (31 - Math.clz32(offset / FIRST_LINES))) + 1;
    return this.firstLine + Math.ceil(offset / stride) * stride;
  }

  /** Returns whether it may hold the entry. */
  add(entry: StoredLine): boolean {
    const { line, shape } = entry;
    if (line.figures === 0 || (!entry.isStray && this.nextSample(line.number) !== line.number)) return false;
    const isExtreme = this.keyedNumbers.add(entry);
    const known = this.series.get(shape);
    const series = known ?? (this.series.size < MAX_SHAPES ? new Series<StoredLine>() : undefined);
    if (!series?.add(line.text.slice(0, 400), entry)) return isExtreme;
    if (!known) this.series.set(shape, series);
    return true;
  }

  /** The same, for each line whose form has codes. */
  addCoded(entry: StoredLine, { hasCodes, shape }: LineFingerprint): boolean {
    const { outages, latest } = this;
    const { detail } = entry.line;
    if (hasCodes && shape.severity.level === 'failure' && !shape.severity.isVerdict) {
      const details = outages.get(shape)?.details ?? new Set();
      this.latest = { details: details.size < MAX_SHAPES ? details.add(detail) : details, last: entry };
      if (outages.has(shape) || outages.size < MAX_SHAPES) outages.set(shape, this.latest);
      return true;
    }
    if (!hasCodes || shape.severity.name !== 'plain' || !latest) return false;
    const isSamePath = latest.details.has(detail);
    if (latest.recovery && !isSamePath) return false;
    latest.recovery = entry;
    if (isSamePath) this.latest = undefined;
    return true;
  }

  turns(): StoredLine[] {
    return [...this.series.values()].flatMap((series) => series.turns());
  }

  /** For each run of failures that stopped, its last line and the first good one. */
  recovered(): StoredLine[] {
    const runs = [...this.outages.values()].filter(({ last }) => last.shape.count >= LEAST_RUN);
    return runs.flatMap(({ last, recovery }) => (recovery ? [last, recovery] : []));
  }
}
