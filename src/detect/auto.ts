import type { DigestBody, Kind } from '../digest/digest.js';
import { type Detection, type Hints, type Reader, renderInSteps, type RenderRequest } from '../readers/reader.js';
import { isNulEnded, withLineEnds } from '../readers/repo/listing/nul-ended.js';
import type { Steps } from '../readers/steps.js';
import { detect, SAMPLE_BYTES } from './detect.js';
import { READERS } from './readers.js';
import { RegionsReader } from './regions-reader.js';
import { findRegions } from './regions.js';
import { InputStart } from './start.js';

export const BYTE_ORDER_MARK = Buffer.from('\ufeff');

/** Regions are looked for in this much of the input. The region that is open at its end takes all the rest. */
const REGION_SEARCH_BYTES = 512 << 10;
/** The kinds whose records a flag can end with NUL, as `find -print0` does. */
const NUL_ENDED_KINDS: Kind[] = ['listing', 'git-status', 'git-log', 'search'];

interface Choice {
  detection: Detection;
  reader: Reader;
  /** Whether the reader must be given line feeds for the NULs of stdout. */
  nulsEndLines?: boolean;
}

/** For a region, or for text inside JSON. Neither is split into regions again. */
const createInnerReader = (hints: Hints): Reader => new AutoReader(hints, false);

/**
 * Buffers the start of the input, detects the kind from its first `SAMPLE_BYTES`, and passes everything to that kind's
 * reader. Once the buffer is full or the input has ended, a `RegionsReader` takes over if the buffer has several regions.
 */
export class AutoReader implements Reader {
  private readonly hints: Hints;
  private readonly findsRegions: boolean;
  /** Unset once the reader is final. */
  private start: InputStart | undefined;
  /** A choice made for a render before the sample is complete is dropped at the next write. */
  private choice: Choice | undefined;

  constructor(hints: Hints, mayHaveRegions = true) {
    this.hints = hints.kind === 'mixed' ? { ...hints, kind: undefined } : hints;
    this.findsRegions = mayHaveRegions && !this.hints.kind;
    this.start = new InputStart(this.findsRegions ? REGION_SEARCH_BYTES : SAMPLE_BYTES);
  }

  get detection(): Detection {
    return this.currentChoice().detection;
  }

  /** The reader, once no later input can change the choice. */
  get finalReader(): Reader | undefined {
    return this.start ? undefined : this.choice!.reader;
  }

  get lines(): number {
    return this.currentChoice().reader.lines;
  }

  write(bytes: Buffer, stderr: boolean): void {
    const { start } = this;
    if (!start) return forward(this.choice!, bytes, stderr);
    const hadSample = start.length >= SAMPLE_BYTES;
    const buffered = start.add(bytes, stderr);
    if (hadSample) forward(this.choice!, bytes.subarray(0, buffered), stderr);
    else this.choice = start.length >= SAMPLE_BYTES ? this.choose(start) : undefined;
    if (start.isFull) forward(this.finalChoice(), bytes.subarray(buffered), stderr);
  }

  end(): void {
    this.finalChoice().reader.end();
  }

  render(request: RenderRequest): DigestBody {
    return this.currentChoice().reader.render(request);
  }

  renderInSteps(request: RenderRequest): Steps<DigestBody> {
    return renderInSteps(this.currentChoice().reader, request);
  }

  private currentChoice(): Choice {
    return (this.choice ??= this.choose(this.start!));
  }

  /** Releases the buffer, after a last look at it for regions. */
  private finalChoice(): Choice {
    const { start, hints } = this;
    const { kind } = this.detection;
    this.start = undefined;
    const regions = start && this.findsRegions ? findRegions(start, kind, hints) : [];
    if (start && regions.length > 0) {
      const reader = new RegionsReader(hints, start, regions, createInnerReader);
      this.choice = { detection: reader.detection, reader };
    }
    return this.choice!;
  }

  /** Detects the kind, and gives a new reader of that kind all that has been buffered. */
  private choose(start: InputStart): Choice {
    const stdout = start.stdoutWithin(SAMPLE_BYTES);
    let markBytes = stdout.subarray(0, BYTE_ORDER_MARK.length).equals(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK.length : 0;
    const sample = stdout.subarray(markBytes);
    const asLines = isNulEnded(sample) ? detect(withLineEnds(sample), this.hints) : undefined;
    const nulsEndLines = asLines !== undefined && NUL_ENDED_KINDS.includes(asLines.kind);
    const detection = nulsEndLines ? asLines : detect(sample, this.hints);
    const hints = { ...this.hints, terms: this.hints.terms?.fresh() };
    const reader = READERS[detection.kind](hints, createInnerReader, sample.toString());
    const choice = { detection, reader, nulsEndLines };
    start.replay({
      write(bytes, stderr) {
        const skipped = stderr ? 0 : Math.min(markBytes, bytes.length);
        markBytes -= skipped;
        forward(choice, bytes.subarray(skipped), stderr);
      },
    });
    return choice;
  }
}

function forward({ reader, nulsEndLines }: Choice, bytes: Buffer, stderr: boolean): void {
  reader.write(nulsEndLines && !stderr ? withLineEnds(bytes) : bytes, stderr);
}
