import { Reservoir } from '../../../bounded/reservoir.js';
import type { Line } from '../../../input/line.js';
import { Pool } from '../../../select/pool.js';
import type { Features } from '../../../select/weights.js';
import { PLAIN, type Severity, severityOf } from '../../../signals/failure.js';
import { NO_VALUE } from '../../../signals/notation.js';
import { ColumnStats } from '../../../signals/column-stats.js';
import { requestedFeatures } from '../../requested.js';
import { FeatureSet } from '../feature-set.js';
import type { Hints } from '../../reader.js';
import { textOf } from '../../document/passage.js';
import { type Cells, cellsOf } from './cells.js';
import { type Grid, indentOf } from './grid.js';
import { isTotal, summarizeTable } from './summary.js';

/** The most characters that are kept of a line. */
export const MAX_ROW_CHARS = 4000;
/**
 * The first rows are all kept and scored at the end: up to this many rows or characters, but at least enough to fill
 * the budget.
 */
const FIRST_ROWS = 1000;
const FIRST_CHARS = 200_000;
const MIN_ROW_CHARS = 20;
/** For each column, the rows with this many of the highest numbers are kept, and as many of the lowest. */
const EXTREME_ROWS = 4;

/** A row's lines. It has several if a cell is wrapped, or holds a line end inside quotes. */
export type TableRow = Line[] & { parent?: TableRow | undefined };

export interface RowCandidate {
  row: TableRow;
  features: Features;
  family?: string | undefined;
}

interface TrackedColumn {
  stats: ColumnStats;
  /** The further lines of its wrapped cells, which are compared only with each other. */
  wrapped?: ColumnStats;
  highest: Reservoir<TableRow>;
  lowest: Reservoir<TableRow>;
}

function offerExtreme({ highest, lowest }: TrackedColumn, row: TableRow, number: number): void {
  if (!highest.admits(number) && !lowest.admits(-number)) return;
  row[0]!.keep(MAX_ROW_CHARS);
  highest.offer(row, number);
  lowest.offer(row, -number);
}

function parentOf([line]: TableRow, above: TableRow | undefined): TableRow | undefined {
  while (above && indentOf(above[0]!.text) >= indentOf(line!.text)) above = above.parent;
  return above;
}

/** The rows of one table: the statistics of each column, and the rows that may still be shown. */
export class TableRows {
  count = 0;
  /** How many leading columns were split reliably in every row. The summary says nothing about the others. */
  private exactColumns: number;
  private readonly columns: TrackedColumn[];
  private readonly first: TableRow[] = [];
  private firstChars = 0;
  private readonly pool: Pool<TableRow>;
  private last: TableRow | undefined = undefined;

  constructor(
    private readonly hints: Hints,
    private readonly grid: Grid,
    names: string[],
  ) {
    this.columns = Array.from({ length: grid.columns }, (_, at) => ({
      stats: new ColumnStats(names[at], { hasDecimalComma: grid.hasDecimalComma }),
      highest: new Reservoir(EXTREME_ROWS),
      lowest: new Reservoir(EXTREME_ROWS),
    }));
    this.pool = new Pool(hints.budget, MIN_ROW_CHARS);
    this.exactColumns = grid.style === 'words' ? 0 : grid.columns;
  }

  add(row: TableRow, cells: Cells, severity: Severity): void {
    const { text, starts, ends } = cells;
    let anomaly = 0;
    for (let at = 0; at < this.columns.length; at++) {
      const column = this.columns[at]!;
      const { stats } = column;
      anomaly = Math.max(anomaly, at < cells.length ? stats.add(text, starts[at]!, ends[at]!) : stats.add(text, 0, 0));
      if (severity === PLAIN && stats.lastSeverity !== PLAIN && stats.isCategory) severity = stats.lastSeverity;
      if (!Number.isNaN(stats.lastNumber)) offerExtreme(column, row, stats.lastNumber);
    }
    this.count++;
    if (this.grid.isNested) row.parent = parentOf(row, this.last);
    this.last = row;
    // A delimiter inside a cell shifts the later cells, and there is no way to know which cell had it.
    const hasShiftedCells = cells.length > this.columns.length || text.length > MAX_ROW_CHARS || row[0]!.cuts;
    this.exactColumns = hasShiftedCells ? 0 : Math.min(this.exactColumns, cells.reliableCells);
    const requested = requestedFeatures(this.hints, text, true);
    if (this.firstChars < this.hints.budget || (this.count <= FIRST_ROWS && this.firstChars < FIRST_CHARS)) {
      this.firstChars += text.length + 1;
      this.first.push(row);
    } else {
      if (anomaly === 0 && severity === PLAIN && !requested) return;
      const isKept = this.pool.offer(row, { ...requested, outlier: anomaly, [severity.name]: 1 });
      if (!isKept) return;
    }
    for (const line of row) line.keep(MAX_ROW_CHARS);
  }

