export const KINDS = [
  'log',
  'json',
  'jsonl',
  'csv',
  'table',
  'tree',
  'html',
  'diff',
  'search',
  'listing',
  'git-status',
  'git-log',
  'source',
  'prose',
  'text',
  'mixed',
  'binary',
] as const;

/** The kind of an output. Each kind has its own reader. */
export type Kind = (typeof KINDS)[number];
