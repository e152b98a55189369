// Finds the lines of a log with a number that lies far from the usual ones.
import { detach } from '../../input/text.js';
import { ColumnStats } from '../../signals/column-stats.js';
import { parseNumber } from '../../signals/numbers.js';
import { isFarAbove } from './ceiling.js';
import type { LogRow } from './rows.js';
import type { StoredLine } from './store.js';
import { type LineTemplate, RARE_GROUP_SIZE } from './template.js';

/** A number can be an outlier only among at least this many. */
const MIN_NUMBERS = 24;
const DURATION = /\d ?(?:[mnuµ]?s|sec(?:ond)?s?)\b/;
/** A duration or a size, with its unit attached. */
const AMOUNT = /(?<![\w.])\d{1,12}(?:\.\d{1,12})?(?:[mnuµ]?s|min|h|(?:[kKMGT]i?)?B)\b/;
/** The share of a template's span in which its usual numbers are still being learned. */
const WARM_UP_SHARE = 0.1;
/** A `key=number` pair. A number with neither a fraction nor a unit may be an id, and does not match. */
const MEASUREMENT = /(?<![\w.])([a-z_]{1,30})=(\d{1,12}(?:\.\d{1,12}[a-z]{0,3}|[a-z]{1,3}))(?![\w.])/gi;
const MAX_KEYS = 128;
const MAX_SCANNED_CHARS = 1000;
/** An outlier differs from the median by this factor, and by this many spreads. */
const OUTLIER_FACTOR = 10;
const OUTLIER_SPREADS = 5;

interface KeyedColumn {
  stats: ColumnStats;
  lowest?: StoredLine;
  highest?: StoredLine;
}

/** An amount without a key is compared with those of its template. */
type Key = string | LineTemplate;

function measurementsIn({ line, template }: StoredLine): [Key, string][] {
  if (line.magnitudes === 0) return [];
  const text = line.text.slice(0, MAX_SCANNED_CHARS);
  const pairs = text.includes('=') ? [...text.matchAll(MEASUREMENT)] : [];
  if (pairs.length > 0) return pairs.map(([, key, value]) => [key!, value!]);
  const amount = template.count > RARE_GROUP_SIZE && AMOUNT.exec(text)?.[0];
  return amount ? [[template, amount]] : [];
}

/**
 * The statistics of `key=number` pairs, as logfmt has them, and of sizes and durations, over the lines that are sampled.
 * Unlike the scanner, this compares `12s` with `900ms`.
 */
export class KeyedNumbers {
  private readonly columns = new Map<Key, KeyedColumn>();

  /** Returns whether the line has the lowest or highest number of a key so far, and so must be kept. */
  add(entry: StoredLine): boolean {
    let isExtreme = false;
    for (const [key, value] of measurementsIn(entry)) {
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
    return extremes.filter((entry): entry is StoredLine => entry !== undefined && this.hasOutlier(entry));
  }

  hasOutlier(entry: StoredLine): boolean {
    for (const [key, value] of measurementsIn(entry)) {
      const numbers = this.columns.get(key)?.stats.numbers;
      if (!numbers || numbers.count < MIN_NUMBERS || numbers.median <= 0) continue;
      const number = parseNumber(value);
      // A small size or a short duration is no news.
      const factor = Math.max(number / numbers.median, typeof key === 'string' ? numbers.median / number : 0);
      if (factor > OUTLIER_FACTOR && numbers.distanceOf(number) > OUTLIER_SPREADS) return true;
    }
    return false;
  }

  private columnFor(key: Key): KeyedColumn | undefined {
    if (!this.columns.has(key) && this.columns.size < MAX_KEYS)
      this.columns.set(typeof key === 'string' ? detach(key) : key, {
        stats: new ColumnStats('', { parse: parseNumber }),
      });
    return this.columns.get(key);
  }
}

/** A counter outgrows the usual range in time, so one more digit is notable only in a duration. */
function exceedsTemplate({ entry: { isOutlier, line, template }, body }: LogRow): boolean {
  if (!isOutlier || template.count < MIN_NUMBERS) return false;
  const isWarmedUp = line.number > template.lastLine * WARM_UP_SHARE;
  return isFarAbove(line.magnitudes, template.ceiling) || (isWarmedUp && DURATION.test(body));
}

/** The rows with a number far above those of their template, or far from those after the same key in any line. */
export function findOutliers(rows: LogRow[], keyed: KeyedNumbers): Set<LogRow> {
  return new Set(rows.filter((row) => exceedsTemplate(row) || keyed.hasOutlier(row.entry)));
}