  /** Takes the cells of a line that continues the last row. */
  addWrapped(row: TableRow, cells: Cells): void {
    let anomaly = 0;
    for (const [at, column] of this.columns.entries()) {
      if (!cells.isFilled(at)) continue;
      column.wrapped ??= new ColumnStats(column.stats.name);
      anomaly = Math.max(anomaly, column.wrapped.add(cells.text, cells.starts[at]!, cells.ends[at]!));
    }
    const requested = requestedFeatures(this.hints, cells.text, true);
    if ((anomaly > 0 || requested) && this.pool.offer(row, { ...requested, outlier: anomaly }))
      row[0]!.keep(MAX_ROW_CHARS);
  }

  /** The kept rows with their features. An unusual row is listed twice: as a plain row, and with its anomalies. */
  candidates(): RowCandidate[] {
    const extremes = this.columns.map(({ highest, lowest }) => [...highest.toArray(), ...lowest.toArray()]);
    const ends = [this.first[0], this.last].filter((row) => row !== undefined);
    const kept = new Set([...this.first, ...this.pool.toArray(), ...extremes.flat(), ...ends]);
    const seen = new Set<string>();
    return [...kept].flatMap((row) => {
      const text = textOf(row);
      const cells = this.cellsOf(row);
      const featureSet = new FeatureSet(requestedFeatures(this.hints, text));
      featureSet.addSeverity(severityOf(text.slice(0, MAX_ROW_CHARS)), '');
      this.columns.forEach(({ stats }, at) => {
        const value = cells[at] ?? '';
        featureSet.addValue(stats, value, `${at}`);
        if (extremes[at]!.includes(row)) featureSet.add('extreme', stats.extremeScore(value));
        const valueId = `${at} ${value}`;
        if (!stats.isCategory || stats.isNumeric || seen.has(valueId)) return;
        seen.add(valueId);
        featureSet.add('newValue', 1);
        featureSet.add('newKeyValue', Number(at === this.grid.keyColumn));
      });
      for (const line of this.grid.style === 'delimited' ? [] : row.slice(1)) {
        cellsOf(line.text, this.grid.split)?.forEach((value, at) => {
          const wrapped = this.columns[at]?.wrapped;
          if (wrapped && value !== '') featureSet.addValue(wrapped, value, `wrapped ${at}`);
        });
      }
      const plain = { row, features: ends.includes(row) ? { endRow: 1 } : { plain: 1 } };
      return featureSet.isEmpty ? [plain] : [plain, { row, features: featureSet.features, family: featureSet.family }];
    });
  }

  /** False if the header may be an ordinary row, or if the first row may continue the header, as a row of units does. */
  get isHeaderCertain(): boolean {
    if (this.columns.some(({ stats }) => stats.name !== '' && stats.countOf(stats.name) > 0)) return false;
    const first = this.first[0] ? this.cellsOf(this.first[0]) : [];
    if (first.every((cell) => NO_VALUE.test(cell))) return first.length === 0;
    const cells = this.columns.flatMap(({ stats }, at) => (stats.isNumeric ? (first[at] ?? '') : []));
    return cells.some((cell) => /\d/.test(cell)) || cells.every((cell) => NO_VALUE.test(cell));
  }

  summary(chars: number): string[] {
    const total = this.last && isTotal(this.cellsOf(this.last)) ? this.last : undefined;
    const cellsIn = (rows: Reservoir<TableRow>): string[][] =>
      rows.toArray().flatMap((row) => (row === total ? [] : [this.cellsOf(row)]));
    const kept = [...this.first, ...this.pool.toArray()];
    const columns = this.columns.slice(0, this.exactColumns).map(({ stats, highest, lowest }, at) => {
      const rowWith = (value: string): string[] | undefined =>
        kept
          .filter((row) => textOf(row).includes(value))
          .map((row) => this.cellsOf(row))
          .find((cells) => cells[at] === value);
      return {
        at,
        stats,
        total: total && (this.cellsOf(total)[at] ?? ''),
        highest: cellsIn(highest),
        lowest: cellsIn(lowest),
        rowWith,
      };
    });
    return summarizeTable(this.count, total !== undefined, columns, chars);
  }

  private cellsOf(row: TableRow): string[] {
    return cellsOf(this.grid.style === 'delimited' ? textOf(row) : row[0]!.text, this.grid.split) ?? [];
  }
}
