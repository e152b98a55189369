// Every feature that a reader can give a piece, and its weight. A piece's score is the sum of its bonuses and shares,
// divided by its penalties. Each weight is one of the levels below: finer numbers make no better digests.
import type { Tier } from './tiers.js';

type WeightRule = { effect: 'bonus'; weight: number; tier: Tier } | { effect: 'share' | 'penalty'; weight: number };

/** Adds `weight` times the feature's value to the score, and puts the piece in this tier unless it has a better one. */
const bonus = (tier: Tier, weight: number): WeightRule => ({ effect: 'bonus', weight, tier });
const TOP = 200;
const CRITICAL = 125;
const ESSENTIAL = 100;
const MAJOR = 90;
const HIGH = 60;
const MEDIUM = 45;
const MODEST = 30;
const LOW = 15;
const SLIGHT = 9;
const FILLER = 5;
const TIE_BREAK = 2.5;

/** For a part of another piece: adds this share of that piece's score, times the value, and joins its tier. */
const share = (weight: number): WeightRule => ({ effect: 'share', weight });
const NEARLY_ALL = 0.9;
const MOST = 0.8;
const OVER_HALF = 0.62;
const UNDER_HALF = 0.36;
const LITTLE = 0.17;
const MINIMAL = 0.08;

/** Divides the score by one plus `weight` times the feature's value, so MODERATE halves it. */
const penalty = (weight: number): WeightRule => ({ effect: 'penalty', weight });
const FAINT = 0.02;
const GENTLE = 0.15;
const LIGHT = 0.25;
const MILD = 0.5;
const MODERATE = 1;
const FIRM = 2.3;
const STRONG = 4;
const SEVERE = 8;
const LAST_RESORT = 30;
const EXCLUDING = 400;

