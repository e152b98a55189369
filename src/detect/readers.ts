// The reader of each kind.
import type { Kind } from '../digest/digest.js';
import { BinaryReader } from '../readers/binary.js';
import { LineFeeder, lineReaderFactory } from '../readers/line-feeder.js';
import { DiffReader } from '../readers/repo/diff/reader.js';
import { GitLogReader } from '../readers/repo/git/log.js';
import { GitStatusReader } from '../readers/repo/git/status.js';
import { HtmlReader } from '../readers/document/html/reader.js';
import { JsonReader } from '../readers/records/json/reader.js';
import { JsonLinesReader } from '../readers/records/jsonl/reader.js';
import { labelOf } from '../readers/repo/listing/label.js';
import { ListingReader } from '../readers/repo/listing/reader.js';
import { LogReader } from '../readers/log/reader.js';
import { ProseReader } from '../readers/document/prose/reader.js';
import type { Factory, Hints, Reader } from '../readers/reader.js';
import { sampleLines, sampleOf } from '../readers/sample.js';
import { SearchReader } from '../readers/repo/search/reader.js';
import { SourceReader } from '../readers/document/source/reader.js';
import { delimitedGridOf, type Grid, gridOf, wordsGridOf } from '../readers/records/table/grid.js';
import { TableReader } from '../readers/records/table/reader.js';
import { XmlTagSplitter } from '../readers/records/tree/by-tag.js';
import { isFlatXml, syntaxOf } from './tree.js';
import { TreeReader } from '../readers/records/tree/reader.js';
import { readXml } from '../readers/records/tree/xml.js';

/** `sample` is the start of stdout, in which some readers find their layout. */
type ReaderFactory = (hints: Hints, nest: Parameters<Factory>[1], sample: string) => Reader;

const tableReaderFactory =
  (findGrid: (lines: string[]) => Grid): ReaderFactory =>
  (hints, _, sample) =>
    new LineFeeder(new TableReader(hints, findGrid(sampleLines(sample))), hints);

const createTreeReader: ReaderFactory = (hints, _, sample) => {
  if (isFlatXml(sample)) return new XmlTagSplitter(new LineFeeder(new TreeReader(hints, readXml, false), hints));
  return new LineFeeder(new TreeReader(hints, syntaxOf(sampleOf(sample).lines)), hints);
};

export const READERS: Record<Kind, ReaderFactory> = {
  log: lineReaderFactory(LogReader),
  json: (hints, nest) => new JsonReader(hints, nest),
  jsonl: (hints, nest) => new LineFeeder(new JsonLinesReader(hints, nest), hints),
  csv: tableReaderFactory((lines) => delimitedGridOf(lines) ?? gridOf(lines)),
  table: tableReaderFactory(gridOf),
  text: tableReaderFactory(wordsGridOf),
  tree: createTreeReader,
  // `AutoReader` finds the regions itself. In text that is nested in the input, this only means "detect the kind".
  mixed: (hints, nest) => nest({ ...hints, kind: undefined }),
  html: (hints) => new HtmlReader(hints),
  binary: (hints) => new BinaryReader(hints),
  diff: lineReaderFactory(DiffReader),
  search: lineReaderFactory(SearchReader),
  listing: (hints, _, sample) => new LineFeeder(new ListingReader(hints, labelOf(sampleOf(sample).lines)), hints),
  'git-status': lineReaderFactory(GitStatusReader),
  'git-log': lineReaderFactory(GitLogReader),
  source: lineReaderFactory(SourceReader),
  prose: lineReaderFactory(ProseReader),
};
