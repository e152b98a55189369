import { detect, SAMPLE_BYTES } from './detect.js';
import { READERS } from './kinds.js';
import type { Body } from '../digest/digest.js';
import type { Detection, Hints, Reader, View } from './reader.js';

export const BYTE_ORDER_MARK = Buffer.from('\ufeff');

export interface Chunk {
  bytes: Buffer;
  stderr: boolean;
}

interface Choice extends Detection {
  reader: Reader;
}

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
    const detection = detect(stdout.subarray(marked), this.hints);
    const reader = READERS[detection.kind](
      { ...this.hints, terms: this.hints.terms?.fresh() },
      (hints) => new AutoReader(hints),
    );
    for (const { bytes, stderr } of this.held) {
      const skipped = stderr ? 0 : Math.min(marked, bytes.length);
      marked -= skipped;
      reader.write(bytes.subarray(skipped), stderr);
    }
    return { ...detection, reader };
  }
}