export const WEIGHTS = {
  // What the user asks for.
  keepPattern: bonus('kept', ESSENTIAL),
  focus: bonus('failure', CRITICAL),
  intent: bonus('intent', ESSENTIAL),

  /** The line that the caller waited for. */
  awaited: bonus('kept', ESSENTIAL),
  /** In a rerun: the reason for a failure, which a first run would show too. */
  firstRunReason: bonus('kept', ESSENTIAL),
  /** A failure that the run or cycle before did not have. */
  newFailure: bonus('failure', TOP),
  /** A failure that is still there. A line for each comes before the details of any. */
  unresolvedFailure: bonus('failure', ESSENTIAL),

  // A line's severity, by the names in signals/failure.ts.
  crash: bonus('failure', CRITICAL),
  failure: bonus('failure', ESSENTIAL),
  failedTest: bonus('failure', ESSENTIAL),
  verdict: bonus('failure', HIGH),
  errorWords: bonus('failure', MEDIUM),
  trace: bonus('failure', MEDIUM),
  diagnostic: bonus('failure', MEDIUM),
  warningWithErrorWords: bonus('warning', MODEST),
  suspect: bonus('warning', LOW),
  warning: bonus('warning', MODEST),

  // A piece's position, and how it differs from its neighbours.
  lastLine: bonus('failure', CRITICAL),
  /** A line that has no line end yet, such as a prompt. */
  unfinishedLine: bonus('failure', HIGH),
  header: bonus('outline', ESSENTIAL),
  outlier: bonus('odd', HIGH),
  rareValue: bonus('odd', MEDIUM),
  /** A rare value in a field whose usual value matches the intent, as in "any licence other than MIT". */
  exceptionToMatch: bonus('intent', ESSENTIAL),
  plain: bonus('rest', FILLER),
  /** A longer cut of a piece that was clipped. */
  longerCut: share(LITTLE),

  // The selector gives these three itself, as it goes.
  /** How many pieces of its family were ranked before it. */
  alike: penalty(MILD),
  /** From 0 to 1: how much of its text the chosen pieces already contain. */
  duplicateText: penalty(FIRM),
  /** It would stand alone between two gaps, and only fills spare room. Whole parts are easier to read than scraps. */
  opensGap: penalty(MODERATE),

  // The lines of a run.
  /** A tool's own totals. */
  summary: bonus('failure', MEDIUM),
  failedSummary: bonus('failure', ESSENTIAL),
  nearEnd: bonus('failure', MODEST),
  /** The last line of a run that failed, which brings in the lines before it. */
  failedEnd: bonus('failure', MAJOR),
  /** The same, when the run has already shown a cause. */
  endAfterCause: bonus('failure', MODEST),
  /** Added to a warning in a failed test's report, which may say why it failed. */
  inFailedTest: bonus('failure', MODEST),
  /** A test with another verdict among passing ones. */
  skippedAmongPassed: bonus('warning', MODEST),
  /** It names something that the command was given. */
  commandTarget: bonus('intent', MODEST),
  firstLine: bonus('outline', LOW),
  /** The name of a CI job. */
  jobName: bonus('outline', LOW),
  /** It has a number far larger than similar lines have. */
  largeNumber: bonus('odd', MODEST),
  /** An extreme, a leap or the end of a series of numbers. */
  turningPoint: bonus('odd', MEDIUM),
  /** The last of a series of failing status codes, or the first good line after it. */
  outageEnd: bonus('failure', MEDIUM),
  /** It has a code, such as an exit status, that few of the lines like it have. */
  otherCode: bonus('odd', MODEST),
  /** It has a number that deviates from a value that is otherwise constant. */
  changedConstant: bonus('rest', TIE_BREAK),
  /** One of a few lines that differ in a name. */
  fewVariants: bonus('odd', LOW),
  /** An entry of a timed log, where each kind of event is worth a line. */
  event: bonus('rest', FILLER),
  stderr: bonus('rest', TIE_BREAK),

  /** From 0 to 1: how far before the end it is. The last failure is the one that ended the run. */
  distanceFromEnd: penalty(LIGHT),
  /** How many of the last lines come after it. */
  linesFromEnd: penalty(MODERATE),
  /** It is outside the steps of a CI job that failed. */
  outsideFailedStep: penalty(SEVERE),
  /** The same, when those steps show no cause, which may then be in another step. */
  outsideSilentStep: penalty(FIRM),
  /** It belongs to the clean-up after the last step that failed. */
  afterFailedStep: penalty(MODERATE),
  /** From 0 to 1: how common its words are in this log. */
  commonWords: penalty(MILD),
  /** How many earlier lines differ from it only in a path or a name. */
  variant: penalty(MILD),
  /** How many earlier lines differ from it only in numbers. */
  repeat: penalty(STRONG),
  /** Another line represents its group. */
  sameGroup: penalty(FIRM),
  /** The same, in a group whose lines each matter, such as failed tests. */
  anotherCase: penalty(LIGHT),
  /** How many later groups name the same argument of the command. */
  sameTarget: penalty(MODERATE),
  /** How many exceptions to the same kind of line came before it. */
  laterException: penalty(FIRM),
  /** An earlier update showed a line like it. A failure or a warning loses less for that. */
  shownBefore: penalty(STRONG),
  problemShownBefore: penalty(MILD),

  // Records of several lines.
  /** The first of many records with one structure, and the first of a few that differ from most. */
  usualBlock: bonus('odd', MODEST),
  oddBlock: bonus('odd', HIGH),
  /** The same in an answer, whose reader finds most odd values itself. */
  rareRecord: bonus('rest', LOW),
  /** The first failed test with its cause, whole, and the name of a test in the runner's list of those that failed. */
  exampleOfCause: bonus('failure', ESSENTIAL),
  listedTest: bonus('failure', MODEST),
  /** What stands under a heading that matches, and the small block around a line that matches or is odd. */
  body: share(NEARLY_ALL),
  startOfBody: share(LITTLE),
  enclosingBlock: share(OVER_HALF),
  /** It is in a run whose failure has a cause elsewhere. */
  besideFailure: penalty(SEVERE),
  /** It is in the body of a record that an earlier one stands for. */
  repeatedBlock: penalty(SEVERE),

  // The lines that belong to a failure.
  title: share(MOST),
  frame: share(MOST),
  /** An expected value with the actual one. */
  comparison: share(NEARLY_ALL),
  detail: share(OVER_HALF),
  faultyCode: share(UNDER_HALF),
  context: share(UNDER_HALF),
  quotedCode: share(LITTLE),
  libraryFrame: share(MINIMAL),
  /** How many lines with its role are nearer to the failure. */
  laterInBlock: penalty(MILD),
  laterDetail: penalty(GENTLE),
  laterLibraryFrame: penalty(STRONG),
  /** The title is that of a whole CI step. */
  stepTitle: penalty(MILD),
  /** From 0 to 1: how much unrelated output lies between it and the failure. */
  unrelatedLinesBetween: penalty(SEVERE),
  /** An error's details mostly follow it, while the cause of a summary such as "build failed" comes before. */
  beforeError: penalty(LIGHT),
  afterSummary: penalty(FIRM),

  // Searches, diffs and git.
  /** A hit of a search, a change in a diff, a commit or a row with a size. */
  entry: bonus('odd', MODEST),
  /** A hit or a change that defines something, a commit that warns or is among the newest, the largest rows. */
  notableEntry: bonus('odd', MEDIUM),
  /** From 0 to 1: a weak match of the focus or the intent, which competes with the entries that have none. */
  mentioningEntry: bonus('odd', HIGH),
  /** The definition of the word that was searched for. */
  searchedDefinition: bonus('intent', MAJOR),
  /** A conflict of a merge. It is what stops the work. */
  mergeConflict: bonus('failure', MAJOR),
  /** A line of `git status` about the branch, a merge or a rebase, or the heading of a section. */
  repositoryState: bonus('outline', TOP),
  /** How many came before it in its file, folder, commit or object. */
  earlierInGroup: penalty(GENTLE),
  /** How many came before it in a list that is best read from its top. */
  listPosition: penalty(FAINT),
  /** How many other pieces have exactly the same text. */
  copies: penalty(FIRM),
  /** How many times the count of lines with its template has doubled. */
  commonTemplate: penalty(MILD),
  /** An import, a comment or a bracket. */
  incidental: penalty(FIRM),
  inDeletedFile: penalty(STRONG),
  /** In a lock file, a bundle, or a folder of installed packages. */
  generated: penalty(EXCLUDING),
  /** A line beside a hit or a change has that one's features, and these. */
  contextLine: penalty(SEVERE),
  /** A match in a diff's context, which comes after a match in a change. */
  unchangedLine: penalty(FIRM),
  /** How many lines after the hit or the change it is, or before it. What follows is more often of use. */
  linesAfter: penalty(GENTLE),
  linesBefore: penalty(LIGHT),

  // Folded paths.
  topPath: bonus('outline', ESSENTIAL),
  wholePaths: bonus('rest', ESSENTIAL),
  inFolder: share(NEARLY_ALL),
  plainFile: penalty(FIRM),
  /** The square root of how many files of its type are in its folder. */
  siblingPaths: penalty(MODERATE),
  /** A row whose path the folded view can give in less room. */
  namedElsewhere: penalty(EXCLUDING),

  // JSON.
  /** Words of failure under a key that does not say that they are a report. */
  errorWordsInValue: bonus('odd', MODEST),
  /** A record's message, the first time that it occurs. */
  message: bonus('odd', SLIGHT),
  /** A member of an object, an item of a list, or the counts of a column. */
  member: share(NEARLY_ALL),
  /** Its key is none of those that name a record or give its status. */
  plainKey: penalty(MODERATE),
  /** A scalar under such a key in a nested object, or the range of a column's numbers. */
  plainScalar: penalty(MILD),
  /** An item from the middle of a list. */
  plainItem: penalty(STRONG),
  /** The other fields of a record, after the first, that is already shown as a row. */
  restOfRecord: penalty(SEVERE),
  /** How many records of a log came before it in a flood of one failure. */
  floodRepeats: penalty(MILD),
  longerString: share(OVER_HALF),

  // Tables and trees.
  /** A table's first or last row, which may be its total. */
  endRow: bonus('outline', MEDIUM),
  /** One of a column's highest or lowest numbers, by how far it is from the usual ones. */
  extreme: bonus('odd', MODEST),
  /** Made of other kinds of characters than the column's usual values, as `2.0.0-rc1` is among versions. */
  rareShape: bonus('odd', MODEST),
  /** The first row with one of a column's few values. */
  newValue: bonus('odd', SLIGHT),
  /** Added to that in the column that names the rows. */
  newKeyValue: bonus('odd', SLIGHT),

  /** A key that few records have. */
  rareKey: bonus('odd', MEDIUM),
  /** The lines that name a record, or its name in a list if there are too many. */
  recordName: bonus('outline', MEDIUM),
  listedName: bonus('outline', SLIGHT),
  /** The first line with a key, so that one ordinary record is shown. */
  newKey: bonus('rest', LOW),
  /** An element of a page that an agent can act on. */
  hasRef: bonus('rest', TIE_BREAK),
  /** A comment, a row of hex in a log, an option that is not set, or an element of a page without text. */
  lowInformation: penalty(STRONG),
  /** A match in a comment, which comes after one in a setting. */
  inComment: penalty(MILD),
  /** The first of many records with the same keys, whole. */
  usualRecord: bonus('rest', SLIGHT),
  /** The whole of a small record, one of whose lines was chosen. */
  wholeRecord: share(LITTLE),
  /** A line under one that was chosen. */
  childLine: share(OVER_HALF),

  // The elements of a page, by their role.
  dialog: bonus('failure', TOP),
  landmark: bonus('outline', MODEST),
  /** A line about the page as a whole, such as its address. */
  pageInfo: bonus('outline', HIGH),
  control: bonus('outline', MODEST),

  // Source code, prose and pages.
  /** A weak match of the focus or the intent. It only orders what is left. */
  mention: bonus('rest', HIGH),

  /** The name of a definition or an option, in the list of those whose lines are not shown. */
  definedName: bonus('outline', ESSENTIAL),
  heading: bonus('outline', HIGH),
  /** How many levels below the top a heading is, plus how many earlier headings had the same title. */
  headingDepth: penalty(MODERATE),
  /** How deeply a definition or a key is nested. A private name counts as one level more. */
  depth: penalty(MILD),
  /** The definition is a variable or a constant. */
  definesValue: penalty(MODERATE),
  /** The line that starts a definition. */
  signature: bonus('rest', MODEST),
  /** A section's first passage, or the first line of a docstring. */
  lead: bonus('rest', LOW),
  imports: bonus('rest', FILLER),
  /** The first passages of a document, which say what it is or what is new in it. */
  opening: bonus('rest', MEDIUM),
  /** A passage that is set apart as a warning, and one that only has a word such as "must". */
  admonition: bonus('warning', MODEST),
  urgentWords: bonus('rest', LOW),
  example: bonus('rest', LOW),
  /** From 0 to 1: how much of a passage is paths and compound names, which an agent goes on to use. */
  names: bonus('rest', SLIGHT),
  /** The definition is one that the focus or the intent names. */
  named: bonus('intent', TOP),
  /** The intent has every word of the definition's name, as "default timeout" has for `DEFAULT_TIMEOUT`. */
  spelledOut: bonus('intent', HIGH),
  /** A passage of a body or a fenced block that does not fit whole, or more of a paragraph that was asked for. */
  partOfWhole: share(OVER_HALF),
  /** A page's asides and lists of links, a document's badges, and brackets alone. */
  decoration: penalty(SEVERE),
  /** What a page itself marks as a menu. */
  navigation: penalty(LAST_RESORT),
} satisfies Record<string, WeightRule>;

export type Feature = keyof typeof WEIGHTS;

/** How strongly a piece has each feature. That is 1 for most, or a count or a measure from 0 to 1. */
export type Features = { [Name in Feature]?: number | undefined };
