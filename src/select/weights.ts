// Every feature that a reader can give a piece, and what it is worth. A first failure has about 100, and a plain row 5.
import { claim, discount, type WeightRule, share } from './rules.js';

export const WEIGHTS = {
  // What the user asks for.
  keepPattern: claim('kept', 100),
  focus: claim('failure', 150),
  intent: claim('intent', 100),

  /** The line that the caller waited for. */
  awaited: claim('kept', 100),
  /** A failure that the run or cycle before did not have. */
  newFailure: claim('failure', 200),
  /** A failure that is still there. A line for each comes before the details of any. */
  unresolvedFailure: claim('failure', 110),

  // What a text says of itself, by the names in signals/failure.ts.
  crash: claim('failure', 125),
  failure: claim('failure', 100),
  failedTest: claim('failure', 97),
  verdict: claim('failure', 60),
  errorWords: claim('failure', 46),
  trace: claim('failure', 45),
  diagnostic: claim('failure', 40),
  warningWithErrorWords: claim('warning', 34),
  suspect: claim('warning', 16),
  warning: claim('warning', 26),

  // Where it stands, and how it differs from its neighbours.
  lastLine: claim('failure', 130),
  header: claim('outline', 100),
  outlier: claim('odd', 60),
  rareValue: claim('odd', 50),
  plain: claim('rest', 5),
  /** A longer cut of a piece that was clipped. */
  longerCut: share(0.18),

  // The selector gives these two itself, as it goes.
  /** How many of its family came before it. */
  alike: discount(0.5),
  /** From 0 to 1: how much of it the chosen pieces have said. */
  duplicateText: discount(2.3),

  // The lines of a run.
  /** A tool's own totals. */
  summary: claim('failure', 45),
  nearEnd: claim('failure', 28),
  /** The last line of a run that failed, for the sake of the lines before it. */
  failedEnd: claim('failure', 90),
  /** It has a place in the code below it, and so heads a trace or a diagnostic in whatever words. */
  headsBlock: claim('failure', 20),
  /** The first good line after a run of failures. */
  recovery: claim('failure', 50),
  /** A warning that a failed test gave. */
  inFailedTest: claim('failure', 15),
  /** A test with another verdict among passing ones. */
  skippedAmongPassed: claim('warning', 25),
  /** It names something that the command was given. */
  commandTarget: claim('intent', 30),
  firstLine: claim('outline', 12),
  /** An extreme, a leap or the end of a series of figures. */
  turningPoint: claim('odd', 40),
  /** It has a code, such as an exit status, that few of the lines like it have. */
  otherCode: claim('odd', 30),
  /** It has a figure that departs from a constant. */
  departure: claim('rest', 2),
  /** One of a few lines that differ in a name. */
  fewVariants: claim('odd', 14),
  /** An entry of a timed log, where each kind of event is worth a line. */
  event: claim('rest', 4),
  stderr: claim('rest', 3),

  /** From 0 to 1: how far before the end it stands. The last failure is the one that ended the run. */
  distanceFromEnd: discount(0.5),
  /** It stands outside the steps of a CI job that failed. */
  outsideFailedStep: discount(8),
  /** From 0 to 1: how common its words are in this log. */
  commonWords: discount(0.5),
  /** How many lines came before it that differ in a path, and in numbers alone. */
  variant: discount(0.5),
  repeat: discount(4),
  /** How many failures came before it with the same signs of trouble. */
  crowd: discount(0.15),
  /** A frame or a value, away from its failure. */
  partOfBlock: discount(1.5),
  shownBefore: discount(4),

  // The lines of a failure's block.
  title: share(0.8),
  frame: share(0.8),
  detail: share(0.62),
  faultyCode: share(0.45),
  context: share(0.34),
  quotedCode: share(0.16),
  libraryFrame: share(0.08),
  /** How many of its role stand nearer to the failure. */
  laterInBlock: discount(0.45),
  laterDetail: discount(0.12),
  /** How much stands between it and the failure that belongs to neither. */
  unrelatedLinesBetween: discount(1.5),
  /** A cause's block mostly follows it, and a verdict's comes before. */
  wrongSide: discount(0.25),
  /** It is by a warning, or is another entry of a log that went on. */
  aside: discount(3),

  // Searches, diffs and git.
  /** A hit of a search, a change in a diff, a commit or a row with a size. */
  entry: claim('odd', 30),
  /** A hit or a change that defines something, a commit that warns or is among the newest, the largest rows. */
  notableEntry: claim('odd', 50),
  /** The definition of the word that was searched for. */
  searchedDefinition: claim('intent', 90),
  /** A conflict of a merge. It is what stops the work. */
  mergeConflict: claim('failure', 90),
  /** How many came before it in its file, folder, commit or object. */
  earlierInGroup: discount(0.15),
  /** How many came before it in a list that is best read from its top. */
  listPosition: discount(0.02),
  /** How many commits came before its own, in a series of patches. */
  olderPatch: discount(0.6),
  /** How many others say the very same. */
  copies: discount(3),
  /** How often its form has doubled in number. */
  commonTemplate: discount(0.5),
  /** An import, a comment, a bracket, or a line of a deleted file. */
  incidental: discount(2),
  /** In a lock file, a bundle, or a folder of installed packages. */
  generated: discount(300),
  /** A line beside a hit or a change has that one's features, and these. */
  contextLine: discount(7),
  linesAway: discount(0.08),

  // Folded paths.
  topPath: claim('outline', 100),
  wholePaths: claim('rest', 110),
  inFolder: share(0.95),
  plainFile: discount(2),
  /** The root of how many of its type are in its folder. */
  siblingPaths: discount(1),
  /** A row whose path the folded view can give in less room. */
  namedElsewhere: discount(500),

  // JSON.
  /** Words of failure under a key that does not say that they are a report. */
  errorWordsInValue: claim('odd', 30),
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

  // Tables and trees.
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
  /** A comment, an option that is not set, or an element of a page without text. */
  lowInformation: discount(5),
  /** A line under one that was chosen. */
  childLine: share(0.6),

  // The elements of a page, by their role.
  dialog: claim('failure', 200),
  landmark: claim('outline', 30),
  control: claim('outline', 30),

  // Source code, prose and pages.
  /** A weak match of the focus or the intent. It only orders what is left. */
  mention: claim('rest', 60),

  /** The name of a definition or an option, in the list of those whose lines are not shown. */
  definedName: claim('outline', 100),
  heading: claim('outline', 70),
  /** How far down a heading, or a definition, is nested. */
  depth: discount(0.4),
  /** The line that starts a definition. */
  signature: claim('rest', 30),
  /** A section's first passage, or the first line of a docstring. */
  lead: claim('rest', 14),
  imports: claim('rest', 5),
  /** The first passages of a document, which say what it is or what is new in it. */
  opening: claim('rest', 40),
  /** A passage that is set apart as a warning, and one that only has a word such as "must". */
  admonition: claim('warning', 30),
  urgentWords: claim('rest', 12),
  example: claim('rest', 20),
  /** From 0 to 1: how much of a passage is paths and compound names, which an agent goes on to use. */
  names: claim('rest', 10),
  /** The definition is one that the focus or the intent names. */
  named: claim('intent', 200),
  /** A passage of a body or a fenced block that does not fit whole, or more of a paragraph that was asked for. */
  partOfWhole: share(0.7),
  /** A page's asides and lists of links, a document's badges, and brackets alone. */
  decoration: discount(10),
  /** What a page itself marks as a menu. */
  navigation: discount(30),
} satisfies Record<string, WeightRule>;

export type Feature = keyof typeof WEIGHTS;

/** How strongly a piece has each feature. That is 1 for most, or a count or a measure from 0 to 1. */
export type Features = { [Name in Feature]?: number | undefined };
