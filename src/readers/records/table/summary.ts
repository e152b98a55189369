// The line below a table, which says what holds for all of its rows, shown or not. A small model does not find the odd
// rows among the others by itself, and goes by what it read last. So this names them, and stands at the end.
import { oneLineLabel, counted } from '../../../digest/markers.js';
import { PLAIN } from '../../../signals/failure.js';
import type { ColumnStats } from '../../../signals/column-stats.js';

/** A column is summed up if it has no more values than this. */
const MAX_LISTED_VALUES = 8;
const NAME_CHARS = 40;
/** A figure that names its row, such as a PID or a date, stands in one of the first so many columns. */
const KEY_COLUMNS = 2;
/** An extreme is named if it lies more than a spread from the median, and this much further out than those behind it. */
const MIN_LEAD_SPREADS = 0.4;
/** A percentage is mostly what the other columns come to, and so says more than they do. */
const PERCENT_RANK = 10;
const FAILURE_RANK = 1e6;
const TOTAL = /^\W{0,4}(?:(?:grand )?totals?|sum|gesamt|summe)\W{0,4}$/i;

type RowCells = string[];

/** For a table's last row: whether it sums up the others, and so is no rival of theirs. */
export const isTotal = (row: RowCells): boolean => TOTAL.test(row.find((cell) => cell !== '') ?? '');

export interface SummaryColumn {
  at: number;
  stats: ColumnStats;
  /** Its cell in a closing row of totals, which is none of its values. */
  total: string | undefined;
  /** The rows with its greatest and its least figures. */
  highest: RowCells[];
  lowest: RowCells[];
  /** A row that has this value in it, if one is held. */
  rowWith(value: string): RowCells | undefined;
}

/** Of two remarks, that with the higher rank is made first. */
interface SummaryFact {
  text: string;
  rank: number;
}

/** A row's name in brackets, from the first other column that tells rows apart, or '' if there is none. */
function rowLabel(row: RowCells | undefined, column: SummaryColumn, all: SummaryColumn[]): string {
  const key = all.find(
    ({ at, stats }) => at !== column.at && stats.isDistinct && (at < KEY_COLUMNS || !stats.isMeasure),
  );
  const name = key && row?.[key.at];
  return name ? ` (${oneLineLabel(key.stats.isNumeric ? `${key.stats.name} ${name}` : name, 2 * NAME_CHARS)})` : '';
}

function valueCountsFact(column: SummaryColumn, all: SummaryColumn[]): SummaryFact[] {
  const { stats } = column;
  const tally = ((!stats.isNumeric && stats.tally()) || [])
    .map(([value, count]) => [value, count - Number(value === column.total)] as const)
    .filter(([, count]) => count > 0);
  if (tally.length < 2 || tally.length > MAX_LISTED_VALUES || tally[0]![0] === '') return [];
  const isFailing = (value: string): boolean => stats.severityAsState(value) !== PLAIN;
  const counts = tally.map(([value, count]) => {
    const name = count === 1 && isFailing(value) ? rowLabel(column.rowWith(value), column, all) : '';
    return `"${oneLineLabel(value, NAME_CHARS)}" ×${count}${name}`;
  });
  const rank = tally.some(([value]) => isFailing(value)) ? FAILURE_RANK : tally[0]![1] / stats.count;
  return [{ text: `${oneLineLabel(stats.name, NAME_CHARS)}: ${counts.join(', ')}`, rank }];
}

function extremeFact(column: SummaryColumn, side: 'highest' | 'lowest', all: SummaryColumn[]): SummaryFact[] {
  const { stats, at } = column;
  const numberOf = (row: RowCells | undefined): number => stats.numberOf(row?.[at] ?? '');
  const rows = [...column[side]];
  const [first, second] = rows.sort((a, b) => (side === 'highest' ? -1 : 1) * (numberOf(a) - numberOf(b)));
  const distance = stats.distanceOf(numberOf(first));
  const isOutlier = distance > 1 && distance - stats.distanceOf(numberOf(rows.at(-1))) > MIN_LEAD_SPREADS;
  const name = rowLabel(first, column, all);
  if (!stats.isMeasure || !stats.isComparable || !isOutlier || name === '' || numberOf(first) === numberOf(second))
    return [];
  const figure = `${oneLineLabel(stats.name, NAME_CHARS)}: ${oneLineLabel(first![at]!, NAME_CHARS)}`;
  return [{ text: `${side} ${figure}${name}`, rank: distance * (figure.includes('%') ? PERCENT_RANK : 1) }];
}

/** The count of rows, the figures that stand out, and the values of the columns that have few, in about `chars`. */
export function summarizeTable(count: number, hasTotal: boolean, all: SummaryColumn[], chars: number): string[] {
  const candidates = all
    .filter(({ stats }) => stats.name !== '')
    .flatMap((one) => [
      ...valueCountsFact(one, all),
      ...extremeFact(one, 'highest', all),
      ...extremeFact(one, 'lowest', all),
    ])
    .sort((a, b) => b.rank - a.rank);
  const facts = [counted(count - Number(hasTotal), 'row') + (hasTotal ? ' and a total' : '')];
  for (const { text } of candidates) {
    if (text.length > chars) continue;
    facts.push(text);
    chars -= text.length;
  }
  return facts;
}
