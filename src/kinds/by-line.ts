import type { Line } from '../input/line.js';
import { LineSplitter } from '../input/lines.js';
import { ALARM } from '../input/text.js';
import type { Body } from '../digest/digest.js';
import type { Factory, Hints, LineReader, Reader, View } from './reader.js';

/** What to keep from the middle of a long line. */
export function wantedIn({ focus }: Hints): RegExp {
  return focus ? new RegExp(`${focus.source}|${ALARM.source}`, 'i') : ALARM;
}

/** Feeds a line reader from the bytes of stdout and stderr. */
export class ByLine implements Reader {
  readonly counter: { lines: number };
  private readonly stdout: LineSplitter;
  private readonly stderr: LineSplitter;

  constructor(
    private readonly reader: LineReader,
    hints: Hints,
  ) {
    this.counter = { lines: hints.linesBefore ?? 0 };
    const options = { counter: this.counter, wanted: wantedIn(hints) };
    this.stdout = new LineSplitter(reader, options);
    this.stderr = new LineSplitter(reader, { ...options, stderr: true });
  }

  get lines(): number {
    return this.counter.lines + this.unfinished().length;
  }

  write(bytes: Buffer, stderr: boolean): void {
    (stderr ? this.stderr : this.stdout).write(bytes);
  }

  end(): void {
    this.stdout.end();
    this.stderr.end();
  }

  render(view: View): Body {
    return this.reader.render({ ...view, unfinished: this.unfinished() });
  }

  unfinished(): Line[] {
    const out = this.stdout.peek();
    return [out, this.stderr.peek(out ? 2 : 1)].filter((line) => line !== undefined);
  }
}

export function byLine(LineKind: new (hints: Hints) => LineReader): Factory {
  return (hints) => new ByLine(new LineKind(hints), hints);
}
