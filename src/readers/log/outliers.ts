import { parseNumber } from '../../signals/numbers.js';
import { isFarBeyond } from './ceiling.js';
import type { LogRow } from './rows.js';
import { DOZEN } from './tallies.js';

/** A figure is far out only among so many. */
const LEAST_USUAL = 2 * DOZEN;
const DURATION = /\d ?(?:[mnuµ]?s|sec(?:ond)?s?)\b/;
/** A figure after its key. One with neither a fraction nor a unit may be an id. */
const MEASUREMENT = /(?<![\w.])([a-z_]{1,30})=(\d{1,12}(?:\.\d{1,12}[a-z]{0,3}|[a-z]{1,3}))(?![\w.])/gi;
/** As a multiple of the largest usual figure. */
const FAR = 10;

/** A counter outgrows its ceiling in time. So does a duration, in an incident that is worth showing. */
function isBeyondShape({ entry: { isStray, line, shape }, body }: LogRow): boolean {
  if (!isStray || shape.count < LEAST_USUAL) return false;
  return isFarBeyond(line.figures, shape.ceiling) || (line.number > shape.lastLine / 10 && DURATION.test(body));
}

/** The rows with a figure far beyond those of their shape, or beyond those after the same key in any line. */
export function farOutAmong(rows: LogRow[]): Set<LogRow> {
  const byKey = new Map<string, { row: LogRow; figure: number }[]>();
  for (const row of rows) {
    for (const [, key = '', text = ''] of row.body.includes('=') ? row.body.matchAll(MEASUREMENT) : []) {
      byKey
        .set(key, byKey.get(key) ?? [])
        .get(key)!
        .push({ row, figure: parseNumber(text) || 0 });
    }
  }
  const found = new Set(rows.filter(isBeyondShape));
  for (const all of byKey.values()) {
    if (all.length < LEAST_USUAL) continue;
    all.sort((a, b) => b.figure - a.figure);
    const usual = all[Math.ceil(all.length / DOZEN)]!.figure;
    for (const { row, figure } of all) if (usual > 0 && figure > FAR * usual) found.add(row);
  }
  return found;
}
