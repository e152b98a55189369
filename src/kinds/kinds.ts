import type { Kind } from '../digest/digest.js';
import { BinaryReader } from './binary.js';
import { ByLine, byLine } from './by-line.js';
import { DiffReader } from './diff/reader.js';
import { GitLogReader } from './git/log.js';
import { GitStatusReader } from './git/status.js';
import { JsonReader } from './json/reader.js';
import { JsonLinesReader } from './jsonl/reader.js';
import { ListingReader } from './listing/reader.js';
import { LogReader } from './log/reader.js';
import { ProseReader } from './prose/reader.js';
import type { Factory } from './reader.js';
import { SearchReader } from './search/reader.js';
import { SourceReader } from './source/reader.js';
import { delimitedGridOf, gridOf, wordsGridOf } from './table/grid.js';
import { ByRow } from './table/line-ends.js';
import { TableReader } from './table/reader.js';

export const READERS: Record<Kind, Factory> = {
  log: byLine(LogReader),
  json: (hints, nest) => new JsonReader(hints, nest),
  jsonl: (hints, nest) => new ByLine(new JsonLinesReader(hints, nest), hints),
  csv: (hints) => new ByRow(new TableReader(hints, (lines) => delimitedGridOf(lines) ?? gridOf(lines)), hints),
  table: (hints) => new ByLine(new TableReader(hints, gridOf), hints),
  text: (hints) => new ByLine(new TableReader(hints, wordsGridOf), hints),
  binary: (hints) => new BinaryReader(hints),
  diff: byLine(DiffReader),
  search: byLine(SearchReader),
  listing: byLine(ListingReader),
  'git-status': byLine(GitStatusReader),
  'git-log': byLine(GitLogReader),
  source: byLine(SourceReader),
  prose: byLine(ProseReader),
};
