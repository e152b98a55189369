import { clip } from '../../digest/markers.js';
import type { Candidate } from '../../digest/pack.js';
import type { Line } from '../../input/line.js';
import { detach } from '../../input/text.js';
import { wantedIn } from '../by-line.js';
import { Field } from '../json/fields.js';
import { Keeper } from '../json/keeper.js';
import { Branch, Leaf, numberType, stringType, Type } from '../json/nodes.js';
import { renderRecords } from '../jsonl/records.js';
import { LogReader } from '../log/reader.js';
import type { Body } from '../../digest/digest.js';
import type { Hints, LineReader, View } from '../reader.js';
import { cellsOf } from './cells.js';
import { type Dialect, isBlank, MAX_ROW_LINES } from './dialect.js';

const HEADER_WORTH = 500;
/** The header's share of the room, at most. */
const HEADER_SHARE = 0.3;
/** What is held of the header, and of a row that was too long to read whole. */
const MAX_ROW_CHARS = 4000;
const NUMBER = /^-?(?:0|[1-9]\d{0,40})(?:[.,]\d{1,40})?(?:e[+-]?\d{1,4})?$/i;
const BOOLEAN = /^(?:true|false)$/i;

function leafOf(field: Field, key: string, cell: string): Leaf {
  const text = cell.trim();
  if (NUMBER.test(text)) return new Leaf(field, key, numberType(text), text);
  return BOOLEAN.test(text)
    ? new Leaf(field, key, Type.Boolean, text.toLowerCase())
    : new Leaf(field, key, stringType(text), text);
}

/** Reads rows of a known dialect as records. Lines that are not rows go to the log reader. */
export class Table implements LineReader {
  private readonly keeper: Keeper;
  private readonly log: LogReader;
  private readonly list = new Branch(new Field(), '', true);
  private readonly record = this.list.field.items(true);
  private names: string[] = [];
  private header: Line | undefined;
  /** The lines of a row that is still inside quotes. */
  private open: Line[] = [];
  private stdoutLines = 0;
  private lastLine = 0;

  constructor(
    private readonly hints: Hints,
    private readonly dialect: Dialect | undefined,
  ) {
    this.keeper = new Keeper(hints);
    this.log = new LogReader(hints);
  }

  push(line: Line): void {
    this.lastLine = line.number;
    // The log reader takes lines in order, so a row cannot stay open across one of stderr.
    while (line.stderr && this.open.length > 0) this.giveUpRow();
    if (!this.dialect || line.stderr || this.stdoutLines++ < this.dialect.start) this.log.push(line);
    else this.read(line);
  }

  render(view: View): Body {
    const { list, keeper, log, header, hints } = this;
    const wanted = wantedIn(hints);
    const top: Candidate | undefined = header && {
      line: header.number,
      text: clip(header, Math.floor(view.chars * HEADER_SHARE)),
      score: HEADER_WORTH,
      why: 'header',
    };
    const show = ({ source = '', place }: Branch, width: number): Pick<Candidate, 'text' | 'lastLine'> => ({
      text: clip({ text: source }, width, wanted),
      lastLine: place + source.split('\n').length - 1,
    });
    const unfinished = [...this.open, ...(view.unfinished ?? [])];
    const lastLine = unfinished.at(-1)?.number ?? this.lastLine;
    const lines = { list, keeper, log, focus: hints.focus, noun: 'row', lastLine, show, more: top ? [top] : [] };
    return renderRecords(lines, { ...view, unfinished });
  }

  /** Rows may lack empty cells at their end, or have more of them. */
  private fits(cells: string[], { columns }: Dialect): boolean {
    return cells.length >= columns ? isBlank(cells.slice(columns)) : cells.length > Math.max(2, columns / 2);
  }

  private read(line: Line): void {
    const { open } = this;
    const dialect = this.dialect!;
    open.push(line);
    // Only another quote can close an open one.
    const mayClose = open.length === 1 || line.text.includes('"');
    const text = mayClose ? open.map(({ text }) => text).join('\n') : '';
    const cells = mayClose ? cellsOf(text, dialect.delimiter) : undefined;
    if (!cells) return open.length < MAX_ROW_LINES ? undefined : this.giveUpRow();
    if (dialect.hasHeader && !this.header) {
      this.names = cells.map((name) => detach(name.trim()));
      this.header = open[0]!.keep(MAX_ROW_CHARS);
    } else if (!isBlank(cells) && text !== this.header?.text) {
      if (!this.fits(cells, dialect)) return this.giveUpRow();
      this.addRow(cells, text, open[0]!);
    }
    this.log.skip(line);
    open.length = 0;
  }

  /** The first of the open lines is no row. A stray quote in it must not take the others with it. */
  private giveUpRow(): void {
    const [first, ...others] = this.open.splice(0);
    this.log.push(first!);
    for (const line of others) this.read(line);
  }

  private addRow(cells: string[], text: string, first: Line): void {
    const { keeper, record } = this;
    const row = new Branch(record, '', false);
    let field: Field | undefined;
    for (let at = 0; at < this.dialect!.columns; at++) {
      const name = (this.names[at] ||= `column ${at + 1}`);
      field = record.member(name, field, true);
      keeper.add(row, leafOf(field, name, cells[at] ?? ''), 1);
    }
    row.source = first.cuts ? clip(first, MAX_ROW_CHARS) : text;
    row.size += text.length;
    keeper.add(this.list, row, 0, first.number);
  }
}
