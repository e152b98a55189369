// Applies blocks to a log: each line's owners, one whole example of each kind of record, and the records that repeat it.
import type { Quote } from '../../digest/lines.js';
import type { Features } from '../../select/weights.js';
import { type BlockLine, Blocks, isQuotedCode } from '../blocks/blocks.js';
import { type BlockGroup, foldBlocks } from '../blocks/folding.js';
import type { LinePiece } from '../draft.js';
import type { Groups } from './groups.js';
import type { RunOutcome } from './outcome.js';
import { layoutOf, LogRow } from './rows.js';
import type { StoredLine } from './store.js';
import { RARE_GROUP_SIZE } from './template.js';

/** A longer record is not shown whole. */
const MAX_EXAMPLE_LINES = 24;
/** A group is odd if it has no more than this share of the records that start as its own do. */
const ODD_SHARE = 1 / 4;
const NEAR_LINES = 40;
/** A short mark that starts each line of a message, such as pytest's `E`, with the indentation after it. */
const MARKED_LINE = /^(\S{1,2}) {1,80}(?=\S)/;

interface LogLine extends BlockLine {
  entry: StoredLine;
}

const isFailure = ({ entry }: LogLine): boolean => entry.template.severity.level === 'failure';

export class LogBlocks {
  private readonly blocks: Blocks<LogLine>;
  private readonly recordHeads = new Set<LogLine>();
  private readonly folded: BlockGroup<LogLine>[];
  /** The lines of records that an earlier record stands for, by number. Each says whether it is its record's first. */
  private readonly repeats = new Map<number, { isHead: boolean }>();

  /** `entries` are in order. */
  constructor(
    entries: StoredLine[],
    private readonly groups: Groups,
  ) {
    this.blocks = new Blocks(
      entries.map((entry) => {
        const { body, source: tag = '' } = layoutOf(entry.line.text);
        // A debugger numbers its frames as BuildKit numbers its steps.
        const source = body.startsWith(tag) ? '' : tag;
        const { heading, severity } = entry.template.classification;
        const isTitle = heading === 'title' && severity.level === 'failure';
        return { entry, number: entry.line.number, body, source: entry.line.stderr ? `2>${source}` : source, isTitle };
      }),
    );
    // Failed tests are compared by their cause alone, since each has its own name and source.
    this.folded = foldBlocks(this.blocks, (line, head) =>
      head.isTitle && (line === head || !isFailure(line)) ? undefined : line.entry.line.fingerprintLow,
    );
    for (const { records } of this.folded) {
      for (const [block] of records) this.recordHeads.add(block!.head);
      const isCompared = !records[0]![0]!.head.isTitle || records[0]!.slice(1).some(({ head }) => isFailure(head));
      if (records.length <= RARE_GROUP_SIZE || !isCompared) continue;
      for (const record of records.slice(1))
        record.forEach(({ head }, at) => this.repeats.set(head.number, { isHead: at === 0 }));
      // Where few records have a line of a rare form, the first record does not stand for those lines.
      const rare = records
        .flatMap((record) => record.slice(1))
        .filter((line) => !isQuotedCode(line) && groups.of(line.head.entry.template).count <= RARE_GROUP_SIZE);
      if (rare.length <= ODD_SHARE * records.length) for (const { head } of rare) this.repeats.delete(head.number);
    }
  }

  /** A failed run needs its room for the failure, so there a distant owner is shown only if it is one of several alike. */
  ownersOf(number: number, hasFailed: boolean): LogRow[] {
    const isNeeded = (owner: LogLine): boolean =>
      !hasFailed || number - owner.number <= NEAR_LINES || this.recordHeads.has(owner);
    const owners = this.blocks.ownersOf(number);
    // The indentation under a failed test's title is that of quoted source and values.
    const needed = owners.at(-1)?.isTitle ? [...this.messageStart(number), owners.at(-1)!] : owners.filter(isNeeded);
    return needed.map((line) => this.rowOf(line));
  }

  /** Whether a row's count adds nothing: the row is quoted source in a record, or its owner has the same count. */
  hasIdleCount({ number, alike }: LogRow): boolean {
    const block = this.blocks.byNumber.get(number);
    if (!block?.parent) return false;
    const owner = this.groups.alikeTo(block.parent.head.entry);
    return isQuotedCode(block) || (owner.count === alike.count && !alike.deviates);
  }

  /** Whether a row quotes a value within a failure's message. Values that differ in a digit are not alike. */
  isQuotedValue({ number }: LogRow): boolean {
    return this.messageStart(number).length > 0;
  }

  /** Whether a row is part of a record that an earlier one stands for. */
  isRepeat({ number }: LogRow): boolean {
    return this.repeats.has(number);
  }

  /** The same, but false for the record's first line, which is its name. */
  isRepeatedBody({ number }: LogRow): boolean {
    return this.repeats.get(number)?.isHead === false;
  }

  /** A piece for the first record of each group, whole. A failure has none, as it brings the lines that belong to it. */
  examples(outcome: RunOutcome, quote: (row: LogRow) => Quote): LinePiece[] {
    return this.folded.flatMap(({ records, series }) => {
      const lines = records[0]!.map(({ head }) => head);
      const isNew = lines.some(({ entry }) => !entry.template.wasShown);
      if (lines.length > MAX_EXAMPLE_LINES || isFailure(lines[0]!) || !isNew) return [];
      const rows = lines.map((line) => this.rowOf(line));
      if (rows.some(({ entry }) => entry.template.outcome)) return [];
      const features: Features = {
        [records.length <= ODD_SHARE * series.length ? 'oddBlock' : 'usualBlock']: 1,
        ...outcome.stepFeatures(rows[0]!),
        besideFailure: Number(outcome.hasFailed && outcome.showsCause),
      };
      const size = lines.reduce((sum, { body }) => sum + body.length, 0);
      return { place: lines[0]!.number, features, size, family: series, quotes: rows.map(quote) };
    });
  }

  /** For an indented line of a marked message, such as a line of a diff: the line that says what failed. */
  private messageStart(number: number): LogLine[] {
    const lineAt = (at: number): LogLine | undefined => this.blocks.byNumber.get(at)?.head;
    const [indent, mark] = MARKED_LINE.exec(lineAt(number)?.body ?? '') ?? [];
    if (!indent || !mark) return [];
    for (let at = number - 1; at >= number - NEAR_LINES; at--) {
      const line = lineAt(at);
      if (line?.body.split(' ', 1)[0] !== mark) break;
      const ownIndent = MARKED_LINE.exec(line.body)?.[0] ?? indent;
      if (ownIndent.length < indent.length && isFailure(line) && lineAt(at - 1)?.body.split(' ', 1)[0] !== mark)
        return [line];
    }
    return [];
  }

  private rowOf({ entry }: LogLine): LogRow {
    return new LogRow(entry, this.groups.of(entry.template), this.groups.alikeTo(entry));
  }
}
