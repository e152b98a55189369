import type { DigestBody } from '../digest/digest.js';
import { DetectingReader } from './detecting.js';
import { type Detection, type Hints, type Reader, renderInSteps, type RenderRequest } from '../readers/reader.js';
import { regionsOf } from './regions/cut.js';
import { RegionsReader } from './regions/reader.js';
import { InputStart } from './start.js';
import type { Steps } from '../readers/steps.js';

export { BYTE_ORDER_MARK } from './detecting.js';

/** A change of kind is sought in so much of the input. The region that is open there runs to the end. */
const SEARCHED_BYTES = 512 << 10;

/** Reads the input as one kind. Once it has ended, or enough has come, it is read again in regions if the start misled. */
export class AutoReader implements Reader {
  private reader: DetectingReader | RegionsReader;
  private start: InputStart | undefined;
  private readonly hints: Hints;

  constructor(hints: Hints) {
    this.hints = hints.kind === 'mixed' ? { ...hints, kind: undefined } : hints;
    this.reader = new DetectingReader(this.hints);
    this.start = this.hints.kind ? undefined : new InputStart(SEARCHED_BYTES);
  }

  get detection(): Detection {
    return this.reader.detection;
  }

  get lines(): number {
    return this.reader.lines;
  }

  write(bytes: Buffer, stderr: boolean): void {
    if (!this.start) return this.reader.write(bytes, stderr);
    const taken = this.start.add(bytes, stderr);
    this.reader.write(bytes.subarray(0, taken), stderr);
    if (this.start.isFull) this.settle().write(bytes.subarray(taken), stderr);
  }

  end(): void {
    this.settle().end();
  }

  render(view: RenderRequest): DigestBody {
    return this.reader.render(view);
  }

  renderInSteps(view: RenderRequest): Steps<DigestBody> {
    return renderInSteps(this.reader, view);
  }

  private settle(): Reader {
    const { start, hints } = this;
    this.start = undefined;
    const regions = start ? regionsOf(start, this.detection.kind, hints) : [];
    if (regions.length > 0) this.reader = new RegionsReader(hints, start!, regions);
    return this.reader;
  }
}
