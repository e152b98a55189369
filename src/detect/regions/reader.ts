import { type DigestBody, remarksCost } from '../../digest/digest.js';
import { gapMarker } from '../../digest/markers.js';
import { sizeOf } from '../../digest/measure.js';
import { LINE_FEED } from '../../input/text.js';
import { LineFeeder } from '../../readers/line-feeder.js';
import { DetectingReader } from '../detecting.js';
import type { Detection, Hints, Reader, RenderRequest } from '../../readers/reader.js';
import type { InputStart } from '../start.js';
import type { Region } from './cut.js';
import { HeadReader, METER_FRAME, NOTE_IN_BODY } from './http.js';

/** A region that takes no more than this share of the budget is a short answer, which is quoted and not reduced. */
const SHORT = 1 / 6;
/** Beside a region that counts for 1, when there is not room for all. */
const CLAIMS = { head: 0.35, failed: 5 };

interface Part {
  reader: Reader;
  isHead: boolean;
  linesBefore: number;
}

/** Gives each region a reader of its own, and shares one budget among them. */
export class RegionsReader implements Reader {
  readonly detection: Detection = { kind: 'mixed', reason: 'it changes kind on the way' };
  private readonly parts: Part[] = [];
  private lineEnds = 0;
  private isMidLine = false;

  constructor(hints: Hints, start: InputStart, regions: Region[]) {
    if (regions.length === 1 && regions[0]!.kind === 'log')
      this.detection = { kind: 'log', reason: 'it goes on as a run' };
    // Whoever watches has been told of the start's lines already.
    let isReplaying = true;
    const watch: Hints['watch'] = hints.watch && ((...told) => void (isReplaying || hints.watch!(...told)));
    const isShort = ({ from, to, kind }: Region): boolean =>
      kind !== 'head' && to - from <= hints.budget * SHORT && !(start.isFull && to === start.length);
    for (let at = 0; at < regions.length; at++) {
      const region = regions[at]!;
      const { from, linesBefore, kind } = region;
      const isBody = regions[at - 1]?.kind === 'head';
      while (isShort(region) && regions[at + 1] && isShort(regions[at + 1]!)) at++;
      // The command's file, and its failure, are not known to be any one region's.
      const own: Hints = {
        ...hints,
        watch,
        linesBefore,
        firstLine: linesBefore + 1,
        path: undefined,
        hasFailed: false,
      };
      const reader =
        kind === 'head'
          ? new LineFeeder(new HeadReader(own), own)
          : new DetectingReader({ ...own, kind: isShort(region) ? 'text' : kind });
      const sink = kind === 'head' ? withoutMeter(reader) : isBody ? withNotesApart(reader) : reader;
      start.replay(sink, from, regions[at]!.to);
      this.parts.push({ reader, isHead: kind === 'head', linesBefore });
    }
    for (const { reader } of this.parts.slice(0, -1)) reader.end();
    this.count(start.bytes);
    isReplaying = false;
  }

  get lines(): number {
    return this.lineEnds + Number(this.isMidLine);
  }

  write(bytes: Buffer, stderr: boolean): void {
    this.count(bytes);
    this.parts.at(-1)!.reader.write(bytes, stderr);
  }

  end(): void {
    this.parts.at(-1)!.reader.end();
  }

  /** Regions that want little are served first, and what they leave goes to the others. */
  render(view: RenderRequest): DigestBody {
    const cost = ({ text, remarks }: DigestBody): number => sizeOf(view, text) + remarksCost(remarks);
    const wants = this.parts.map((part, at) => {
      const body = this.renderPart(at, view);
      return { at, body, claim: part.isHead ? CLAIMS.head : body.failures > 0 && view.exitCode ? CLAIMS.failed : 1 };
    });
    let left = view.chars;
    let claims = wants.reduce((sum, { claim }) => sum + claim, 0);
    for (const want of wants.toSorted((a, b) => cost(a.body) / a.claim - cost(b.body) / b.claim)) {
      const chars = Math.floor((left * want.claim) / claims + 1e-6);
      if (cost(want.body) > chars) want.body = this.renderPart(want.at, { ...view, chars });
      left -= cost(want.body);
      claims -= want.claim;
    }
    const bodies = wants.map(({ body }) => body);
    return {
      text: bodies.map(({ text }) => text).join(''),
      shown: bodies.flatMap(({ shown }) => shown),
      remarks: [...new Set(bodies.flatMap(({ remarks }) => remarks))],
      failures: bodies.reduce((sum, { failures }) => sum + failures, 0),
    };
  }

  private renderPart(at: number, view: RenderRequest): DigestBody {
    const { reader, linesBefore } = this.parts[at]!;
    const body = reader.render({ ...view, chars: Math.max(0, view.chars - sizeOf(view, '\n')) });
    const gap = `${gapMarker(linesBefore + 1, this.parts[at + 1]?.linesBefore ?? this.lines)}\n`;
    if (body.text !== '' && body.text !== '{}') return { ...body, text: body.isJson ? `${body.text}\n` : body.text };
    return { ...body, shown: [], remarks: [], text: sizeOf(view, gap) <= view.chars ? gap : '' };
  }

  private count(bytes: Buffer): void {
    for (let at = -1; (at = bytes.indexOf(LINE_FEED, at + 1)) >= 0;) this.lineEnds++;
    if (bytes.length > 0) this.isMidLine = bytes.at(-1) !== LINE_FEED;
  }
}

type Sink = Pick<Reader, 'write'>;

/** The frames of curl's meter are drawn over, but for the last. What follows one on its line is the response's. */
const withoutMeter = (reader: Reader): Sink => ({
  write: (bytes, stderr) =>
    reader.write(Buffer.from(bytes.toString('latin1').replace(METER_FRAME, ''), 'latin1'), stderr),
});

/** Takes curl's notes out of a body, and gives them as the stderr that they were. */
function withNotesApart(reader: Reader): Sink {
  const body = withoutMeter(reader);
  return {
    write(bytes, stderr) {
      let done = 0;
      for (const { index, 0: note } of bytes.toString('latin1').matchAll(NOTE_IN_BODY)) {
        body.write(bytes.subarray(done, index), stderr);
        reader.write(bytes.subarray(index, (done = index + note.length)), true);
      }
      body.write(bytes.subarray(done), stderr);
    },
  };
}
