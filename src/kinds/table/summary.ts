// The line above a table, which says what holds for all of its rows, shown or not.
import { abridge, counted, marker } from '../../digest/markers.js';
import { PLAIN } from '../../signals/failure.js';
import type { Slot } from '../../signals/slot.js';

/** A column is summed up if it has no more values than this. */
const MAX_TALLIED = 8;
const NAME_CHARS = 40;
/** An extreme is named if it lies more than a spread from the median, and this much further out than those behind it. */
const LEAST_LEAD = 0.4;
/** A share at its extreme is mostly what the other columns come to. */
const SHARE_RANK = 10;
const TOTAL = /^\W{0,4}(?:(?:grand |sub)?totals?|sum|gesamt|summe)\b/i;

/** A column, with the cells of the rows that have its greatest and its least figures. */
export interface Described {
  slot: Slot;
  highest: string[][];
  lowest: string[][];
}

/** Of two remarks, that with the higher rank is made first. */
interface Remark {
  text: string;
  rank: number;
}

function tallyOf({ slot }: Described): Remark[] {
  const tally = slot.isNumeric ? undefined : slot.tally();
  if (!tally || tally.length < 2 || tally.length > MAX_TALLIED || tally[0]![0] === '') return [];
  const text = tally.map(([value, count]) => `"${value}" ×${count}`).join(', ');
  const hasTrouble = tally.some(([value]) => slot.stateOf(value) !== PLAIN);
  return [
    { text: `${abridge(slot.name, NAME_CHARS)}: ${text}`, rank: hasTrouble ? Infinity : tally[0]![1] / slot.count },
  ];
}

/** A small model does not find the odd row among others by itself, and no reader could know that none is hidden beyond it. */
function extremesOf(column: Described, at: number, all: Described[]): Remark[] {
  const { slot } = column;
  const key = all.findIndex((other, place) => place !== at && other.slot.isDistinct);
  if (key < 0 || !slot.isMeasure) return [];
  return (['highest', 'lowest'] as const).flatMap((side) => {
    const sign = side === 'highest' ? -1 : 1;
    const figureOf = (cells: string[] | undefined): number => slot.figureOf(cells?.[at] ?? '');
    const rows = column[side].filter((cells) => !cells.slice(0, at).some((cell) => TOTAL.test(cell)));
    const [first, second] = rows.sort((a, b) => sign * (figureOf(a) - figureOf(b)));
    const distance = slot.distanceOf(figureOf(first));
    const standsOut = distance > 1 && distance - slot.distanceOf(figureOf(rows.at(-1))) > LEAST_LEAD;
    if (!standsOut || !first?.[key] || figureOf(first) === figureOf(second)) return [];
    const keySlot = all[key]!.slot;
    const owner = abridge(
      keySlot.isNumeric && keySlot.name ? `${keySlot.name} ${first[key]}` : first[key],
      2 * NAME_CHARS,
    );
    const figure = `${abridge(slot.name, NAME_CHARS)}: ${abridge(first[at]!, NAME_CHARS)}`;
    return [{ text: `${side} ${figure} (${owner})`, rank: distance * (figure.includes('%') ? SHARE_RANK : 1) }];
  });
}

/** The count of rows, the figures that stand out, and the values of the columns that have few, in about `chars`. */
export function summaryOf(count: number, columns: Described[], chars: number): string {
  const remarks = columns
    .flatMap((column, at) => (column.slot.name === '' ? [] : [...tallyOf(column), ...extremesOf(column, at, columns)]))
    .sort((a, b) => b.rank - a.rank || 0)
    .filter(({ text }) => (chars -= text.length) >= 0);
  return marker([`${counted(count, 'row')} in all`, ...remarks.map(({ text }) => text)].join('; '));
}
