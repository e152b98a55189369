import { claim, discount, type Rule, share } from '../rules.js';

export const LOG_WEIGHTS = {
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
  /** A skipped test among passing ones. */
  minority: claim('warning', 25),
  /** It names something that the command was given. */
  asked: claim('intent', 30),
  firstLine: claim('outline', 12),
  /** An extreme, a leap or the end of a series of figures. */
  turn: claim('odd', 40),
  /** One of a few lines that differ in a name. */
  few: claim('odd', 14),
  /** An entry of a timed log, where each kind of event is worth a line. */
  event: claim('rest', 4),
  stderr: claim('rest', 3),

  /** From 0 to 1: how far before the end it stands. The last failure is the one that ended the run. */
  early: discount(0.5),
  /** It stands outside the steps of a CI job that failed. */
  elsewhere: discount(8),
  /** From 0 to 1: how common its words are in this log. */
  ordinary: discount(0.5),
  /** How many lines came before it that differ in one word, in a path, and in numbers alone. */
  sibling: discount(0.17),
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
  apart: discount(1.5),
  /** A cause's block mostly follows it, and a verdict's comes before. */
  wrongSide: discount(0.25),
  /** It is by a warning, or is another entry of a log that went on. */
  aside: discount(3),
} satisfies Record<string, Rule>;
