import { claim, discount, type Rule, share } from '../rules.js';

export const TABLES_WEIGHTS = {
  /** A table's first or last row, which may be its total. */
  endRow: claim('outline', 40),
  /** One of a slot's greatest or least figures, by how far out it is. */
  extreme: claim('odd', 30),
  /** Made of other marks than the slot's usual values, as `2.0.0-rc1` is among versions. */
  rareShape: claim('odd', 25),
  /** The first row with one of a column's few values. It counts twice in the column that names the rows. */
  newValue: claim('odd', 9),

  /** A key that few records have. */
  rareKey: claim('odd', 45),
  /** The lines that name a record, or its name in a list if there are too many. */
  recordName: claim('outline', 40),
  listedName: claim('outline', 9),
  /** The first line with a key, so that one ordinary record is shown. */
  newKey: claim('rest', 18),
  /** A short value that differs from record to record, as a version does. */
  ownValue: claim('rest', 1),
  /** A comment, an option that is not set, or an element of a page without text. */
  saysLittle: discount(5),
  /** A line under one that was chosen. */
  within: share(0.6),

  // The elements of a page, by their role.
  dialog: claim('failure', 200),
  landmark: claim('outline', 30),
  control: claim('outline', 30),
} satisfies Record<string, Rule>;
