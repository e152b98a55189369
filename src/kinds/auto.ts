import { detect, SAMPLE_BYTES } from './detect.js';
import { READERS } from './kinds.js';
import { isNulEnded, withLineEnds } from './listing/nul-ended.js';
import type { Body, Kind } from '../digest/digest.js';
import type { Detection, Hints, Reader, View } from './reader.js';

export const BYTE_ORDER_MARK = Buffer.from('\ufeff');

export interface Chunk {
  bytes: Buffer;
  stderr: boolean;
}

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

/** Holds the start of the input, picks the kind from it, and then is that kind's reader. */
export class AutoReader implements Reader {
  private held: Chunk[] = [];
  private heldBytes = 0;
  private chosen: Choice | undefined;
  /** A choice from less than a full sample, for an early look. It leaves the real choice open. */
  private provisional: Choice | undefined;

  constructor(private readonly hints: Hints) {}

  get detection(): Detection {
    return this.choice();
  }

  get lines(): number {
    return this.choice().reader.lines;
  }

  write(bytes: Buffer, stderr: boolean): void {
    if (this.chosen) return this.chosen.reader.write(bytes, stderr);
    const sampled = bytes.subarray(0, SAMPLE_BYTES - this.heldBytes);
    this.held.push({ bytes: Buffer.from(sampled), stderr });
    this.heldBytes += sampled.length;
    this.provisional = undefined;
    if (this.heldBytes === SAMPLE_BYTES) this.settle().write(bytes.subarray(sampled.length), stderr);
  }

  end(): void {
    this.settle().end();
  }

  render(view: View): Body {
    return this.choice().reader.render(view);
  }

  private choice(): Choice {
    return this.chosen ?? (this.provisional ??= this.choose());
  }

  private settle(): Reader {
    this.chosen = this.choice();
    this.held = [];
    return this.chosen.reader;
  }

  private choose(): Choice {
    const stdout = Buffer.concat(this.held.filter(({ stderr }) => !stderr).map(({ bytes }) => bytes));
    let marked = stdout.subarray(0, BYTE_ORDER_MARK.length).equals(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK.length : 0;
    const sample = stdout.subarray(marked);
    const records = isNulEnded(sample) ? detect(withLineEnds(sample), this.hints) : undefined;
    const hasRecords = records !== undefined && NUL_ENDED.includes(records.kind);
    const detection = hasRecords ? records : detect(sample, this.hints);
    const hints = { ...this.hints, terms: this.hints.terms?.fresh() };
    const own = READERS[detection.kind](hints, (inner) => new AutoReader(inner), sample.toString());
    const reader = hasRecords ? withNulsEndingLines(own) : own;
    for (const { bytes, stderr } of this.held) {
      const skipped = stderr ? 0 : Math.min(marked, bytes.length);
      marked -= skipped;
      reader.write(bytes.subarray(skipped), stderr);
    }
    return { ...detection, reader };
  }
}
