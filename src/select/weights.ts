// Every feature that a reader can give a piece, and what it is worth. A first failure has about 100, and a plain row 5.
import { claim, discount, type Rule, share } from './rules.js';
import { LOG_WEIGHTS } from './weights/log.js';
import { RECORDS_WEIGHTS } from './weights/records.js';
import { TABLES_WEIGHTS } from './weights/tables.js';
import { TEXT_WEIGHTS } from './weights/text.js';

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
  standing: claim('failure', 110),

  // What a text says of itself, by the names in signals/failure.ts.
  crash: claim('failure', 125),
  failure: claim('failure', 100),
  failedTest: claim('failure', 97),
  verdict: claim('failure', 60),
  trouble: claim('failure', 46),
  trace: claim('failure', 45),
  diagnostic: claim('failure', 40),
  troubledWarning: claim('warning', 34),
  suspect: claim('warning', 16),
  warning: claim('warning', 26),

  // Where it stands, and how it differs from its neighbours.
  closing: claim('failure', 130),
  header: claim('outline', 100),
  farOut: claim('odd', 60),
  rareValue: claim('odd', 50),
  plain: claim('rest', 5),
  /** A longer cut of a piece that was clipped. */
  fuller: share(0.18),

  // The selector gives these two itself, as it goes.
  /** How many of its family came before it. */
  alike: discount(0.5),
  /** From 0 to 1: how much of it the chosen pieces have said. */
  echo: discount(2.3),

  ...LOG_WEIGHTS,
  ...RECORDS_WEIGHTS,
  ...TABLES_WEIGHTS,
  ...TEXT_WEIGHTS,
} satisfies Record<string, Rule>;

export type Feature = keyof typeof WEIGHTS;

/** How strongly a piece has each feature. That is 1 for most, or a count or a measure from 0 to 1. */
export type Features = { [Name in Feature]?: number | undefined };
