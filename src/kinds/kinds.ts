import type { Kind } from '../digest/digest.js';
import { BinaryReader } from './binary.js';
import { ByLine, byLine } from './by-line.js';
import { DiffReader } from './diff/reader.js';
import { GitLogReader } from './git/log.js';
import { GitStatusReader } from './git/status.js';
import { HtmlReader } from './html/reader.js';
import { JsonReader } from './json/reader.js';
import { JsonLinesReader } from './jsonl/reader.js';
import { ListingReader } from './listing/reader.js';
import { LogReader } from './log/reader.js';
import { ProseReader } from './prose/reader.js';
import type { Factory, Hints, Reader } from './reader.js';
import { linesOf, sampleOf } from './sample.js';
import { SearchReader } from './search/reader.js';
import { SourceReader } from './source/reader.js';
import { delimitedGridOf, type Grid, gridOf, wordsGridOf } from './table/grid.js';
import { TableReader } from './table/reader.js';
import { ByTag } from './tree/by-tag.js';
import { isFlatXml, syntaxOf } from './tree/detect.js';
import { TreeReader } from './tree/reader.js';
import { readXml } from './tree/xml.js';

/** `sample` is the start of stdout, in which some readers find their layout. */
type Maker = (hints: Hints, nest: Parameters<Factory>[1], sample: string) => Reader;

const tableBy =
  (findGrid: (lines: string[]) => Grid): Maker =>
  (hints, _, sample) =>
    new ByLine(new TableReader(hints, findGrid(linesOf(sample))), hints);

const tree: Maker = (hints, _, sample) => {
  if (isFlatXml(sample)) return new ByTag(new ByLine(new TreeReader(hints, readXml, false), hints));
  return new ByLine(new TreeReader(hints, syntaxOf(sampleOf(sample).lines)), hints);
};

export const READERS: Record<Kind, Maker> = {
  log: byLine(LogReader),
  json: (hints, nest) => new JsonReader(hints, nest),
  jsonl: (hints, nest) => new ByLine(new JsonLinesReader(hints, nest), hints),
  csv: tableBy((lines) => delimitedGridOf(lines) ?? gridOf(lines)),
  table: tableBy(gridOf),
  text: tableBy(wordsGridOf),
  tree,
  // Regions are found in the whole input, and not in text that is nested in it.
  mixed: (hints, nest) => nest({ ...hints, kind: undefined }),
  html: (hints) => new HtmlReader(hints),
  binary: (hints) => new BinaryReader(hints),
  diff: byLine(DiffReader),
  search: byLine(SearchReader),
  listing: byLine(ListingReader),
  'git-status': byLine(GitStatusReader),
  'git-log': byLine(GitLogReader),
  source: byLine(SourceReader),
  prose: byLine(ProseReader),
};
