import { type DigestBody, remarksCost } from '../digest/digest.js';
import { gapMarker } from '../digest/markers.js';
import { sizeOf } from '../digest/measure.js';
import { LINE_FEED } from '../input/text.js';
import { LineFeeder } from '../readers/line-feeder.js';
import type { Detection, Hints, Reader, RenderRequest } from '../readers/reader.js';
import type { InputStart } from './start.js';
import type { Region } from './regions.js';
import { HttpHeadReader, METER_FRAME, NOTE_IN_BODY } from './http.js';

/** A region that takes no more than this share of the budget is a short answer, which is quoted and not reduced. */
const MAX_SHORT_SHARE = 1 / 6;
/** The proportions in which regions share the budget when they do not all fit. */
const BUDGET_SHARES = { httpHead: 0.35, other: 1, failed: 5 };
const ROUNDING_ERROR = 1e-6;

interface ReadRegion {
  reader: Reader;
  isHead: boolean;
  linesBefore: number;
}

/** Makes each run of short regions one region of plain text. The last region may still grow if the buffer is full. */
function joinShortRegions(regions: Region[], start: InputStart, budget: number): Region[] {
  const isShort = ({ from, to, kind }: Region): boolean =>
    kind !== 'httpHead' && to - from <= budget * MAX_SHORT_SHARE && !(start.isFull && to === start.length);
  const joined: Region[] = [];
  for (const [at, region] of regions.entries()) {
    if (!isShort(region)) joined.push(region);
    else if (at > 0 && isShort(regions[at - 1]!)) joined.at(-1)!.to = region.to;
    else joined.push({ ...region, kind: 'text' });
  }
  return joined;
}

/** Gives each region a reader of its own, and shares one budget among them. */
export class RegionsReader implements Reader {
  readonly detection: Detection;
  private readonly regions: ReadRegion[] = [];
  private lineEnds = 0;
  private isMidLine = false;

  constructor(hints: Hints, start: InputStart, regions: Region[], createReader: (hints: Hints) => Reader) {
    const isOneLog = regions.length === 1 && regions[0]!.kind === 'log';
    this.detection = isOneLog
      ? { kind: 'log', reason: 'its later lines look like a log' }
      : { kind: 'mixed', reason: 'it has sections of different kinds' };
    // The watcher has already seen the buffered lines, through the reader that this one replaces.
    let isReplaying = true;
    const watch: Hints['watch'] = (...args) => {
      if (!isReplaying) hints.watch!(...args);
    };
    // The command's file and its exit code are not known to belong to any one region.
    const shared = { ...hints, watch: hints.watch && watch, path: undefined, hasFailed: false };
    for (const { from, to, linesBefore, kind } of joinShortRegions(regions, start, hints.budget)) {
      const isHead = kind === 'httpHead';
      const own = { ...shared, linesBefore, firstLine: linesBefore + 1 };
      const reader = isHead ? new LineFeeder(new HttpHeadReader(own), own) : createReader({ ...own, kind });
      const isBody = this.regions.at(-1)?.isHead;
      start.replay(isHead ? withoutMeter(reader) : isBody ? withNotesAsStderr(reader) : reader, from, to);
      this.regions.push({ reader, isHead, linesBefore });
    }
    for (const { reader } of this.regions.slice(0, -1)) reader.end();
    this.countLines(start.bytes);
    isReplaying = false;
  }

  get lines(): number {
    return this.lineEnds + Number(this.isMidLine);
  }

  write(bytes: Buffer, stderr: boolean): void {
    this.countLines(bytes);
    this.regions.at(-1)!.reader.write(bytes, stderr);
  }

  end(): void {
    this.regions.at(-1)!.reader.end();
  }

  /** Regions that need little of the budget are served first, and what they leave goes to the others. */
  render(request: RenderRequest): DigestBody {
    const sizeOfBody = ({ text, remarks }: DigestBody): number => sizeOf(request, text) + remarksCost(remarks);
    const drafts = this.regions.map(({ isHead }, at) => {
      const body = this.renderRegion(at, request);
      const type = isHead ? 'httpHead' : body.failures > 0 && request.exitCode ? 'failed' : 'other';
      return { at, body, shares: BUDGET_SHARES[type] };
    });
    let room = request.chars;
    let remainingShares = drafts.reduce((sum, { shares }) => sum + shares, 0);
    for (const draft of drafts.toSorted((a, b) => sizeOfBody(a.body) / a.shares - sizeOfBody(b.body) / b.shares)) {
      const chars = Math.floor((room * draft.shares) / remainingShares + ROUNDING_ERROR);
      if (sizeOfBody(draft.body) > chars) draft.body = this.renderRegion(draft.at, { ...request, chars });
      room -= sizeOfBody(draft.body);
      remainingShares -= draft.shares;
    }
    const bodies = drafts.map(({ body }) => body);
    return {
      text: bodies.map(({ text }) => text).join(''),
      shown: bodies.flatMap(({ shown }) => shown),
      remarks: [...new Set(bodies.flatMap(({ remarks }) => remarks))],
      failures: bodies.reduce((sum, { failures }) => sum + failures, 0),
    };
  }

  private renderRegion(at: number, request: RenderRequest): DigestBody {
    const { reader, linesBefore } = this.regions[at]!;
    const body = reader.render({ ...request, chars: Math.max(0, request.chars - sizeOf(request, '\n')) });
    const gap = `${gapMarker(linesBefore + 1, this.regions[at + 1]?.linesBefore ?? this.lines)}\n`;
    if (body.text !== '' && body.text !== '{}') return { ...body, text: body.isJson ? `${body.text}\n` : body.text };
    return { ...body, shown: [], remarks: [], text: sizeOf(request, gap) <= request.chars ? gap : '' };
  }

  private countLines(bytes: Buffer): void {
    for (let at = bytes.indexOf(LINE_FEED); at >= 0; at = bytes.indexOf(LINE_FEED, at + 1)) this.lineEnds++;
    if (bytes.length > 0) this.isMidLine = bytes.at(-1) !== LINE_FEED;
  }
}

type ByteSink = Pick<Reader, 'write'>;

/** Removes the frames of curl's meter. What follows a frame on its line belongs to the response. */
const withoutMeter = (reader: Reader): ByteSink => ({
  write: (bytes, stderr) =>
    reader.write(Buffer.from(bytes.toString('latin1').replace(METER_FRAME, ''), 'latin1'), stderr),
});

/** Takes curl's notes out of a response body, and passes them on as stderr, where curl wrote them. */
function withNotesAsStderr(reader: Reader): ByteSink {
  const body = withoutMeter(reader);
  return {
    write(bytes, stderr) {
      let done = 0;
      for (const { index, 0: note } of bytes.toString('latin1').matchAll(NOTE_IN_BODY)) {
        body.write(bytes.subarray(done, index), stderr);
        done = index + note.length;
        reader.write(bytes.subarray(index, done), true);
      }
      body.write(bytes.subarray(done), stderr);
    },
  };
}
