import type { Line } from '../../input/line.js';
import type { Body } from '../../digest/digest.js';
import type { Hints, LineReader, View } from '../reader.js';
import { dialectOf, SAMPLED_LINES } from './dialect.js';
import { Table } from './table.js';

/** Reduces CSV and TSV. It holds the first lines until they have shown the delimiter and the header. */
export class CsvReader implements LineReader {
  private held: Line[] = [];
  private table: Table | undefined;

  constructor(private readonly hints: Hints) {}

  push(line: Line): void {
    if (this.table) return this.table.push(line);
    if (this.held.push(line) < SAMPLED_LINES) return;
    this.table = this.start();
    this.held = [];
  }

  render(view: View): Body {
    return (this.table ?? this.start()).render(view);
  }

  private start(): Table {
    const table = new Table(this.hints, dialectOf(this.held.filter(({ stderr }) => !stderr).map(({ text }) => text)));
    // A table shortens the lines that it keeps, and an early look must leave these as they are.
    for (const line of this.held) table.push(Object.assign(Object.create(Object.getPrototypeOf(line)) as Line, line));
    return table;
  }
}
