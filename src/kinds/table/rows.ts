import { Reservoir } from '../../bounded/reservoir.js';
import { clip, counted, marker } from '../../digest/markers.js';
import type { Line } from '../../input/line.js';
import { Pool } from '../../select/pool.js';
import type { Features } from '../../select/weights.js';
import { PLAIN, type Severity, severityOf } from '../../signals/failure.js';
import { Slot } from '../../signals/slot.js';
import { askedOf } from '../asked.js';
import { Claims } from '../claims.js';
import type { Hints } from '../reader.js';
import { type Cells, cellsOf } from './cells.js';
import { type Grid, indentOf } from './grid.js';

/** What is held of a line. */
export const MAX_ROW_CHARS = 4000;
/** The first rows are all held and judged at the end: so many, or so many characters, or what fills the budget. */
const FIRST_ROWS = 1000;
const FIRST_CHARS = 200_000;
const LEAST_ROW_CHARS = 20;
/** So many of a column's greatest figures are held, and as many of its least. */
const EXTREMES = 4;
/** A column is summed up if it has no more values than this. */
const MAX_TALLIED = 8;

/** A row's lines. It has several if a cell is wrapped, or holds a line end inside quotes. */
export type Row = Line[] & { parent?: Row | undefined };

export interface Judged {
  row: Row;
  features: Features;
  family?: string | undefined;
}

interface Column {
  slot: Slot;
  greatest: Reservoir<Row>;
  least: Reservoir<Row>;
}

function parentOf([line]: Row, above: Row | undefined): Row | undefined {
  while (above && indentOf(above[0]!.text) >= indentOf(line!.text)) above = above.parent;
  return above;
}

/** The rows of one table: what is usual in each column, and the rows that may yet be shown. */
export class Rows {
  count = 0;
  /** Unset once a row has overflowed its columns, so that counts of values could be wrong. */
  private isExact: boolean;
  private readonly columns: Column[];
  private readonly first: Row[] = [];
  private firstChars = 0;
  private readonly pool: Pool<Row>;
  private last: Row | undefined;

  constructor(
    private readonly hints: Hints,
    private readonly grid: Grid,
    names: string[],
  ) {
    this.columns = Array.from({ length: grid.columns }, (_, at) => ({
      slot: new Slot(names[at], grid.hasDecimalComma),
      greatest: new Reservoir(EXTREMES),
      least: new Reservoir(EXTREMES),
    }));
    this.pool = new Pool(hints.budget, LEAST_ROW_CHARS);
    this.isExact = grid.style !== 'words';
  }

  add(row: Row, cells: Cells, severity: Severity): void {
    const { text, starts, ends } = cells;
    let oddness = 0;
    for (let at = 0; at < this.columns.length; at++) {
      const { slot, greatest, least } = this.columns[at]!;
      oddness = Math.max(oddness, at < cells.length ? slot.add(text, starts[at]!, ends[at]!) : slot.add(text, 0, 0));
      if (severity === PLAIN && slot.state !== PLAIN && slot.isCategory) severity = slot.state;
      if (Number.isNaN(slot.figure) || !(greatest.admits(slot.figure) || least.admits(-slot.figure))) continue;
      row[0]!.keep(MAX_ROW_CHARS);
      greatest.offer(row, slot.figure);
      least.offer(row, -slot.figure);
    }
    this.count++;
    if (this.grid.isNested) row.parent = parentOf(row, this.last);
    this.last = row;
    if (cells.overflows > 0 || row[0]!.cuts) this.isExact = false;
    const asked = askedOf(this.hints, text, true);
    if (this.firstChars < this.hints.budget || (this.count <= FIRST_ROWS && this.firstChars < FIRST_CHARS)) {
      this.firstChars += text.length + 1;
      this.first.push(row);
    } else if (oddness === 0 && severity === PLAIN && !asked) return;
    else if (!this.pool.offer(row, { ...asked, farOut: oddness, [severity.name]: 1 })) return;
    for (const line of row) line.keep(MAX_ROW_CHARS);
  }

  /** The rows that are held, each with what speaks for it. A row that is unusual is also there as a plain one. */
  judged(): Judged[] {
    const extremes = this.columns.map(({ greatest, least }) => [...greatest.toArray(), ...least.toArray()]);
    const ends = [this.first[0], this.last].filter((row) => row !== undefined);
    const held = new Set([...this.first, ...this.pool.toArray(), ...extremes.flat(), ...ends]);
    const seen = new Set<string>();
    return [...held].flatMap((row) => {
      const text = row.map((line) => line.text).join('\n');
      const cells = cellsOf(this.grid.style === 'delimited' ? text : row[0]!.text, this.grid.cut) ?? [];
      const claims = new Claims(askedOf(this.hints, text));
      claims.addSeverity(severityOf(text.slice(0, MAX_ROW_CHARS)), '');
      this.columns.forEach(({ slot }, at) => {
        const value = cells[at] ?? '';
        claims.addValue(slot, value, `${at}`);
        if (extremes[at]!.includes(row)) claims.add('extreme', slot.extremeOf(value));
        if (slot.isCategory && !slot.isNumeric && seen.size < seen.add(`${at} ${value}`).size)
          claims.add('newValue', at === this.grid.key ? 2 : 1);
      });
      const plain = { row, features: ends.includes(row) ? { endRow: 1 } : { plain: 1 } };
      return claims.isEmpty ? [plain] : [plain, { row, features: claims.features, family: claims.family }];
    });
  }

  /** The count of rows, and the values of the columns that have few, in about `chars`. */
  summary(chars: number): string {
    const tallies = this.columns.flatMap(({ slot }) => {
      const tally = this.isExact && slot.name !== '' && !slot.isNumeric ? slot.tally() : undefined;
      if (!tally || tally.length < 2 || tally.length > MAX_TALLIED || tally[0]![0] === '') return [];
      const text = tally.map(([value, count]) => `"${value}" ×${count}`).join(', ');
      const hasTrouble = tally.some(([value]) => slot.stateOf(value) !== PLAIN);
      return [
        { text: `${clip({ text: slot.name }, 40)}: ${text}`, rank: Number(hasTrouble) + tally[0]![1] / this.count },
      ];
    });
    const parts = tallies.sort((a, b) => b.rank - a.rank).filter(({ text }) => (chars -= text.length) >= 0);
    return marker([`${counted(this.count, 'row')} in all`, ...parts.map(({ text }) => text)].join('; '));
  }
}
