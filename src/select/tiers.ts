// The tiers that rank pieces, and the plan by which each kind of output divides its budget among them.
export const TIERS = ['kept', 'failure', 'warning', 'intent', 'outline', 'odd', 'rest'] as const;

/** No piece of a later tier is chosen while one of an earlier tier still fits. */
export type Tier = (typeof TIERS)[number];

/** A piece that scores less than this drops to the tier 'rest', and counts as background unless it is evidence. */
export const MIN_TIER_SCORE = 8;

/** How one kind of output spends its budget. */
export interface SelectionPlan {
  tiers: readonly Tier[];
  /** Past this share of the budget, a tier's further pieces wait until all other tiers have had their turn. */
  shares: Partial<Record<Tier, number>>;
  /** The share of the budget that background pieces may fill, and a limit on that in characters. */
  background: number;
  maxBackgroundChars?: number;
  /** A piece that scores no more than this is left out, however much room is left. */
  minScore: number;
}

/** A build, tests or a log. The agent wants what went wrong and how it ended, so the budget is a ceiling. */
export const RUN: SelectionPlan = {
  tiers: TIERS,
  shares: { warning: 0.7, intent: 0.3 },
  background: 1,
  minScore: 1.2,
};

/** A run that succeeded. Its errors did not stop it, so they leave some room for what was asked for. */
export const PASSED_RUN: SelectionPlan = { ...RUN, shares: { ...RUN.shares, failure: 0.8 } };

/** After a failure, routine lines are of little use. */
export const FAILED_RUN: SelectionPlan = { ...RUN, shares: { ...RUN.shares, warning: 0.3 }, background: 1 / 3 };

/** A run of tests that passed, or whose failures were found. Its results say nearly all there is to say. */
export const TEST_RUN: SelectionPlan = { ...RUN, background: 1 / 4, maxBackgroundChars: 500 };

/** A query, a listing, a file or a page. The agent wants the data, so unused room is lost data. */
export const ANSWER: SelectionPlan = {
  tiers: ['kept', 'failure', 'intent', 'outline', 'warning', 'odd', 'rest'],
  shares: { failure: 0.6, intent: 0.5, warning: 0.3 },
  background: 1,
  minScore: 0,
};

/** JSON. Both its outline and its anomalies can go on without end. */
export const JSON_PLAN: SelectionPlan = { ...ANSWER, shares: { ...ANSWER.shares, outline: 0.3, odd: 0.5 } };

/** A table. Unusual rows leave room for the first rows, which in sorted output are the answer. */
export const TABLE_PLAN: SelectionPlan = { ...ANSWER, shares: { ...ANSWER.shares, failure: 0.5, odd: 0.6 } };

/** YAML, XML and other trees. The records that differ come before the names of those that do not. */
export const TREE_PLAN: SelectionPlan = {
  ...ANSWER,
  tiers: ['kept', 'failure', 'intent', 'warning', 'odd', 'outline', 'rest'],
  shares: { ...ANSWER.shares, failure: 0.5, odd: 0.4, outline: 0.45 },
};

/** An answer whose outline takes at most this share of the budget before the other tiers have had their turn. */
const withOutlineShare = (outline: number): SelectionPlan => ({ ...ANSWER, shares: { ...ANSWER.shares, outline } });

/** Source code or prose. The names and headings leave some of the budget to the text, and most to what matches. */
export const DOCUMENT_PLAN: SelectionPlan = { ...ANSWER, shares: { ...ANSWER.shares, intent: 0.7, outline: 0.6 } };

/** A web page that has text besides its menus. The minimum is above a menu's score, and below that of any other text. */
export const WEB_PAGE_PLAN: SelectionPlan = { ...DOCUMENT_PLAN, minScore: 0.1 };

/** The list of files leaves half of the budget to the changes. */
export const DIFF_PLAN = withOutlineShare(0.5);

/** The list of files leaves most of the budget to the hits. */
export const SEARCH_PLAN = withOutlineShare(0.4);

/** By what a listing's lines hold: only paths, rows as from `ls -l`, or a path and a number as from `du`. */
export const LISTING_PLANS = {
  paths: withOutlineShare(1),
  rows: withOutlineShare(0.7),
  amounts: withOutlineShare(0.4),
};
