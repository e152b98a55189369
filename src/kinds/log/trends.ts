import { Series } from '../../signals/series.js';
import type { Entry } from './store.js';
import type { Form, Shape } from './tallies.js';

/** Every line is looked at up to here. Each time the input then doubles, half as many again are, evenly spread. */
const FIRST_LINES = 512;
const MAX_SHAPES = 256;
/** So many failures alike are a run, whose end is worth telling. */
const LEAST_RUN = 3;

/** How lines that are alike change over time: where their figures turn, and where a run of failing codes stops. */
export class Trends {
  private readonly series = new Map<Shape, Series<Entry>>();
  /** For a shape with a failing code, the first line with a good one after its last. */
  private readonly recoveries = new Map<Shape, Entry>();
  private failing: Shape | undefined;

  constructor(private readonly firstLine: number) {}

  /** The first line from `number` on that must be decoded, whatever its form. */
  nextSample(number: number): number {
    const offset = number - this.firstLine;
    if (offset < FIRST_LINES) return number;
    // An odd stride keeps out of step with lines that alternate.
    const stride = 2 ** (32 - Math.clz32(offset / FIRST_LINES)) + 1;
    return this.firstLine + Math.ceil(offset / stride) * stride;
  }

  /** Returns whether it may hold the entry. */
  add(entry: Entry): boolean {
    const { line, shape } = entry;
    if (line.figures === 0 || (!entry.stray && this.nextSample(line.number) !== line.number)) return false;
    const known = this.series.get(shape);
    const series = known ?? (this.series.size < MAX_SHAPES ? new Series<Entry>() : undefined);
    if (!series?.add(line.text.slice(0, 400), entry)) return false;
    if (!known) this.series.set(shape, series);
    return true;
  }

  /** The same, for each line whose form has codes. */
  addCoded(entry: Entry, { hasCodes, shape }: Form): boolean {
    const { failing, recoveries } = this;
    if (!hasCodes || (!failing && shape.severity.level !== 'failure')) return false;
    if (shape.severity.level === 'failure') recoveries.delete((this.failing = shape));
    if (shape.severity.name !== 'plain') return false;
    this.failing = undefined;
    if (recoveries.size < MAX_SHAPES && failing!.count >= LEAST_RUN) recoveries.set(failing!, entry);
    return true;
  }

  turns(): Entry[] {
    return [...this.series.values()].flatMap((series) => series.turns());
  }

  recovered(): Entry[] {
    return [...this.recoveries.values()];
  }
}
