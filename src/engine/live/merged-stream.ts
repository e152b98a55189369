import { type Readable, Writable, type WritableOptions } from 'node:stream';

/** A stream that any number of others may be piped into, and that can be ended once the last of them is done. */
export class MergedStream extends Writable {
  /** Each source, with the function that detaches it. */
  private readonly sources = new Map<Readable, () => void>();
  private isEnding = false;

  constructor(options: WritableOptions) {
    super(options);
    // Node adds listeners for each pipe, and takes them away again.
    this.setMaxListeners(0);
    this.on('pipe', (source) => this.add(source)).on('unpipe', (source) => this.sources.get(source)?.());
  }

  endWithSources(): void {
    this.isEnding = true;
    if (this.sources.size === 0) this.end();
  }

  override end(...args: unknown[]): this {
    // A pipe ends its destination, which would cut off the other sources.
    return args.length === 0 && this.sources.size > 1 ? this : super.end(...(args as []));
  }

  /** A source that fails, is unpiped or was piped with `end: false` never calls `end`, so it is detached here. */
  private add(source: Readable): void {
    if (source.readableEnded || source.destroyed || this.sources.has(source)) return;
    const release = (): void => {
      this.sources.delete(source);
      source.off('end', release).off('close', release).unpipe(this);
      if (this.isEnding) this.endWithSources();
    };
    this.sources.set(source, release);
    source.on('end', release).on('close', release);
  }
}
