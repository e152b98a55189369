// Applies blocks to a log: each line's owners, one whole example of each kind of record, and the records that repeat it.
import type { Quote } from '../../digest/lines.js';
import type { Features } from '../../select/weights.js';
import { type Block, type BlockLine, Blocks, firstWordOf, isQuotedCode } from '../blocks/blocks.js';
import { flatHeadings } from '../blocks/flat-headings.js';
import { type BlockGroup, foldBlocks } from '../blocks/folding.js';
import { groupBy } from '../blocks/group-by.js';
import { blockPiece, isOdd, MAX_WHOLE_LINES, ODD_SHARE, withBlock } from '../blocks/pieces.js';
import type { LinePiece } from '../draft.js';
import type { Groups } from './groups.js';
import type { RunOutcome } from './outcome.js';
import { layoutOf, LogRow } from './rows.js';
import type { StoredLine } from './store.js';
import { RARE_GROUP_SIZE } from './template.js';

const NEAR_LINES = 40;
/** A process id in punctuation, which stands before a line's indentation. */
const PROCESS_TAG = /^[=*-]{2}\d{1,8}[=*-]{2}(?: |$)/;
/** After a timestamp, spaces before a number align it, and are no indentation. */
const ID_PADDING = /^ {1,8}(?=\d{1,8} )/;
/** The mark of an error's message, or a diff's sign. Each stands within a line's indentation. */
const MARKS = /^(?:\[[A-Z]{4,7}\](?= {2})|E(?= {2}|$)(?: {1,80}[+-](?= ))?| {0,40}[+-](?= {2}))/;
const BARE_PATH = /^\s{0,200}[^\s/]{0,200}\/\S{1,500}$/;
const OPENS_VALUE = /[([{:]$/;
/** A finding that gives a line's number, and leaves the file's name to a heading. */
const PLACE_IN_FILE = /^\s{1,8}(?:line )?\d{1,6}[:\s]/i;

interface LogLine extends BlockLine {
  entry: StoredLine;
  isMarked: boolean;
}

const isFailure = ({ entry }: LogLine): boolean => entry.template.severity.level === 'failure';

const isPath = ({ entry }: LogLine): boolean => entry.template.classification.heading === 'path';

/** The line of an error's message that says what failed. Its values and diff are indented under it. */
const isMessage = (line: LogLine): boolean => line.isMarked && isFailure(line);

function logLineOf(entry: StoredLine, row: LogRow | undefined): LogLine {
  const { line, template } = entry;
  const layout = row ?? layoutOf(line.text);
  // A debugger numbers its frames as BuildKit numbers its steps.
  const source = !layout.source || layout.body.startsWith(layout.source) ? '' : layout.source;
  const text = layout.body.replace(layout.timeEnd > layout.start ? ID_PADDING : PROCESS_TAG, '');
  const body = text.replace(MARKS, (marks) => ' '.repeat(marks.length));
  const { heading, severity } = template.classification;
  return {
    entry,
    number: line.number,
    body,
    source: line.stderr ? `2>${source}` : source,
    isTitle: heading === 'title' && severity.level === 'failure',
    isTopLevel: row?.role === 'summary' && !/^\s/.test(body),
    isProblem: severity.level !== undefined,
    isMarked: body !== text,
    heading:
      entry.heading?.template.classification.heading === 'path' && PLACE_IN_FILE.test(body)
        ? entry.heading.line.number
        : undefined,
  };
}

/** Whether records were compared. Failed tests are compared by their cause, which some reports do not state. */
const areCompared = ([first]: Block<LogLine>[][]): boolean =>
  !first![0]!.head.isTitle || first!.slice(1).some(({ head }) => isFailure(head));

/** The lines of a rare form, in the few records that have more of them than most do. No other record stands for these. */
function unusualLinesIn(records: Block<LogLine>[][], groups: Groups): Block<LogLine>[] {
  const isRare = (line: Block<LogLine>): boolean =>
    !isQuotedCode(line) && groups.of(line.head.entry.template).count <= RARE_GROUP_SIZE;
  const rare = records.map((record) => record.slice(1).filter(isRare)).sort((a, b) => a.length - b.length);
  const unusual = rare.filter(({ length }) => length > rare[rare.length >> 1]!.length).flat();
  return unusual.length <= ODD_SHARE * records.length ? unusual : [];
}

export class LogBlocks {
  /** How many failed tests have the same cause as an earlier one. */
  readonly repeatedFailures: number = 0;
  private readonly entries: Map<number, StoredLine>;
  private readonly blocks: Blocks<LogLine>;
  /** The headings that start as another does, and so could be taken for each other. */
  private readonly similarHeadings: Set<Block<LogLine>>;
  private readonly flatHeadings: Map<number, LogLine>;
  private readonly folded: BlockGroup<LogLine>[];
  /** The lines of records that an earlier record stands for, by number, each with the number of its record's first line. */
  private readonly repeats = new Map<number, number>();

  /** `entries` are in order. `rows` has those of them that the log has stored. */
  constructor(
    entries: StoredLine[],
    private readonly rows: Map<number, LogRow>,
    private readonly groups: Groups,
  ) {
    this.entries = new Map(entries.map((entry) => [entry.line.number, entry]));
    this.blocks = new Blocks(entries.map((entry) => logLineOf(entry, rows.get(entry.line.number))));
    this.flatHeadings = flatHeadings(this.blocks);
    const headings = [...this.blocks.byNumber.values()].filter(({ children }) => children.length > 0);
    const byStart = groupBy(headings, ({ head }) => firstWordOf(head));
    this.similarHeadings = new Set([...byStart.values()].filter(({ length }) => length > RARE_GROUP_SIZE).flat());
    // Failed tests are compared by their cause alone, since each has its own name and source.
    this.folded = foldBlocks(this.blocks, (line, head) =>
      head.isTitle && (line === head || !isFailure(line)) ? undefined : line.entry.line.fingerprintLow,
    );
    for (const { records } of this.folded) {
      // Each frame with its source belongs to its own failure, however alike they look.
      const { head: first } = records[0]![0]!;
      const areFrames = rows.get(first.number)?.role === 'frame' && !first.entry.template.severity.level;
      if (records.length <= RARE_GROUP_SIZE || !areCompared(records) || areFrames) continue;
      if (first.isTitle) this.repeatedFailures += records.length - 1;
      for (const record of records.slice(1))
        for (const { head } of record) this.repeats.set(head.number, record[0]!.head.number);
      for (const { head } of unusualLinesIn(records, groups)) this.repeats.delete(head.number);
    }
  }

  /** The row of any line that is held, even if only as a part of a block. */
  rowAt(number: number): LogRow | undefined {
    const stored = this.rows.get(number);
    if (stored) return stored;
    const [row, below] = [number, number + 1].map((at) => {
      const entry = this.entries.get(at);
      return entry && new LogRow(entry, this.groups.of(entry.template), this.groups.alikeTo(entry));
    });
    return row && Object.assign(row, { below });
  }

  /** A failed run needs its room for the failure, so there a distant owner is shown only if it is one of several alike. */
  ownersOf(number: number, hasFailed: boolean): LogRow[] {
    const line = this.blocks.byNumber.get(number)?.head;
    const owners = this.blocks.ownersOf(number);
    const isNeeded = (owner: LogLine): boolean =>
      !hasFailed ||
      number - owner.number <= NEAR_LINES ||
      owner.number === line!.heading ||
      this.similarHeadings.has(this.blocks.byNumber.get(owner.number)!);
    // Under a failed test's title, indentation is mostly that of quoted source. Only that of a message counts.
    const isNeededInTest = (owner: LogLine, at: number): unknown =>
      owner.isTitle ||
      (line!.isMarked && (isMessage(owner) || (at === 0 && OPENS_VALUE.test(owner.body) && !isFailure(line!))));
    const needed = owners.filter(owners.at(-1)?.isTitle ? isNeededInTest : isNeeded);
    const flatHeading = this.flatHeadings.get(number);
    return [...needed, ...(flatHeading ? [flatHeading] : [])].map((owner) => this.rowAt(owner.number)!);
  }

  /** Whether a row is a heading over lines that are not indented. It is shown with any of them, and is no context. */
  isFlatHeading({ number }: LogRow): boolean {
    return this.flatHeadings.get(number + 1)?.number === number;
  }

  /** Whether a row is a file's name over its findings. It says nothing without one of them. */
  isFileHeading({ number }: LogRow): boolean {
    const block = this.blocks.byNumber.get(number);
    return block !== undefined && isPath(block.head) && block.children.length > 0;
  }

  /** The heading that names a row's file, if the row does not. */
  fileOf({ number }: LogRow): StoredLine | undefined {
    return this.blocks.ownersOf(number).find(isPath)?.entry;
  }

  /** Whether a row's count adds nothing: the row is a bare path or quoted source, or its owner has the same count. */
  hasIdleCount({ number, alike, body }: LogRow): boolean {
    if (BARE_PATH.test(body)) return true;
    const block = this.blocks.byNumber.get(number);
    if (!block?.parent) return false;
    const owner = this.groups.alikeTo(block.parent.head.entry);
    return isQuotedCode(block) || (owner.count === alike.count && !alike.deviates && !isPath(block.parent.head));
  }

  /** Whether a row quotes a value within a failure's message. Values that differ in a digit are not alike. */
  isQuotedValue({ number }: LogRow): boolean {
    return Boolean(this.blocks.byNumber.get(number)?.head.isMarked) && this.blocks.ownersOf(number).some(isMessage);
  }

  /** Whether a row is indented in a failed test's report and has no mark, as the test's own source is. */
  isTestSource(row: LogRow): boolean {
    return row.indent > 0 && !this.blocks.byNumber.get(row.number)?.head.isMarked && this.isUnderTestTitle(row);
  }

  isUnderTestTitle({ number }: LogRow): boolean {
    return Boolean(this.blocks.ownersOf(number).at(-1)?.isTitle);
  }

  /** Whether a row is part of a record that an earlier one stands for. */
  isRepeat({ number }: LogRow): boolean {
    return this.repeats.has(number);
  }

  /** The same, but false for the record's first line, which is its name. */
  isRepeatedBody({ number }: LogRow): boolean {
    return (this.repeats.get(number) ?? number) !== number;
  }

  /** Whether a row is in such a record, or in the report about a place, and another row is not in the same one. */
  isInOtherRecord(row: LogRow, other: LogRow): boolean {
    const place = this.blocks.placeOf(row.number);
    if (place) return place !== this.blocks.placeOf(other.number);
    const start = this.repeats.get(row.number);
    return (
      start !== undefined &&
      !this.blocks.ownersOf(other.number).some(({ number }) => number === start) &&
      other.number !== start
    );
  }

  withBlock(piece: LinePiece, quote: (row: LogRow) => Quote): LinePiece {
    return withBlock(piece, this.blocks, ({ number }) => quote(this.rowAt(number)!));
  }

  /** A piece for the first record of each group, whole. Other failures than tests bring the lines that belong to them. */
  examples(outcome: RunOutcome, quote: (row: LogRow) => Quote): LinePiece[] {
    return this.folded.flatMap((group) => {
      const record = group.records[0]!;
      const lines = record.map(({ head }) => head);
      const isTest = lines[0]!.isTitle && areCompared(group.records);
      const isNew = lines.some(({ entry }) => !entry.template.wasShown);
      const head = this.rowAt(lines[0]!.number)!;
      // A library's frames start alike, but belong to their trace and are no records.
      if (lines.length > MAX_WHOLE_LINES || !isNew || head.role === 'libraryFrame') return [];
      if (!isTest && (isFailure(lines[0]!) || lines.some(({ entry }) => entry.template.outcome))) return [];
      const features: Features = {
        [isTest ? 'exampleOfCause' : isOdd(group) ? 'oddBlock' : 'usualBlock']: 1,
        ...outcome.stepFeatures(head),
        besideFailure: Number(!isTest && outcome.hasFailed && outcome.showsCause),
      };
      const piece = blockPiece(record, features, ({ number }) => quote(this.rowAt(number)!));
      return { ...piece, family: isTest ? undefined : group.series };
    });
  }
}
