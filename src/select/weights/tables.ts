import { claim, type Rule } from '../rules.js';

export const TABLES_WEIGHTS = {
  /** A table's first or last row, which may be its total. */
  endRow: claim('outline', 40),
  /** One of a slot's greatest or least figures, by how far out it is. */
  extreme: claim('odd', 30),
  /** Made of other marks than the slot's usual values, as `2.0.0-rc1` is among versions. */
  rareShape: claim('odd', 25),
  /** The first row with one of a column's few values. */
  newValue: claim('odd', 9),
} satisfies Record<string, Rule>;
