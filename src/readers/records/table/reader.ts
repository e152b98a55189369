import { SHORTENED_PADDING, totalsLine } from '../../../digest/markers.js';
import type { Line } from '../../../input/line.js';
import { detach } from '../../../input/text.js';
import { TABLE_PLAN } from '../../../select/tiers.js';
import { PLAIN, severityOf } from '../../../signals/failure.js';
import { mayBeFailure } from '../../../signals/prefilter.js';
import { type AnswerDraft, AnswerReader, lineWidthFor } from '../../answer.js';
import { isDropped } from '../../requested.js';
import { type LinePiece, linePiece, quoteLine } from '../../draft.js';
import { type Hints, isFileRead, type RenderRequest } from '../../reader.js';
import { textOf } from '../../document/passage.js';
import { isToolOutput } from '../../document/tool-output.js';
import { Cells, cellsOf } from './cells.js';
import { fitsGrid, hasNumbers, isSurelyRow, isWrapped, mayHoldMessage } from './fit.js';
import type { Grid } from './grid.js';
import { OpenRow } from './open-row.js';
import { paddingCutter } from './padding.js';
import { isFooter, RowCount } from './row-count.js';
import { type RowCandidate, MAX_ROW_CHARS, type TableRow, TableRows } from './rows.js';
import { isRule, isText } from './column-layout.js';

/** A wrapped row may span at most this many lines. */
const MAX_ROW_LINES = 50;
/** For speed, after this many rows a row of numbers and single words is not searched for error words. */
const MAX_CLASSIFIED_ROWS = 20_000;
const MAX_FRAME_LINES = 200;
/** The largest shares of the budget for the header and for the facts in the totals line. */
const HEADER_SHARE = 0.3;
const SUMMARY_SHARE = 0.08;
/** Aligned columns are easier to read, so they stay unless their padding is this share of the text. */
const MIN_PADDING_SHARE = 1 / 3;

/** Reads the rows of a known grid. Other lines, such as a title or an error, go to the log reader. */
export class TableReader extends AnswerReader {
  protected override readonly hasBlocks = true;
  private rows: TableRows;
  private header: Line | undefined = undefined;
  /** The first separator lines and blank lines, which are shown where there is room. */
  private readonly frame: Line[] = [];
  private readonly cells = new Cells();
  private openRow: OpenRow | undefined = undefined;
  /** The lines that `cells` were split from. */
  private row: TableRow = [];
  private readonly count: RowCount;
  /** The row that a wrapped line would belong to. */
  private previousRow: TableRow | undefined = undefined;
  private index = -1;
  /** The number of the table's last line so far. */
  private lastLine = this.hints.linesBefore ?? 0;
  private hasSeenFailure = false;

  constructor(
    hints: Hints,
    private readonly grid: Grid,
  ) {
    super(hints);
    this.rows = new TableRows(hints, grid, []);
    this.count = new RowCount(grid);
  }

  override push(line: Line): void {
    const { openRow: open, grid, cells } = this;
    if (line.stderr || line.binary) {
      // The log reader needs lines in order, so a row cannot stay open across a line that goes to it.
      if (open) this.abandonOpenRow(open.lines);
      if (!line.stderr) this.count.markUncertain();
      return super.push(line);
    }
    if (!open) {
      if (!this.pushRow([line])) this.openRow = new OpenRow(line, grid);
      return;
    }
    open.add(line);
    if (!open.isClosed && !open.hasStrayQuote) return;
    cells.reset(textOf(open.lines));
    this.openRow = undefined;
    if (grid.split(cells) && fitsGrid(cells, grid, false)) return void this.pushRow(open.lines);
    this.abandonOpenRow(open.lines.slice(0, -1));
    // The quote that closed a stray one may open a cell of its own.
    this.push(line);
  }

  protected take(line: Line): boolean {
    const isTaken = this.read(line);
    if (isTaken) this.lastLine = line.number;
    return isTaken;
  }

  /** Returns false, and takes nothing, if the lines end inside quotes. */
  private pushRow(row: TableRow): boolean {
    const { grid, cells } = this;
    cells.reset(row.length === 1 ? row[0]!.text : textOf(row));
    if (!grid.split(cells) && this.index + 1 >= grid.start) return false;
    this.row = row;
    super.push(row[row.length - 1]!);
    return true;
  }

