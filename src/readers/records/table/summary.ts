// The totals line below a table, which covers all rows, shown or not. A small model does not find unusual rows by
// itself, and relies on what it read last. So this line names those rows, and comes at the end.
import { oneLineLabel, counted } from '../../../digest/markers.js';
import { PLAIN } from '../../../signals/failure.js';
import type { ColumnStats } from '../../../signals/column-stats.js';
import { isNameKey, MAX_STATE_CHARS } from '../../../signals/keys.js';
import { type ColumnFact, fitFacts, formatCounts, MAX_LISTED_VALUES, type ShownCount } from '../column-summary.js';

const NAME_CHARS = 40;
/** A number that names its row, such as a PID or a date, is within this many leading columns. */
const KEY_COLUMNS = 2;
/** An extreme is named if it lies over one spread from the median, and this many spreads beyond the next few values. */
const MIN_LEAD_SPREADS = 0.4;
/** A percentage usually sums up the other columns, so its priority is multiplied by this. */
const PERCENT_FACTOR = 10;
const FAILURE_PRIORITY = 1e6;
const TOTAL = /^\W{0,4}(?:(?:grand )?totals?|sum|gesamt|summe)\W{0,4}$/i;

type RowCells = string[];

/** Whether a table's last row is a total, which must not be compared with the other rows. */
export const isTotal = (row: RowCells): boolean => TOTAL.test(row.find((cell) => cell !== '') ?? '');

export interface SummaryColumn {
  at: number;
  stats: ColumnStats;
  /** The column's cell in a final row of totals, which is not counted as a value. */
  total: string | undefined;
  /** The rows with the highest and the lowest numbers in this column. */
  highest: RowCells[];
  lowest: RowCells[];
  /** A kept row that has this value in the column, if there is one. */
  rowWith(value: string): RowCells | undefined;
}

/** A row's name in parentheses, taken from another column whose values are distinct, or '' if there is none. */
function rowLabel(row: RowCells | undefined, column: SummaryColumn, all: SummaryColumn[]): string {
  const candidates = all.filter(
    ({ at, stats }) => at !== column.at && stats.isDistinct && (at < KEY_COLUMNS || !stats.isMeasure),
  );
  const key = candidates.find(({ stats }) => isNameKey(stats.name)) ?? candidates[0];
  const name = key && row?.[key.at];
  return name ? ` (${oneLineLabel(key.stats.isNumeric ? `${key.stats.name} ${name}` : name, 2 * NAME_CHARS)})` : '';
}

function valueCountsFact(column: SummaryColumn, all: SummaryColumn[]): ColumnFact[] {
  const { stats } = column;
  if (stats.isNumeric || !stats.isCategory) return [];
  const known = stats.valueCounts();
  const isComplete = known.reduce((sum, { count }) => sum + count, 0) === stats.count;
  if (!isComplete || known.some(({ text }) => text.length > MAX_STATE_CHARS)) return [];
  const values = known
    .map(({ text, count }) => ({ text, count: count - Number(text === column.total) }))
    .filter(({ count }) => count > 0);
  if (values.length < 2 || values.length > MAX_LISTED_VALUES || values[0]!.text === '') return [];
  const isFailing = (text: string): boolean => stats.severityAsState(text) !== PLAIN;
  const counts = values.map(({ text, count }): ShownCount => {
    const label = count === 1 && isFailing(text) ? rowLabel(column.rowWith(text), column, all) : '';
    return [`"${oneLineLabel(text, NAME_CHARS)}"`, count, label];
  });
  const priority = values.some(({ text }) => isFailing(text)) ? FAILURE_PRIORITY : values[0]!.count / stats.count;
  return [{ text: formatCounts(oneLineLabel(stats.name, NAME_CHARS), counts), priority }];
}

function extremeFact(column: SummaryColumn, side: 'highest' | 'lowest', all: SummaryColumn[]): ColumnFact[] {
  const { stats, at } = column;
  const numberOf = (row: RowCells | undefined): number => stats.numberOf(row?.[at] ?? '');
  const rows = [...column[side]];
  const [first, second] = rows.sort((a, b) => (side === 'highest' ? -1 : 1) * (numberOf(a) - numberOf(b)));
  const distance = stats.numbers.distanceOf(numberOf(first));
  const isOutlier = distance > 1 && distance - stats.numbers.distanceOf(numberOf(rows.at(-1))) > MIN_LEAD_SPREADS;
  const name = rowLabel(first, column, all);
  if (!stats.isMeasure || !stats.isComparable || !isOutlier || name === '' || numberOf(first) === numberOf(second))
    return [];
  const cell = `${oneLineLabel(stats.name, NAME_CHARS)}: ${oneLineLabel(first![at]!, NAME_CHARS)}`;
  return [{ text: `${side} ${cell}${name}`, priority: distance * (cell.includes('%') ? PERCENT_FACTOR : 1) }];
}

/** The row count, then in about `chars` the outliers and the value counts of columns with few values. */
export function summarizeTable(count: number, hasTotal: boolean, all: SummaryColumn[], chars: number): string[] {
  // A fact about one of two columns with the same name would be false of the other.
  const isUnique = (name: string): boolean => all.filter(({ stats }) => stats.name === name).length === 1;
  const facts = all
    .filter(({ stats }) => stats.name !== '' && isUnique(stats.name))
    .flatMap((column) => [
      ...valueCountsFact(column, all),
      ...extremeFact(column, 'highest', all),
      ...extremeFact(column, 'lowest', all),
    ]);
  return [counted(count - Number(hasTotal), 'row') + (hasTotal ? ' and a total' : ''), ...fitFacts(facts, chars)];
}
