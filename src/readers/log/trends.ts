import { Series } from '../../signals/series.js';
import { Outages } from './outages.js';
import { KeyedNumbers } from './outliers.js';
import type { StoredLine } from './store.js';
import type { LineTemplate } from './template.js';

/** Every line up to this one is sampled. After that, half this many are sampled, evenly spread, each time the input doubles. */
const FULLY_SAMPLED_LINES = 512;
const MAX_TEMPLATES = 256;
const SAMPLED_CHARS = 400;

/** Samples the numbers of each template over time, to find their extremes and turning points. */
export class Trends {
  readonly keyedNumbers = new KeyedNumbers();
  readonly outages = new Outages();
  private readonly series = new Map<LineTemplate, Series<StoredLine>>();

  constructor(private readonly firstLine: number) {}

  /** The first line from `number` on that must be decoded, whatever its fingerprint. */
  nextSample(number: number): number {
    const offset = number - this.firstLine;
    if (offset < FULLY_SAMPLED_LINES) return number;
    // An odd stride keeps out of step with lines that alternate.
    const stride = (2 << (31 - Math.clz32(offset / FULLY_SAMPLED_LINES))) + 1;
    return this.firstLine + Math.ceil(offset / stride) * stride;
  }

  /** Returns whether the line may have been stored. */
  add(entry: StoredLine): boolean {
    const { line, template } = entry;
    if (line.magnitudes === 0 || (!entry.isOutlier && this.nextSample(line.number) !== line.number)) return false;
    const isExtreme = this.keyedNumbers.add(entry);
    const known = this.series.get(template);
    const series = known ?? (this.series.size < MAX_TEMPLATES ? new Series<StoredLine>() : undefined);
    const isStored = series?.add(line.text.slice(0, SAMPLED_CHARS), entry);
    if (!series || !isStored) return isExtreme;
    if (!known) this.series.set(template, series);
    return true;
  }

  turns(): StoredLine[] {
    return [...this.series.values()].flatMap((series) => series.turns());
  }
}
