import type { Kind } from '../digest/digest.js';
import { BinaryReducer } from './binary.js';
import { byLine } from './by-line.js';
import { DATA_REDUCERS } from './data.js';
import { LogReducer } from './log/reducer.js';
import type { Factory } from './reducer.js';
import { SourceReducer } from './source/reducer.js';

export const REDUCERS: Record<Kind, Factory> = {
  ...DATA_REDUCERS,
  log: byLine(LogReducer),
  binary: (hints) => new BinaryReducer(hints),
  diff: byLine(LogReducer),
  search: byLine(LogReducer),
  listing: byLine(LogReducer),
  'git-status': byLine(LogReducer),
  'git-log': byLine(LogReducer),
  source: byLine(SourceReducer),
  prose: byLine(SourceReducer),
};
