import type { Kind } from '../digest/digest.js';
import { BinaryReducer } from './binary.js';
import { byLine } from './by-line.js';
import { DATA_REDUCERS } from './data.js';
import { DiffReducer } from './diff/reducer.js';
import { GitLogReducer } from './git/log.js';
import { GitStatusReducer } from './git/status.js';
import { ListingReducer } from './listing/reducer.js';
import { LogReducer } from './log/reducer.js';
import { ProseReducer } from './prose/reducer.js';
import type { Factory } from './reducer.js';
import { SearchReducer } from './search/reducer.js';
import { SourceReducer } from './source/reducer.js';

export const REDUCERS: Record<Kind, Factory> = {
  ...DATA_REDUCERS,
  log: byLine(LogReducer),
  binary: (hints) => new BinaryReducer(hints),
  diff: byLine(DiffReducer),
  search: byLine(SearchReducer),
  listing: byLine(ListingReducer),
  'git-status': byLine(GitStatusReducer),
  'git-log': byLine(GitLogReducer),
  source: byLine(SourceReducer),
  prose: byLine(ProseReducer),
};
