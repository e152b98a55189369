// Groups the records of a tree by their keys, so that one whole record can stand for those like it.
import { counted } from '../../../digest/markers.js';
import { groupBy } from '../../blocks/group-by.js';
import type { LinePiece } from '../../draft.js';
import { EntryType } from './entry.js';
import { RARE_KEY_FACTOR, type TreeNode } from './nodes.js';
import type { TreePieces } from './pieces.js';

const MIN_RECORDS = 4;
/** Siblings with more sets of keys than this have no usual one, and are not grouped. */
const MAX_GROUPS = 12;

/** Sibling records with the same keys. */
interface RecordGroup {
  keys: Set<string>;
  records: TreeNode[];
}

/** The groups of one list or map of records, the largest first. */
interface RecordSeries {
  groups: RecordGroup[];
  count: number;
  /** False if a sibling that has no lines under it may be a record too. */
  isCountExact: boolean;
}

/** The outermost series of records in the first lines of a tree. */
export class FoldedRecords {
  private readonly series: RecordSeries[];
  /** The records whose lines are all among the first ones. */
  private readonly complete: Set<TreeNode | undefined>;

  constructor(
    private readonly first: TreeNode[],
    hasMoreLines: boolean,
    private readonly pieceMaker: TreePieces,
  ) {
    this.complete = new Set(first.map(({ parent }) => parent));
    const documents = [...this.complete].filter((node) => !node!.line) as TreeNode[];
    for (let open = hasMoreLines ? first.at(-1) : undefined; open; open = open.parent) this.complete.delete(open);
    this.series = this.seriesAmong(documents);
  }

  /** The first record of each large group, and each record that lacks a key which nearly all others have. */
  pieces(): LinePiece[] {
    return this.series.flatMap(({ groups, count }) => {
      const countWithout = (key: string): number =>
        groups.reduce((sum, { keys, records }) => sum + (keys.has(key) ? 0 : records.length), 0);
      const usualKeys = [...groups[0]!.keys].filter((key) => RARE_KEY_FACTOR * countWithout(key) < count);
      return groups.flatMap((group) => {
        const { keys, records } = group;
        const lacksKey = usualKeys.some((key) => !keys.has(key));
        const shown = lacksKey ? records : RARE_KEY_FACTOR * records.length >= count ? [records[0]!] : [];
        return shown
          .flatMap(
            (record) => this.pieceMaker.blockPiece(record, lacksKey ? { oddBlock: 1 } : { usualRecord: 1 }) ?? [],
          )
          .map((piece) => ({ ...piece, family: group }));
      });
    });
  }

  /** A statement for the header, if most lines belong to one series of records that all have the same keys. */
  totals(): string | undefined {
    const [series, ...others] = this.series;
    if (!series?.isCountExact || others.length > 0 || series.groups.length > 1) return undefined;
    const lines = series.groups[0]!.records.flatMap((record) => this.pieceMaker.descendantsOf(record));
    return 2 * lines.length > this.first.length ? `${counted(series.count, 'record')} with the same keys` : undefined;
  }

  /** Siblings that are no series may still hold some. */
  private seriesAmong(siblings: TreeNode[]): RecordSeries[] {
    const records = siblings.filter((node) => this.complete.has(node));
    const keys = records.length < MIN_RECORDS ? [] : records.map((record) => this.keysOf(record));
    const groups = [...groupBy([...keys.keys()], (at) => keys[at]!.join()).values()]
      .map((indexes) => ({ keys: new Set(keys[indexes[0]!]), records: indexes.map((at) => records[at]!) }))
      .sort((a, b) => b.records.length - a.records.length);
    if (!groups[0]?.keys.size || groups.length > Math.min(MAX_GROUPS, records.length / 2))
      return siblings.flatMap((node) => (node.hasChildren ? this.seriesAmong(this.pieceMaker.childrenOf(node)) : []));
    const isCountExact = siblings.every(({ hasChildren, type }) => hasChildren || type !== records[0]!.type);
    return [{ groups, count: records.length, isCountExact }];
  }

  /** An item's first line has one of its keys, while that of any other record has its name. */
  private keysOf(record: TreeNode): string[] {
    const lines = [...(record.type === EntryType.Item ? [record] : []), ...this.pieceMaker.descendantsOf(record)];
    const keyed = lines.filter(({ key, keyStats }) => key !== 0 && keyStats?.key !== '');
    return [...new Set(keyed.map(({ depth, key }) => `${depth} ${key}`))].sort();
  }
}