  private read(line: Line): boolean {
    const { grid, cells, previousRow, row, count } = this;
    const { text } = cells;
    this.index++;
    if (this.index === grid.header) return this.takeHeader(line);
    if (this.index < grid.start) return !isText(text) && this.takeFrame(line);
    this.previousRow = undefined;
    if (!cells.isFilled(grid.keyColumn) && !cells.toArray().some(Boolean)) {
      count.noteBlank();
      return this.takeFrame(line);
    }
    if (this.isHeader(text)) return true;
    if (isDropped(this.hints, text)) {
      count.markUncertain();
      return true;
    }
    const isNumeric = hasNumbers(cells, grid);
    if (!isNumeric && isRule(text)) return this.takeFrame(line);
    const isPlain = isNumeric && this.rows.count > MAX_CLASSIFIED_ROWS && !mayHoldMessage(cells);
    const severity = isPlain || !mayBeFailure(text) ? PLAIN : severityOf(text.slice(0, MAX_ROW_CHARS));
    const isRow = fitsGrid(cells, grid, this.hasSeenFailure) && !(grid.style !== 'delimited' && isFooter(text));
    const isMessage = severity.level === 'failure' && !(isRow && isSurelyRow(cells, grid)) && isToolOutput(text);
    this.hasSeenFailure ||= isMessage;
    if (isMessage || !isRow) {
      count.noteOther(cells, isMessage);
      return false;
    }
    count.noteRow(cells);
    if (previousRow && previousRow.length < MAX_ROW_LINES && severity === PLAIN && isWrapped(cells, grid)) {
      count.markUncertain();
      this.previousRow = previousRow;
      previousRow.push(line.keep(MAX_ROW_CHARS));
      this.rows.addWrapped(previousRow, cells);
      return true;
    }
    this.previousRow = row;
    this.rows.add(row, cells, severity);
    return true;
  }

  protected answer({ chars, isPart }: RenderRequest): AnswerDraft {
    const { header, rows, hints } = this;
    const width = lineWidthFor(chars);
    const candidates = rows.candidates();
    const shorten = this.shortenerOf(candidates);
    const asShown = shorten ?? ((line: Line): Line => line);
    const owner = header && linePiece(asShown(header), { header: 1 }, Math.floor(chars * HEADER_SHARE));
    const owners = new Map<TableRow, LinePiece>();
    const ownerOf = (row: TableRow | undefined): LinePiece | undefined => {
      if (row && !owners.has(row)) owners.set(row, pieceOf({ row, features: {} }));
      return row ? owners.get(row) : owner;
    };
    const pieceOf = ({ row, features, family }: RowCandidate): LinePiece => {
      const [first, ...wrapped] = row.map(asShown);
      const wanted = first!.text.length > width ? hints.terms?.around(first!.text) : undefined;
      const piece = linePiece(first!, features, width, wanted);
      piece.quotes.push(...wrapped.map((line) => quoteLine(line, width)));
      return Object.assign(piece, { owner: ownerOf(row.parent), family });
    };
    const open = this.openRow?.lines ?? [];
    const pieces = [...candidates.map(pieceOf), ...open.map((line) => linePiece(line, { endRow: 1 }, width))];
    const frame = this.frame.map(asShown);
    const isUnderHeader = ({ number }: Line): number => Number(number === (header?.number ?? -1) + 1);
    pieces.push(...frame.map((line) => linePiece(line, { plain: 1, lowInformation: 1 - isUnderHeader(line) }, width)));
    if (owner) pieces.push(owner);
    // Without a header, the first line may or may not be a row, so no count is given. The digest's header still counts
    // lines.
    if (owner && this.count.isExact && open.length === 0 && rows.isHeaderCertain) {
      const text = totalsLine('table', rows.summary(chars * SUMMARY_SHARE), isPart);
      const summary = { line: this.lastLine, text, isMarker: true };
      pieces.push({ place: 0, features: { endRow: 1 }, quotes: [summary] });
    }
    const frameQuotes = new Map(frame.map((line) => [line.number, quoteLine(line, width)]));
    const remarks = shorten ? [SHORTENED_PADDING] : [];
    return { pieces, plan: TABLE_PLAN, remarks, filler: (line) => frameQuotes.get(line) };
  }

  /** Gives the function that shortens a line's padding, if that lets many more rows fit. */
  private shortenerOf(candidates: RowCandidate[]): ((line: Line) => Line) | undefined {
    const { header, grid, hints } = this;
    if (!header || grid.style === 'delimited' || isFileRead(hints)) return undefined;
    const lines = [header, ...new Set(candidates.flatMap(({ row }) => row))];
    const texts = lines.map(({ text }) => text);
    const cut = lines.some(({ cuts }) => cuts) ? undefined : paddingCutter(texts);
    if (!cut || texts.map(cut).join('').length > (1 - MIN_PADDING_SHARE) * texts.join('').length) return undefined;
    return (line) => {
      const copy = line.copy();
      copy.cutTo({ text: cut(line.text) });
      return copy;
    };
  }

  private takeFrame(line: Line): true {
    if (this.frame.length < MAX_FRAME_LINES) this.frame.push(line.keep(MAX_ROW_CHARS));
    return true;
  }

  private takeHeader(line: Line): true {
    const names = cellsOf(line.text, this.grid.split);
    // If a quoted name spans lines, its second line would be counted as a row.
    if (!names) this.count.markUncertain();
    this.rows = new TableRows(this.hints, this.grid, (names ?? []).map(detach));
    this.header = line.keep(MAX_ROW_CHARS);
    return true;
  }

  /** Aligned rows are often as long as their header, and V8 compares strings of one length slowly. */
  private isHeader(text: string): boolean {
    const header = this.header?.text;
    return header !== undefined && header.charCodeAt(0) === text.charCodeAt(0) && header === text;
  }

  /** Reads each line by itself, because the first has a stray quote that must not swallow the others. */
  private abandonOpenRow(lines: Line[]): void {
    this.openRow = undefined;
    this.count.markUncertain();
    for (const line of lines) {
      if (this.pushRow([line])) continue;
      this.index++;
      this.log.push(line);
    }
  }
}
