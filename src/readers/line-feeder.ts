import type { Line } from '../input/line.js';
import { LineSplitter } from '../input/lines.js';
import { termTable } from '../input/scan.js';
import { ALARM_WORDS } from '../input/text.js';
import type { DigestBody } from '../digest/digest.js';
import { type Factory, type Hints, type LineReader, type Reader, renderInSteps, type RenderRequest } from './reader.js';
import type { Steps } from './steps.js';

const MIN_INTENT_KEY_CHARS = 5;

/** What to keep from the middle of a long line. */
export function importantWordsPattern({ terms }: Hints): RegExp {
  return terms?.focusPattern ? new RegExp(`${terms.focusPattern.source}|${ALARM_WORDS.source}`, 'i') : ALARM_WORDS;
}

/**
 * The words that the scanner looks for, so that a line with a term or with a name from the command is not skipped as
 * routine.
 */
function scannerKeys({ terms, command }: Hints): string[] {
  // An intent's short words and numbers occur by chance in most paths and times. As plain words, they already change a
  // line's fingerprint.
  const termKeys = terms?.keys.filter((key) => key.length >= MIN_INTENT_KEY_CHARS || terms.isFocus(key)) ?? [];
  const keys = [...termKeys, ...command.targets];
  return keys.flatMap((key) => /^(?:[a-z]+|\d+)/i.exec(key) ?? []);
}

/** Feeds a line reader from the bytes of stdout and stderr. */
export class LineFeeder implements Reader {
  readonly counter: { lines: number };
  private readonly stdout: LineSplitter;
  private readonly stderr: LineSplitter;

  constructor(
    readonly reader: LineReader,
    hints: Hints,
  ) {
    this.counter = { lines: hints.linesBefore ?? 0 };
    const options = {
      counter: this.counter,
      wanted: importantWordsPattern(hints),
      terms: termTable(scannerKeys(hints)),
    };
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

  render(request: RenderRequest): DigestBody {
    return this.reader.render({ ...request, unfinished: this.unfinished() });
  }

  renderInSteps(request: RenderRequest): Steps<DigestBody> {
    return renderInSteps(this.reader, { ...request, unfinished: this.unfinished() });
  }

  unfinished(): Line[] {
    const out = this.stdout.peek();
    return [out, this.stderr.peek(out ? 2 : 1)].filter((line) => line !== undefined);
  }
}

export function lineReaderFactory(LineKind: new (hints: Hints) => LineReader): Factory {
  return (hints) => new LineFeeder(new LineKind(hints), hints);
}
