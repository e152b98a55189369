// Finds the lines of a log with a number that lies far from the usual ones.
import { detach } from '../../input/text.js';
import { ColumnStats } from '../../signals/column-stats.js';
import { parseNumber } from '../../signals/numbers.js';
import { groupBy } from '../blocks/group-by.js';
import { isFarAbove } from './ceiling.js';
import type { LogRow } from './rows.js';
import type { StoredLine } from './store.js';

/** A number can be an outlier only among at least this many. */
const MIN_NUMBERS = 24;
const DURATION = /\d ?(?:[mnuµ]?s|sec(?:ond)?s?)\b/;
/** A duration or a size, with its unit attached. */
const AMOUNT = /(?<![\w.])\d{1,12}(?:\.\d{1,12})?([mnuµ]?s|min|h|[kKMGT]i?B)\b/;
/** The share of a template's span in which its usual numbers are still being learned. */
const WARM_UP_SHARE = 0.1;
/** A `key=number` pair. A number with neither a fraction nor a unit may be an id, and does not match. */
const MEASUREMENT = /(?<![\w.])([a-z_]{1,30})=(\d{1,12}(?:\.\d{1,12}[a-z]{0,3}|[a-z]{1,3}))(?![\w.])/gi;
const MAX_KEYS = 64;
const MAX_SCANNED_CHARS = 1000;
/** An outlier differs from the median by this factor, and by this many spreads. */
const OUTLIER_FACTOR = 10;
const OUTLIER_SPREADS = 5;

interface KeyedColumn {
  stats: ColumnStats;
  lowest?: StoredLine;
  highest?: StoredLine;
}

const measurementsIn = (text: string): Iterable<RegExpExecArray> =>
  text.includes('=') ? text.slice(0, MAX_SCANNED_CHARS).matchAll(MEASUREMENT) : [];

/** The statistics of each key in `key=number` pairs, as logfmt has them, over the lines that are sampled. */
export class KeyedNumbers {
  private readonly columns = new Map<string, KeyedColumn>();

  /** Returns whether the line has the lowest or highest number of a key so far, and so must be kept. */
  add(entry: StoredLine): boolean {
    let isExtreme = false;
    for (const [, key = '', value = ''] of measurementsIn(entry.line.text)) {
      const column = this.columnFor(key);
      if (!column) continue;
      const { stats } = column;
      const { min, max } = stats.numbers;
      stats.add(value, 0, value.length);
      if (stats.lastNumber < min) column.lowest = entry;
      if (stats.lastNumber > max) column.highest = entry;
      isExtreme ||= column.lowest === entry || column.highest === entry;
    }
    return isExtreme;
  }

  /** The lines with a key's lowest or highest number, where that is an outlier. */
  outliers(): StoredLine[] {
    const extremes = [...this.columns.values()].flatMap(({ lowest, highest }) => [lowest, highest]);
    return extremes.filter((entry): entry is StoredLine => entry !== undefined && this.hasOutlier(entry.line.text));
  }

  hasOutlier(text: string): boolean {
    for (const [, key = '', value = ''] of measurementsIn(text)) {
      const numbers = this.columns.get(key)?.stats.numbers;
      if (!numbers || numbers.count < MIN_NUMBERS || numbers.median <= 0) continue;
      const number = parseNumber(value);
      const factor = Math.max(number / numbers.median, numbers.median / number);
      if (factor > OUTLIER_FACTOR && numbers.distanceOf(number) > OUTLIER_SPREADS) return true;
    }
    return false;
  }

  private columnFor(key: string): KeyedColumn | undefined {
    if (!this.columns.has(key) && this.columns.size < MAX_KEYS)
      this.columns.set(detach(key), { stats: new ColumnStats('', { parse: parseNumber }) });
    return this.columns.get(key);
  }
}

/** A counter outgrows the usual range in time, so one more digit is notable only in a duration. */
function exceedsTemplate({ entry: { isOutlier, line, template }, body }: LogRow): boolean {
  if (!isOutlier || template.count < MIN_NUMBERS) return false;
  const isWarmedUp = line.number > template.lastLine * WARM_UP_SHARE;
  return isFarAbove(line.magnitudes, template.ceiling) || (isWarmedUp && DURATION.test(body));
}

/**
 * The scanner does not compare `12s` with `900ms`. But another unit makes another fingerprint, so its first line is
 * stored, and can be compared with the stored lines of its template.
 */
function otherUnitOutliers(rows: LogRow[]): LogRow[] {
  const varied = rows.filter(({ entry: { template } }) => template.count >= MIN_NUMBERS && template.fingerprints > 1);
  const amounts = varied.flatMap((row) => {
    const [text, unit] = AMOUNT.exec(row.body.slice(0, MAX_SCANNED_CHARS)) ?? [];
    const amount = text ? parseNumber(text) : NaN;
    return amount > 0 ? { row, unit, amount } : [];
  });
  return [...groupBy(amounts, ({ row }) => row.entry.template).values()].flatMap((all) => {
    const median = all.sort((a, b) => a.amount - b.amount)[all.length >> 1]!;
    return all
      .filter(({ unit, amount }) => unit !== median.unit && amount > OUTLIER_FACTOR * median.amount)
      .map(({ row }) => row);
  });
}

/** The rows with a number far above those of their template, or far from those after the same key in any line. */
export function findOutliers(rows: LogRow[], keyed: KeyedNumbers): Set<LogRow> {
  return new Set([
    ...rows.filter((row) => exceedsTemplate(row) || keyed.hasOutlier(row.body)),
    ...otherUnitOutliers(rows),
  ]);
}
