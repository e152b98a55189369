// Groups the blocks that recur in an output, so that one whole block can stand for those like it.
import { type Block, type BlockLine, type Blocks, firstWordOf, isQuotedCode, linesOf, startOf } from './blocks.js';
import { groupBy } from './group-by.js';

/** Blocks are records if this many start alike. */
const MIN_RECORDS = 4;
const MIN_RECORD_LINES = 3;
/** Records with more structures than this have no usual one, and are not grouped. */
const MAX_GROUPS = 12;
/** A field is a name or an id, and says nothing of a record's structure, if more than this share of its values differ. */
const MAX_DISTINCT_SHARE = 0.5;
/** A field that a record has more often than this, on average, is a list. */
const MAX_FIELD_REPEATS = 3;
/** If that leaves too many groups, only fields are compared in which this share of the records have one value. */
const USUAL_SHARE = 0.75;

/** Records with the same fields, and the same values in those fields that have few. */
export interface BlockGroup<L extends BlockLine> {
  /** The lines of each record. */
  records: Block<L>[][];
  /** All the records that start as these do, in this group or in another. */
  series: Block<L>[][];
}

/** A line's value for comparison, or undefined if the line is not to be compared. */
type FieldReader<L> = (line: L, head: L) => unknown;

/** A field over all records: how often it occurs, and the share that each of its values has. */
interface FieldValues {
  count: number;
  shares: number[];
}

const isId = ({ count, shares }: FieldValues): boolean => shares.length > MAX_DISTINCT_SHARE * count;
const hasNoUsualValue = ({ shares }: FieldValues): boolean => shares.every((share) => share < USUAL_SHARE);

function groupsIn<L extends BlockLine>(series: Block<L>[][], valueOf: FieldReader<L>): BlockGroup<L>[] {
  const fieldsOf = (record: Block<L>[]): { name: string; value: unknown }[] =>
    record.flatMap((line) => {
      const value = isQuotedCode(line) ? undefined : valueOf(line.head, record[0]!.head);
      return value === undefined ? [] : { name: firstWordOf(line.head), value };
    });
  const fields = series.map(fieldsOf);
  const columns = [...groupBy(fields.flat(), (field) => field.name)]
    .filter(([, all]) => all.length >= MIN_RECORDS)
    .map(([name, all]) => ({
      name,
      shares: [...groupBy(all, ({ value }) => value).values()].map(({ length }) => length / all.length),
      count: all.length,
    }));
  // Failed tests differ in their cause, however many causes there are.
  for (const isFree of series[0]![0]!.head.isTitle ? [isId] : [isId, hasNoUsualValue]) {
    const free = columns.filter(isFree);
    // Blocks that each list many different things, as the files of a linter's report do, cannot stand for each other.
    if (free.some(({ count }) => count > MAX_FIELD_REPEATS * series.length)) break;
    const freeNames = new Set(free.map(({ name }) => name));
    const structureOf = (_: unknown, at: number): string =>
      [...new Set(fields[at]!.map(({ name, value }) => (freeNames.has(name) ? name : value)))].join('\n');
    const groups = [...groupBy(series, structureOf).values()];
    if (groups.length <= Math.min(MAX_GROUPS, series.length / 2)) return groups.map((records) => ({ records, series }));
  }
  return [];
}

/** The groups of the outermost records. Blocks that are no records may still hold some. */
export function foldBlocks<L extends BlockLine>(blocks: Blocks<L>, valueOf: FieldReader<L>): BlockGroup<L>[] {
  const groups: BlockGroup<L>[] = [];
  let level = [...blocks.byNumber.values()].filter(({ parent }) => !parent);
  while (level.length > 0) {
    const candidates = level.filter(({ children }) => children.length > 0).map(linesOf);
    const byStart = groupBy(candidates, ([block]) => (block!.head.isTitle ? 'title' : startOf(block!.head)));
    level = [];
    for (const series of byStart.values()) {
      const areRecords = series.filter(({ length }) => length >= MIN_RECORD_LINES).length >= MIN_RECORDS;
      if (areRecords) groups.push(...groupsIn(series, valueOf));
      else level.push(...series.flatMap(([block]) => block!.children));
    }
  }
  return groups;
}
