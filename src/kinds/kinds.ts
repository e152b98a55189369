import type { Kind } from '../digest/digest.js';
import { BinaryReducer } from './binary.js';
import { ByLine, byLine } from './by-line.js';
import { ByRow } from './csv/line-ends.js';
import { CsvReducer } from './csv/reducer.js';
import { DiffReducer } from './diff/reducer.js';
import { GitLogReducer } from './git/log.js';
import { GitStatusReducer } from './git/status.js';
import { JsonReducer } from './json/reducer.js';
import { JsonLinesReducer } from './jsonl/reducer.js';
import { ListingReducer } from './listing/reducer.js';
import { LogReducer } from './log/reducer.js';
import { ProseReducer } from './prose/reducer.js';
import type { Factory } from './reducer.js';
import { SearchReducer } from './search/reducer.js';
import { SourceReducer } from './source/reducer.js';

export const REDUCERS: Record<Kind, Factory> = {
  log: byLine(LogReducer),
  json: (hints, nest) => new JsonReducer(hints, nest),
  jsonl: (hints, nest) => new ByLine(new JsonLinesReducer(hints, nest), hints),
  csv: (hints) => new ByRow(new CsvReducer(hints), hints),
  binary: (hints) => new BinaryReducer(hints),
  diff: byLine(DiffReducer),
  search: byLine(SearchReducer),
  listing: byLine(ListingReducer),
  'git-status': byLine(GitStatusReducer),
  'git-log': byLine(GitLogReducer),
  source: byLine(SourceReducer),
  prose: byLine(ProseReducer),
};
