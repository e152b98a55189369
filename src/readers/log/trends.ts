import { Series } from '../../signals/series.js';
import { KeyedNumbers } from './outliers.js';
import type { StoredLine } from './store.js';
import type { LineTemplate } from './tallies.js';

/** Every line is looked at up to here. Each time the input then doubles, half as many again are, evenly spread. */
const FIRST_LINES = 512;
const MAX_SHAPES = 256;

/** How lines that are alike change over time: where their figures turn, and where a run of failing codes stops. */
export class Trends {
  readonly keyedNumbers = new KeyedNumbers();
  private readonly series = new Map<LineTemplate, Series<StoredLine>>();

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

  turns(): StoredLine[] {
    return [...this.series.values()].flatMap((series) => series.turns());
  }
}
