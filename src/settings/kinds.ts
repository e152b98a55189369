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

/** What sort of output something is. Each kind has its own reader. */
export type Kind = (typeof KINDS)[number];
