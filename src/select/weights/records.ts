import { claim, discount, type Rule, share } from '../rules.js';

export const RECORDS_WEIGHTS = {
  // Searches, diffs and git.
  /** A hit of a search, a change in a diff, a commit or a row with a size. */
  entry: claim('odd', 30),
  /** A hit or a change that defines something, a commit that warns or is among the newest, the largest rows. */
  tellingEntry: claim('odd', 50),
  /** The definition of the word that was searched for. */
  soughtDefinition: claim('intent', 90),
  /** A conflict of a merge. It is what stops the work. */
  mergeConflict: claim('failure', 90),
  /** How many came before it in its file, folder, commit or object. */
  crowded: discount(0.15),
  /** How many came before it in a list that is best read from its top. */
  downTheList: discount(0.02),
  /** How many commits came before its own, in a series of patches. */
  olderPatch: discount(0.6),
  /** How many others say the very same. */
  copies: discount(3),
  /** How often its form has doubled in number. */
  familiarForm: discount(0.5),
  /** An import, a comment, a bracket, or a line of a deleted file. */
  incidental: discount(2),
  /** In a lock file, a bundle, or a folder of installed packages. */
  madeByProgram: discount(300),
  /** A line beside a hit or a change has that one's features, and these. */
  mereContext: discount(7),
  linesAway: discount(0.08),

  // Folded paths.
  topPath: claim('outline', 100),
  wholePaths: claim('rest', 110),
  inFolder: share(0.95),
  mereFile: discount(2),
  /** The root of how many of its type are in its folder. */
  ofManyPaths: discount(1),
  /** A row whose path the folded view can give in less room. */
  namedElsewhere: discount(500),

  // JSON.
  /** Words of failure under a key that does not say that they are a report. */
  hearsay: claim('odd', 30),
  /** A record's message, which is news the first time. */
  message: claim('odd', 9),
  /** A status, a command or a path that is the only one of its kind, at whatever depth. */
  soleState: claim('outline', 80),
  /** A member of an object, an item of a list, or the counts of a column. */
  member: share(0.9),
  /** Its key is none of those that name a record or say how it fared. */
  plainKey: discount(1),
  /** An item from the middle of a list. */
  plainItem: discount(5),
  longerString: share(0.65),
} satisfies Record<string, Rule>;
