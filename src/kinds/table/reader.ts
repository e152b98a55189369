import type { Body } from '../../digest/digest.js';
import type { Line } from '../../input/line.js';
import type { Hints, LineReader, View } from '../reader.js';
import { type Grid, SAMPLED_LINES } from './grid.js';
import { Table } from './table.js';

/** Fewer lines decide the grid if they are this long in all. */
const SAMPLED_CHARS = 200_000;

/** Holds the first lines until they have shown the grid, and then is a `Table`. */
export class TableReader implements LineReader {
  private held: Line[] = [];
  private heldChars = 0;
  private table: Table | undefined;

  constructor(
    private readonly hints: Hints,
    private readonly findGrid: (lines: string[]) => Grid,
  ) {}

  push(line: Line): void {
    if (this.table) return this.table.push(line);
    this.heldChars += line.text.length;
    if (this.held.push(line) < SAMPLED_LINES && this.heldChars < SAMPLED_CHARS) return;
    this.table = this.start(this.hints);
    this.held = [];
  }

  render(view: View): Body {
    return (this.table ?? this.start({ ...this.hints, terms: this.hints.terms?.fresh() })).render(view);
  }

  private start(hints: Hints): Table {
    const texts = this.held.filter(({ stderr, binary }) => !stderr && !binary).map(({ text }) => text);
    const table = new Table(hints, this.findGrid(texts));
    // A table shortens the lines that it keeps, and an early look must leave these as they are.
    for (const line of this.held) table.push(Object.assign(Object.create(Object.getPrototypeOf(line)) as Line, line));
    return table;
  }
}
