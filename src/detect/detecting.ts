import type { DigestBody, Kind } from '../digest/digest.js';
import { detect, SAMPLE_BYTES } from './detect.js';
import { READERS } from './readers.js';
import { isNulEnded, withLineEnds } from '../readers/repo/listing/nul-ended.js';
import { type Detection, type Hints, type Reader, renderInSteps, type RenderRequest } from '../readers/reader.js';
import { InputStart } from './start.js';
import type { Steps } from '../readers/steps.js';

export const BYTE_ORDER_MARK = Buffer.from('\ufeff');

interface Choice extends Detection {
  reader: Reader;
}

/** The kinds whose records a flag can end with NUL, as `find -print0` does. */
const NUL_ENDED: Kind[] = ['listing', 'git-status', 'git-log', 'search'];

/** Gives a reader line feeds for the NULs of stdout. */
const withNulsEndingLines = (reader: Reader): Reader => ({
  write: (bytes, stderr) => reader.write(stderr ? bytes : withLineEnds(bytes), stderr),
  end: () => reader.end(),
  render: (view) => reader.render(view),
  get lines() {
    return reader.lines;
  },
});

/** Holds the start of the input, picks one kind from it, and then is that kind's reader. */
export class DetectingReader implements Reader {
  private start: InputStart | undefined = new InputStart(SAMPLE_BYTES);
  /** While the start is still held, this is a choice for an early look, which leaves the real one open. */
  private chosen: Choice | undefined;

  constructor(private readonly hints: Hints) {}

  get detection(): Detection {
    return this.choice();
  }

  get lines(): number {
    return this.choice().reader.lines;
  }

  write(bytes: Buffer, stderr: boolean): void {
    if (!this.start) return this.choice().reader.write(bytes, stderr);
    const taken = this.start.add(bytes, stderr);
    this.chosen = undefined;
    if (this.start.isFull) this.settle().write(bytes.subarray(taken), stderr);
  }

  end(): void {
    this.settle().end();
  }

  render(view: RenderRequest): DigestBody {
    return this.choice().reader.render(view);
  }

  renderInSteps(view: RenderRequest): Steps<DigestBody> {
    return renderInSteps(this.choice().reader, view);
  }

  private choice(): Choice {
    return (this.chosen ??= this.choose(this.start!));
  }

  private settle(): Reader {
    const { reader } = this.choice();
    this.start = undefined;
    return reader;
  }

  private choose(start: InputStart): Choice {
    const { stdout } = start;
    let marked = stdout.subarray(0, BYTE_ORDER_MARK.length).equals(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK.length : 0;
    const sample = stdout.subarray(marked);
    const records = isNulEnded(sample) ? detect(withLineEnds(sample), this.hints) : undefined;
    const hasRecords = records !== undefined && NUL_ENDED.includes(records.kind);
    const detection = hasRecords ? records : detect(sample, this.hints);
    const hints = { ...this.hints, terms: this.hints.terms?.fresh() };
    const own = READERS[detection.kind](hints, (inner) => new DetectingReader(inner), sample.toString());
    const reader = hasRecords ? withNulsEndingLines(own) : own;
    start.replay({
      write(bytes, stderr) {
        const skipped = stderr ? 0 : Math.min(marked, bytes.length);
        marked -= skipped;
        reader.write(bytes.subarray(skipped), stderr);
      },
    });
    return { ...detection, reader };
  }
}
