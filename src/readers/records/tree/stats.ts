import { detach } from '../../../input/text.js';
import { smallHash } from '../../../signals/numbers.js';
import { isNameKey } from '../../../signals/keys.js';
import { Rarity } from '../../../signals/rare.js';
import { ColumnStats } from '../../../signals/column-stats.js';
import type { TreeEntry } from './entry.js';

/** Past these counts, at one depth or in all, keys are data such as package names, and get no statistics of their own. */
const MAX_KEYS_PER_LEVEL = 400;
const MAX_COLUMNS = 2000;
/** Lines that are nested deeper share the statistics of this depth. */
const MAX_DEPTH = 24;
/** Keys that help to name a record of a tree, though they are not its name. */
const QUALIFYING_KEY = /^(?:kind|\w{1,20}[ _-](?:name|id))$/i;

/** The statistics of one key at one depth. Each value on its lines has a column. */
export class KeyStats {
  count = 0;
  readonly isNaming: boolean;
  /** By the hash of a field's name, or by its index. */
  private readonly columns = new Map<number, ColumnStats>();
  /** Most lines have one unnamed value, whose column is kept out of the map for speed. */
  private firstColumn: ColumnStats | undefined = undefined;

  constructor(readonly key: string) {
    this.isNaming = isNameKey(key) || QUALIFYING_KEY.test(key);
  }

  columnOf(entry: TreeEntry, field: number): ColumnStats | undefined {
    const hash = fieldHash(entry, field);
    return hash === 0 ? this.firstColumn : this.columns.get(hash);
  }

  setColumn(entry: TreeEntry, field: number, column: ColumnStats): void {
    const hash = fieldHash(entry, field);
    if (hash === 0) this.firstColumn = column;
    else this.columns.set(hash, column);
  }
}

function fieldHash({ text, fields }: TreeEntry, field: number): number {
  return smallHash(text, fields[4 * field], fields[4 * field + 1]) || field;
}

/** What is usual in a tree: the keys of each depth, and the values of each key. */
export class TreeStats {
  /** The highest anomaly score, so far, of the entry that was added last. */
  lastAnomaly = 0;
  private readonly levels: { keyStatsByHash: Map<number, KeyStats>; keys: Rarity }[] = [];
  private columnCount = 0;

  /** Counts an entry under the hash of its key, and returns that key's statistics, unless there are too many keys. */
  add(entry: TreeEntry, depth: number, key: number): KeyStats | undefined {
    const { keyStatsByHash, keys } = (this.levels[Math.min(depth, MAX_DEPTH)] ??= {
      keyStatsByHash: new Map(),
      keys: new Rarity(),
    });
    this.lastAnomaly = keys.isVaried ? 0 : keys.add(key);
    let keyStats = keyStatsByHash.get(key);
    if (!keyStats && keyStatsByHash.size === MAX_KEYS_PER_LEVEL) return undefined;
    if (!keyStats) keyStatsByHash.set(key, (keyStats = new KeyStats(detach(entry.key))));
    keyStats.count++;
    const { text, fields } = entry;
    for (let field = 0; field < entry.fieldCount; field++) {
      const column = keyStats.columnOf(entry, field) ?? this.newColumn(keyStats, entry, field);
      if (column)
        this.lastAnomaly = Math.max(this.lastAnomaly, column.add(text, fields[4 * field + 2]!, fields[4 * field + 3]!));
    }
    return keyStats;
  }

  /** From 0 to 1: how rare a key is among the keys of its depth. */
  rarityOf(depth: number, key: number): number {
    return this.levels[Math.min(depth, MAX_DEPTH)]?.keys.rarityOf(key) ?? 0;
  }

  private newColumn(keyStats: KeyStats, entry: TreeEntry, field: number): ColumnStats | undefined {
    if (this.columnCount === MAX_COLUMNS) return undefined;
    this.columnCount++;
    const column = new ColumnStats(detach(entry.nameOf(field)));
    keyStats.setColumn(entry, field, column);
    return column;
  }
}
