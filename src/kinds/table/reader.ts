import type { Line } from '../../input/line.js';
import { detach } from '../../input/text.js';
import { ANSWER, type Plan } from '../../select/tiers.js';
import { PLAIN, type Severity, severityOf } from '../../signals/failure.js';
import { mayAlarm } from '../../signals/sieve.js';
import { type Answer, AnswerReader, widthIn } from '../answer.js';
import { isDropped } from '../asked.js';
import { type LinePiece, linePiece, quoteOf } from '../draft.js';
import type { Hints, View } from '../reader.js';
import { isToolOutput } from '../text/tool-output.js';
import { Cells, cellsOf } from './cells.js';
import { fits, hasFigures, isSurelyRow, isWrapped } from './fit.js';
import type { Grid } from './grid.js';
import { type Judged, MAX_ROW_CHARS, type Row, Rows } from './rows.js';
import { isRule, isText } from './ruling.js';

/** A row may run over so many lines. */
const MAX_ROW_LINES = 50;
/** Past so many rows, one that has its figures in place is judged by its cells alone, and not by its words. */
const WORDED_ROWS = 20_000;
const MAX_FRAME_LINES = 200;
/** The shares of the room for the header and for the summary of the columns, at most. */
const HEADER_SHARE = 0.3;
const SUMMARY_SHARE = 0.08;
/** Odd rows leave room for the first ones, which in sorted output are the answer. */
const PLAN: Plan = { ...ANSWER, shares: { ...ANSWER.shares, failure: 0.5, odd: 0.6 } };

/** Reads the rows of a known grid. Other lines, such as a title or an error, go to the log reader. */
export class TableReader extends AnswerReader {
  private rows: Rows;
  private header: Line | undefined;
  /** The first rules and blank lines, which are shown where there is room. */
  private readonly frame: Line[] = [];
  private readonly cells = new Cells();
  /** The lines of a row that is still inside quotes. */
  private open: Line[] = [];
  /** The row that a wrapped line would belong to. */
  private above: Row | undefined;
  private index = -1;
  /** The number of the table's last line so far. */
  private lastLine = this.hints.linesBefore ?? 0;
  private isDoubtful = false;

  constructor(
    hints: Hints,
    private readonly grid: Grid,
  ) {
    super(hints);
    this.rows = new Rows(hints, grid, []);
  }

  override push(line: Line): void {
    const { open, grid, cells } = this;
    if (line.stderr || line.binary) {
      // The log reader takes lines in order, so a row cannot stay open across one of its own.
      while (this.open.length > 0) this.giveUpRow();
      return super.push(line);
    }
    // Only another quote can close an open one.
    const mayClose = open.length === 0 || line.text.includes('"');
    if (mayClose) cells.reset(open.length === 0 ? line.text : [...open, line].map(({ text }) => text).join('\n'));
    if (mayClose && (grid.cut(cells) || this.index + 1 < grid.start)) {
      if (open.length === 0 || fits(cells, grid, false)) return super.push(line);
    } else if (open.length < MAX_ROW_LINES) return void open.push(line);
    open.push(line);
    this.giveUpRow();
  }

  protected take(line: Line): boolean {
    const isTaken = this.read(line);
    if (isTaken) this.lastLine = line.number;
    return isTaken;
  }

  private read(line: Line): boolean {
    const { grid, cells, above } = this;
    const row = this.open.length === 0 ? [line] : [...this.open.splice(0), line];
    const { text } = cells;
    if (++this.index === grid.header) return this.takeHeader(line);
    if (this.index < grid.start) return !isText(text) && this.takeFrame(line);
    this.above = undefined;
    if (!cells.isFilled(grid.key) && !cells.toArray().some(Boolean)) return this.takeFrame(line);
    if (text === this.header?.text || isDropped(this.hints, text)) return true;
    if (isRule(text)) return this.takeFrame(line);
    const severity = this.severityOf(text);
    const isRow = fits(cells, grid, this.isDoubtful);
    if (severity.level === 'failure' && !(isRow && isSurelyRow(cells, grid)) && isToolOutput(text)) {
      this.isDoubtful = true;
      return false;
    }
    if (!isRow) return false;
    if (above && above.length < MAX_ROW_LINES && severity === PLAIN && isWrapped(cells, grid)) {
      (this.above = above).push(line.keep(MAX_ROW_CHARS));
      return true;
    }
    this.rows.add((this.above = row), cells, severity);
    return true;
  }

  protected answer({ chars }: View): Answer {
    const { header, frame, rows, hints } = this;
    const width = widthIn(chars);
    const owner = header && linePiece(header, { header: 1 }, Math.floor(chars * HEADER_SHARE));
    const owners = new Map<Row, LinePiece>();
    const ownerOf = (row: Row | undefined): LinePiece | undefined => {
      if (row && !owners.has(row)) owners.set(row, pieceOf({ row, features: {} }));
      return row ? owners.get(row) : owner;
    };
    const pieceOf = ({ row, features, family }: Judged): LinePiece => {
      const wanted = row[0]!.text.length > width ? hints.terms?.around(row[0]!.text) : undefined;
      const piece = linePiece(row[0]!, features, width, wanted);
      piece.quotes.push(...row.slice(1).map((line) => quoteOf(line, width)));
      return Object.assign(piece, { owner: ownerOf(row.parent), family });
    };
    const pieces = [...rows.judged().map(pieceOf), ...this.open.map((line) => linePiece(line, { endRow: 1 }, width))];
    const isUnderHeader = ({ number }: Line): number => Number(number === (header?.number ?? -1) + 1);
    pieces.push(...frame.map((line) => linePiece(line, { plain: 1, saysLittle: 1 - isUnderHeader(line) }, width)));
    if (owner) pieces.push(owner);
    // Without a header or a delimiter, what is a row is only a guess.
    if (owner || this.grid.style === 'delimited') {
      const summary = { line: this.lastLine, text: rows.summary(chars * SUMMARY_SHARE), isMarker: true };
      pieces.push({ place: 0, features: { endRow: 1 }, quotes: [summary] });
    }
    const atHand = new Map(frame.map((line) => [line.number, quoteOf(line, width)]));
    return { pieces, plan: PLAN, filler: (line) => atHand.get(line) };
  }

  private takeFrame(line: Line): true {
    if (this.frame.length < MAX_FRAME_LINES) this.frame.push(line.keep(MAX_ROW_CHARS));
    return true;
  }

  private takeHeader(line: Line): true {
    this.rows = new Rows(this.hints, this.grid, (cellsOf(line.text, this.grid.cut) ?? []).map(detach));
    this.header = line.keep(MAX_ROW_CHARS);
    return true;
  }

  private severityOf(text: string): Severity {
    if (this.rows.count > WORDED_ROWS && this.cells.overflows === 0 && hasFigures(this.cells, this.grid)) return PLAIN;
    return mayAlarm(text) ? severityOf(text.slice(0, MAX_ROW_CHARS)) : PLAIN;
  }

  /** The first of the open lines is no row. A stray quote in it must not take the others with it. */
  private giveUpRow(): void {
    const [first, ...others] = this.open.splice(0);
    this.index++;
    this.log.push(first!);
    for (const line of others) this.push(line);
  }
}
