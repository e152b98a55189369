// Groups the blocks that recur in an output, so that one whole block can stand for those like it.
import { type Block, type BlockLine, type Blocks, firstWordOf, isQuotedCode, linesOf } from './blocks.js';
import { groupBy } from './group-by.js';

/** Blocks are records if this many start alike. */
const MIN_RECORDS = 4;
const MIN_RECORD_LINES = 3;
/** Records with more structures than this have no usual one, and are not grouped. */
const MAX_GROUPS = 12;
/** A field is a name or an id, and says nothing of a record's structure, if more than this share of its values differ. */
const MAX_DISTINCT_SHARE = 0.5;

/** Records with the same fields, and the same values in those fields that have few. */
export interface BlockGroup<L extends BlockLine> {
  /** The lines of each record. */
  records: Block<L>[][];
  /** All the records that start as these do, in this group or in another. */
  series: Block<L>[][];
}

/** A line's value for comparison, or undefined if the line is not to be compared. */
type FieldReader<L> = (line: L, head: L) => unknown;

function groupsIn<L extends BlockLine>(series: Block<L>[][], valueOf: FieldReader<L>): BlockGroup<L>[] {
  const fieldsOf = (record: Block<L>[]): { name: string; value: unknown }[] =>
    record.flatMap((line) => {
      const value = isQuotedCode(line) ? undefined : valueOf(line.head, record[0]!.head);
      return value === undefined ? [] : { name: firstWordOf(line.head), value };
    });
  const fields = series.map(fieldsOf);
  const freeNames = new Set<string>();
  for (const [name, all] of groupBy(fields.flat(), (field) => field.name)) {
    const distinct = new Set(all.map(({ value }) => value)).size;
    if (all.length >= MIN_RECORDS && distinct > MAX_DISTINCT_SHARE * all.length) freeNames.add(name);
  }
  const structureOf = (_: unknown, at: number): string =>
    [...new Set(fields[at]!.map(({ name, value }) => (freeNames.has(name) ? name : value)))].join('\n');
  const groups = [...groupBy(series, structureOf).values()];
  const folds = groups.length <= Math.min(MAX_GROUPS, series.length / 2);
  return folds ? groups.map((records) => ({ records, series })) : [];
}

/** The groups of the outermost records. Blocks that are no records may still hold some. */
export function foldBlocks<L extends BlockLine>(blocks: Blocks<L>, valueOf: FieldReader<L>): BlockGroup<L>[] {
  const groups: BlockGroup<L>[] = [];
  let level = [...blocks.byNumber.values()].filter(({ parent }) => !parent);
  while (level.length > 0) {
    const candidates = level.filter(({ children }) => children.length > 0).map(linesOf);
    const byStart = groupBy(candidates, ([block]) => (block!.head.isTitle ? 'title' : firstWordOf(block!.head)));
    level = [];
    for (const series of byStart.values()) {
      const areRecords = series.filter(({ length }) => length >= MIN_RECORD_LINES).length >= MIN_RECORDS;
      if (areRecords) groups.push(...groupsIn(series, valueOf));
      else level.push(...series.flatMap(([block]) => block!.children));
    }
  }
  return groups;
}
