import type { Line } from '../input/line.js';
import { LineSplitter } from '../input/lines.js';
import { termTable } from '../input/scan.js';
import { ALARM_WORDS } from '../input/text.js';
import type { DigestBody } from '../digest/digest.js';
import { type Factory, type Hints, type LineReader, type Reader, renderInSteps, type RenderRequest } from './reader.js';
import type { Steps } from './steps.js';

/** What to keep from the middle of a long line. */
export function importantWordsPattern({ terms }: Hints): RegExp {
  return terms?.focusPattern ? new RegExp(`${terms.focusPattern.source}|${ALARM_WORDS.source}`, 'i') : ALARM_WORDS;
}

/** What the scanner looks for, so that a line with a term or with a name from the command is not taken for routine. */
function keysOf({ terms, command }: Hints): string[] {
  // An intent's short words and numbers are in most paths and times, by chance. As plain words they are in the form.
  const telling = terms?.keys.filter((key) => key.length >= 5 || terms.isFocus(key)) ?? [];
  const keys = [...telling, ...command.targets];
  return keys.flatMap((key) => /^(?:[a-z]+|\d+)/i.exec(key) ?? []);
}

/** Feeds a line reader from the bytes of stdout and stderr. */
export class LineFeeder implements Reader {
  readonly counter: { lines: number };
  private readonly stdout: LineSplitter;
  private readonly stderr: LineSplitter;

  constructor(
    private readonly reader: LineReader,
    hints: Hints,
  ) {
    this.counter = { lines: hints.linesBefore ?? 0 };
    const options = { counter: this.counter, wanted: importantWordsPattern(hints), terms: termTable(keysOf(hints)) };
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

  render(view: RenderRequest): DigestBody {
    return this.reader.render({ ...view, unfinished: this.unfinished() });
  }

  renderInSteps(view: RenderRequest): Steps<DigestBody> {
    return renderInSteps(this.reader, { ...view, unfinished: this.unfinished() });
  }

  unfinished(): Line[] {
    const out = this.stdout.peek();
    return [out, this.stderr.peek(out ? 2 : 1)].filter((line) => line !== undefined);
  }
}

export function lineReaderFactory(LineKind: new (hints: Hints) => LineReader): Factory {
  return (hints) => new LineFeeder(new LineKind(hints), hints);
}
